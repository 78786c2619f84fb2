#include "search/explore/walk.h"

#include "search/explore/buffers.h"
#include "search/explore/news.h"
#include "search/explore/nodes.h"
#include "search/rng.h"

/* What the engine offers at the end of a transition. */
struct offer {
    const struct step *const *steps;
    uint32_t count, running;
};

void walk_begin(struct walk *walk)
{
    *walk = (struct walk){.path = walk->path,
                          .rules = walk->rules,
                          .enabled = walk->enabled,
                          .is_alone = true,
                          .findings.idle_from = NO_EVENT,
                          .blocked_at = NO_EVENT};
    path_begin_run(walk->path);
}

static struct actor *actor_at(const struct walk *walk, const struct step *step)
{
    return path_actor(walk->path, actor_of_thread(step->thread));
}

static uint32_t place_of(const struct offer *offer, uint32_t actor)
{
    uint32_t place = 0;
    while (place < offer->count && actor_of_thread(offer->steps[place]->thread) != actor)
        place++;
    return place;
}

/* --- Who is enabled --- */

/* The thread whose store buffer must be empty before the step is taken, or NO_THREAD. */
static uint32_t thread_to_drain(const struct walk *walk, const struct step *step)
{
    const struct actor *actor = actor_at(walk, step);
    if (actor->has_awaited && actor->awaited.resource == RESOURCE_THREAD_END)
        return (uint32_t)actor->awaited.address;
    return step_drains(step) ? step->thread : NO_THREAD;
}

static void list(struct walk *walk, uint32_t actor)
{
    g_array_append_val(walk->enabled, actor);
}

static void list_threads(struct walk *walk, const struct offer *offer, bool are_early)
{
    for (uint32_t i = 0; i < offer->count; i++) {
        const struct step *step = offer->steps[i];
        const struct actor *actor = actor_at(walk, step);
        uint32_t drained = thread_to_drain(walk, step);
        if (!actor->waiting && !actor->leaves &&
            (engine_early_timer(step->thread) != TIME_NEVER) == are_early &&
            (drained == NO_THREAD || buffers_are_empty(walk->path, drained)))
            list(walk, actor_of_thread(step->thread));
    }
}

/* The plainest first. A run that is ended early shows no failure that it would not show later, so
 * the end comes only when nothing else can. */
static void list_enabled(struct walk *walk, const struct offer *offer)
{
    g_array_set_size(walk->enabled, 0);
    for (uint32_t thread = 0; actor_of_thread(thread) < walk->path->actor_count; thread++)
        if (!buffers_are_empty(walk->path, thread))
            list(walk, actor_of_buffer(thread));
    list_threads(walk, offer, false);
    list_threads(walk, offer, true);
    for (uint32_t i = 0; i < offer->count && walk->enabled->len == 0; i++)
        if (actor_at(walk, offer->steps[i])->leaves)
            list(walk, actor_of_thread(offer->steps[i]->thread));
}

static uint32_t unpreempted_actor(const struct walk *walk, const struct offer *offer)
{
    if (offer->running == offer->count)
        return NO_ACTOR;
    const struct step *step = offer->steps[offer->running];
    const struct actor *actor = actor_at(walk, step);
    uint32_t drained = thread_to_drain(walk, step);
    bool awaits_flush =
        drained != NO_THREAD && drained != step->thread && !buffers_are_empty(walk->path, drained);
    bool gives_way = awaits_flush || actor->waiting || actor->leaves || actor->events->len == 0 ||
                     path_event(walk->path, actor_latest(actor))->kind == STEP_YIELD;
    return gives_way ? NO_ACTOR : actor_of_thread(step->thread);
}

/* --- Events --- */

