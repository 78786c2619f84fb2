#ifndef A5DES_SEARCH_STRATEGIES_PORTFOLIO_H
#define A5DES_SEARCH_STRATEGIES_PORTFOLIO_H

#include "search/strategies/policy.h"

/* The member for a block's seed, counting from 0. */
const struct member *portfolio_member(uint64_t place);

#endif
