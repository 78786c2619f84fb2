/* The makespans and bottlenecks of the runs that passed and kept the runtime's records. A zeroed
 * struct has none. */
#ifndef A5DES_SWEEP_TALLY_MAKESPANS_H
#define A5DES_SWEEP_TALLY_MAKESPANS_H

#include "sweep/tally/distribution.h"
#include "workload/timing/timing.h"

struct makespans {
    struct distribution times;
    uint64_t bottlenecks[BOTTLENECK_COUNT]; /* in how many runs each was it */
};

void makespans_add_run(struct makespans *makespans, const struct run_result *run);
void makespans_merge(struct makespans *makespans, const struct makespans *other);

/* A new object, or NULL if there are none. */
json_t *makespans_to_json(const struct makespans *makespans);
/* Adds what that gave. Gives false if it is malformed. */
bool makespans_add_json(struct makespans *makespans, const json_t *object);

#endif
