/* The kernels on every core of a device, under the AICPU threads' work and the critical path. */
#include "draw/canvas.h"
#include "draw/draw.h"
#include "draw/plots/scale.h"
#include "support/lettering.h"
#include "workload/timing/timing.h"

#include <math.h>

enum { MARGIN = 24, LEFT = 128, WIDTH = 1000, RIGHT = 72, TICKS = 10 };
enum { ROW_HEIGHT = 16, ROW_HEIGHT_MIN = 6, CORES_HEIGHT = 648, GROUP_GAP = 10, LABEL_PITCH = 12 };
/* Graphviz takes about a second for so many boxes. With more, like ones share a column. */
enum { BOXES_MAX = 6000, STACKED_MAX = 3 };
/* Kernels after the seventh share the last. */
enum { COLOURS = SERIES_COLOURS };

/* The runtime's own work and the critical path have greys, reds and violets, unlike the kernels. */
enum { WORK_DISPATCH, WORK_COMPLETE, WORK_SUBMIT, WORK_WAIT, WORK_KINDS };
static const char *const work_colours[COLOURS] = {"#30343a", "#858b93", "#30343a", "#f2b8a0"};
static const char *const work_names[WORK_KINDS] = {"submits or dispatches", "completes", NULL,
                                                   "waits for room or a tensor"};

enum { PATH_KERNELS, PATH_CORES, PATH_PENDING, PATH_SCHEDULERS, PATH_LATENCY, PATH_ORCHESTRATOR };
enum { PATH_WAITS = PATH_ORCHESTRATOR + 1, PATH_KINDS };
static const char *const path_colours[COLOURS] = {COLOUR_RULE, COLOUR_ALARM, "#f0a070", "#4b2991",
                                                  "#b9a5e2",   "#30343a",    "#8c1d40"};

struct bar {
    int64_t from_ns, to_ns;
    uint32_t colour;
    const struct subtask *subtask; /* or NULL */
};

struct chart {
    struct canvas canvas;
    const struct timing *timing;
    int64_t from_ns, to_ns;
    double y;
    double core_height;
    uint32_t columns;                  /* of a row that has too many bars */
    uint32_t bars_max;                 /* of a row */
    uint8_t colour_of[RT_KERNELS_MAX]; /* by id */
    GArray *bars;                      /* of the row that is being drawn */
    double core_y[RT_CORES_MAX];
};

static double x_of(const struct chart *chart, int64_t time_ns)
{
    return LEFT +
           WIDTH * (double)(time_ns - chart->from_ns) / (double)(chart->to_ns - chart->from_ns);
}

static void add_bar(struct chart *chart, struct bar bar)
{
    if (bar.to_ns < chart->from_ns || bar.from_ns > chart->to_ns || bar.from_ns > bar.to_ns)
        return;
    bar.from_ns = MAX(bar.from_ns, chart->from_ns);
    bar.to_ns = MIN(bar.to_ns, chart->to_ns);
    g_array_append_val(chart->bars, bar);
}

static void describe_subtask(const struct chart *chart, Agnode_t *node,
                             const struct subtask *subtask)
{
    const struct timing *timing = chart->timing;
    uint64_t id = timing->graph->tasks[subtask->task].id;
    int32_t kernel = subtask_kernel(timing->recording, subtask);
    const char *name = kernel == RT_NO_KERNEL ? NULL : timing->recording->kernel_names[kernel];
    picture_set(node, "class", "kernel");
    picture_set(node, "task", "r%ut%u", RT_TASK_RING(id), RT_TASK_INDEX(id));
    picture_set_text(node, "kernel", name);
    picture_set_tooltip(node, "r%ut%u %s: %s, from %s", RT_TASK_RING(id), RT_TASK_INDEX(id),
                        name ? name : "",
                        format_duration(subtask->ended_ns - subtask->started_ns).text,
                        format_duration(subtask->started_ns - timing->began_ns).text);
}

static void draw_each_bar(struct chart *chart, const char *const *colours, double height)
{
    for (guint i = 0; i < chart->bars->len; i++) {
        const struct bar *bar = &g_array_index(chart->bars, struct bar, i);
        double left = x_of(chart, bar->from_ns), width = x_of(chart, bar->to_ns) - left;
        /* A seam tells one kernel from the next. */
        if (bar->subtask && width > 4)
            width -= 1;
        Agnode_t *node = canvas_box(&chart->canvas, (struct box){left, chart->y, width, height},
                                    colours[bar->colour]);
        if (bar->subtask)
            describe_subtask(chart, node, bar->subtask);
    }
}

