/* How far an exploration has got, as the "exploration" object of a sweep's report. */
#ifndef A5DES_SWEEP_TALLY_EXPLORATION_H
#define A5DES_SWEEP_TALLY_EXPLORATION_H

#include "search/explore/explore.h"
#include "sweep/tally/tally.h"

json_t *exploration_to_json(const struct exploration *state, const struct simulation *simulation);

/* Both are false for the tally of any other strategy. */
bool exploration_is_over(const struct tally *tally);
/* Whether the tally's runs cover every execution. */
bool exploration_is_complete(const struct tally *tally);

#endif
