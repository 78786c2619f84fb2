/* Holds threads back at chosen places in the code while the others run on.
 *
 * Most concurrency bugs are a window between two steps of one thread. A guest has far fewer sites
 * than steps, and a site that runs once is as likely to be wrong as one that runs all the time, so
 * each run aims at the site that has been tried least. Every thread that comes there is held,
 * which makes a hundred like threads as easy as one. Later runs, and runs of large guests, hold at
 * further sites as well. The odds in this file are fitted to tools/bench/search. */
#include "search/strategies/policy.h"
#include "search/strategies/pollers.h"

/* A guest with no more targets than this has each tried alone before any are combined. */
enum { FEW_TARGETS = 24 };
enum { HOLD_DOUBLINGS = 12, HOLD_PICKS_MAX = 1 << HOLD_DOUBLINGS };
/* A yield suggests a wait for a held thread, so it uses up a hold faster. */
enum { YIELD_PICKS = 16 };

enum release {
    RELEASE_LAST,     /* when nobody else can run */
    RELEASE_CONFLICT, /* or straight after another thread has used the object */
    RELEASE_TIMED,    /* or after some steps */
};

struct delay {
    uint32_t aim;     /* a site */
    uint64_t arrival; /* each thread is held at this arrival there, from 1 */
    bool holds_later; /* and at those that follow */
    bool leads;       /* threads that are headed there go first */
    uint64_t salt;
    uint32_t site_odds; /* one other site in so many holds too; 0 for none */
    uint32_t hold_odds; /* at one arrival in so many */
    enum release release;
    bool samples;    /* whether partial order sampling orders the threads that are not held */
    uint32_t stride; /* if not, the mean number of steps in a turn; 0 for no limit */
    uint64_t clock;
    uint64_t holds; /* so far */
    int64_t polls_max;
    struct pollers pollers;
};

static uint32_t least_tried(struct run *run)
{
    const struct profile *profile = run->profile;
    uint32_t best = SITE_UNKNOWN, best_tries = UINT32_MAX, ties = 0;
    for (uint32_t i = 0; i < profile->targets->len; i++) {
        uint32_t site = g_array_index(profile->targets, uint32_t, i);
        if (profile->sites[site].tries < best_tries) {
            best_tries = profile->sites[site].tries;
            ties = 0;
        }
        if (profile->sites[site].tries == best_tries && rng_one_in(&run->rng, ++ties))
            best = site;
    }
    return best;
}

static uint32_t visits_per_thread(const struct site *site)
{
    uint32_t threads = 0;
    for (uint32_t i = 0; i < SITE_THREAD_WORDS; i++)
        threads += (uint32_t)__builtin_popcountll(site->threads[i]);
    return threads == 0 ? 1 : MAX((site->visits_max + threads - 1) / threads, 1);
}

static void vary(struct run *run, struct delay *delay)
{
    struct rng *rng = &run->rng;
    uint32_t targets = run->profile->targets->len;
    delay->leads = rng_one_in(rng, 2);
    delay->holds_later = rng_one_in(rng, 2);
    delay->salt = rng_next(rng);
    /* From half of the sites down to a handful. */
    delay->site_odds = 2U << rng_index(rng, MAX(g_bit_storage(targets / 8), 2));
    delay->hold_odds = 1U << rng_index(rng, 3);
    delay->release = rng_one_in(rng, 2)   ? RELEASE_LAST
                     : rng_one_in(rng, 2) ? RELEASE_CONFLICT
                                          : RELEASE_TIMED;
    delay->samples = rng_one_in(rng, 3);
    delay->stride = rng_one_in(rng, 2) ? 0 : 4U << rng_index(rng, 4);
}

static void begin(struct run *run)
{
    struct delay *delay = run->state;
    struct profile *profile = run->profile;
    delay->aim = least_tried(run);
    struct site *aim = &profile->sites[delay->aim];
    delay->arrival = 1 + rng_below(&run->rng, visits_per_thread(aim));
    delay->leads = delay->holds_later = true;
    if (delay->aim == SITE_UNKNOWN || aim->tries > 0 || profile->targets->len > FEW_TARGETS)
        vary(run, delay);
    if (profile->learning)
        aim->tries++;
    struct rng apart = run->rng; /* so that runs with no poller do not depend on this */
    delay->polls_max = polls_allowed(rng_combine(rng_next(&apart), 0));
}

static bool should_hold(struct run *run, const struct step *step, struct runner *runner)
{
    const struct delay *delay = run->state;
    if (runner->leaves)
        return true;
    if (runner->site == delay->aim && delay->aim != SITE_UNKNOWN) {
        runner->count++;
        return runner->count == delay->arrival ||
               (runner->count > delay->arrival && delay->holds_later);
    }
    return runner->matters && delay->site_odds != 0 &&
           rng_combine(delay->salt, step->pc) % delay->site_odds == 0 &&
           rng_one_in(&run->rng, delay->hold_odds);
}

