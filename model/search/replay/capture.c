#include "search/plain.h"
#include "search/replay/arrivals.h"

struct capture {
    struct strategy strategy;
    const struct strategy *source;
    struct plan *plan;
    GArray *trace;
    struct plain plain;
    GHashTable *tally;
    GHashTable *chances;     /* by site_key */
    GHashTable *site_places; /* by site_key: one more than the index into plan.sites */
    GHashTable *interleaved; /* by pc */
    struct step offered;     /* in a physical run, the latest step to be announced */
};

static void note_departure(struct capture *capture, unsigned kind, uintptr_t pc, uint64_t value)
{
    struct plan *plan = capture->plan;
    uint64_t place = tally_get(capture->site_places, site_key(pc, kind));
    if (place == 0) {
        struct departure_site site = {.pc = pc, .kind = kind};
        place = g_array_append_val(plan->sites, site)->len;
        tally_set(capture->site_places, site_key(pc, kind), place);
    }
    struct departure_site *site = &g_array_index(plan->sites, struct departure_site, place - 1);
    site->departures++;
    site->latest = plan->steps;
    site->value = value;
}

static void note_answer(struct capture *capture, unsigned kind, const struct step *step,
                        uint64_t value)
{
    struct plan *plan = capture->plan;
    struct answer answer = {
        .key = tally_answer_key(capture->tally, kind, step),
        .value = value,
        .at = plan->steps,
        .kind = kind,
        .step = step != NULL ? *step : (struct step){.thread = NO_THREAD},
    };
    /* Any other draw is made within a step that has been counted already. */
    answer.step.ordinal -= kind != ANSWER_HOLD && kind != CHOICE_LATE;
    if (answer_is_background(kind)) {
        g_array_append_val(plan->background, answer);
        return;
    }
    tally_add(capture->chances, site_key(answer.step.pc, kind));
    if (value == 0)
        return;
    g_array_append_val(plan->departures, answer);
    plan->counts[kind]++;
    note_departure(capture, kind, answer.step.pc, value);
}

static void note_interleaved(struct capture *capture, uintptr_t pc)
{
    if (tally_add(capture->interleaved, pc) == 1)
        g_array_append_val(capture->plan->interleaved, pc);
}

static struct turn *last_turn(const struct plan *plan)
{
    return plan->turns->len ? &g_array_index(plan->turns, struct turn, plan->turns->len - 1) : NULL;
}

static void stop_before(struct capture *capture, struct turn *turn, const struct step *step)
{
    if (is_plain(step))
        note_interleaved(capture, step->pc);
    turn->stop = *step;
    turn->stop_arrival = tally_get(capture->tally, arrival_key(step)) + 1;
}

static bool on_begin(void *self, uint64_t seed)
{
    struct capture *capture = self;
    capture->plan->physical = capture->source->begin(capture->source->self, seed);
    return capture->plan->physical;
}

static uint64_t on_draw(void *self, const struct choice *choice)
{
    struct capture *capture = self;
    uint64_t value = capture->source->draw(capture->source->self, choice);
    note_answer(capture, choice->kind, choice->step, value);
    return value;
}

static uint32_t on_pick(void *self, const struct step *const *enabled, uint32_t count,
                        uint32_t running)
{
    struct capture *capture = self;
    uint32_t picked = capture->source->pick(capture->source->self, enabled, count, running);
    struct turn *turn = last_turn(capture->plan);
    if (turn != NULL && enabled[picked]->thread != turn->thread) {
        for (uint32_t i = 0; i < count; i++)
            if (enabled[i]->thread == turn->thread)
                stop_before(capture, turn, enabled[i]);
        turn->forced = plain_goes_on(&capture->plain, enabled, count, running);
        if (turn->forced) {
            capture->plan->counts[ANSWER_SWITCH]++;
            note_departure(capture, ANSWER_SWITCH, turn->stop.pc, 1);
        }
    }
    plain_picked(&capture->plain, enabled[picked]);
    return picked;
}

/* The machine does not say where it stops a thread, but it asks for a hold just before. */
static void stop_physical_turn(struct capture *capture)
{
    struct turn *turn = last_turn(capture->plan);
    if (turn == NULL || turn->thread != capture->offered.thread)
        return;
    stop_before(capture, turn, &capture->offered);
    note_departure(capture, ANSWER_SWITCH, capture->offered.pc, 1);
    capture->offered.thread = NO_THREAD;
}

