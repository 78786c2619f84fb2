/* One run: it follows the path as far as that goes, and then lengthens it. */
#ifndef A5DES_SEARCH_EXPLORE_WALK_H
#define A5DES_SEARCH_EXPLORE_WALK_H

#include "search/explore/loops.h"
#include "search/plain.h"

struct walk {
    struct path *path;
    const struct loop_rules *rules;
    GArray *enabled; /* actors */

    bool is_alone; /* there has been only one thread, and all that it did is one event */
    bool is_over;  /* no more events are kept */
    uint32_t picked;
    uint32_t running;   /* the actor that made the latest transition, other than a buffer */
    uint32_t answered;  /* within the latest event */
    struct use write;   /* told last, and perhaps about to be buffered; or of no size */
    struct plain plain; /* for picks that make no event */

    /* What it came to. */
    uint32_t blocked_at; /* the node from which it only repeats another run, or NO_EVENT */
    struct loop_findings findings;
    bool is_too_long, has_left, has_timers, has_spurious_wakes, has_system_calls;
};

void walk_begin(struct walk *walk);
/* Their `self` is a struct walk. The caller supplies the rest, and calls walk_end at the end. */
void walk_fill(struct strategy *strategy, struct tracker *tracker);
void walk_end(struct walk *walk);

/* Whether what the engine tells belongs to the latest event. */
static inline bool walk_keeps_uses(const struct walk *walk)
{
    return !walk->is_alone && !walk->is_over && walk->path->event_count > 0;
}

static inline bool walk_is_in_idle_gap(const struct walk *walk)
{
    return walk->path->event_count > 0 && path_latest(walk->path)->actor == ACTOR_CLOCK;
}

#endif
