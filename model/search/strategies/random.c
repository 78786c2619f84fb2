/* A random walk. Most runs keep a thread going for a while, which costs fewer changes of thread and
 * lets one get far ahead of another. */
#include "search/strategies/policy.h"

enum { STRIDE_DOUBLINGS = 5, LEAVING_ODDS = 16 };

struct walk {
    uint32_t stride; /* the mean number of steps between draws */
};

static void begin(struct run *run)
{
    struct walk *walk = run->state;
    walk->stride = 1U << rng_index(&run->rng, STRIDE_DOUBLINGS);
}

static uint32_t pick(struct run *run, const struct step *const *enabled, uint32_t count,
                     uint32_t running)
{
    const struct walk *walk = run->state;
    uint32_t picked = running;
    if (!plain_goes_on(&run->plain, enabled, count, running) || rng_one_in(&run->rng, walk->stride))
        picked = rng_index(&run->rng, count);
    if (runner_at(run, enabled[picked])->leaves && !rng_one_in(&run->rng, LEAVING_ODDS))
        return (picked + 1 + rng_index(&run->rng, count - 1)) % count;
    return picked;
}

const struct member member_random = {
    .summary = "any thread that can run, drawn anew every few steps",
    .state_size = sizeof(struct walk),
    .begin = begin,
    .pick = pick,
};
