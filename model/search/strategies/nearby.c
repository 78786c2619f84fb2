#include "search/strategies/nearby.h"

enum { BACKING_UP_BITS = 12, SWITCH_ODDS_BITS = 5 };

/* Mostly a little before the first choice that no longer fits, and sometimes far before. */
static bool on_begin(void *self, uint64_t seed)
{
    struct nearby *nearby = self;
    struct rng *rng = &nearby->bias.rng;
    bias_varied(&nearby->bias, seed);
    uint64_t back = rng_below(rng, UINT64_C(1) << rng_below(rng, BACKING_UP_BITS));
    nearby->left = nearby->fitting - back % (nearby->fitting + 1);
    nearby->switch_odds = UINT64_C(1) << rng_below(rng, SWITCH_ODDS_BITS);
    return nearby->saved->begin(nearby->saved->self, seed);
}

static bool follows(struct nearby *nearby)
{
    if (nearby->left == 0)
        return false;
    nearby->left--;
    return true;
}

static uint64_t on_draw(void *self, const struct choice *choice)
{
    struct nearby *nearby = self;
    return follows(nearby) ? nearby->saved->draw(nearby->saved->self, choice)
                           : bias_draw(&nearby->bias, choice);
}

static uint32_t on_pick(void *self, const struct step *const *enabled, uint32_t count,
                        uint32_t running)
{
    struct nearby *nearby = self;
    if (follows(nearby))
        return nearby->saved->pick(nearby->saved->self, enabled, count, running);
    bool stays = running < count && !rng_one_in(&nearby->bias.rng, nearby->switch_odds);
    return stays ? running : rng_index(&nearby->bias.rng, count);
}

static int64_t on_hold(void *self, const struct step *step, int64_t now_ns)
{
    struct nearby *nearby = self;
    return follows(nearby) ? nearby->saved->hold(nearby->saved->self, step, now_ns) : 0;
}

static bool on_interleaves(void *self, const struct step *step)
{
    struct nearby *nearby = self;
    return !follows(nearby) || nearby->saved->interleaves(nearby->saved->self, step);
}

const struct strategy *nearby_strategy(struct nearby *nearby)
{
    nearby->strategy = (struct strategy){
        .self = nearby,
        .begin = on_begin,
        .draw = on_draw,
        .pick = on_pick,
        .hold = nearby->saved->hold ? on_hold : NULL,
        .interleaves = nearby->saved->interleaves ? on_interleaves : NULL,
    };
    return &nearby->strategy;
}
