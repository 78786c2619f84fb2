/* From a saved failure to the simplest one like it, with its cause. */
#ifndef A5DES_SHRINK_SHRINK_H
#define A5DES_SHRINK_SHRINK_H

#include "session/replay_file.h"
#include "support/text.h"

enum { SHRINK_REPORT_VERSION = 1 };

struct shrink_options {
    const char *out_path;
    uint32_t effort;
    int64_t time_budget_ns;
    bool keeps_parameters;
};

/* The replay must be located, and this process must not have opened a simulation: the work is done
 * in children. Gives an exit_status, with a new report for STATUS_OK and a problem otherwise. */
int shrink_saved(const struct replay *replay, const struct shrink_options *options, json_t **report,
                 struct problem *problem);

/* The same with the options that suit one group of a sweep. `story` may be NULL. */
bool shrink_replay(const struct replay *replay, const char *out_path, FILE *story,
                   struct problem *problem);

/* --- report.c --- */

struct shrunk_failure;
json_t *shrink_counts_json(struct record_counts counts, uint64_t steps);
/* Adds "departures", "cause", "stack" and "explanation". */
void shrink_report_cause(json_t *report, const struct shrunk_failure *failure);
void shrink_report_as_text(const json_t *report, struct text *text);

#endif
