#include "sweep/output/plot.h"

#include "draw/draw.h"
#include "sweep/tally/tally.h"

#include <string.h>

static struct plot_point point_of(const struct sweep_plot *plot, const json_t *part)
{
    const json_t *settings = json_object_get(part, "settings");
    const json_t *makespan = json_object_get(part, "makespan");
    uint64_t runs = json_get_count(part, "runs"), failures = json_get_count(part, "failures");
    struct interval interval = rate_interval(failures, runs);
    return (struct plot_point){
        .column = json_get_text(settings, plot->column_parameter),
        .line = plot->line_parameter ? json_get_text(settings, plot->line_parameter) : "",
        .runs = runs,
        .failures = failures,
        .low = interval.low,
        .high = interval.high,
        .has_makespan = json_is_object(makespan),
        .least_ns = json_get_integer(makespan, "min_ns"),
        .median_ns = json_get_integer(makespan, "p50_ns"),
        .p99_ns = json_get_integer(makespan, "p99_ns"),
    };
}

/* Whether the points are columns of so many, each with one value and the same lines. */
static bool fall_into_columns(const struct plot_point *points, uint32_t count, uint32_t lines)
{
    bool fit = count % lines == 0;
    for (uint32_t i = 0; fit && i < count; i++)
        fit = strcmp(points[i].column, points[i - i % lines].column) == 0 &&
              strcmp(points[i].line, points[i % lines].line) == 0;
    return fit;
}

bool sweep_plot_write(const json_t *report, const char *path, struct problem *problem)
{
    const json_t *parts = json_object_get(report, "values");
    json_t *settings = json_object_get(json_array_get(parts, 0), "settings");
    void *first = json_object_iter(settings);
    uint32_t count = (uint32_t)json_array_size(parts);
    g_autofree struct plot_point *points = g_new0(struct plot_point, count);
    struct sweep_plot plot = {
        .title = json_get_text(report, "scenario"),
        .column_parameter = json_object_iter_key(first),
        .line_parameter = json_object_iter_key(json_object_iter_next(settings, first)),
        .line_count = 1,
        .points = points,
    };
    for (uint32_t i = 0; i < count; i++)
        points[i] = point_of(&plot, json_array_get(parts, i));
    while (plot.line_count < count && !fall_into_columns(points, count, plot.line_count))
        plot.line_count++;
    plot.column_count = count / plot.line_count;
    return view_sweep_plot(&plot, path, problem);
}
