/* The runs that a time budget or an interrupt cut off. */
#ifndef A5DES_SWEEP_TALLY_UNFINISHED_H
#define A5DES_SWEEP_TALLY_UNFINISHED_H

#include "sweep/tally/tally.h"

/* A new object for unfinished_add. `result` is NULL for a run whose worker could not be asked.
 * Otherwise the simulation is left with a limit on steps. */
json_t *unfinished_describe(struct simulation *simulation, uint64_t seed,
                            const struct run_result *result);

/* Lists the runs in `stopped`, each with its "cpu_ns", in a tally that holds all finished runs.
 * `longest_cpu_ns` is at least the CPU time of any of those, or 0 if that is unknown. With
 * `judges`, those that look hung count as failures. */
void unfinished_add(struct tally *tally, const json_t *stopped, int64_t longest_cpu_ns,
                    bool judges);

/* The entry for this seed in a tally's or a report's `unfinished`, or NULL. */
const json_t *unfinished_find(const json_t *entries, uint64_t seed);

#endif
