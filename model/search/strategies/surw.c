/* Selectively uniform random walk (Zhao, Wolff, Mathur and Roychoudhury, 2025): the accesses to
 * one object come in a uniformly random order, as each goes to a thread drawn by how many it has
 * left. Here any object that threads contend for can be the one, the counts are those of the
 * latest run, and partial order sampling orders all other steps. */
#include "search/strategies/policy.h"

enum { OBJECT_DRAWS_MAX = 64, COUNTED_THREADS_MAX = 512 };

struct surw {
    uintptr_t object;
    uint32_t intended; /* the thread that is to make the next access, or NO_THREAD */
    uint64_t intended_at;
    /* A thread's accesses, with those of the threads that descend from it. */
    uint32_t accesses[COUNTED_THREADS_MAX];
};

static bool is_target(const struct profile *profile, const struct access *access)
{
    const struct site *site = &profile->sites[access->site];
    return site->contested && site_matters(site);
}

static uintptr_t draw_object(struct run *run)
{
    const struct profile *profile = run->profile;
    for (uint32_t i = 0; i < OBJECT_DRAWS_MAX && profile->access_count > 0; i++) {
        const struct access *access =
            &profile->accesses[rng_index(&run->rng, profile->access_count)];
        if (is_target(profile, access))
            return access->address;
    }
    return 0;
}

static void begin(struct run *run)
{
    struct surw *surw = run->state;
    const struct profile *profile = run->profile;
    surw->object = draw_object(run);
    surw->intended = NO_THREAD;
    for (uint32_t i = 0; i < profile->access_count; i++) {
        const struct access *access = &profile->accesses[i];
        if (access->address == surw->object && access->thread < COUNTED_THREADS_MAX &&
            is_target(profile, access))
            surw->accesses[access->thread]++;
    }
    for (uint32_t thread = MIN(profile->parents->len, COUNTED_THREADS_MAX); thread-- > 0;) {
        uint32_t parent = g_array_index(profile->parents, uint32_t, thread);
        if (parent < thread)
            surw->accesses[parent] += surw->accesses[thread];
    }
}

static void spawned(struct run *run, uint32_t parent, uint32_t child)
{
    struct surw *surw = run->state;
    uint64_t share = child < COUNTED_THREADS_MAX ? surw->accesses[child] : 0;
    run->runners[child].count = share;
    if (parent == NO_THREAD)
        return;
    uint64_t *left = &run->runners[parent].count;
    if (surw->intended == parent && rng_below(&run->rng, *left) < share)
        surw->intended = child;
    *left -= MIN(*left, share);
}

static bool is_at_object(struct run *run, const struct step *step)
{
    const struct surw *surw = run->state;
    return step->address == surw->object && surw->object != 0 && runner_at(run, step)->matters;
}

/* One pass: each thread replaces the earlier winner with the odds of its share so far. */
static uint32_t draw_intended(struct run *run, const struct step *const *enabled, uint32_t count)
{
    uint32_t intended = NO_THREAD;
    uint64_t total = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t left = MAX(runner_at(run, enabled[i])->count, is_at_object(run, enabled[i]));
        total += left;
        if (left > 0 && rng_below(&run->rng, total) < left)
            intended = enabled[i]->thread;
    }
    return intended;
}

/* Holds all who stand at the object, but for the intended thread. Gives whether that can run. */
static bool hold_others(struct run *run, const struct step *const *enabled, uint32_t count)
{
    const struct surw *surw = run->state;
    bool can_run = false;
    for (uint32_t i = 0; i < count; i++) {
        bool intended = enabled[i]->thread == surw->intended;
        runner_at(run, enabled[i])->held = !intended && is_at_object(run, enabled[i]);
        can_run |= intended;
    }
    return can_run;
}

static uint32_t pick(struct run *run, const struct step *const *enabled, uint32_t count,
                     uint32_t running)
{
    struct surw *surw = run->state;
    if (run->picks - surw->intended_at > PLAIN_TURN_MAX || !hold_others(run, enabled, count)) {
        surw->intended = draw_intended(run, enabled, count);
        surw->intended_at = run->picks;
        hold_others(run, enabled, count);
    }
    uint32_t picked = pos_pick(run, enabled, count, running, NULL);
    if (is_at_object(run, enabled[picked])) {
        struct runner *runner = runner_at(run, enabled[picked]);
        runner->count -= runner->count > 0;
        surw->intended = NO_THREAD;
    }
    return picked;
}

const struct member member_surw = {
    .summary = "the accesses to one contended object in a uniformly random order",
    .state_size = sizeof(struct surw),
    .begin = begin,
    .pick = pick,
    .spawned = spawned,
};
