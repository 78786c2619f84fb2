/* Source sets (Abdulla, Aronis, Jonsson and Sagonas, 2014), with three additions. The taking of a
 * lock races with the taking before it, across the release between them. An idle turn of a spin
 * orders nothing after it. And under a bound on preemptions the cheapest way to reverse a race is
 * not known, so every actor is tried before the race's first event. */
#include "search/explore/races.h"

#include "search/explore/buffers.h"

struct analysis {
    struct path *path;
    uint32_t index;
    struct event *event;
    uint32_t *clock;
    uint32_t *rivals; /* by actor: its latest event that conflicts and is not ordered already */
};

static uint32_t clock_entry(const struct event *event, uint32_t actor)
{
    return actor < event->clock->len ? g_array_index(event->clock, uint32_t, actor) : 0;
}

static bool precedes(const struct path *path, uint32_t earlier, const struct event *later)
{
    return clock_entry(later, path_event(path, earlier)->actor) > earlier;
}

static void follow(const struct analysis *analysis, uint32_t earlier)
{
    if (earlier == NO_EVENT)
        return;
    const struct event *event = path_event(analysis->path, earlier);
    for (uint32_t actor = 0; actor < MIN(event->clock->len, analysis->path->actor_count); actor++)
        analysis->clock[actor] = MAX(analysis->clock[actor], clock_entry(event, actor));
}

