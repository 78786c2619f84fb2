/* Runs near a saved one: its choices up to a seeded point, and random ones from there. */
#ifndef A5DES_SEARCH_STRATEGIES_NEARBY_H
#define A5DES_SEARCH_STRATEGIES_NEARBY_H

#include "search/strategies/bias.h"

struct nearby {
    const struct strategy *saved; /* from record_play */
    uint64_t fitting;             /* how many of its choices still fit the guests */

    struct strategy strategy;
    struct bias bias;
    uint64_t left;        /* of the saved choices that this run follows */
    uint64_t switch_odds; /* one pick in so many may leave the running thread */
};

/* Fill in the first two fields. */
const struct strategy *nearby_strategy(struct nearby *nearby);

#endif
