/* A depth-first search with no stored states. Each run replays the path to its last node that has a
 * branch left, and the races in that run then add branches. */
#include "search/explore/explore.h"

#include "engine/kernel.h"
#include "search/explore/buffers.h"
#include "search/explore/nodes.h"
#include "search/explore/races.h"
#include "search/explore/walk.h"

struct explorer {
    struct walk walk; /* first, so that the callbacks of both can have one `self` */
    struct path path;
    struct strategy strategy;
    struct tracker tracker;
    struct explore_bounds bounds;
    bool may_be_late;
    struct exploration state;

    /* A run can show that the search has to start afresh, under other rules. */
    struct rules {
        struct loop_rules loops;
        bool interleaves_all; /* without a race, the order of plain accesses cannot matter */
    } rules, next_rules;
    bool starts_afresh, has_raced;
    bool is_made;       /* the prepared run; making it again changes nothing */
    uint32_t first_new; /* the event at which the run leaves the one before it */
};

static bool on_begin(void *self, uint64_t seed)
{
    (void)seed;
    struct explorer *explorer = self;
    walk_begin(&explorer->walk);
    explorer->has_raced = false;
    return false;
}

/* A thread's end is no race with an access to its stack, and yet their order matters. */
static bool on_interleaves(void *self, const struct step *step)
{
    const struct explorer *explorer = self;
    uintptr_t begin = 0, end = 0;
    if (explorer->rules.interleaves_all || step->address >= ENGINE_GUEST_SPACE_BEGIN)
        return explorer->rules.interleaves_all;
    engine_thread_stack(step->thread, &begin, &end);
    return step->address < begin || step->address >= end;
}

static void on_raced(void *self, const struct step *step, uintptr_t earlier_pc)
{
    (void)step, (void)earlier_pc;
    ((struct explorer *)self)->has_raced = true;
}

/* --- After a run --- */

/* These never happened in the run, but might have happened earlier. */
static void reverse_unfinished(struct path *path, uint32_t thread)
{
    const struct actor *actor = path_actor(path, actor_of_thread(thread));
    if (actor->has_awaited && actor->awaited.resource == RESOURCE_LOCK_STATE) {
        struct event *event = path_add_event(path, actor_of_thread(thread));
        uintptr_t lock = actor->awaited.address;
        footprint_add(&event->taking, &(struct use){RESOURCE_TAKING, USE_WRITE, .address = lock});
        footprint_add(&event->awaited, &(struct use){RESOURCE_RELEASE, USE_READ, .address = lock});
        races_reverse(path, path->event_count - 1);
        path_drop_event(path);
    }
    while (!buffers_are_empty(path, thread)) {
        path_add_event(path, actor_of_buffer(thread));
        buffers_flush_oldest(path, thread);
        races_reverse_unfinished(path);
    }
}

static void plan_branches(struct explorer *explorer, enum verdict verdict)
{
    struct path *path = &explorer->path;
    const struct walk *walk = &explorer->walk;
    /* A failure ends the run for all who could have gone on. */
    bool is_cut_short = walk->blocked_at == NO_EVENT && !walk->has_left && path->length > 0;
    if (is_cut_short && verdict != VERDICT_PASS && verdict != VERDICT_DEADLOCK)
        path_latest(path)->uses.has_everything = true;
    for (uint32_t i = explorer->first_new; i < path->event_count; i++)
        races_reverse(path, i);
    nodes_learn(path, explorer->first_new);
    if (is_cut_short)
        nodes_put_off_last(path);
    for (uint32_t thread = 0; actor_of_thread(thread) < path->actor_count; thread++)
        reverse_unfinished(path, thread);
}

static void revise_rules(struct explorer *explorer, enum verdict verdict)
{
    const struct walk *walk = &explorer->walk;
    const struct rules *rules = &explorer->rules;
    struct rules *next = &explorer->next_rules;
    next->interleaves_all |= explorer->has_raced && verdict != VERDICT_DATA_RACE;
    next->loops.cuts_writers |= walk->is_too_long;
    if ((walk->is_too_long || walk->findings.is_endless) && rules->loops.turns_max == NO_BOUND)
        next->loops.turns_max = EXPLORE_LOOP_TURNS_CUT;
    explorer->starts_afresh = next->interleaves_all != rules->interleaves_all ||
                              next->loops.cuts_writers != rules->loops.cuts_writers ||
                              next->loops.turns_max != rules->loops.turns_max;
}

