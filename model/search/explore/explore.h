/* Every distinct execution of a small test, by dynamic partial-order reduction. Two executions are
 * the same if they order every pair of conflicting transitions alike: see engine/tracker.h. */
#ifndef A5DES_SEARCH_EXPLORE_EXPLORE_H
#define A5DES_SEARCH_EXPLORE_EXPLORE_H

#include "engine/engine.h"
#include "engine/tracker.h"

#define EXPLORE_UNBOUNDED UINT32_MAX

enum {
    EXPLORE_TRANSITIONS_MAX = 1 << 15, /* in a run, from the start of its second thread */
    EXPLORE_RANDOM_VALUES_MAX = 16,    /* of one random number */
    EXPLORE_SPURIOUS_WAKES_MAX = 1,    /* for each thread */
    /* Once a loop has taken the first number of turns, all are cut short after the second. */
    EXPLORE_LOOP_TURNS_MAX = 200,
    EXPLORE_LOOP_TURNS_CUT = 2,
};

/* Each may be EXPLORE_UNBOUNDED. */
struct explore_bounds {
    uint32_t preemptions;
    uint32_t turns; /* in a row, of a loop that sees no change while others can run */
};

struct exploration {
    uint64_t runs;
    uint64_t executions;    /* the runs that did not repeat another, or only prepare for the rest */
    uint64_t branches_left; /* that are known. Each leads to one run or more. */
    bool is_over;           /* no run is left to make */
    uint32_t gaps;          /* a bit for each enum gap; with none, what is over is complete */

    /* What has mattered. */
    bool has_reached_preemptions, has_reached_turns;
    bool has_timers, has_spurious_wakes, has_races, has_system_calls;
};

/* One explorer serves one set of guests, cases and options. Its runs must be exact, and their
 * memory model sc or tso. */
struct explorer *explorer_new(struct explore_bounds bounds);
void explorer_free(struct explorer *explorer);

/* Gives the strategy for the run that `spec->seed` numbers, from 1, or for the last if there are
 * fewer. It first makes whichever earlier runs it has not made, unobserved. */
const struct strategy *explorer_prepare(struct explorer *explorer, const struct run_spec *spec);

/* As of the latest run. */
const struct exploration *explorer_state(const struct explorer *explorer);

#endif
