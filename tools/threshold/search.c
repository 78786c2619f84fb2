#include "threshold/search.h"

#include <math.h>

/* The survey halves the range so many times, which gives nine values. */
enum { SURVEY_DEPTH = 3, FIRST_SEEDS_MIN = 30, PROOF_SEEDS_MIN = 1000 };
/* Each look at a value is another chance to call it under the bound wrongly. There are three, after
 * one, two and four times the seeds of a proof, which together take that chance to about 5 %. */
enum { MOST_OVER_PROOF = 4 };
/* Wilson's interval is too narrow at the low end of fewer failures. */
enum { OVER_FAILURES_MIN = 8 };
/* So many pairs are compared that 95 % intervals would often see a turn in a level rate. */
#define TURN_DEVIATIONS 3.0

static struct probe *probe_at(const struct threshold_search *search, guint index)
{
    return &g_array_index(search->probes, struct probe, index);
}

static void clear_probe(void *element)
{
    tally_free(((struct probe *)element)->tally);
}

uint64_t threshold_seeds_min(double bound)
{
    return (uint64_t)(DEVIATIONS_95 * DEVIATIONS_95 * (1 - bound) / bound) + 1;
}

static uint64_t round_up_to_one_digit(uint64_t count)
{
    uint64_t unit = 1;
    while (unit * 10 < count)
        unit *= 10;
    return (count + unit - 1) / unit * unit;
}

static bool add_between(struct threshold_search *search, guint left)
{
    struct probe probe = {0};
    if (!axis_between(search->axis, probe_at(search, left)->position,
                      probe_at(search, left + 1)->position, &probe.position))
        return false;
    g_array_insert_val(search->probes, left + 1, probe);
    return true;
}

struct threshold_search threshold_search_new(const struct axis *axis, double bound, enum goal goal,
                                             uint64_t most_seeds)
{
    uint64_t fewest = threshold_seeds_min(bound);
    if (!most_seeds)
        most_seeds = MOST_OVER_PROOF * MAX(round_up_to_one_digit(fewest), PROOF_SEEDS_MIN);
    struct threshold_search search = {axis,
                                      bound,
                                      goal,
                                      most_seeds,
                                      .proof_seeds =
                                          MAX((most_seeds - 1) / MOST_OVER_PROOF + 1, fewest),
                                      .probes = g_array_new(FALSE, FALSE, sizeof(struct probe))};
    g_array_set_clear_func(search.probes, clear_probe);
    const struct probe ends[] = {{.position = axis->positions.min},
                                 {.position = axis->positions.max}};
    g_array_append_vals(search.probes, ends, G_N_ELEMENTS(ends));
    for (int depth = 0; depth < SURVEY_DEPTH; depth++)
        for (guint left = search.probes->len - 1; left-- > 0;)
            add_between(&search, left);
    return search;
}

void threshold_search_clear(struct threshold_search *search)
{
    g_array_unref(search->probes);
}

enum standing threshold_standing(const struct threshold_search *search, const struct probe *probe)
{
    struct interval interval = rate_interval(probe->failures, probe->runs);
    if (probe->runs >= search->proof_seeds && interval.high < search->bound)
        return STANDING_UNDER;
    if (interval.low > search->bound && probe->failures >= OVER_FAILURES_MIN)
        return STANDING_OVER;
    if (interval.low > search->bound && probe->runs < search->most_seeds)
        return STANDING_OPEN;
    /* Even if no further seed failed, it could not be shown to be under. */
    return rate_interval(probe->failures, search->most_seeds).high >= search->bound
               ? STANDING_TOO_CLOSE
               : STANDING_OPEN;
}

static bool is(const struct threshold_search *search, const struct probe *probe,
               enum standing standing)
{
    return probe && threshold_standing(search, probe) == standing;
}

static bool is_bad(const struct threshold_search *search, const struct probe *probe)
{
    return is(search, probe, STANDING_OVER) || is(search, probe, STANDING_TOO_CLOSE);
}

/* Where the ends do not say, one wants a short time or little room, and a large count. */
static enum goal find_goal(const struct threshold_search *search)
{
    if (search->goal != GOAL_BY_THE_ENDS)
        return search->goal;
    bool low_is_bad = is_bad(search, probe_at(search, 0));
    if (low_is_bad != is_bad(search, probe_at(search, search->probes->len - 1)))
        return low_is_bad ? GOAL_SMALLEST : GOAL_LARGEST;
    enum value_type type = search->axis->type;
    return type == VALUE_DURATION || type == VALUE_SIZE ? GOAL_SMALLEST : GOAL_LARGEST;
}