/* The largest shares, one on another, as high as the column is busy. */
static void draw_column(struct chart *chart, struct box room, double *shares,
                        const char *const *colours)
{
    bool drawn[COLOURS] = {0};
    double busy = 0, shown = 0;
    for (uint32_t turn = 0; turn < STACKED_MAX; turn++) {
        uint32_t largest = COLOURS;
        for (uint32_t colour = 0; colour < COLOURS; colour++)
            if (!drawn[colour] && (largest == COLOURS || shares[colour] > shares[largest]))
                largest = colour;
        drawn[largest] = true;
        shown += shares[largest];
    }
    for (uint32_t colour = 0; colour < COLOURS; colour++)
        busy += shares[colour];
    double below = 0;
    for (uint32_t colour = 0; busy > 0 && colour < COLOURS; colour++) {
        double above = below + (drawn[colour] ? room.height * shares[colour] * busy / shown : 0);
        double pixels = round(above) - round(below);
        if (pixels >= 1)
            canvas_box(
                &chart->canvas,
                (struct box){room.x, room.y + room.height - round(above), room.width, pixels},
                colours[colour]);
        below = above;
    }
    if (busy > 0 && round(below) < 1)
        canvas_box(&chart->canvas, (struct box){room.x, room.y + room.height - 1, room.width, 1},
                   COLOUR_RULE);
}

static void draw_columns(struct chart *chart, const char *const *colours, double height)
{
    double width = (double)WIDTH / chart->columns;
    g_autofree double *shares = g_new0(double, (size_t)chart->columns *COLOURS);
    for (guint i = 0; i < chart->bars->len; i++) {
        const struct bar *bar = &g_array_index(chart->bars, struct bar, i);
        double from = (x_of(chart, bar->from_ns) - LEFT) / width;
        double to = (x_of(chart, bar->to_ns) - LEFT) / width;
        for (uint32_t column = (uint32_t)from; column < to && column < chart->columns; column++)
            shares[column * COLOURS + bar->colour] += fmin(to, column + 1) - fmax(from, column);
    }
    for (uint32_t column = 0; column < chart->columns; column++)
        draw_column(chart, (struct box){LEFT + column * width, chart->y, width, height},
                    &shares[(size_t)column * COLOURS], colours);
}

/* Uses up the bars. Gives whether they had to share columns. */
static bool draw_row(struct chart *chart, const char *const *colours, double height)
{
    bool is_dense = chart->bars->len > chart->bars_max;
    canvas_box(&chart->canvas, (struct box){LEFT, chart->y, WIDTH, height - 1}, COLOUR_BAND);
    (is_dense ? draw_columns : draw_each_bar)(chart, colours, height - 1);
    g_array_set_size(chart->bars, 0);
    chart->y += height;
    return is_dense;
}

static void label_row(struct chart *chart, double height, const char *name, uint32_t number)
{
    struct text_style style = {.size = 11, .colour = COLOUR_INK, .alignment = ALIGN_RIGHT};
    struct point at = {LEFT - 8, chart->y + height / 2};
    if (number == NO_INDEX)
        canvas_text(&chart->canvas, at, style, "%s", name);
    else
        canvas_text(&chart->canvas, at, style, "%s %u", name, number);
}

static void label_use(struct chart *chart, double middle, const struct role_use *role)
{
    canvas_text(&chart->canvas, (struct point){LEFT + WIDTH + 8, middle},
                (struct text_style){.size = 11, .colour = COLOUR_INK}, "%s",
                lettering_share(timing_use(chart->timing, role)).text);
}

static uint32_t path_colour(enum bottleneck cause)
{
    static const uint32_t colours[BOTTLENECK_TENSOR_ACCESS] = {
        [BOTTLENECK_DEPENDENCIES] = PATH_KERNELS,
        [BOTTLENECK_AIC] = PATH_CORES,
        [BOTTLENECK_AIV] = PATH_CORES,
        [BOTTLENECK_PENDING_SLOTS] = PATH_PENDING,
        [BOTTLENECK_SCHEDULERS] = PATH_SCHEDULERS,
        [BOTTLENECK_LATENCY] = PATH_LATENCY,
        [BOTTLENECK_ORCHESTRATOR] = PATH_ORCHESTRATOR,
    };
    return cause < BOTTLENECK_TENSOR_ACCESS ? colours[cause] : PATH_WAITS;
}

