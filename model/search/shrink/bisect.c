/* Experiments on a failing plan: each runs it with one thing changed. */
#include "search/plain.h"
#include "search/rng.h"
#include "search/shrink/shrink.h"

enum { PIVOTS_MAX = 200 };

struct outcome {
    bool same;
    enum verdict verdict;
    uint64_t detour_steps;
    struct step detour_last;
};

static struct outcome play(const struct subject *subject, const struct plan *plan,
                           const struct detour *detour)
{
    struct player *player = player_new(plan, detour);
    const struct run_result *result = subject->run(subject->self, player_strategy(player), NULL);
    struct outcome outcome = {
        .same = subject->same_failure(subject->self, result),
        .verdict = result->verdict,
    };
    outcome.detour_steps = player_detour_taken(player, &outcome.detour_last);
    player_free(player);
    return outcome;
}

static const struct turn *turn_at(const struct plan *plan, guint index)
{
    return &g_array_index(plan->turns, struct turn, index);
}

/* --- An order --- */

/* A thread stood still from step `from` to step `to`, and then ran for `length` steps. */
struct gap {
    uint32_t thread;
    uint64_t from, to, length;
    bool forced;
};

static GArray *gaps_of(const struct plan *plan)
{
    GArray *gaps = g_array_new(FALSE, FALSE, sizeof(struct gap));
    GArray *open = g_array_new(FALSE, TRUE, sizeof(struct gap)); /* by thread */
    for (guint i = 0; i < plan->turns->len; i++) {
        const struct turn *turn = turn_at(plan, i);
        g_array_set_size(open, MAX(open->len, turn->thread + 1));
        struct gap *gap = &g_array_index(open, struct gap, turn->thread);
        struct gap closed = {turn->thread, gap->from, turn->begin, turn->length, gap->forced};
        /* The failing turn is cut short, and would go on if it came earlier. */
        if (i + 1 == plan->turns->len)
            closed.length += PLAIN_TURN_MAX;
        g_array_append_val(gaps, closed);
        *gap = (struct gap){.from = turn->begin + turn->length, .forced = turn->forced};
    }
    /* One more than has run, for a thread that was never let start. */
    g_array_set_size(open, open->len + 1);
    for (guint thread = 0; thread < open->len; thread++) {
        const struct gap *gap = &g_array_index(open, struct gap, thread);
        struct gap last = {thread, gap->from, plan->steps, PLAIN_TURN_MAX, gap->forced};
        g_array_append_val(gaps, last);
    }
    g_array_unref(open);
    return gaps;
}

static gint likeliest_first(gconstpointer left, gconstpointer right)
{
    const struct gap *first = left, *second = right;
    if (first->forced != second->forced)
        return second->forced - first->forced;
    return (first->from < second->from) - (first->from > second->from);
}

/* Moves `*changed`, which is `detour`'s start or length, as near to `same` as still changes the
 * verdict. Gives the outcome there. */
static struct outcome bisect(const struct subject *subject, const struct plan *plan,
                             const struct detour *detour, uint64_t *changed, uint64_t same,
                             struct outcome best)
{
    while (MAX(*changed, same) - MIN(*changed, same) > 1) {
        uint64_t known = *changed;
        *changed = (known + same) / 2;
        struct outcome outcome = play(subject, plan, detour);
        if (outcome.same) {
            same = *changed;
            *changed = known;
        } else {
            best = outcome;
        }
    }
    return best;
}

/* If closing the gap changes the verdict, two bisections find the last step of another thread that
 * must come before the thread goes on, and the thread's own first step that must come after. */
static bool bisect_gap(const struct subject *subject, GArray *trace, const struct gap *gap,
                       bool must_pass, struct swap *swap)
{
    struct detour detour = {gap->thread, gap->from, gap->length};
    if (gap->from >= gap->to)
        return false;
    struct outcome changed = play(subject, swap->plan, &detour);
    if (changed.same || (must_pass && changed.verdict != VERDICT_PASS))
        return false;
    changed = bisect(subject, swap->plan, &detour, &detour.after, gap->to, changed);
    detour.length = changed.detour_steps;
    changed = bisect(subject, swap->plan, &detour, &detour.length, 0, changed);
    *swap = (struct swap){g_array_index(trace, struct step, detour.after), changed.detour_last,
                          changed.verdict, swap->plan, detour};
    return true;
}

