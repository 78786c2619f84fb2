/* The report of one run. It is made as JSON (docs/commands.md), and the text is made from that. */
#ifndef A5DES_REPORT_REPORT_H
#define A5DES_REPORT_REPORT_H

#include "session/simulation.h"
#include "support/json.h"
#include "support/text.h"

/* A new object. `replay` is the command that repeats the run; NULL for the recipe's own. */
json_t *report_run(const struct simulation *simulation, uint64_t seed,
                   const struct run_result *result, const char *replay);

enum output_amount { OUTPUT_BRIEF, OUTPUT_ALL, OUTPUT_NONE };
void report_as_text(const json_t *report, enum output_amount amount, struct text *text);

/* A new object for a group of runs: the main keys of that report, and its text as "report". */
json_t *report_in_brief(const struct simulation *simulation, uint64_t seed,
                        const struct run_result *result);

/* --- For the files that make these --- */

/* The thread's name, after those of its case and process where a run has several. */
json_t *report_thread_name(const struct run_result *run, uint32_t thread);
/* "relay (driver.c:41)", or null without a stack. */
json_t *report_place(const struct run_result *run, uint32_t thread, const struct backtrace *stack);
/* Adds "cycle", "loop", "waiting" and "expired_waits". */
void report_add_waits(json_t *report, const struct run_result *failure);
void report_waits_as_text(const json_t *report, struct text *text);
void report_output_as_text(const json_t *report, enum output_amount amount, struct text *text);

#endif
