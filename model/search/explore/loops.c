#include "search/explore/loops.h"

enum { SEARCHED_ARRIVALS_MAX = 2048 };

static const struct arrival *arrival_at(const struct actor *actor, uint32_t index)
{
    return &g_array_index(actor->arrivals, struct arrival, index);
}

static bool add_arrival(struct path *path, uint32_t index)
{
    struct actor *actor = path_actor(path, index);
    struct arrival arrival = {.events = actor->events->len};
    if (!engine_standing(thread_of_actor(index), &arrival.standing))
        return false;
    g_array_append_val(actor->arrivals, arrival);
    return true;
}

void loops_note_progress(struct actor *actor)
{
    actor->quiet_from = actor->arrivals->len;
}

static void add_shown(const struct event *event, struct footprint *footprint)
{
    footprint_add_all(footprint, &event->shown);
    if (event->forwarded_store != NO_STORE)
        footprint_add(footprint, &event->forwarded);
}

/* Fills `watched` with what the actor has shown since that arrival. For a loop that writes it is
 * what it has only read, since two such loops may share a count. Gives false if another actor has
 * touched some of that meanwhile. */
static bool watch(struct path *path, uint32_t self, uint32_t from, bool writes)
{
    struct actor *actor = path_actor(path, self);
    uint32_t first = arrival_at(actor, from)->events;
    struct footprint own = {0}, one = {0};
    for (uint32_t i = first; writes && i < actor->events->len; i++)
        footprint_add_all(&own, &path_event(path, actor_event(actor, i))->uses);
    footprint_clear(&actor->watched);
    bool is_current = true;
    for (uint32_t i = actor_event(actor, first); is_current && i < path->event_count; i++) {
        struct event *event = path_event(path, i);
        if (event->actor == self && !writes) {
            add_shown(event, &actor->watched);
        } else if (event->actor == self) {
            footprint_clear(&one);
            add_shown(event, &one);
            footprint_add_reads(&actor->watched, &one, &own);
        } else if (!actors_are_partners(event->actor, self)) {
            is_current = !footprints_conflict(&event->shown, &actor->watched);
        }
    }
    footprint_free(&own);
    footprint_free(&one);
    return is_current;
}

/* A turn that looks once is a step that was not enabled yet, and needs no place in the order. One
 * that looks twice can see a state that no other turn would. Gives the turn's first event if
 * nothing else has happened since. */
static uint32_t mark_idle(struct path *path, const struct actor *actor, uint32_t from)
{
    uint32_t first = arrival_at(actor, from)->events, looks = 0;
    for (uint32_t i = first; i < actor->events->len; i++) {
        const struct event *event = path_event(path, actor_event(actor, i));
        if (!event->only_looks || event->forwarded_store != NO_STORE)
            return NO_EVENT;
        looks += event->shown.count > 0;
    }
    if (looks > 1 || path_is_bounded(path))
        return NO_EVENT;
    for (uint32_t i = first; i < actor->events->len; i++)
        path_event(path, actor_event(actor, i))->is_idle = true;
    bool is_unbroken = actor_event(actor, first) + actor->events->len - first == path->event_count;
    return is_unbroken ? actor_event(actor, first) : NO_EVENT;
}

static bool watches_clock(struct actor *actor)
{
    return footprint_conflicts_with(&actor->watched,
                                    &(struct use){RESOURCE_CLOCK, .kind = USE_ADD});
}

static void wait_if_current(struct path *path, uint32_t index, uint32_t from, enum waiting waiting)
{
    struct actor *actor = path_actor(path, index);
    if (!watch(path, index, from, from < actor->quiet_from))
        return;
    actor->waiting = waiting;
    actor->loop_from = from;
}

void loops_note_arrival(struct path *path, uint32_t index, const struct loop_rules *rules,
                        struct loop_findings *findings)
{
    if (!add_arrival(path, index))
        return;
    struct actor *actor = path_actor(path, index);
    uint32_t latest = actor->arrivals->len - 1, turns = 0, cut_from = latest;
    uint32_t oldest = MAX(rules->cuts_writers ? 0 : actor->quiet_from,
                          latest - MIN(latest, SEARCHED_ARRIVALS_MAX));
    const struct standing *now = &arrival_at(actor, latest)->standing;
    if (!now->site)
        return;
    /* A thread never waits while it holds a lock that its loop lets go of. */
    for (uint32_t i = latest; i-- > oldest && arrival_at(actor, i)->standing.locks >= now->locks;) {
        const struct standing *then = &arrival_at(actor, i)->standing;
        if (then->site != now->site || then->calls == now->calls)
            continue;
        if (i >= actor->quiet_from && then->state == now->state) {
            findings->idle_from = mark_idle(path, actor, i);
            wait_if_current(path, index, i, WAITING_IDLY);
            findings->waits_on_clock |= watches_clock(actor);
            return;
        }
        if (++turns == rules->turns_max)
            cut_from = i;
    }
    findings->is_endless |= rules->turns_max == NO_BOUND && turns >= EXPLORE_LOOP_TURNS_MAX;
    if (cut_from == latest)
        return;
    wait_if_current(path, index, cut_from, WAITING_CUT_SHORT);
    findings->waits_on_clock |= watches_clock(actor);
    findings->has_cut |= actor->waiting != NOT_WAITING;
}

static void wake(const struct path *path, struct actor *actor)
{
    actor->waiting = NOT_WAITING;
    actor->woken_by = path->event_count - 1;
}

void loops_wake(struct path *path)
{
    struct event *event = path_latest(path);
    for (uint32_t i = actor_of_thread(0); i < path->actor_count; i += 2) {
        struct actor *actor = path_actor(path, i);
        if (actor->waiting && !actors_are_partners(i, event->actor) &&
            footprints_conflict(&event->shown, &actor->watched))
            wake(path, actor);
    }
}

static bool goes_round(const struct actor *actor, uint32_t thread)
{
    struct standing now;
    if (!engine_standing(thread, &now))
        return false;
    for (uint32_t i = actor->loop_from; i < actor->arrivals->len; i++)
        if (arrival_at(actor, i)->standing.site == now.site)
            return true;
    return !now.site || engine_is_parked(thread);
}

void loops_note_idle_turn(struct path *path, uint32_t index)
{
    struct actor *actor = path_actor(path, index);
    if (!actor->waiting)
        return;
    bool is_idle = actor->waiting == WAITING_IDLY;
    if (goes_round(actor, thread_of_actor(index)) &&
        (!is_idle || actor->quiet_from <= actor->loop_from))
        return;
    /* Steps take a little time, too. */
    if (is_idle && !watches_clock(actor))
        path_note_gap(path, GAP_HIDDEN_STATE);
    wake(path, actor);
}

void loops_end_idle_gap(struct path *path)
{
    for (uint32_t i = actor_of_thread(0); i < path->actor_count; i += 2) {
        struct actor *actor = path_actor(path, i);
        if (actor->waiting)
            wake(path, actor);
        g_array_set_size(actor->arrivals, 0);
        actor->quiet_from = 0;
        if (actor->events->len > 0)
            add_arrival(path, i);
    }
}
