/* A scheduler thread. Cluster c belongs to scheduler c mod S for the whole round.
 * A pass that finds nothing to do writes nothing and counts nothing. */
#ifndef A5DES_CORE_SCHEDULER_H
#define A5DES_CORE_SCHEDULER_H

#include "core/cores.h"

struct rt_watchdog {
    int64_t deadline_ns;
    uint64_t tally; /* when the clock was started */
};

/* Private to its thread. */
struct rt_scheduler {
    struct rt_runtime *rt;
    uint32_t index;
    bool progressed; /* in this pass */
    struct rt_tracker tracker;
    struct rt_places reserved; /* for the drain */
    struct rt_slot *completed; /* not yet released, newest first */
    uint32_t completed_count;
    uint32_t wait_count; /* of rt_runtime.waits[index] */
    struct rt_watchdog watchdog;
};

/* handshake.c. Both give false if any core failed. */
bool rt_greet_cores(struct rt_scheduler *scheduler);
bool rt_stop_cores(struct rt_scheduler *scheduler);

/* scheduler.c */
void rt_schedule(struct rt_scheduler *scheduler);
/* One subtask has ended, or one condition holds. */
void rt_finish_part(struct rt_scheduler *scheduler, struct rt_slot *slot);

/* dispatch.c */
void rt_dispatch(struct rt_scheduler *scheduler, uint32_t signals);

/* drain.c. Beginning fails during another drain. Joining gives false if there is none. */
bool rt_drain_begin(struct rt_runtime *rt, struct rt_slot *slot, bool gated);
bool rt_drain_join(struct rt_scheduler *scheduler);

/* async.c. Registering gives false after a fatal error. */
bool rt_async_register(struct rt_scheduler *scheduler, struct rt_slot *slot,
                       const struct rt_conditions *conditions);
void rt_async_poll(struct rt_scheduler *scheduler);
void rt_async_forget(struct rt_runtime *rt, struct rt_slot *completed);

/* timing.c. Stretches the span of the task's timing tag to now. */
void rt_timing_note(struct rt_scheduler *scheduler, const struct rt_slot *slot);

/* watchdog.c */
void rt_watchdog_restart(struct rt_scheduler *scheduler);
void rt_watchdog_check(struct rt_scheduler *scheduler);

#endif