static void begin_thread_event(struct walk *walk, const struct step *step)
{
    struct path *path = walk->path;
    struct event *event = path_latest(path);
    uint32_t drained = thread_to_drain(walk, step);
    if (drained != NO_THREAD)
        path_add_cause(path, actor_latest(path_actor(path, actor_of_buffer(drained))), false);
    struct actor *actor = actor_at(walk, step);
    event->kind = step->kind;
    event->woken_by = actor->woken_by;
    if (actor->woken_by != NO_EVENT) {
        footprint_clear(&event->watched);
        footprint_add_all(&event->watched, &actor->watched);
        footprint_add_all(&event->uses, &actor->watched);
    } else if (engine_is_parked(step->thread)) {
        /* The engine has found a spin where we found none, and we cannot tell what woke it. */
        event->uses.has_everything = true;
    }
    actor->woken_by = NO_EVENT;
    walk->has_left = walk->is_over = actor->leaves;
}

/* Gives the actor, or NO_ACTOR if the run does not fit the path. */
static uint32_t choose_actor(struct walk *walk, const struct offer *offer)
{
    struct path *path = walk->path;
    if (path->event_count == path->length) {
        struct new_node wanted = {walk->enabled, unpreempted_actor(walk, offer),
                                  walk->findings.idle_from, walk->blocked_at != NO_EVENT};
        if (!nodes_add(path, &wanted))
            walk->blocked_at = MIN(walk->blocked_at, path->event_count);
    }
    walk->findings.idle_from = NO_EVENT;
    const struct node *node = path_next_node(path);
    if (node->options->len != walk->enabled->len)
        return NO_ACTOR;
    for (guint i = 0; i < walk->enabled->len; i++)
        if (g_array_index(walk->enabled, uint32_t, i) != option_at(node, i)->actor)
            return NO_ACTOR;
    return option_at(node, node->chosen)->actor;
}

/* Makes flushes until a thread is to go on, or there is an idle gap. */
static void begin_event(struct walk *walk, const struct offer *offer)
{
    struct path *path = walk->path;
    for (;; list_enabled(walk, offer)) {
        if (walk->enabled->len == 0)
            list(walk, ACTOR_CLOCK);
        walk->is_too_long = path->event_count >= EXPLORE_TRANSITIONS_MAX;
        walk->is_over = walk->is_too_long || walk->findings.is_endless;
        if (walk->is_over)
            return;
        uint32_t actor = choose_actor(walk, offer);
        if (actor == NO_ACTOR) {
            path_note_gap(path, GAP_UNREPEATED);
            walk->is_over = true;
            return;
        }
        path_add_event(path, actor);
        walk->answered = 0;
        if (actor_is_thread(actor)) {
            walk->picked = place_of(offer, actor);
            begin_thread_event(walk, offer->steps[walk->picked]);
        }
        if (!actor_is_buffer(actor))
            return;
        buffers_flush_oldest(path, thread_of_actor(actor));
        loops_wake(path);
    }
}

static void end_transition(struct walk *walk)
{
    struct path *path = walk->path;
    news_end_transition(walk);
    if (!walk_is_in_idle_gap(walk)) {
        loops_wake(path);
        loops_note_arrival(path, walk->running, walk->rules, &walk->findings);
        return;
    }
    /* An idle gap follows and precedes all else, whatever it uses. */
    struct event *gap = path_latest(path);
    footprint_clear(&gap->uses);
    footprint_clear(&gap->shown);
    if (walk->running != ACTOR_CLOCK) {
        loops_note_idle_turn(path, walk->running);
        return;
    }
    footprint_add(&gap->shown, &(struct use){RESOURCE_CLOCK, .kind = USE_ADD});
    loops_wake(path);
}

/* Only the engine may let time jump or call a wait endless, and it has to run the loops for that.
 * This makes nobody late, and also serves a run that only has to finish. */
static uint32_t pick_plainly(struct walk *walk, const struct offer *offer)
{
    uint32_t picked = plain_pick(&walk->plain, offer->steps, offer->count, offer->running);
    for (uint32_t i = 0, first = picked; i < offer->count; i++) {
        uint32_t place = (first + i) % offer->count;
        int64_t end_ns = engine_early_timer(offer->steps[place]->thread);
        if (end_ns == TIME_NEVER || end_ns < engine_early_timer(offer->steps[picked]->thread))
            picked = place;
        if (end_ns == TIME_NEVER)
            break;
    }
    plain_picked(&walk->plain, offer->steps[picked]);
    return picked;
}

