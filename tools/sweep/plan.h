/* What a `sweep` command line asks for, checked and prepared before any run is made. */
#ifndef A5DES_SWEEP_PLAN_H
#define A5DES_SWEEP_PLAN_H

#include "support/options/command.h"
#include "sweep/sweep.h"

struct sweep_plan {
    struct seed_span seeds;
    uint32_t shard_index, shard_count; /* 1 of 1 without --shard */
    uint32_t jobs;
    int64_t budget_ns;
    bool first_failure;
    bool each_test;         /* the values are then tests, and "test" is what is varied */
    char *varied;           /* the name in --vary, or NULL */
    GPtrArray *values;      /* its values, or one NULL */
    GPtrArray *simulations; /* one for each of those */
};

/* Clear the plan afterwards, whatever the outcome. */
bool sweep_plan_read(struct sweep_plan *plan, const struct arguments *arguments,
                     struct problem *problem);
void sweep_plan_clear(struct sweep_plan *plan);

/* A new object for sweep_report. */
json_t *sweep_plan_to_json(const struct sweep_plan *plan);

#endif
