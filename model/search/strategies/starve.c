/* The physical machine, with threads kept off their CPUs for long. Half of the runs follow the
 * chaos mode of rr: some threads may not run for one fifth of every period. The others stop
 * whichever threads come to a few places in the code, which reaches windows a few steps wide. */
#include "search/strategies/policy.h"
#include "search/strategies/pollers.h"

#define SHORTEST_NS INT64_C(1000000)
enum { DOUBLINGS = 12 };
enum { PERIOD_IN_WINDOWS = 5, VICTIMS_IN_TEN = 1, MAIN_VICTIMS_IN_TEN = 3 };
enum { SITE_ODDS_DOUBLINGS = 7, STOPS_MAX = 4 };

/* In `portfolio`, a thread that polls by writing is held too, until a few turns before the others
 * are let go. So it still sees a deadline pass. One that sleeps is cheap, and may count its tries.
 */
enum { LAST_POLLS = 8, SLEEPING_POLL_NS = 20000, SLEEPING_POLLS_FACTOR = 8 };
/* A plain write may be to a private count, which may run out. So such a loop is let get as far as
 * the engine's bursts. Those are cheap unless it takes a lock. */
enum { PLAIN_POLLS_MIN = 128, STEPS_IN_A_LOCKED_TURN = 4, BURST_STEPS_MIN = 16, LOCKERS = 16 };

/* Holding the only thread can do no more than break a time limit. It would use up the run's stops,
 * and keep it from sharing its set-up with others. So in `portfolio` only some runs do. */
enum { LONE_HOLD_ODDS = 4 };

/* A thread that takes locks, and what its bursts have done during a hold. */
struct locker {
    int64_t locks, hold, first_ns, turns;
    uint64_t ordinal; /* of the latest step that was asked about */
    uint32_t thread;
};

struct starve {
    uint64_t salt;
    int64_t length_ns, left_ns;
    int64_t first_window_ns;
    uint32_t site_odds; /* 0 for windows */
    uint32_t stops;
    bool awaits_second_thread;
    int64_t held_until_ns;
    struct pollers pollers;
    struct locker lockers[LOCKERS];
};

static void begin(struct run *run)
{
    struct starve *starve = run->state;
    struct rng *rng = &run->rng;
    starve->salt = rng_next(rng);
    /* In `portfolio`, all the holds of a run add up to no more than its bound on lateness. */
    uint32_t doublings =
        run->mixed ? g_bit_storage((gulong)(run->lateness_ns / SHORTEST_NS)) : DOUBLINGS;
    starve->length_ns = SHORTEST_NS << rng_index(rng, doublings);
    starve->left_ns = run->mixed ? run->lateness_ns : TIME_NEVER;
    starve->awaits_second_thread = run->mixed && (starve->salt >> 32) % LONE_HOLD_ODDS != 0;
    if (rng_one_in(rng, 2))
        starve->site_odds = 4U << rng_index(rng, SITE_ODDS_DOUBLINGS);
    else if (!rng_one_in(rng, 4))
        starve->first_window_ns =
            (int64_t)rng_below(rng, (uint64_t)starve->length_ns * (PERIOD_IN_WINDOWS - 1));
}

static int64_t hold_in_window(const struct starve *starve, uint32_t thread, int64_t now_ns)
{
    uint64_t victims = thread == 0 ? MAIN_VICTIMS_IN_TEN : VICTIMS_IN_TEN;
    if (now_ns < starve->first_window_ns || rng_combine(starve->salt, thread) % 10 >= victims)
        return 0;
    int64_t phase_ns = (now_ns - starve->first_window_ns) % (PERIOD_IN_WINDOWS * starve->length_ns);
    return MAX(starve->length_ns - phase_ns, 0);
}

