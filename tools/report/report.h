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

/* A new array of the frames, innermost first. */
json_t *report_stack(const struct run_result *run, uint32_t thread, const struct backtrace *stack);
/* "starved of CPU", for the name of an enum delay_cause. */
const char *report_delay_words(const char *name);
/* A new object with "findings", "events" and "edges", and that as text. */
struct explanation;
json_t *report_explanation(const struct explanation *explanation);
void report_explanation_as_text(const json_t *explanation, struct text *text);
/* Adds "leading_threads", "cycle", "loop", "waiting" and "expired_waits". */
void report_add_waits(json_t *report, const struct run_result *failure);
void report_waits_as_text(const json_t *report, struct text *text);
void report_output_as_text(const json_t *report, enum output_amount amount, struct text *text);

#endif