static void take_turn(struct walk *walk, const struct offer *offer)
{
    if (walk->path->event_count > 0)
        end_transition(walk);
    list_enabled(walk, offer);
    if (walk_is_in_idle_gap(walk)) {
        if (walk->enabled->len == 0)
            return;
        loops_end_idle_gap(walk->path);
        list_enabled(walk, offer);
    }
    begin_event(walk, offer);
}

static void on_turn(void *self, const struct step *const *enabled, uint32_t count, uint32_t running)
{
    struct walk *walk = self;
    const struct offer offer = {enabled, count, running};
    walk->picked = 0;
    if (walk->path->event_count == 0 ? count > 0 : walk_keeps_uses(walk))
        take_turn(walk, &offer);
    bool has_picked = walk->has_left || (!walk->is_over && !walk_is_in_idle_gap(walk));
    if (count > 0 && !has_picked)
        walk->picked = pick_plainly(walk, &offer);
    if (count > 0)
        walk->running = actor_of_thread(enabled[walk->picked]->thread);
    else if (!walk->is_alone)
        walk->running = ACTOR_CLOCK;
    path_actor(walk->path, walk->running)->has_awaited = false;
}

static uint32_t on_pick(void *self, const struct step *const *enabled, uint32_t count,
                        uint32_t running)
{
    (void)enabled, (void)count, (void)running;
    return ((const struct walk *)self)->picked;
}

/* --- Choices --- */

static uint64_t try_every_answer(struct walk *walk, uint64_t bound)
{
    struct path *path = walk->path;
    if (walk->blocked_at != NO_EVENT)
        return 0;
    GArray *answers = path_node(path, path->event_count - 1)->answers;
    struct answer answer = {0, bound};
    if (walk->answered == answers->len)
        g_array_append_val(answers, answer);
    answer = g_array_index(answers, struct answer, walk->answered++);
    if (answer.bound == bound)
        return answer.value;
    path_note_gap(path, GAP_UNREPEATED);
    return 0;
}

static uint64_t wake_spuriously(struct walk *walk, const struct choice *choice)
{
    struct actor *actor = actor_at(walk, choice->step);
    walk->has_spurious_wakes = true;
    if (actor->spurious_wakes == EXPLORE_SPURIOUS_WAKES_MAX)
        return 0;
    uint64_t answer = try_every_answer(walk, choice->bound);
    actor->spurious_wakes += answer != 0;
    return answer;
}

static uint64_t draw_number(struct walk *walk, const struct choice *choice)
{
    bool is_on_path = !walk->is_over && walk->path->event_count > 0;
    if (is_on_path)
        loops_note_progress(path_actor(walk->path, walk->running));
    if (is_on_path && choice->bound <= EXPLORE_RANDOM_VALUES_MAX)
        return try_every_answer(walk, choice->bound);
    if (!walk->is_over)
        path_note_gap(walk->path, GAP_RANDOM_NUMBER);
    /* The same in every order of the threads. */
    uint64_t *drawn = &path_actor(walk->path, walk->running)->numbers;
    return rng_combine(walk->running, ++*drawn) % choice->bound;
}

static uint64_t on_draw(void *self, const struct choice *choice)
{
    struct walk *walk = self;
    if (choice->kind == CHOICE_GUEST)
        return draw_number(walk, choice);
    switch (walk->is_over || walk->path->event_count == 0 ? CHOICE_KIND_COUNT : choice->kind) {
    case CHOICE_WAKE:
        return try_every_answer(walk, choice->bound);
    case CHOICE_SPURIOUS:
        return wake_spuriously(walk, choice);
    case CHOICE_STALE:
    case CHOICE_STORE_ORDER:
        return buffers_answer(walk->path, thread_of_actor(walk->running), choice);
    case CHOICE_LATE:
        return 1;
    default:
        return 0;
    }
}

void walk_fill(struct strategy *strategy, struct tracker *tracker)
{
    strategy->draw = on_draw;
    strategy->pick = on_pick;
    tracker->turn = on_turn;
    news_fill(tracker);
}

void walk_end(struct walk *walk)
{
    if (walk_keeps_uses(walk))
        news_end_transition(walk);
}
