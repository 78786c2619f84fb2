/* Hangs that a heartbeat hides. While some thread can go on nothing can be proven, so a case counts
 * as stalled when, for long in both time and steps, no thread has stopped at a new place. */
#ifndef A5DES_ENGINE_WAIT_STALL_H
#define A5DES_ENGINE_WAIT_STALL_H

#include "engine/schedule/thread.h"

#define MINUTE_NS INT64_C(60000000000)
/* Most runs are over by then, and so pay nothing. */
#define STALL_WATCH_FROM_NS INT64_C(1000000000)

struct stall {
    enum { STALL_NONE, STALL_SELF_LOCKED, STALL_NOTHING_NEW } kind;
    struct thread *waiter;
    int64_t duration_ns;
    uint64_t steps;
};

void stalls_reset(void);
/* Due whenever a thread is suspended. */
struct stall stall_check(const struct thread *stopped);

#endif
