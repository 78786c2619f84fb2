/* Runs one of the named programs of a test guest. */
#ifndef A5DES_TESTS_ENGINE_HARNESS_H
#define A5DES_TESTS_ENGINE_HARNESS_H

#include "engine/engine.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define US INT64_C(1000)
#define MS (1000 * US)
#define SECONDS (1000 * MS)

/* Zero means the plainest: one copy, on the first host, `timed`, with races on. */
struct trial {
    const char *program;
    int64_t amount; /* its argument */
    const char *host, *strategy;
    uint64_t seed;
    uint32_t copies, max_parallel, cpus;
    int64_t case_timeout_ns;
    struct load_spec load;
    enum memory_model memory;
    bool races_off, never_parks, steps_every_access, skips_actors;
    struct snapshot *snapshot; /* for one program and amount */
    struct search *search;     /* in place of a new one for `strategy` */
    const struct observer *observer;
};

int open_engine(void **state);
const struct run_result *run_trial(struct trial trial);
const struct run_result *run_passing(struct trial trial);
int64_t printed_number(const struct run_result *result);
/* How many of seeds 1 to `seeds` end in that verdict. The others must pass. */
uint32_t count_verdicts(struct trial trial, uint64_t seeds, enum verdict verdict);

#define assert_near(value, expected, per_mille)                                                    \
    assert_in_range(value, (expected) - (expected) / 1000 * (per_mille),                           \
                    (expected) + (expected) / 1000 * (per_mille))

#endif
