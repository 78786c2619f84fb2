#include "search/plain.h"
#include "search/replay/arrivals.h"

struct player {
    struct strategy strategy;
    const struct plan *plan;
    GHashTable *answers; /* by key */
    GHashTable *interleaved;
    struct detour detour;

    GHashTable *tally;
    struct plain plain;
    uint64_t steps;
    guint turn;
    uint64_t turn_steps;
    uint64_t detour_steps;
    bool detour_over;
    struct step detour_last;
};

static bool on_begin(void *self, uint64_t seed)
{
    (void)seed;
    struct player *player = self;
    g_hash_table_remove_all(player->tally);
    player->plain = (struct plain){0};
    player->steps = player->turn_steps = player->detour_steps = 0;
    player->turn = 0;
    player->detour_over = player->detour.length == 0;
    return player->plan->physical;
}

static uint64_t on_draw(void *self, const struct choice *choice)
{
    struct player *player = self;
    uint64_t key = tally_answer_key(player->tally, choice->kind, choice->step);
    gpointer value;
    if (g_hash_table_lookup_extended(player->answers, GSIZE_TO_POINTER(key), NULL, &value))
        return MIN(GPOINTER_TO_SIZE(value), choice->bound - 1);
    return answer_is_background(choice->kind) ? key % choice->bound : 0;
}

static int64_t on_hold(void *self, const struct step *step, int64_t now_ns)
{
    (void)now_ns;
    struct player *player = self;
    return (int64_t)tally_get(player->answers, tally_answer_key(player->tally, ANSWER_HOLD, step));
}

static bool on_interleaves(void *self, const struct step *step)
{
    const struct player *player = self;
    return player->plan->interleaves_all || tally_get(player->interleaved, step->pc) != 0;
}

static const struct turn *current_turn(const struct player *player)
{
    GArray *turns = player->plan->turns;
    return player->turn < turns->len ? &g_array_index(turns, struct turn, player->turn) : NULL;
}

static void next_turn(struct player *player)
{
    player->turn++;
    player->turn_steps = 0;
}

static bool turn_is_over(const struct player *player, const struct turn *turn,
                         const struct step *step)
{
    /* The thread may now be polling for one that it will never let run. */
    if (player->turn_steps > turn->length + PLAIN_TURN_MAX && player->plain.turn >= PLAIN_TURN_MAX)
        return true;
    if (turn->stop_arrival == 0)
        return false;
    bool at_stop = step->pc == turn->stop.pc && step->kind == turn->stop.kind;
    return tally_get(player->tally, arrival_key(&turn->stop)) + at_stop >= turn->stop_arrival;
}

static uint32_t index_of(uint32_t thread, const struct step *const *enabled, uint32_t count)
{
    uint32_t index = 0;
    while (index < count && enabled[index]->thread != thread)
        index++;
    return index;
}

static bool in_detour(const struct player *player)
{
    return !player->detour_over && player->steps >= player->detour.after;
}

static uint32_t choose(struct player *player, const struct step *const *enabled, uint32_t count,
                       uint32_t running)
{
    if (in_detour(player)) {
        uint32_t index = index_of(player->detour.thread, enabled, count);
        if (index < count)
            return index;
    }
    for (const struct turn *turn; (turn = current_turn(player)) != NULL; next_turn(player)) {
        bool runs = running < count && enabled[running]->thread == turn->thread;
        uint32_t index = runs ? running : index_of(turn->thread, enabled, count);
        if (index < count && !turn_is_over(player, turn, enabled[index]))
            return index;
    }
    return plain_pick(&player->plain, enabled, count, running);
}

static uint32_t on_pick(void *self, const struct step *const *enabled, uint32_t count,
                        uint32_t running)
{
    struct player *player = self;
    uint32_t picked = choose(player, enabled, count, running);
    plain_picked(&player->plain, enabled[picked]);
    return picked;
}

/* A thread that is alone runs without a pick, so this is where the turns of blocked threads end. */
static void on_taken(void *self, const struct step *step)
{
    struct player *player = self;
    if (in_detour(player) && step->thread == player->detour.thread) {
        player->detour_last = *step;
        player->detour_over = ++player->detour_steps == player->detour.length;
    } else {
        player->detour_over |= player->detour_steps > 0;
        while (current_turn(player) != NULL && current_turn(player)->thread != step->thread)
            next_turn(player);
        player->turn_steps++;
    }
    player->steps++;
    if (current_turn(player) != NULL)
        tally_add(player->tally, arrival_key(step));
}

static void index_answers(struct player *player, GArray *answers)
{
    for (guint i = 0; i < answers->len; i++) {
        const struct answer *answer = &g_array_index(answers, struct answer, i);
        tally_set(player->answers, answer->key, answer->value);
    }
}

struct player *player_new(const struct plan *plan, const struct detour *detour)
{
    struct player *player = g_new(struct player, 1);
    *player = (struct player){
        .plan = plan,
        .answers = tally_new(),
        .interleaved = tally_new(),
        .detour = detour != NULL ? *detour : (struct detour){0},
        .tally = tally_new(),
    };
    index_answers(player, plan->background);
    index_answers(player, plan->departures);
    for (guint i = 0; i < plan->interleaved->len; i++)
        tally_add(player->interleaved, g_array_index(plan->interleaved, uintptr_t, i));
    bool interleaves = !plan->physical && (plan->interleaves_all || plan->interleaved->len > 0);
    player->strategy = (struct strategy){
        .self = player,
        .begin = on_begin,
        .draw = on_draw,
        .pick = on_pick,
        .hold = plan->physical && plan->counts[ANSWER_HOLD] > 0 ? on_hold : NULL,
        .interleaves = interleaves ? on_interleaves : NULL,
        .taken = plan->physical ? NULL : on_taken,
    };
    return player;
}

void player_free(struct player *player)
{
    g_hash_table_unref(player->answers);
    g_hash_table_unref(player->interleaved);
    g_hash_table_unref(player->tally);
    g_free(player);
}

const struct strategy *player_strategy(struct player *player)
{
    return &player->strategy;
}

uint64_t player_detour_taken(const struct player *player, struct step *last)
{
    *last = player->detour_last;
    return player->detour_steps;
}
