/* A worker process of a sweep. It is sent a seed_span at a time, and answers in pieces. */
#ifndef A5DES_SWEEP_WORKERS_WORKER_H
#define A5DES_SWEEP_WORKERS_WORKER_H

#include "sweep/sweep.h"

#include <stdatomic.h>

enum worker_order { WORKER_GO_ON, WORKER_FINISH_RUN, WORKER_STOP_RUN };

/* In memory that a worker shares with its parent, on a cache line of its own. */
struct worker_state {
    _Alignas(64) _Atomic uint64_t seed; /* the latest that it began */
    _Atomic bool in_run;
    _Atomic enum worker_order order;
};

/* Followed by JSON: a tally, or what unfinished_describe gave. A refusal has a struct problem. */
struct worker_message {
    enum { WORKER_GOES_ON, WORKER_IS_IDLE, WORKER_WAS_STOPPED, WORKER_REFUSES } kind;
    struct seed_span done;
    int64_t cpu_ns; /* since the piece began */
};

_Noreturn void worker_serve(const struct sweep *sweep, int channel, struct worker_state *state);

#endif
