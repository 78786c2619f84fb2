/* One way to schedule a run, and what search.c keeps for it. Each member is a file. */
#ifndef A5DES_SEARCH_STRATEGIES_POLICY_H
#define A5DES_SEARCH_STRATEGIES_POLICY_H

#include "search/plain.h"
#include "search/rng.h"
#include "search/strategies/profile.h"

/* A thread and the step that it stands before. */
struct runner {
    uint64_t next_ordinal; /* one more than the step's, or 0 before the first */
    uint32_t site;
    bool matters; /* see site_matters */
    bool leaves;  /* the step may end the process, and with it all that could still go wrong */
    bool is_main;
    uint32_t passed_over; /* roughly, by how many picks */

    /* For the member. These are zeroed at each new step. */
    bool weighed, held;
    uint64_t step_priority;
    /* And these when the thread starts. */
    uint64_t priority, count;
};

struct run {
    struct rng rng;
    struct profile *profile; /* NULL for a physical member */
    void *state;             /* the member's, zeroed */
    bool mixed;              /* whether this is a seed of `portfolio` */
    int64_t lateness_ns;     /* the run's bound */
    /* Now and then every step is taken to matter: the profile may be wrong, and a failed try for a
     * lock makes the moment of the unlock matter. */
    bool thorough;
    uint64_t picks;
    struct plain plain;
    struct runner *runners; /* by thread */
    uint32_t runner_room;
};

typedef uint32_t member_pick(struct run *run, const struct step *const *enabled, uint32_t count,
                             uint32_t running);

/* A member with `pick` learns; one without is physical. Any function may be NULL. */
struct member {
    const char *summary;
    bool steady; /* see bias_steady */
    size_t state_size;
    void (*begin)(struct run *run);
    member_pick *pick;
    int64_t (*hold)(struct run *run, const struct step *step, int64_t now_ns);
    void (*spawned)(struct run *run, uint32_t parent, uint32_t child);
};

extern const struct member member_timed, member_starve, member_random, member_pct, member_pos,
    member_surw, member_delay, member_steer, member_lockstep;

void runner_advance(struct run *run, struct runner *runner, const struct step *step);

static inline struct runner *runner_at(struct run *run, const struct step *step)
{
    struct runner *runner = &run->runners[step->thread];
    if (runner->next_ordinal != step->ordinal + 1)
        runner_advance(run, runner, step);
    return runner;
}

static inline bool steps_conflict(const struct step *first, const struct step *second)
{
    return first->address == second->address && first->address != 0 &&
           (step_writes(first->kind) || step_writes(second->kind));
}

/* Partial order sampling, for the members that build on it. `weigh` gives a step's priority, any
 * number but 0, and NULL draws it uniformly. Threads that are held are passed over; gives `count`
 * if all are. */
typedef uint32_t pos_weigh(struct run *run, const struct step *step, const struct runner *runner);
uint32_t pos_pick(struct run *run, const struct step *const *enabled, uint32_t count,
                  uint32_t running, pos_weigh *weigh);

#endif
