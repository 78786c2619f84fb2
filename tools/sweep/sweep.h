/* Many seeds of one simulation, in forked workers. The caller's process never opens the engine, so
 * it can go on to a simulation on another platform. */
#ifndef A5DES_SWEEP_SWEEP_H
#define A5DES_SWEEP_SWEEP_H

#include "sweep/tally/tally.h"

/* `end` is not included. */
struct seed_span {
    uint64_t first, end;
};

/* How runs are grouped. Each function gets `context` first. */
struct judge {
    const void *context;
    /* The key of the run's group, or 0 for none. */
    uint64_t (*key)(const void *context, const struct run_result *result);
    /* A new object with "verdict" and whatever else a report needs. Asked about once a group. */
    json_t *(*describe)(const void *context, const struct simulation *simulation, uint64_t seed,
                        const struct run_result *result);
    /* Whether no later seed matters after these. It must depend on the groups alone. Or NULL. */
    bool (*settled)(const void *context, const struct tally *tally);
};

struct sweep {
    struct simulation *simulation;
    struct seed_span seeds;
    struct judge judge;
    uint32_t jobs;
    int64_t budget_ns; /* of real time; 0 for no limit */
    const char *label; /* for the progress line */
};

/* From the mildest to the gravest. */
enum sweep_end {
    SWEEP_COMPLETE,
    SWEEP_NO_THREADS, /* a test got only a few seeds, in which it started no thread */
    SWEEP_BLOCKED,    /* or in which it always reached a limit */
    SWEEP_SETTLED,
    SWEEP_OUT_OF_TIME,
    SWEEP_INTERRUPTED,
    SWEEP_LOST_SEED, /* no worker survives one seed; standard error has been told which */
    SWEEP_REFUSED,   /* standard error has been told why */
};

/* Adds the runs that were made to `tally`. */
enum sweep_end sweep_run(const struct sweep *sweep, struct tally *tally);

/* The part of `seeds` that shard `index` of `count` takes, counting from 1: whole blocks. */
struct seed_span sweep_shard(struct seed_span seeds, const char *strategy, uint32_t index,
                             uint32_t count);

/* The exit status for a command that came to such an end, and would otherwise give `status`. */
int sweep_status(enum sweep_end end, int status);

#endif
