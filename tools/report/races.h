/* The races that runs went on after, as the "races" of a run's or a sweep's report. */
#ifndef A5DES_REPORT_RACES_H
#define A5DES_REPORT_RACES_H

#include "engine/result.h"
#include "support/json.h"
#include "support/text.h"

/* A new array, with one object for each pair of source lines. Of a run that lacks its memory, the
 * variables and suppressions are left empty. */
json_t *races_of_run(const struct run_result *run);
/* What tells one pair from another, whichever access came first. For the caller to g_free. */
char *race_key(const json_t *race);
char *race_key_in_run(const struct run_result *run, const struct race *race);
/* The line that would waive the race that ended the run, or null. */
json_t *race_suppression(const struct run_result *run);

void races_as_text(const json_t *report, struct text *text);

#endif
