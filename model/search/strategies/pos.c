/* Partial order sampling (Yuan, Yang and Gu, 2018): each pending step has a random priority, which
 * is drawn again when a conflicting step is taken. Steps whose order cannot matter go first. */
#include "search/strategies/policy.h"

#define PRIORITY_FIRST UINT64_MAX
enum { PRIORITY_UNSET, PRIORITY_LAST };

/* A step with a bad draw would sit through any number of rounds of a loop that polls by writing. */
enum { REDRAW_INTERVAL = 4 * PLAIN_TURN_MAX };

static uint64_t priority_of(struct run *run, const struct step *step, const struct runner *runner,
                            pos_weigh *weigh)
{
    if (runner->leaves)
        return PRIORITY_LAST;
    if (!runner->matters)
        return PRIORITY_FIRST;
    return PRIORITY_LAST + 1 + (weigh ? weigh(run, step, runner) : rng_next(&run->rng) >> 32);
}

static void redraw_conflicts(struct run *run, const struct step *const *enabled, uint32_t count,
                             const struct step *taken)
{
    for (uint32_t i = 0; i < count; i++)
        if (steps_conflict(enabled[i], taken))
            run->runners[enabled[i]->thread].step_priority = PRIORITY_UNSET;
}

uint32_t pos_pick(struct run *run, const struct step *const *enabled, uint32_t count,
                  uint32_t running, pos_weigh *weigh)
{
    bool goes_on = plain_goes_on(&run->plain, enabled, count, running);
    bool redraws = run->picks % REDRAW_INTERVAL == 0;
    if (goes_on && !redraws) {
        const struct runner *runner = runner_at(run, enabled[running]);
        if (!runner->matters && !runner->leaves && !runner->held)
            return running;
    }
    uint32_t best = count;
    uint64_t best_priority = 0;
    for (uint32_t i = 0; i < count; i++) {
        struct runner *runner = runner_at(run, enabled[i]);
        if (runner->held)
            continue;
        if (redraws || (i == running && !goes_on))
            runner->step_priority = PRIORITY_LAST + 1 + (rng_next(&run->rng) >> 32);
        else if (runner->step_priority == PRIORITY_UNSET)
            runner->step_priority = priority_of(run, enabled[i], runner, weigh);
        if (runner->step_priority > best_priority) {
            best = i;
            best_priority = runner->step_priority;
        }
    }
    if (best < count && best_priority != PRIORITY_FIRST)
        redraw_conflicts(run, enabled, count, enabled[best]);
    return best;
}

static uint32_t pick(struct run *run, const struct step *const *enabled, uint32_t count,
                     uint32_t running)
{
    return pos_pick(run, enabled, count, running, NULL);
}

const struct member member_pos = {
    .summary = "steps by random priority, drawn again after each conflict",
    .pick = pick,
};