/* How many of the actor's events come before this one. */
static uint32_t count_before(const struct actor *actor, uint32_t index)
{
    uint32_t low = 0, high = actor->events->len;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (actor_event(actor, middle) < index)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uint32_t latest_before(const struct actor *actor, uint32_t index)
{
    uint32_t count = count_before(actor, index);
    return count ? actor_event(actor, count - 1) : NO_EVENT;
}

/* --- Reversing. The events after `first` that do not depend on it are to go before it. --- */

/* The actor's event that can lead those, or NULL. */
static const struct event *leading_event(const struct analysis *analysis, uint32_t first,
                                         uint32_t actor)
{
    const struct actor *maker = path_actor(analysis->path, actor);
    uint32_t place = count_before(maker, first);
    if (place == maker->events->len || actor_event(maker, place) > analysis->index ||
        actor_event(maker, place) == first)
        return NULL;
    const struct event *event = path_event(analysis->path, actor_event(maker, place));
    for (uint32_t other = 0; other < event->clock->len; other++)
        if (other != actor && clock_entry(event, other) > first + (event == analysis->event))
            return NULL;
    return event;
}

/* Whether the thread would spin for as long as `first` was put off. */
static bool would_go_on_waiting(const struct analysis *analysis, uint32_t first)
{
    struct path *path = analysis->path;
    const struct actor *actor = path_actor(path, analysis->event->actor);
    struct event *next = path_event(path, actor_event(actor, count_before(actor, first)));
    if (next->woken_by == NO_EVENT || next->woken_by < first)
        return false;
    for (uint32_t i = first + 1; i < analysis->index; i++) {
        struct event *event = path_event(path, i);
        if (event->actor != next->actor && !precedes(path, first, event) &&
            footprints_conflict(&event->shown, &next->watched))
            return false;
    }
    return true;
}

/* The racing event may use other things once it goes first. For a sleeper those are known. */
static bool would_follow_another(const struct analysis *analysis, uint32_t first,
                                 const struct option *sleeper)
{
    for (uint32_t i = first + 1; i < analysis->index; i++) {
        struct event *event = path_event(analysis->path, i);
        if (!event->is_idle && !actors_are_partners(event->actor, sleeper->actor) &&
            !precedes(analysis->path, first, event) &&
            footprints_conflict(&event->uses, sleeper->uses))
            return true;
    }
    return false;
}

static void reverse(const struct analysis *analysis, uint32_t first)
{
    struct path *path = analysis->path;
    if (first >= path->length)
        return;
    struct node *node = path_node(path, first);
    if (path_is_bounded(path)) {
        node_want_all(path, node);
        return;
    }
    if (would_go_on_waiting(analysis, first))
        return;
    struct option *best = NULL;
    for (guint i = 0; i < node->options->len; i++) {
        struct option *option = option_at(node, i);
        const struct event *event = leading_event(analysis, first, option->actor);
        if (event == analysis->event && option->state == OPTION_ASLEEP &&
            would_follow_another(analysis, first, option))
            continue;
        if (event && option->state != OPTION_OPEN)
            return;
        /* One that has no part in the race often leads to a run that repeats another. */
        if (event && (!best || analysis->clock[option->actor] > first))
            best = option;
    }
    if (best)
        node_want(path, node, best);
    else
        node_want_all(path, node);
}

/* --- Finding --- */

typedef bool rivalry(const struct analysis *analysis, struct event *earlier);

static bool takes_the_same_lock(const struct analysis *analysis, struct event *earlier)
{
    return footprints_overlap(&earlier->taking, &analysis->event->taking);
}

static bool is_awaited(const struct analysis *analysis, struct event *earlier)
{
    return footprints_overlap(&earlier->uses, &analysis->event->awaited);
}

static bool conflicts(const struct analysis *analysis, struct event *earlier)
{
    struct footprint *uses = &analysis->event->uses;
    return !earlier->is_idle &&
           (footprints_conflict(&earlier->uses, uses) ||
            buffers_read_is_spoilt(analysis->path, earlier, uses, analysis->index));
}

static void find_rivals(const struct analysis *analysis, rivalry *is_rival)
{
    struct path *path = analysis->path;
    for (uint32_t other = 0; other < path->actor_count; other++) {
        const struct actor *actor = path_actor(path, other);
        analysis->rivals[other] = NO_EVENT;
        if (actors_are_partners(other, analysis->event->actor))
            continue;
        for (uint32_t place = count_before(actor, analysis->index);
             place-- > 0 && actor_event(actor, place) >= analysis->clock[other];) {
            if (is_rival(analysis, path_event(path, actor_event(actor, place)))) {
                analysis->rivals[other] = actor_event(actor, place);
                break;
            }
        }
    }
}

static void add_racing_causes(const struct analysis *analysis)
{
    for (guint i = 0; i < analysis->event->causes->len; i++) {
        struct cause cause = g_array_index(analysis->event->causes, struct cause, i);
        uint32_t *rival = &analysis->rivals[path_event(analysis->path, cause.event)->actor];
        if (!precedes(analysis->path, cause.event, analysis->event) &&
            (*rival == NO_EVENT || *rival < cause.event))
            *rival = cause.event;
    }
}

static void follow_rivals(const struct analysis *analysis)
{
    for (uint32_t actor = 0; actor < analysis->path->actor_count; actor++)
        follow(analysis, analysis->rivals[actor]);
}

/* A rival that precedes another is no race of this event's. */
static void reverse_rivals(const struct analysis *analysis)
{
    const struct path *path = analysis->path;
    const uint32_t *rivals = analysis->rivals;
    for (uint32_t actor = 0; actor < path->actor_count; actor++) {
        bool is_race = rivals[actor] != NO_EVENT;
        for (uint32_t other = 0; is_race && other < path->actor_count; other++)
            is_race = other == actor || rivals[other] == NO_EVENT ||
                      !precedes(path, rivals[actor], path_event(path, rivals[other]));
        if (is_race)
            reverse(analysis, rivals[actor]);
    }
}

static void follow_causes(const struct analysis *analysis)
{
    struct path *path = analysis->path;
    const struct event *event = analysis->event;
    for (uint32_t actor = 0; actor < path->actor_count; actor++)
        if (actor == event->actor || event->actor == ACTOR_CLOCK)
            follow(analysis, latest_before(path_actor(path, actor), analysis->index));
    for (guint i = 0; i < event->causes->len; i++)
        if (!g_array_index(event->causes, struct cause, i).is_race)
            follow(analysis, g_array_index(event->causes, struct cause, i).event);
    analysis->clock[event->actor] = analysis->index + 1;
}

static void analyse(struct path *path, uint32_t index, bool only_locks)
{
    struct event *event = path_event(path, index);
    g_array_set_size(g_array_set_size(event->clock, 0), path->actor_count);
    struct analysis analysis = {path, index, event, &g_array_index(event->clock, uint32_t, 0),
                                g_newa(uint32_t, path->actor_count)};
    follow_causes(&analysis);
    if (event->awaited.count) {
        find_rivals(&analysis, takes_the_same_lock);
        reverse_rivals(&analysis);
        find_rivals(&analysis, is_awaited);
        follow_rivals(&analysis);
    }
    /* Not before now, since a thread may have waited for a lock all through an idle gap. */
    follow(&analysis, latest_before(path_actor(path, ACTOR_CLOCK), index));
    find_rivals(&analysis, conflicts);
    add_racing_causes(&analysis);
    follow_rivals(&analysis);
    if (!only_locks)
        reverse_rivals(&analysis);
}

void races_reverse(struct path *path, uint32_t index)
{
    analyse(path, index, index >= path->length);
}

void races_reverse_unfinished(struct path *path)
{
    analyse(path, path->event_count - 1, false);
}
