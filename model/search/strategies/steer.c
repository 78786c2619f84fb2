/* Steers by which write each step would see. A step is named by its site and the site of that
 * write; pairs that the block has seldom seen tend to go first, and so catch short-lived values.
 * Threads that stand at one pair share its draw, so a hundred like threads weigh as one. */
#include "search/strategies/policy.h"

enum { TIE_BREAKS = 1 << 12 };

struct steer {
    uint64_t salt;
};

static void begin(struct run *run)
{
    struct steer *steer = run->state;
    steer->salt = rng_next(&run->rng);
}

static uint32_t weigh(struct run *run, const struct step *step, const struct runner *runner)
{
    const struct steer *steer = run->state;
    if (step->address == 0 || step->kind == STEP_UNLOCK)
        return (uint32_t)rng_next(&run->rng);
    const struct object *object = profile_object(run->profile, step->address);
    uint32_t pair = profile_pair(object, step->thread, runner->site);
    /* A thread's rereading gets a new draw, or a loop could keep a good one for ever. */
    uint64_t version = object->reader == step->thread ? step->ordinal << 32 : object->writes;
    uint32_t draw = (uint32_t)rng_combine(rng_combine(steer->salt, pair), version);
    draw ^= rng_index(&run->rng, TIE_BREAKS);
    uint8_t seen = run->profile->pair_counts[pair];
    return seen == 0 && run->profile->runs > 0 ? draw | 0xc0000000U : draw;
}

static uint32_t pick(struct run *run, const struct step *const *enabled, uint32_t count,
                     uint32_t running)
{
    return pos_pick(run, enabled, count, running, weigh);
}

const struct member member_steer = {
    .summary = "prefers steps that would see a write which they have not yet seen",
    .state_size = sizeof(struct steer),
    .begin = begin,
    .pick = pick,
};