static bool draw_path(struct chart *chart)
{
    const GArray *path = chart->timing->path;
    for (guint i = 0; i < path->len; i++) {
        struct path_stretch stretch = g_array_index(path, struct path_stretch, i);
        add_bar(chart,
                (struct bar){stretch.from_ns, stretch.to_ns, path_colour(stretch.cause), NULL});
    }
    label_row(chart, ROW_HEIGHT, "critical path", NO_INDEX);
    return draw_row(chart, path_colours, ROW_HEIGHT);
}

static bool draw_orchestrator(struct chart *chart)
{
    const struct timing *timing = chart->timing;
    const GArray *phases = timing->recording->phases;
    int64_t since_ns = timing->began_ns, until_ns = timing->ended_ns;
    for (guint i = 0; i < phases->len; i++) {
        const struct record_phase *phase = &g_array_index(phases, struct record_phase, i);
        if (phase->kind == RECORD_PHASE_ORCHESTRATE)
            until_ns = phase->header.time_ns;
        if (phase->kind < RECORD_PHASE_AWAIT_TENSOR)
            continue;
        add_bar(chart, (struct bar){since_ns, phase->began_ns, WORK_SUBMIT, NULL});
        add_bar(chart, (struct bar){phase->began_ns, phase->header.time_ns, WORK_WAIT, NULL});
        since_ns = phase->header.time_ns;
    }
    add_bar(chart, (struct bar){since_ns, until_ns, WORK_SUBMIT, NULL});
    label_row(chart, ROW_HEIGHT, "orchestrator", NO_INDEX);
    label_use(chart, chart->y + ROW_HEIGHT / 2.0, &timing->orchestrator);
    return draw_row(chart, work_colours, ROW_HEIGHT);
}

static bool draw_scheduler(struct chart *chart, uint32_t scheduler)
{
    const GArray *phases = chart->timing->recording->phases;
    for (guint i = 0; i < phases->len; i++) {
        const struct record_phase *phase = &g_array_index(phases, struct record_phase, i);
        uint32_t colour = phase->kind == RECORD_PHASE_DISPATCH ? WORK_DISPATCH : WORK_COMPLETE;
        if (phase->thread == scheduler && phase->kind <= RECORD_PHASE_DISPATCH)
            add_bar(chart, (struct bar){phase->began_ns, phase->header.time_ns, colour, NULL});
    }
    label_row(chart, ROW_HEIGHT, "scheduler", scheduler);
    label_use(chart, chart->y + ROW_HEIGHT / 2.0, &chart->timing->schedulers[scheduler]);
    return draw_row(chart, work_colours, ROW_HEIGHT);
}

/* A kernel that never ended is drawn to the edge. */
static void add_kernel_bars(struct chart *chart, uint32_t core)
{
    const struct recording *recording = chart->timing->recording;
    for (guint i = 0; i < recording->subtasks[core]->len; i++) {
        const struct subtask *subtask =
            &g_array_index(recording->subtasks[core], struct subtask, i);
        int32_t kernel =
            subtask->task == NO_INDEX ? RT_NO_KERNEL : subtask_kernel(recording, subtask);
        if (kernel != RT_NO_KERNEL)
            add_bar(chart,
                    (struct bar){subtask->started_ns, subtask->ended_ns, chart->colour_of[kernel],
                                 subtask_ran(subtask) ? subtask : NULL});
    }
}

static bool draw_cores(struct chart *chart, enum core_kind kind, uint32_t first)
{
    const struct role_use *role = &chart->timing->cores[kind];
    uint32_t label_every = (uint32_t)ceil(LABEL_PITCH / chart->core_height);
    bool is_dense = false;
    chart->y += GROUP_GAP;
    label_use(chart, chart->y + role->cores * chart->core_height / 2, role);
    for (uint32_t core = first; core < first + role->cores; core++) {
        if ((core - first) % label_every == 0)
            label_row(chart, chart->core_height, kind == CORE_AIC ? "AIC" : "AIV", core);
        chart->core_y[core] = chart->y;
        add_kernel_bars(chart, core);
        is_dense |= draw_row(chart, series_colours, chart->core_height);
    }
    return is_dense;
}

