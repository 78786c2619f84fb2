/* Which CPU a thread runs on: arrival, load balancing and affinity. */
#ifndef A5DES_ENGINE_SCHEDULE_TIMED_PLACEMENT_H
#define A5DES_ENGINE_SCHEDULE_TIMED_PLACEMENT_H

#include "engine/schedule/thread.h"

/* A thread that has slept goes ahead of those that have not; a new one queues behind them. */
void placement_arrive(struct thread *thread);
void placement_leave(struct thread *thread);

static inline bool thread_may_use(const struct thread *thread, uint32_t core)
{
    return !thread->use.affinity || (thread->use.affinity[core / 64] >> (core % 64) & 1);
}

#endif
