/* Probabilistic concurrency testing (Burckhardt, Kothari, Musuvathi and Nagarakatte, 2010): the
 * thread of highest priority runs, and drops to the bottom at a few random steps.
 * Here the depth varies by seed, and only steps whose order matters are counted. */
#include "search/strategies/policy.h"

enum { CHANGES_MAX = 3, FIRST_RUN_STEPS = 32 };

/* Threads start above this and drop below it. */
#define PRIORITY_FLOOR (UINT64_C(1) << 62)

struct pct {
    uint64_t changes[CHANGES_MAX]; /* step numbers, from 1 */
    uint64_t steps, expected_steps;
    uint64_t drops;
};

static void begin(struct run *run)
{
    struct pct *pct = run->state;
    pct->expected_steps =
        run->profile->runs > 0 ? run->profile->target_visits + 1 : FIRST_RUN_STEPS;
    uint32_t change_count = 1 + rng_index(&run->rng, CHANGES_MAX);
    for (uint32_t i = 0; i < change_count; i++)
        pct->changes[i] = 1 + rng_below(&run->rng, pct->expected_steps);
}

static void spawned(struct run *run, uint32_t parent, uint32_t child)
{
    (void)parent;
    run->runners[child].priority = PRIORITY_FLOOR + rng_below(&run->rng, PRIORITY_FLOOR);
}

static uint32_t highest(const struct run *run, const struct step *const *enabled, uint32_t count)
{
    uint32_t best = 0;
    for (uint32_t i = 1; i < count; i++)
        if (run->runners[enabled[i]->thread].priority >
            run->runners[enabled[best]->thread].priority)
            best = i;
    return best;
}

static bool is_change_point(struct run *run)
{
    struct pct *pct = run->state;
    pct->steps++;
    for (uint32_t i = 0; i < CHANGES_MAX; i++)
        if (pct->changes[i] == pct->steps)
            return true;
    /* Far past the expected end, the top threads may be waking each other and starving the rest. */
    return pct->steps > pct->expected_steps && pct->steps % PLAIN_TURN_MAX == 0;
}

static void drop(struct run *run, struct runner *runner)
{
    struct pct *pct = run->state;
    runner->priority = PRIORITY_FLOOR - ++pct->drops;
}

static uint32_t pick(struct run *run, const struct step *const *enabled, uint32_t count,
                     uint32_t running)
{
    if (running < count && !plain_goes_on(&run->plain, enabled, count, running))
        drop(run, &run->runners[enabled[running]->thread]);
    uint32_t best = highest(run, enabled, count);
    struct runner *runner = runner_at(run, enabled[best]);
    if (!runner->leaves && !(runner->matters && is_change_point(run)))
        return best;
    drop(run, runner);
    return highest(run, enabled, count);
}

const struct member member_pct = {
    .summary = "threads by priority, with one to three changes of priority",
    .state_size = sizeof(struct pct),
    .begin = begin,
    .pick = pick,
    .spawned = spawned,
};
