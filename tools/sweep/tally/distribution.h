/* Many durations, in memory that does not grow with their number. Each is rounded to three
 * significant digits, so a percentile is the true one rounded likewise, and distributions merge
 * exactly in any order. A zeroed struct is an empty one. */
#ifndef A5DES_SWEEP_TALLY_DISTRIBUTION_H
#define A5DES_SWEEP_TALLY_DISTRIBUTION_H

#include "support/json.h"

struct distribution {
    uint64_t count;
    int64_t min_ns, max_ns; /* not rounded */
    GArray *bins;           /* by time; NULL while it is empty */
};

void distribution_clear(struct distribution *distribution);
void distribution_add(struct distribution *distribution, int64_t time_ns);
void distribution_merge(struct distribution *distribution, const struct distribution *other);
/* The least duration that so many thousandths of all do not exceed. 0 if there are none. */
int64_t distribution_permille(const struct distribution *distribution, uint32_t permille);

/* Gives the object, with the keys count, min_ns, p50_ns, p90_ns, p99_ns, max_ns and bins. */
json_t *distribution_to_json(const struct distribution *distribution, json_t *object);
/* Adds what such an object holds. Gives false if it is malformed. */
bool distribution_add_json(struct distribution *distribution, const json_t *object);

#endif
