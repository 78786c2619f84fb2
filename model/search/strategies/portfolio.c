#include "search/strategies/portfolio.h"

/* Shares and order are fitted to tools/bench/search: what finds most, soonest, comes first. */
static const struct member *const deal[] = {
    &member_steer, &member_delay,  &member_delay,    &member_delay, &member_steer,
    &member_delay, &member_delay,  &member_surw,     &member_delay, &member_timed,
    &member_surw,  &member_starve, &member_steer,    &member_surw,  &member_random,
    &member_steer, &member_pct,    &member_lockstep, &member_pos,   &member_starve,
};

const struct member *portfolio_member(uint64_t place)
{
    return deal[place % G_N_ELEMENTS(deal)];
}
