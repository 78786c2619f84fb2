/* How long the timed waits of a set of runs took, by their line. It merges in any order. */
#ifndef A5DES_SWEEP_TALLY_WAIT_TALLY_H
#define A5DES_SWEEP_TALLY_WAIT_TALLY_H

#include "engine/result.h"
#include "support/json.h"

/* For g_tree_unref. */
GTree *wait_tally_new(void);
void wait_tally_add_run(GTree *waits, const struct run_result *run);
void wait_tally_merge(GTree *waits, GTree *other);
/* A new array, with those first that came closest to their limits. */
json_t *wait_tally_list(GTree *waits);
/* Adds such a list. False if it is malformed; NULL counts as empty. */
bool wait_tally_add_list(GTree *waits, const json_t *list);

#endif