static void outline_path(struct chart *chart)
{
    const GArray *kernels = chart->timing->path_kernels;
    for (guint i = 0; i < kernels->len; i++) {
        struct path_kernel kernel = g_array_index(kernels, struct path_kernel, i);
        double left = fmax(x_of(chart, kernel.subtask->started_ns), LEFT);
        double right = fmin(x_of(chart, kernel.subtask->ended_ns), LEFT + WIDTH);
        if (right - left < 3)
            continue;
        Agnode_t *node = canvas_box(
            &chart->canvas,
            (struct box){left, chart->core_y[kernel.core], right - left, chart->core_height - 1},
            "none");
        picture_set(node, "color", COLOUR_INK);
        picture_set(node, "penwidth", "1.5");
        describe_subtask(chart, node, kernel.subtask);
        picture_set(node, "class", "critical");
    }
}

static void draw_axis(struct chart *chart)
{
    double first_ns = (double)(chart->from_ns - chart->timing->began_ns);
    double last_ns = (double)(chart->to_ns - chart->timing->began_ns);
    double step_ns = fmax(scale_round_up((last_ns - first_ns) / TICKS), 1);
    struct text_style style = {.size = 11, .colour = COLOUR_MUTED, .alignment = ALIGN_CENTRE};
    canvas_box(&chart->canvas, (struct box){LEFT, chart->y + 2, WIDTH, 1}, COLOUR_MUTED);
    for (int tick = 0; tick <= TICKS; tick++) {
        double time_ns = (ceil(first_ns / step_ns) + tick) * step_ns;
        if (time_ns > last_ns)
            break;
        double x = LEFT + WIDTH * (time_ns - first_ns) / (last_ns - first_ns);
        canvas_box(&chart->canvas, (struct box){x, chart->y + 2, 1, 5}, COLOUR_MUTED);
        canvas_text(&chart->canvas, (struct point){x, chart->y + 17}, style, "%s",
                    scale_duration(time_ns, last_ns).text);
    }
    chart->y += 24;
}

static void begin_legend(struct chart *chart, double *x, const char *title)
{
    chart->y += 20;
    *x = LEFT;
    canvas_text(&chart->canvas, (struct point){LEFT - 8, chart->y},
                (struct text_style){.size = 11, .colour = COLOUR_MUTED, .alignment = ALIGN_RIGHT},
                "%s", title);
}

static void add_to_legend(struct chart *chart, double *x, const char *colour, const char *name)
{
    struct text_style style = {.size = 11, .colour = COLOUR_INK, .width_max = 300};
    if (*x + fmin(canvas_text_width(name, style), style.width_max) > LEFT + WIDTH)
        begin_legend(chart, x, "");
    canvas_box(&chart->canvas, (struct box){*x, chart->y - 6, 12, 12}, colour);
    *x += canvas_text(&chart->canvas, (struct point){*x + 17, chart->y}, style, "%s", name) + 30;
}

static void draw_legends(struct chart *chart, const GArray *kernels, bool is_dense)
{
    const struct timing *timing = chart->timing;
    double x = 0;
    begin_legend(chart, &x, "kernels");
    for (guint i = 0; i < MIN(kernels->len, COLOURS); i++)
        add_to_legend(chart, &x, series_colours[i],
                      i == COLOURS - 1 && kernels->len > COLOURS
                          ? "all others"
                          : g_array_index(kernels, struct kernel_use, i).name);
    begin_legend(chart, &x, "an AICPU thread");
    for (uint32_t kind = 0; kind < WORK_KINDS; kind++)
        if (work_names[kind])
            add_to_legend(chart, &x, work_colours[kind], work_names[kind]);
    begin_legend(chart, &x, "the path waits for");
    for (enum bottleneck cause = 0; cause < BOTTLENECK_COUNT; cause++) {
        double share = (double)timing->path_ns[cause] / (double)timing_makespan(timing);
        g_autofree char *name =
            g_strdup_printf("%s %s", bottlenecks[cause].name, lettering_share(share).text);
        if (share >= 0.005)
            add_to_legend(chart, &x, path_colours[path_colour(cause)], name);
    }
    chart->y += 22;
    canvas_text(&chart->canvas, (struct point){LEFT, chart->y},
                (struct text_style){.size = 11, .colour = COLOUR_MUTED},
                "Outlined kernels are on the critical path. On the right is each role's use.%s",
                is_dense ? " Where bars are too many, a column is as high as it is busy." : "");
}

