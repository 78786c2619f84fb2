/* Views of a run as text, other than its report. */
#ifndef A5DES_REPORT_VIEWS_H
#define A5DES_REPORT_VIEWS_H

#include "explain/view.h"
#include "support/json.h"
#include "support/text.h"

/* --log: a line for each step. */
bool view_log(const struct view_run *run, const struct view_window *window, FILE *out,
              struct problem *problem);

/* --explain: a new object for the JSON report; NULL for a problem. */
json_t *view_explanation(const struct view_run *run, const struct view_window *window,
                         struct problem *problem);

/* --summary: a new object for the JSON report, and that object as text. */
json_t *view_summary(const struct view_run *run);
void view_print_summary(const json_t *summary, FILE *out);

/* --compare: where two runs part, as a new object and as text. */
json_t *view_comparison(const struct view_run *run, const struct view_run *other);
void view_print_comparison(const json_t *comparison, FILE *out);

/* --gdb: replaces this process by gdb, which runs `arguments` (ending with NULL): the same command
 * without --gdb. That command must call view_debug_run in place of a plain run whenever
 * view_is_debugged, with run_spec.break_at_step from --break-at. `gdb_arguments` (from --gdb-arg,
 * ending with NULL) come after ours. Returns only if gdb cannot be started. */
void view_start_gdb(const char *const *arguments, const char *const *gdb_arguments,
                    struct problem *problem);
bool view_is_debugged(void);
const struct run_result *view_debug_run(const struct view_run *run, uint64_t break_at_step);

#endif
