/* The plainest schedule: a thread runs until it blocks or yields, and then the next one does. */
#ifndef A5DES_SEARCH_PLAIN_H
#define A5DES_SEARCH_PLAIN_H

#include "engine/step.h"

/* A loop that polls by writing, such as one that takes a lock to read a flag, is never parked.
 * A thread that was picked this often in a row gives way as if it had yielded. */
enum { PLAIN_TURN_MAX = 1000 };

struct plain {
    uint32_t thread; /* the latest that was picked */
    uint32_t turn;   /* how often in a row */
    bool yielded;    /* whether it was picked to yield */
};

/* Whether taking the running thread off is a forced switch. */
static inline bool plain_goes_on(const struct plain *plain, const struct step *const *enabled,
                                 uint32_t count, uint32_t running)
{
    if (running == count)
        return false;
    return enabled[running]->thread != plain->thread ||
           (!plain->yielded && plain->turn < PLAIN_TURN_MAX);
}

static inline uint32_t plain_pick(const struct plain *plain, const struct step *const *enabled,
                                  uint32_t count, uint32_t running)
{
    if (plain_goes_on(plain, enabled, count, running))
        return running;
    for (uint32_t i = 0; i < count; i++)
        if (enabled[i]->thread > plain->thread)
            return i;
    return 0;
}

/* To be told of every pick, whoever made it. */
static inline void plain_picked(struct plain *plain, const struct step *step)
{
    plain->turn = step->thread == plain->thread ? plain->turn + 1 : 0;
    plain->thread = step->thread;
    plain->yielded = step->kind == STEP_YIELD || step->kind == STEP_SLEEP;
}

#endif
