/* One <expect> row: which runs to make, and what must be true of them. */
#ifndef A5DES_INPUT_SCENARIO_EXPECTATION_H
#define A5DES_INPUT_SCENARIO_EXPECTATION_H

#include "input/scenario/scenario.h"

struct milestone_bound {
    const char *name;
    const char *since; /* an earlier milestone of that process; NULL for the case's start */
    struct range time_ns;
};

struct expectation {
    struct place place;
    const char *label; /* its name, or else its settings; never empty */
    const char *claim; /* what it expects, in words: "timeout with status 124 in every run" */

    /* Which runs. A row with no seeds (max < min) is only for `check --long`. */
    struct range seeds, long_seeds;
    const char *const *settings; /* for scenario_load */
    const char *platform;        /* for scenario_platform, or NULL */
    struct run_settings run;

    /* What makes a run match. */
    uint32_t verdicts; /* a bit for each enum verdict */
    bool has_status;
    int status;
    const char *const *output, *const *no_output;
    struct range time_ns;
    const struct milestone_bound *milestones;
    uint32_t milestone_count;

    /* What the runs together must show. */
    struct range rate; /* of matching runs, in millionths */
    uint64_t at_least;
    bool stops_early;          /* once `at_least` runs have matched */
    uint32_t other_verdicts;   /* allowed in runs that do not match */
    const char *const *report; /* in the text report of the first matching run; the caller looks */
};

enum run_match {
    RUN_MATCHES,
    RUN_DIFFERS,   /* counts against the rate */
    RUN_FORBIDDEN, /* its verdict breaks the row by itself */
};

/* `why` gets a few words on how a run that does not match departs from the row. */
enum { MISMATCH_TEXT_MAX = 256 };
enum run_match expectation_match(const struct expectation *row, const struct run_result *result,
                                 char why[MISMATCH_TEXT_MAX]);
/* Whether so many matches among all the row's runs, none of them forbidden, satisfy it. */
bool expectation_holds(const struct expectation *row, uint64_t runs, uint64_t matches);
/* Whether the row is content with these matches, so that its remaining runs can be skipped. */
bool expectation_settled(const struct expectation *row, uint64_t matches);

#endif