/* Prefers a pair on one object whose swap passes. Any other swap may only have sent the run down
 * another path. */
static bool search_gaps(const struct subject *subject, GArray *trace, struct swap *best)
{
    g_autoptr(GArray) gaps = gaps_of(best->plan);
    g_array_sort(gaps, likeliest_first);
    int best_merit = 0;
    for (guint i = 0; i < MIN(gaps->len, PIVOTS_MAX) && best_merit < 4; i++) {
        const struct gap *gap = &g_array_index(gaps, struct gap, i);
        if ((best_merit > 2 && !gap->forced) ||
            (i > 0 && g_get_monotonic_time() > subject->deadline_us))
            break;
        struct swap found = *best;
        if (!bisect_gap(subject, trace, gap, best_merit > 2, &found))
            continue;
        int merit =
            1 + 2 * steps_overlap(&found.first, &found.second) + (found.otherwise == VERDICT_PASS);
        if (merit > best_merit) {
            best_merit = merit;
            *best = found;
        }
    }
    return best_merit > 0;
}

/* With every plain access a switch point, the pair can be any two steps. Gives NULL if the plan
 * does not fail when it is played so. */
static struct plan *trace_plan(const struct subject *subject, const struct plan *plan,
                               bool interleaves_all, GArray *trace)
{
    struct plan *fine = plan_copy(plan);
    fine->interleaves_all = interleaves_all;
    for (guint i = 0; i < fine->turns->len; i++)
        g_array_index(fine->turns, struct turn, i).length += UINT32_MAX;
    struct player *player = player_new(fine, NULL);
    struct capture *capture = capture_new(player_strategy(player), g_array_set_size(trace, 0));
    const struct run_result *result = subject->run(subject->self, capture_strategy(capture), NULL);
    struct plan *traced = capture_finish(capture);
    traced->interleaves_all = interleaves_all;
    if (!subject->same_failure(subject->self, result))
        g_clear_pointer(&traced, plan_free);
    player_free(player);
    plan_free(fine);
    return traced;
}

bool shrink_find_swap(const struct subject *subject, const struct plan *plan, struct swap *swap)
{
    g_autoptr(GArray) trace = g_array_new(FALSE, FALSE, sizeof(struct step));
    *swap = (struct swap){.plan = trace_plan(subject, plan, true, trace)};
    if (!swap->plan)
        swap->plan = trace_plan(subject, plan, false, trace);
    if (swap->plan && search_gaps(subject, trace, swap))
        return true;
    g_clear_pointer(&swap->plan, plan_free);
    return false;
}

void shrink_observe_swap(const struct subject *subject, const struct swap *swap,
                         const struct observer *observer)
{
    struct player *player = player_new(swap->plan, &swap->detour);
    subject->run(subject->self, player_strategy(player), observer);
    player_free(player);
}

/* --- A departure less --- */

bool shrink_needs_departure(const struct subject *subject, const struct plan *plan, guint departure,
                            enum verdict *otherwise)
{
    struct plan *plainer = plan_copy(plan);
    g_array_remove_index(plainer->departures, departure);
    struct outcome outcome = play(subject, plainer, NULL);
    plan_free(plainer);
    *otherwise = outcome.verdict;
    return !outcome.same;
}

/* --- Any order --- */

struct shuffler {
    const struct strategy *player; /* makes every choice but who goes next */
    struct rng rng;
};

static bool on_begin(void *self, uint64_t seed)
{
    const struct strategy *player = ((struct shuffler *)self)->player;
    return player->begin(player->self, seed);
}

static uint64_t on_draw(void *self, const struct choice *choice)
{
    const struct strategy *player = ((struct shuffler *)self)->player;
    return player->draw(player->self, choice);
}

static uint32_t on_pick(void *self, const struct step *const *enabled, uint32_t count,
                        uint32_t running)
{
    (void)enabled;
    (void)running;
    return rng_index(&((struct shuffler *)self)->rng, count);
}

bool shrink_fails_at_random(const struct subject *subject, const struct plan *plan, uint64_t seed)
{
    struct player *player = player_new(plan, NULL);
    struct shuffler shuffler = {player_strategy(player), rng_seeded(seed)};
    struct strategy strategy = {&shuffler, .begin = on_begin, .draw = on_draw, .pick = on_pick};
    bool fails = subject->same_failure(subject->self, subject->run(subject->self, &strategy, NULL));
    player_free(player);
    return fails;
}