static int64_t on_hold(void *self, const struct step *step, int64_t now_ns)
{
    struct capture *capture = self;
    capture->offered = *step;
    if (capture->source->hold == NULL)
        return 0;
    int64_t duration_ns = capture->source->hold(capture->source->self, step, now_ns);
    note_answer(capture, ANSWER_HOLD, step, (uint64_t)duration_ns);
    if (duration_ns != 0)
        stop_physical_turn(capture);
    return duration_ns;
}

static bool on_interleaves(void *self, const struct step *step)
{
    struct capture *capture = self;
    bool interleaves = capture->source->interleaves(capture->source->self, step);
    if (!interleaves) /* The source may say otherwise later, and a player then counts from the
                         start. */
        tally_add(capture->tally, arrival_key(step));
    return interleaves;
}

static void on_taken(void *self, const struct step *step)
{
    struct capture *capture = self;
    struct plan *plan = capture->plan;
    if (last_turn(plan) == NULL || last_turn(plan)->thread != step->thread) {
        struct turn turn = {.thread = step->thread, .begin = plan->steps};
        stop_physical_turn(capture);
        g_array_append_val(plan->turns, turn);
    }
    capture->offered.thread = NO_THREAD;
    last_turn(plan)->length++;
    plan->steps++;
    tally_add(capture->tally, arrival_key(step));
    tally_add(capture->chances, site_key(step->pc, ANSWER_SWITCH));
    if (capture->trace != NULL)
        g_array_append_vals(capture->trace, step, 1);
    if (capture->source->taken != NULL)
        capture->source->taken(capture->source->self, step);
}

static void on_spawned(void *self, uint32_t parent, uint32_t child)
{
    const struct strategy *source = ((struct capture *)self)->source;
    source->spawned(source->self, parent, child);
}

static void on_raced(void *self, const struct step *step, uintptr_t earlier_pc)
{
    struct capture *capture = self;
    note_interleaved(capture, step->pc);
    note_interleaved(capture, earlier_pc);
    if (capture->plan->physical) {
        note_departure(capture, ANSWER_SWITCH, step->pc, 1);
        note_departure(capture, ANSWER_SWITCH, earlier_pc, 1);
    }
    if (capture->source->raced != NULL)
        capture->source->raced(capture->source->self, step, earlier_pc);
}

struct capture *capture_new(const struct strategy *source, GArray *trace)
{
    struct capture *capture = g_new(struct capture, 1);
    *capture = (struct capture){
        .source = source,
        .plan = plan_new(),
        .trace = trace,
        .offered.thread = NO_THREAD,
        .tally = tally_new(),
        .chances = tally_new(),
        .site_places = tally_new(),
        .interleaved = tally_new(),
    };
    capture->strategy = (struct strategy){
        .self = capture,
        .begin = on_begin,
        .draw = on_draw,
        .pick = on_pick,
        .hold = on_hold,
        .interleaves = source->interleaves ? on_interleaves : NULL,
        .taken = on_taken,
        .spawned = source->spawned ? on_spawned : NULL,
        .raced = on_raced,
    };
    return capture;
}

const struct strategy *capture_strategy(struct capture *capture)
{
    return &capture->strategy;
}

static gint latest_first(gconstpointer left, gconstpointer right)
{
    const struct departure_site *first = left, *second = right;
    return (first->latest < second->latest) - (first->latest > second->latest);
}

struct plan *capture_finish(struct capture *capture)
{
    struct plan *plan = capture->plan;
    for (guint i = 0; i < plan->sites->len; i++) {
        struct departure_site *site = &g_array_index(plan->sites, struct departure_site, i);
        uint64_t chances = tally_get(capture->chances, site_key(site->pc, site->kind));
        site->chances = MAX(chances, site->departures);
    }
    g_array_sort(plan->sites, latest_first);
    g_hash_table_unref(capture->tally);
    g_hash_table_unref(capture->chances);
    g_hash_table_unref(capture->site_places);
    g_hash_table_unref(capture->interleaved);
    g_free(capture);
    return plan;
}
