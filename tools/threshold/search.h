/* Decides which value gets how many seeds next. It makes no runs itself.
 *
 * To show a rate under the bound takes thousands of seeds, and to show one far over it takes few.
 * So a value counts as good for as long as it looks so, and only the last one has to prove it. */
#ifndef A5DES_THRESHOLD_SEARCH_H
#define A5DES_THRESHOLD_SEARCH_H

#include "sweep/tally/tally.h"
#include "threshold/axis.h"

/* One value, with the outcome of seeds 1 to `runs`. */
struct probe {
    int64_t position;
    uint64_t runs, failures;
    struct tally *tally; /* the caller's, but freed with the search */
};

enum standing { STANDING_OPEN, STANDING_UNDER, STANDING_OVER, STANDING_TOO_CLOSE };
enum goal { GOAL_SMALLEST, GOAL_LARGEST, GOAL_BY_THE_ENDS };

struct threshold_search {
    const struct axis *axis;
    double bound;
    enum goal goal;
    uint64_t most_seeds;  /* for one value */
    uint64_t proof_seeds; /* the fewest after which a value may be called under the bound */
    GArray *probes;       /* by position */
};

/* With fewer seeds, even a value that never fails is not shown to be under the bound. */
uint64_t threshold_seeds_min(double bound);
/* `most_seeds` is at least that, or 0 for the default. */
struct threshold_search threshold_search_new(const struct axis *axis, double bound, enum goal goal,
                                             uint64_t most_seeds);
void threshold_search_clear(struct threshold_search *search);

/* The probe that is to be brought up to `runs`; NULL when the search is over. */
struct probe *threshold_next(struct threshold_search *search, uint64_t *runs);
enum standing threshold_standing(const struct threshold_search *search, const struct probe *probe);

struct threshold_outcome {
    enum goal goal;             /* smallest or largest */
    const struct probe *value;  /* the last that is shown to be under the bound; or NULL */
    const struct probe *beyond; /* the first after it that is over, or too close; or NULL */
    const struct probe *turn;   /* the rate both rises and falls around it; or NULL */
};

/* Also of a search that is not over. */
struct threshold_outcome threshold_outcome(const struct threshold_search *search);

#endif
