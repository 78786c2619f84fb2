/* A worker process of a sweep. It is sent a seed_span at a time, and answers in pieces. */
#ifndef A5DES_SWEEP_WORKER_H
#define A5DES_SWEEP_WORKER_H

#include "sweep/sweep.h"

#include <stdatomic.h>

/* Followed by a tally as JSON, or by a struct problem. */
struct worker_message {
    enum { WORKER_GOES_ON, WORKER_IS_IDLE, WORKER_REFUSES } kind;
    struct seed_span done;
};

/* `running` is shared with the parent, and holds the seed that is being run. */
_Noreturn void worker_serve(const struct sweep *sweep, int channel, _Atomic uint64_t *running);

/* A cheap clock, good to a few milliseconds. */
int64_t coarse_now_ns(void);

#endif
