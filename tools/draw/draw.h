/* Pictures. A call that gives false has filled `problem` and has left no file. */
#ifndef A5DES_DRAW_DRAW_H
#define A5DES_DRAW_DRAW_H

#include "explain/view.h"

/* Checks a file's extension before any work is done. Pictures are .dot, .svg or .png. */
bool view_check_path(const char *option, const char *path, bool json_allowed,
                     struct problem *problem);

/* "dot", "svg", "png" or "json", by the extension in any letter case; or "". */
const char *view_path_format(const char *path);

/* --timeline: a picture, or .json for Perfetto. */
bool view_timeline(const struct view_run *run, const struct view_window *window, const char *path,
                   struct problem *problem);
/* The same picture as the text of an SVG file, for the caller to g_free. */
struct explanation;
char *view_timeline_svg(const struct view_run *run, const struct explanation *explanation,
                        struct problem *problem);

/* --graph: the chain of causes, who waits for whom in a hang, or the tasks of a run that passes. */
bool view_graph(const struct view_run *run, const char *path, struct problem *problem);
bool view_task_graph(const struct view_run *run, const char *path, struct problem *problem);

/* --task-timeline: the runtime's kernels. The window's times count from the first one's start. */
bool view_task_timeline(const struct run_result *run, const char *title,
                        const struct view_window *window, const char *path,
                        struct problem *problem);

/* --compare with --timeline: both runs on one page, or in one trace. */
bool view_compare_timeline(const struct view_run *run, const struct view_run *other,
                           const struct view_window *window, const char *path,
                           struct problem *problem);

/* --plot: what a sweep found for one value of each --vary. */
struct plot_point {
    const char *column, *line; /* those values */
    uint64_t runs, failures;
    double low, high; /* the rate's 95 % interval, from 0 to 1 */
    bool has_makespan;
    int64_t least_ns, median_ns, p99_ns;
};

struct sweep_plot {
    const char *title, *column_parameter;
    const char *line_parameter; /* NULL for a lone line */
    uint32_t column_count, line_count;
    const struct plot_point *points; /* column by column */
};
bool view_sweep_plot(const struct sweep_plot *plot, const char *path, struct problem *problem);

#endif
