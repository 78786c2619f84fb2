/* The answers to `draw`. How often loads are stale, lines are evicted and work takes its time is
 * settled anew for each run, since a bug that needs one of them is often hidden by many. */
#ifndef A5DES_SEARCH_STRATEGIES_BIAS_H
#define A5DES_SEARCH_STRATEGIES_BIAS_H

#include "engine/strategy.h"
#include "search/rng.h"

struct bias {
    struct rng rng;
    struct odds {
        uint32_t one_in; /* 0 for never */
        bool by_site;    /* one site in so many, always, instead of one time in so many */
    } odds[CHOICE_KIND_COUNT];
    uint64_t salt;
};

/* The same moderate rates in every run, so that a sweep's failure rate means something. */
void bias_steady(struct bias *bias, uint64_t seed);
void bias_varied(struct bias *bias, uint64_t seed);

uint64_t bias_draw(struct bias *bias, const struct choice *choice);

#endif