/* A held thread's `priority` is the clock's reading at which its hold ends. */
static void weigh(struct run *run, const struct step *step, struct runner *runner)
{
    struct delay *delay = run->state;
    runner->weighed = true;
    runner->held = should_hold(run, step, runner);
    if (!runner->held)
        return;
    delay->holds++;
    bool timed = delay->release == RELEASE_TIMED && !runner->leaves;
    runner->priority =
        delay->clock + (timed ? 2U << rng_index(&run->rng, HOLD_DOUBLINGS - 2) : HOLD_PICKS_MAX);
}

/* Gives a held thread whose time has come, or `count`. */
static uint32_t review_holds(struct run *run, const struct step *const *enabled, uint32_t count)
{
    const struct delay *delay = run->state;
    uint32_t due = count;
    for (uint32_t i = 0; i < count; i++) {
        struct runner *runner = runner_at(run, enabled[i]);
        if (!runner->weighed)
            weigh(run, enabled[i], runner);
        if (runner->held && runner->priority <= delay->clock)
            due = i;
    }
    return due;
}

enum rank { RANK_LEAVING, RANK_HELD, RANK_FREE, RANK_LEADING };

static enum rank rank_of(const struct run *run, const struct step *step)
{
    const struct delay *delay = run->state;
    const struct runner *runner = &run->runners[step->thread];
    if (runner->held)
        return runner->leaves ? RANK_LEAVING : RANK_HELD;
    bool leads = delay->leads && (runner->count < delay->arrival || delay->holds_later) &&
                 run->picks < HOLD_PICKS_MAX &&
                 site_has_thread(&run->profile->sites[delay->aim], step->thread);
    return leads ? RANK_LEADING : RANK_FREE;
}

static bool may_go_on(struct run *run, const struct step *const *enabled, uint32_t count,
                      uint32_t running)
{
    const struct delay *delay = run->state;
    const struct runner *runner = &run->runners[enabled[running]->thread];
    if (runner->held || !runner->matters)
        return !runner->held;
    if (delay->leads && rank_of(run, enabled[running]) == RANK_FREE)
        for (uint32_t i = 0; i < count; i++)
            if (rank_of(run, enabled[i]) == RANK_LEADING)
                return false;
    return delay->stride == 0 || !rng_one_in(&run->rng, delay->stride);
}

static uint32_t draw_best_ranked(struct run *run, const struct step *const *enabled, uint32_t count)
{
    uint32_t best = 0, best_rank = 0, ties = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t rank = rank_of(run, enabled[i]);
        if (rank > best_rank) {
            best_rank = rank;
            ties = 0;
        }
        if (rank == best_rank && rng_one_in(&run->rng, ++ties))
            best = i;
    }
    return best;
}

static uint32_t pick_unheld(struct run *run, const struct step *const *enabled, uint32_t count,
                            uint32_t running)
{
    struct delay *delay = run->state;
    if (delay->samples) {
        uint32_t picked = pos_pick(run, enabled, count, running, NULL);
        return picked < count ? picked : draw_best_ranked(run, enabled, count);
    }
    if (plain_goes_on(&run->plain, enabled, count, running)) {
        if (may_go_on(run, enabled, count, running))
            return running;
    } else if (running < count) {
        delay->leads = false; /* It may be waiting for a thread that does not lead. */
    }
    return draw_best_ranked(run, enabled, count);
}

static void release_conflicts(struct run *run, const struct step *const *enabled, uint32_t count,
                              const struct step *taken)
{
    for (uint32_t i = 0; i < count; i++) {
        struct runner *runner = &run->runners[enabled[i]->thread];
        if (runner->held && steps_conflict(enabled[i], taken) && rng_one_in(&run->rng, 2))
            runner->priority = 0;
    }
}

/* In `portfolio`, the holds end once the others seem only to poll. */
static void end_holds_for_poller(struct run *run, const struct step *taken)
{
    struct delay *delay = run->state;
    struct poll *poll = pollers_count(&delay->pollers, taken, delay->holds);
    if (poll != NULL && poll->count > delay->polls_max) {
        poll->count = 0;
        delay->clock += HOLD_PICKS_MAX;
    }
}

static uint32_t pick(struct run *run, const struct step *const *enabled, uint32_t count,
                     uint32_t running)
{
    struct delay *delay = run->state;
    delay->clock += run->plain.yielded ? YIELD_PICKS : 1;
    uint32_t picked = review_holds(run, enabled, count);
    if (picked == count)
        picked = pick_unheld(run, enabled, count, running);
    if (delay->release == RELEASE_CONFLICT)
        release_conflicts(run, enabled, count, enabled[picked]);
    if (run->mixed && run->picks > POLLS_MIN && step_writes(enabled[picked]->kind))
        end_holds_for_poller(run, enabled[picked]);
    return picked;
}

const struct member member_delay = {
    .summary = "holds threads back at places in the code where they meet, each place in turn",
    .state_size = sizeof(struct delay),
    .begin = begin,
    .pick = pick,
};