/* The probes from the safe end towards the goal. From `first` up to `edge` none is bad. */
struct walk {
    const struct threshold_search *search;
    enum goal goal;
    guint first, edge;
};

/* NULL past the end. */
static struct probe *walk_to(const struct walk *walk, guint step)
{
    guint count = walk->search->probes->len;
    if (step >= count)
        return NULL;
    return probe_at(walk->search, walk->goal == GOAL_LARGEST ? step : count - 1 - step);
}

static struct walk walk_to_edge(const struct threshold_search *search)
{
    struct walk walk = {search, .goal = find_goal(search)};
    while (is_bad(search, walk_to(&walk, walk.first)))
        walk.first++;
    walk.edge = walk.first;
    while (walk_to(&walk, walk.edge) && !is_bad(search, walk_to(&walk, walk.edge)))
        walk.edge++;
    return walk;
}

/* One that has had no seeds, or whose failures so far speak against it. */
static struct probe *find_doubtful(const struct threshold_search *search)
{
    for (guint i = 0; i < search->probes->len; i++) {
        struct probe *probe = probe_at(search, i);
        if (is(search, probe, STANDING_OPEN) &&
            (double)probe->failures >= search->bound * (double)probe->runs)
            return probe;
    }
    return NULL;
}

/* The last that looks good on the far side of one that is over the bound. */
static struct probe *find_stray(const struct walk *walk)
{
    struct probe *stray = NULL;
    bool passed_over = false;
    for (guint step = walk->edge; walk_to(walk, step); step++) {
        struct probe *probe = walk_to(walk, step);
        if (passed_over && !is_bad(walk->search, probe))
            stray = probe;
        passed_over |= is(walk->search, probe, STANDING_OVER);
    }
    return stray;
}

static struct probe *choose(struct threshold_search *search)
{
    struct probe *doubtful = find_doubtful(search);
    struct walk walk = walk_to_edge(search);
    if (doubtful || walk.first == walk.edge)
        return doubtful;
    struct probe *good = walk_to(&walk, walk.edge - 1), *bad = walk_to(&walk, walk.edge);
    /* Failures that were so rare there would not show in fewer seeds here. */
    if (is(search, good, STANDING_OPEN) && (!bad || good->runs < bad->runs))
        return good;
    guint left = bad ? (guint)(MIN(good, bad) - probe_at(search, 0)) : 0;
    if (bad && add_between(search, left))
        return probe_at(search, left + 1);
    if (is(search, good, STANDING_OPEN))
        return good;
    /* The rate may yet cross the bound at the other end, or cross it again. */
    struct probe *other = bad ? find_stray(&walk) : walk_to(&walk, walk.first);
    return is(search, other, STANDING_OPEN) ? other : NULL;
}

struct probe *threshold_next(struct threshold_search *search, uint64_t *runs)
{
    struct probe *probe = choose(search);
    if (!probe)
        return NULL;
    *runs = search->proof_seeds;
    while (*runs / 2 >= FIRST_SEEDS_MIN && (*runs + 1) / 2 > probe->runs)
        *runs = (*runs + 1) / 2;
    if (*runs <= probe->runs)
        *runs = MIN(2 * probe->runs, search->most_seeds);
    return probe;
}

static bool fails_more(const struct threshold_search *search, const struct probe *a,
                       const struct probe *b)
{
    return (is(search, a, STANDING_OVER) && is(search, b, STANDING_UNDER)) ||
           (a->failures >= OVER_FAILURES_MIN &&
            rate_interval_of(a->failures, a->runs, TURN_DEVIATIONS).low >
                rate_interval_of(b->failures, b->runs, TURN_DEVIATIONS).high);
}

/* A peak or a dip: it differs the same way from a probe on each side. */
static const struct probe *find_turn(const struct threshold_search *search)
{
    for (guint i = 0; i < search->probes->len; i++) {
        bool above[2] = {0}, below[2] = {0};
        for (guint other = 0; other < search->probes->len; other++) {
            above[other > i] |= fails_more(search, probe_at(search, i), probe_at(search, other));
            below[other > i] |= fails_more(search, probe_at(search, other), probe_at(search, i));
        }
        if ((above[0] && above[1]) || (below[0] && below[1]))
            return probe_at(search, i);
    }
    return NULL;
}

struct threshold_outcome threshold_outcome(const struct threshold_search *search)
{
    struct walk walk = walk_to_edge(search);
    struct threshold_outcome outcome = {walk.goal, .turn = find_turn(search)};
    for (guint step = walk.first; step < walk.edge; step++)
        if (is(search, walk_to(&walk, step), STANDING_UNDER))
            outcome.value = walk_to(&walk, step);
    outcome.beyond = walk_to(&walk, walk.edge);
    return outcome;
}