static int64_t hold_at_site(struct run *run, const struct step *step)
{
    struct starve *starve = run->state;
    if (starve->stops == STOPS_MAX ||
        rng_combine(starve->salt, step->pc) % starve->site_odds != 0 || rng_one_in(&run->rng, 2))
        return 0;
    starve->stops++;
    return starve->length_ns;
}

/* For a thread that has made so many turns since `first_ns`. */
static int64_t hold_poller(const struct starve *starve, int64_t turns, int64_t first_ns,
                           int64_t now_ns)
{
    int64_t allowed = polls_allowed(starve->salt);
    if (turns <= allowed)
        return 0;
    int64_t turn_ns = (now_ns - first_ns) / turns + 1;
    if (turn_ns >= SLEEPING_POLL_NS && turns <= SLEEPING_POLLS_FACTOR * allowed)
        return 0;
    return MAX(starve->held_until_ns - LAST_POLLS * turn_ns - now_ns, 0);
}

static int64_t hold_writer(struct starve *starve, const struct step *step, int64_t now_ns)
{
    struct poll *poll = pollers_count(&starve->pollers, step, (uint64_t)starve->held_until_ns);
    if (poll != NULL && poll->count == 1)
        poll->first_ns = now_ns;
    if (poll == NULL || (step->kind == STEP_WRITE && poll->count < PLAIN_POLLS_MIN))
        return 0;
    int64_t duration_ns = hold_poller(starve, poll->count, poll->first_ns, now_ns);
    if (duration_ns != 0)
        poll->count = 0;
    return duration_ns;
}

/* Only the end of a burst is asked about, so its turns are told by the steps in between. */
static int64_t hold_locker(struct starve *starve, const struct step *step, int64_t now_ns)
{
    struct locker *locker = &starve->lockers[step->thread % LOCKERS];
    if (locker->thread != step->thread) {
        if (step->kind != STEP_LOCK)
            return 0;
        *locker = (struct locker){.ordinal = step->ordinal, .thread = step->thread};
    }
    int64_t steps = (int64_t)(step->ordinal - locker->ordinal);
    locker->ordinal = step->ordinal;
    locker->locks += step->kind == STEP_LOCK;
    if (steps < BURST_STEPS_MIN || locker->locks < POLLS_MIN || now_ns >= starve->held_until_ns)
        return 0;
    if (locker->hold != starve->held_until_ns) {
        locker->hold = starve->held_until_ns;
        locker->first_ns = now_ns;
        locker->turns = 0;
        return 0;
    }
    locker->turns += steps / STEPS_IN_A_LOCKED_TURN;
    return hold_poller(starve, locker->turns, locker->first_ns, now_ns);
}

static int64_t hold(struct run *run, const struct step *step, int64_t now_ns)
{
    struct starve *starve = run->state;
    if (starve->awaits_second_thread && step->thread == 0) {
        starve->awaits_second_thread = step->kind != STEP_SPAWN;
        return 0;
    }
    starve->awaits_second_thread = false;
    int64_t duration_ns = starve->site_odds != 0 ? hold_at_site(run, step)
                                                 : hold_in_window(starve, step->thread, now_ns);
    duration_ns = MIN(duration_ns, starve->left_ns);
    starve->left_ns -= duration_ns;
    if (duration_ns != 0) {
        starve->held_until_ns = MAX(starve->held_until_ns, now_ns + duration_ns);
        return duration_ns;
    }
    if (!run->mixed)
        return 0;
    bool writes = step->kind == STEP_WRITE || step->kind == STEP_STORE || step->kind == STEP_UPDATE;
    duration_ns = hold_locker(starve, step, now_ns);
    if (duration_ns == 0 && writes && now_ns < starve->held_until_ns)
        duration_ns = hold_writer(starve, step, now_ns);
    return duration_ns;
}

const struct member member_starve = {
    .summary = "like timed, but keeps some threads off their CPUs for 1 ms to 2 s",
    .state_size = sizeof(struct starve),
    .begin = begin,
    .hold = hold,
};
