#include "search/strategies/bias.h"

#include <glib.h>

/* Each run takes one row of each table. The rows are fitted to tools/bench/search. */
static const struct odds stale_odds[] = {
    {0, false}, {2, false}, {4, false}, {16, false}, {64, false}, {2, true}, {4, true}, {16, true},
};
static const struct odds store_order_odds[] = {
    {0, false}, {0, false}, {2, false}, {2, false}, {4, false}, {16, false}, {2, true}, {4, true},
};
static const struct odds spurious_odds[] = {
    {0, false}, {0, false},  {0, false},  {0, false},
    {0, false}, {16, false}, {16, false}, {2, false},
};
static const struct odds late_odds[] = {
    {0, false}, {0, false}, {0, false}, {1, false}, {1, false}, {2, false}, {2, true}, {8, false},
};
static const struct odds eviction_odds[] = {
    {0, false}, {0, false}, {0, false}, {512, false}, {64, false}, {8, false}, {8, true},
};
static const struct odds work_odds[] = {
    {0, false}, {0, false}, {0, false}, {8, false}, {8, false}, {2, false}, {2, false}, {1, false},
};

void bias_steady(struct bias *bias, uint64_t seed)
{
    *bias = (struct bias){.rng = rng_seeded(seed)};
    bias->odds[CHOICE_STALE].one_in = 8;
    bias->odds[CHOICE_STORE_ORDER].one_in = 8;
    bias->odds[CHOICE_EVICTION].one_in = 256;
}

void bias_varied(struct bias *bias, uint64_t seed)
{
    struct rng *rng = &bias->rng;
    *rng = rng_seeded(seed);
    bias->salt = rng_next(rng);
    bias->odds[CHOICE_STALE] = stale_odds[rng_index(rng, G_N_ELEMENTS(stale_odds))];
    bias->odds[CHOICE_EVICTION] = eviction_odds[rng_index(rng, G_N_ELEMENTS(eviction_odds))];
    bias->odds[CHOICE_WORK] = work_odds[rng_index(rng, G_N_ELEMENTS(work_odds))];
    bias->odds[CHOICE_STORE_ORDER] =
        store_order_odds[rng_index(rng, G_N_ELEMENTS(store_order_odds))];
    bias->odds[CHOICE_SPURIOUS] = spurious_odds[rng_index(rng, G_N_ELEMENTS(spurious_odds))];
    bias->odds[CHOICE_LATE] = late_odds[rng_combine(bias->salt, 0) % G_N_ELEMENTS(late_odds)];
}

static bool departs(struct bias *bias, const struct choice *choice)
{
    struct odds odds = bias->odds[choice->kind];
    if (odds.one_in == 0)
        return false;
    if (!odds.by_site || choice->step == NULL)
        return rng_one_in(&bias->rng, odds.one_in);
    /* Not quite always, so that a loop that polls here comes to see the newest value. */
    return rng_combine(bias->salt, choice->step->pc) % odds.one_in == 0 &&
           !rng_one_in(&bias->rng, 8);
}

uint64_t bias_draw(struct bias *bias, const struct choice *choice)
{
    switch (choice->kind) {
    case CHOICE_STALE:
    case CHOICE_STORE_ORDER:
    case CHOICE_SPURIOUS:
    case CHOICE_LATE:
    case CHOICE_EVICTION:
    case CHOICE_WORK:
        return departs(bias, choice) ? 1 + rng_below(&bias->rng, choice->bound - 1) : 0;
    default:
        return rng_below(&bias->rng, choice->bound);
    }
}
