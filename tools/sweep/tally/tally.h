/* What a set of runs came to, in memory that does not grow with their number. Tallies of disjoint
 * sets merge into exactly the tally of their union, in any order: that is why a sweep's report is
 * the same for every -j and every way of sharding it. */
#ifndef A5DES_SWEEP_TALLY_TALLY_H
#define A5DES_SWEEP_TALLY_TALLY_H

#include "session/simulation.h"
#include "support/json.h"
#include "sweep/tally/makespans.h"

/* Past these, the rows that sort first are kept, which every part of a sweep agrees on. */
enum { TALLY_GROUPS_MAX = 1000, TALLY_MILESTONES_MAX = 256 };

#define NO_SEED UINT64_MAX

struct spread {
    uint64_t count;
    int64_t min_ns, max_ns;
    __extension__ unsigned __int128 total_ns;
};

/* Runs that have the same key. */
struct group {
    uint64_t key, count;
    uint64_t seed;       /* the lowest */
    json_t *description; /* of that seed; NULL if another tally has a lower one's */
};

/* When the processes of a case first reached a milestone, counted from the case's start. */
struct milestone_times {
    char *case_name, *name;
    struct spread time;
};

struct tally {
    uint64_t verdicts[VERDICT_COUNT];
    uint64_t first_failure; /* a seed, or NO_SEED */
    uint64_t digest, steps, handovers, approximate_runs;
    uint64_t most_steps, most_threads; /* of one run */
    struct spread virtual_time;
    struct makespans makespans;
    GTree *waits;        /* see wait_tally.h */
    GArray *groups;      /* by key */
    GArray *milestones;  /* by case and name */
    json_t *unfinished;  /* by seed; see unfinished.h */
    json_t *races;       /* see race_tally.h */
    json_t *exploration; /* as of its last run (see exploration.h), or NULL */
};

struct tally *tally_new(void);
void tally_free(struct tally *tally);

uint64_t tally_runs(const struct tally *tally);
uint64_t tally_failures(const struct tally *tally);

void tally_add_run(struct tally *tally, const struct simulation *simulation, uint64_t seed,
                   const struct run_result *result);
/* Takes over the description. */
void tally_add_group(struct tally *tally, struct group group);
void tally_add_milestone(struct tally *tally, const struct milestone_times *times);
void tally_add_unfinished(struct tally *tally, json_t *entry);
void tally_merge(struct tally *tally, const struct tally *other);
/* NULL if there is none. */
struct group *tally_find_group(const struct tally *tally, uint64_t key);

/* The 95 % Wilson interval of a rate. */
struct interval {
    double low, high;
};
struct interval rate_interval(uint64_t count, uint64_t runs);
/* The same, so many standard deviations wide on each side. */
#define DEVIATIONS_95 1.959963984540054
struct interval rate_interval_of(uint64_t count, uint64_t runs, double deviations);

/* Adds the tally's keys to a report. `first_seed` is the one whose run counts as the first. */
void tally_to_json(const struct tally *tally, uint64_t first_seed, json_t *object);
/* NULL if the object is not such a report. */
struct tally *tally_from_json(json_t *object);

#endif