static void draw_heading(struct chart *chart, const char *title, bool physical)
{
    const struct timing *timing = chart->timing;
    struct text_style style = {.size = 12, .colour = COLOUR_MUTED};
    canvas_text(&chart->canvas, (struct point){MARGIN, 28},
                (struct text_style){.size = 17, .colour = COLOUR_INK, .bold = true}, "%s", title);
    if (physical)
        canvas_text(
            &chart->canvas, (struct point){MARGIN, 52}, style,
            "Makespan %s, bottleneck: %s. Times count from the first kernel's start, at %s.",
            format_duration(timing_makespan(timing)).text, bottlenecks[timing->bottleneck].name,
            format_duration(timing->began_ns).text);
    else
        canvas_text(
            &chart->canvas, (struct point){MARGIN, 52}, style,
            "This strategy models no CPUs: use --strategy timed for times that mean something.");
    chart->y = 72;
}

/* Rows share the boxes, unless all fit. */
static void plan_rows(struct chart *chart, const GArray *kernels)
{
    const struct recording *recording = chart->timing->recording;
    uint32_t cores = recording->clusters * RT_LANES;
    for (uint32_t id = 0; id < RT_KERNELS_MAX; id++)
        chart->colour_of[id] = COLOURS - 1;
    for (guint i = 0; i < MIN(kernels->len, COLOURS); i++)
        chart->colour_of[g_array_index(kernels, struct kernel_use, i).id] = (uint8_t)i;
    chart->core_height = CLAMP(CORES_HEIGHT / cores, ROW_HEIGHT_MIN, ROW_HEIGHT);
    for (uint32_t core = 0; core < cores; core++)
        add_kernel_bars(chart, core);
    chart->columns = MIN(BOXES_MAX / cores, WIDTH / 4);
    chart->bars_max = chart->bars->len <= BOXES_MAX ? WIDTH / 2 : chart->columns;
    g_array_set_size(chart->bars, 0);
}

static bool choose_span(struct chart *chart, const struct view_window *window, const char *path,
                        struct problem *problem)
{
    int64_t makespan_ns = chart->timing ? timing_makespan(chart->timing) : 0;
    if (makespan_ns == 0) {
        problem_set(problem, IN_FILE(path), "no kernel of the run took any time");
        return problem_remedy(problem, "--task-timeline is for a case with a <workload> or an "
                                       "<orchestration>; --timeline draws any run");
    }
    int64_t to_ns = window->to_ns ? MIN(window->to_ns, makespan_ns) : makespan_ns;
    if (window->from_step || window->to_step || window->from_ns >= to_ns) {
        problem_set(problem, IN_FILE(path), "--from and --to select none of the kernels");
        return problem_remedy(problem, "give times from 0 to the makespan, %s",
                              format_duration(makespan_ns).text);
    }
    chart->from_ns = chart->timing->began_ns + window->from_ns;
    chart->to_ns = chart->timing->began_ns + to_ns;
    return true;
}

bool view_task_timeline(const struct run_result *run, const char *title,
                        const struct view_window *window, const char *path, struct problem *problem)
{
    g_autoptr(timing_t) timing = timing_of_run(run);
    g_autoptr(GArray) bars = g_array_new(false, false, sizeof(struct bar));
    struct chart chart = {.timing = timing, .bars = bars};
    if (!choose_span(&chart, window, path, problem))
        return false;
    g_autoptr(GArray) kernels = timing_kernels(timing);
    chart.canvas = canvas_new("tasks", LEFT + WIDTH + RIGHT);
    plan_rows(&chart, kernels);
    draw_heading(&chart, title, run->physical);

    bool is_dense = draw_path(&chart);
    chart.y += GROUP_GAP;
    is_dense |= draw_orchestrator(&chart);
    for (uint32_t scheduler = 0; scheduler < timing->recording->schedulers; scheduler++)
        is_dense |= draw_scheduler(&chart, scheduler);
    is_dense |= draw_cores(&chart, CORE_AIC, 0);
    is_dense |= draw_cores(&chart, CORE_AIV, timing->recording->clusters);
    outline_path(&chart);
    draw_axis(&chart);
    draw_legends(&chart, kernels, is_dense);
    return canvas_write(&chart.canvas, chart.y + MARGIN, path, problem);
}
