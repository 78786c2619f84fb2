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
    bool explores; /* the command is `explore` */
    bool first_failure;
    bool each_test; /* "test" is then what is varied */
    /* For each combination of the varied values, an object of them by name, and its simulation.
     * The last --vary changes fastest. Without any, there is one empty object. */
    json_t *settings;
    GPtrArray *simulations;
};

/* Clear the plan afterwards, whatever the outcome. */
bool sweep_plan_read(struct sweep_plan *plan, const struct arguments *arguments, bool explores,
                     struct problem *problem);
void sweep_plan_clear(struct sweep_plan *plan);

static inline bool sweep_plan_varies(const struct sweep_plan *plan)
{
    return json_object_size(json_array_get(plan->settings, 0)) > 0;
}

/* For the caller to g_free: "clusters=8 heap=1MiB"; "clusters, heap"; and "8, 1MiB". */
char *settings_label(json_t *settings);
char *settings_names(json_t *settings);
char *settings_values(json_t *settings);

/* A new object for sweep_report. */
json_t *sweep_plan_to_json(const struct sweep_plan *plan);

#endif