static void note_gaps(struct explorer *explorer, enum verdict verdict)
{
    const struct walk *walk = &explorer->walk;
    struct path *path = &explorer->path;
    if (verdict == VERDICT_LIMIT)
        path_note_gap(path, GAP_LIMIT);
    else if (path->event_count < path->length)
        path_note_gap(path, GAP_UNREPEATED);
    if (walk->is_too_long && !explorer->starts_afresh)
        path_note_gap(path, GAP_LONG_RUN);
    /* Its deadline is no timer, so nobody has been late for it. */
    if (walk->findings.waits_on_clock && explorer->may_be_late)
        path_note_gap(path, GAP_LATENESS);
    if (walk->findings.has_cut && explorer->bounds.turns == EXPLORE_UNBOUNDED)
        path_note_gap(path, GAP_COUNTED_LOOP);
}

static void note_run(struct explorer *explorer)
{
    const struct walk *walk = &explorer->walk;
    struct exploration *state = &explorer->state;
    state->runs++;
    state->executions =
        explorer->starts_afresh ? 0 : state->executions + (walk->blocked_at == NO_EVENT);
    state->branches_left = explorer->starts_afresh ? 1 : path_count_branches(&explorer->path);
    state->gaps = explorer->path.gaps;
    state->has_reached_preemptions = explorer->path.bound_was_reached;
    state->has_reached_turns |= walk->findings.has_cut;
    state->has_timers |= walk->has_timers;
    state->has_spurious_wakes |= walk->has_spurious_wakes;
    state->has_system_calls |= walk->has_system_calls;
    state->has_races |= explorer->next_rules.interleaves_all;
}

static void on_ended(void *self, enum verdict verdict)
{
    struct explorer *explorer = self;
    struct path *path = &explorer->path;
    walk_end(&explorer->walk);
    if (explorer->is_made) {
        path_shorten(path, explorer->walk.blocked_at);
        return;
    }
    explorer->is_made = true;
    revise_rules(explorer, verdict);
    note_gaps(explorer, verdict);
    path_shorten(path, MIN(explorer->walk.blocked_at, path->event_count));
    bool gives_up = path->gaps & (1U << GAP_LONG_RUN | 1U << GAP_UNREPEATED);
    if (!gives_up && !explorer->starts_afresh)
        plan_branches(explorer, verdict);
    note_run(explorer);
    explorer->state.is_over = gives_up || explorer->state.branches_left == 0;
}

/* --- From run to run --- */

static void advance(struct explorer *explorer)
{
    struct path *path = &explorer->path;
    if (explorer->starts_afresh) {
        path_shorten(path, 0);
        path->gaps = 0;
        path->bound_was_reached = false;
        explorer->rules = explorer->next_rules;
    }
    path_branch(path);
    explorer->first_new = path->length ? path->length - 1 : 0;
    explorer->is_made = explorer->starts_afresh = false;
}

static void forget(struct explorer *explorer)
{
    explorer->state = (struct exploration){0};
    explorer->next_rules = (struct rules){.loops.turns_max = explorer->bounds.turns};
    explorer->starts_afresh = explorer->is_made = true;
}

const struct strategy *explorer_prepare(struct explorer *explorer, const struct run_spec *spec)
{
    const struct exploration *state = &explorer->state;
    uint64_t wanted = MAX(spec->seed, 1);
    g_assert(spec->is_exact);
    explorer->may_be_late = spec->lateness_ns > 0;
    if (wanted < state->runs)
        forget(explorer);
    while (state->runs < wanted && !state->is_over) {
        if (explorer->is_made)
            advance(explorer);
        if (state->runs + 1 == wanted)
            break;
        struct run_spec earlier = *spec;
        earlier.strategy = &explorer->strategy;
        earlier.observer = NULL;
        earlier.break_at_step = earlier.fail_at_output = 0;
        engine_run(&earlier);
    }
    return &explorer->strategy;
}

const struct exploration *explorer_state(const struct explorer *explorer)
{
    return &explorer->state;
}

struct explorer *explorer_new(struct explore_bounds bounds)
{
    struct explorer *explorer = g_new0(struct explorer, 1);
    explorer->bounds = bounds;
    path_init(&explorer->path, bounds.preemptions);
    explorer->walk = (struct walk){.path = &explorer->path,
                                   .rules = &explorer->rules.loops,
                                   .enabled = g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    explorer->tracker = (struct tracker){.self = explorer, .ended = on_ended};
    explorer->strategy = (struct strategy){.self = explorer,
                                           .begin = on_begin,
                                           .interleaves = on_interleaves,
                                           .raced = on_raced,
                                           .tracker = &explorer->tracker};
    walk_fill(&explorer->strategy, &explorer->tracker);
    forget(explorer);
    return explorer;
}

void explorer_free(struct explorer *explorer)
{
    if (explorer == NULL)
        return;
    path_clear(&explorer->path);
    g_array_unref(explorer->walk.enabled);
    g_free(explorer);
}
