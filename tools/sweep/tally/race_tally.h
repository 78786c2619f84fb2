/* The races of a set of runs: a JSON object that holds each race under its race_key, with the
 * "count" of its runs and their lowest "seed". Like a tally, it merges in any order. */
#ifndef A5DES_SWEEP_TALLY_RACE_TALLY_H
#define A5DES_SWEEP_TALLY_RACE_TALLY_H

#include "engine/result.h"
#include "support/json.h"
#include "support/text.h"

void race_tally_add_run(json_t *races, uint64_t seed, const struct run_result *result);
/* Adds a list that race_tally_list made. False if it is no such list; NULL counts as empty. */
bool race_tally_add_list(json_t *races, const json_t *list);
void race_tally_merge(json_t *races, json_t *other);
/* A new array, the commonest first. */
json_t *race_tally_list(json_t *races);

/* If most runs of a sweep end in a race, says how to get past it. */
void race_advice_as_text(const json_t *report, struct text *text);

#endif
