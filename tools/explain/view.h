/* Pictures, logs and summaries of a run. Each call repeats the run a few times under an observer,
 * in memory that does not grow with its steps, so any earlier run_result is gone afterwards.
 * A call that gives false has filled `problem` and has left no file. */
#ifndef A5DES_EXPLAIN_VIEW_H
#define A5DES_EXPLAIN_VIEW_H

#include "engine/engine.h"

#include <jansson.h>
#include <stdio.h>

struct problem;

/* A run that can be repeated exactly. */
struct view_run {
    const char *title;   /* such as "exit-race, seed 17" */
    const char *command; /* the command that replays it, or NULL */
    void *self;
    const struct run_result *(*repeat)(void *self, const struct observer *observer);
};

/* The part of a run to show. Zeroed, it leaves the choice to the view. */
struct view_window {
    int64_t from_ns, to_ns;      /* to_ns 0 for no limit */
    uint64_t from_step, to_step; /* both included; to_step 0 for no limit */
    const char *threads;         /* NULL, or patterns over "name", "group" and "process/name" */
};

/* From the texts of --from and --to (a duration, or "step:N") and --threads (comma-separated
 * shell patterns). Each may be NULL. */
bool view_window_parse(struct view_window *window, const char *from, const char *to,
                       const char *threads, struct problem *problem);

/* Checks a file's extension before any work is done. Pictures are .dot, .svg or .png. */
bool view_check_path(const char *option, const char *path, bool json_allowed,
                     struct problem *problem);

/* "dot", "svg", "png" or "json", by the extension in any letter case; or "". */
const char *view_path_format(const char *path);

/* --timeline: a picture, or .json for Perfetto. */
bool view_timeline(const struct view_run *run, const struct view_window *window, const char *path,
                   struct problem *problem);

/* --graph: the task graph, or who waits for whom when the run hangs or has no tasks. */
bool view_graph(const struct view_run *run, const char *path, struct problem *problem);

/* --log: a line for each step. */
bool view_log(const struct view_run *run, const struct view_window *window, FILE *out,
              struct problem *problem);

/* --summary: a new object for the JSON report, and that object as text. */
json_t *view_summary(const struct view_run *run);
void view_print_summary(const json_t *summary, FILE *out);

/* --compare: where two runs part, as a new object and as text; and as a picture of both. */
json_t *view_comparison(const struct view_run *run, const struct view_run *other);
void view_print_comparison(const json_t *comparison, FILE *out);
bool view_compare_timeline(const struct view_run *run, const struct view_run *other,
                           const struct view_window *window, const char *path,
                           struct problem *problem);

/* --plot: the failure rate against a --vary parameter, as a picture. */
struct rate_point {
    const char *value;
    uint64_t runs, failures;
    double low, high; /* the 95 % interval, from 0 to 1 */
};
bool view_rate_plot(const char *title, const char *parameter, const struct rate_point *points,
                    uint32_t count, const char *path, struct problem *problem);

/* --gdb: replaces this process by gdb, which runs `arguments` (ending with NULL): the same command
 * without --gdb. That command must call view_debug_run in place of a plain run whenever
 * view_is_debugged, with run_spec.break_at_step from --break-at. `gdb_arguments` (from --gdb-arg,
 * ending with NULL) come after ours. Returns only if gdb cannot be started. */
void view_start_gdb(const char *const *arguments, const char *const *gdb_arguments,
                    struct problem *problem);
bool view_is_debugged(void);
const struct run_result *view_debug_run(const struct view_run *run, uint64_t break_at_step);

#endif
