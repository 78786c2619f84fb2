/* Threads take strict turns, each up to its next write that matters. Any random walk makes a long
 * exact alternation exponentially rare, and yet threads on CPUs of their own fall into one. */
#include "search/strategies/policy.h"

struct lockstep {
    bool counts_reads;
    uint32_t turn_length, left; /* in counted steps */
    uint32_t slip_odds;         /* one turn in so many is left out; 0 for none */
    uint32_t bystander;         /* a thread that goes last, as one that checks the others might */
};

static void begin(struct run *run)
{
    struct lockstep *lockstep = run->state;
    struct rng *rng = &run->rng;
    lockstep->counts_reads = rng_one_in(rng, 4);
    lockstep->turn_length = rng_one_in(rng, 4) ? 2 + rng_index(rng, 2) : 1;
    lockstep->left = rng_index(rng, 2 * lockstep->turn_length + 1) ? lockstep->turn_length : 0;
    lockstep->slip_odds = rng_one_in(rng, 4) ? 4U << rng_index(rng, 3) : 0;
    uint32_t threads = run->profile->parents->len;
    lockstep->bystander =
        threads > 2 && rng_one_in(rng, 2) ? 1 + rng_index(rng, threads - 1) : NO_THREAD;
}

/* A turn ends with the release of a lock, and not with its taking. */
static bool counts(struct run *run, const struct step *step)
{
    const struct lockstep *lockstep = run->state;
    if (step->kind == STEP_LOCK || step->kind == STEP_UNLOCK)
        return step->kind == STEP_UNLOCK;
    return step->address != 0 && runner_at(run, step)->matters &&
           (lockstep->counts_reads || step_writes(step->kind));
}

static bool goes_last(struct run *run, const struct step *step)
{
    const struct lockstep *lockstep = run->state;
    return runner_at(run, step)->leaves ||
           (step->thread == lockstep->bystander && run->picks < PLAIN_TURN_MAX);
}

static uint32_t next_in_turn(struct run *run, const struct step *const *enabled, uint32_t count)
{
    uint32_t next = 0;
    while (next < count && enabled[next]->thread <= run->plain.thread)
        next++;
    for (uint32_t i = 0; i < count; i++)
        if (!goes_last(run, enabled[(next + i) % count]))
            return (next + i) % count;
    return runner_at(run, enabled[0])->leaves;
}

static uint32_t pick(struct run *run, const struct step *const *enabled, uint32_t count,
                     uint32_t running)
{
    struct lockstep *lockstep = run->state;
    if (lockstep->left == 0 && lockstep->slip_odds && rng_one_in(&run->rng, lockstep->slip_odds))
        lockstep->left = lockstep->turn_length;
    uint32_t picked = running;
    if (lockstep->left == 0 || !plain_goes_on(&run->plain, enabled, count, running) ||
        goes_last(run, enabled[running])) {
        picked = next_in_turn(run, enabled, count);
        lockstep->left = lockstep->turn_length;
    }
    lockstep->left -= counts(run, enabled[picked]);
    return picked;
}

const struct member member_lockstep = {
    .summary = "threads in strict turns, each up to its next write",
    .state_size = sizeof(struct lockstep),
    .begin = begin,
    .pick = pick,
};
