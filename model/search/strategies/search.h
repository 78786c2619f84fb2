/* Named strategies, and what they learn from seed to seed.
 *
 * A seed's run depends on the seed and on the earlier seeds of its block, and on nothing else.
 * Seeds may be run in any order; running a block's seeds once each, upwards, costs nothing extra.
 */
#ifndef A5DES_SEARCH_STRATEGIES_SEARCH_H
#define A5DES_SEARCH_STRATEGIES_SEARCH_H

#include "search/explore/explore.h"

/* Raised whenever a strategy can give another run for the same seed. */
enum { SEARCH_VERSION = 2 };

/* Ends with NULL. The first is the default. */
extern const char *const search_names[];
/* The one whose seeds number the runs of an exploration, and make one block. */
#define SEARCH_EXPLORE "explore"
/* One line for a help text; NULL for an unknown name. */
const char *search_summary(const char *name);

/* Whether every run of the strategy is physical. */
bool search_is_physical(const char *name);

/* Blocks are seeds 1..SIZE, SIZE+1..2*SIZE and so on; seed 0 is a block by itself. The size is 1
 * for a strategy that learns nothing. */
uint64_t search_block_size(const char *name);
uint64_t search_block_first(const char *name, uint64_t seed);
uint64_t search_block_last(const char *name, uint64_t seed);

/* The member to which `portfolio` deals this seed; for any other strategy, its own name. */
const char *search_member(const char *name, uint64_t seed);

/* One search serves one set of guests, cases and options. NULL for an unknown name. */
struct search *search_new(const char *name);
struct search *search_new_exploration(struct explore_bounds bounds);
void search_free(struct search *search);
/* As of the latest run; NULL for any other strategy. */
const struct exploration *search_exploration(const struct search *search);

/* Gives the strategy for one run of `spec->seed`. It first runs, unobserved, whichever earlier
 * seeds of the block it still has to learn from, so the engine's last result may be gone.
 * `spec->strategy` is not read. Call it again before every run. */
const struct strategy *search_prepare(struct search *search, const struct run_spec *spec);

#endif
