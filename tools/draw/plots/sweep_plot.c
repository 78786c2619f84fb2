/* The makespan and the failure rate against a parameter, with a line for each value of a second. */
#include "draw/canvas.h"
#include "draw/draw.h"
#include "draw/plots/scale.h"
#include "support/values.h"

#include <math.h>
#include <stdio.h>

enum { PLOT_LEFT = 84, PLOT_HEIGHT = 300, PLOT_WIDTH_MIN = 640, PLOT_WIDTH_MAX = 1240 };
enum { COLUMN_WIDTH = 110, MARGIN = 24, RULES = 5, LINE_HEIGHT = 22, DODGE_MAX = 12 };

struct chart {
    const struct sweep_plot *plot;
    struct canvas canvas;
    double width, column, y; /* all above `y` is drawn */
    double top;              /* the value at the top of the panel that is being drawn */
};

/* One quantity against the parameter. */
struct panel {
    const char *class, *caption;
    struct mark (*mark_of)(const struct plot_point *point);
    struct value_text (*tick)(double value, double top);
    bool counts_failures;
};

struct mark {
    bool exists;
    double low, value, high;
};

static struct mark makespan_of(const struct plot_point *point)
{
    return (struct mark){point->has_makespan, (double)point->least_ns, (double)point->median_ns,
                         (double)point->p99_ns};
}

static struct mark rate_of(const struct plot_point *point)
{
    return (struct mark){true, point->low,
                         point->runs ? (double)point->failures / (double)point->runs : 0,
                         point->high};
}

static struct value_text percent(double rate, double top)
{
    (void)top;
    struct value_text result;
    snprintf(result.text, sizeof result.text, "%g %%", rate * 100);
    return result;
}

static const struct panel MAKESPANS = {
    "makespan",
    "Median makespan of the runs that passed. Each bar goes from the least to the 99th percentile.",
    makespan_of, scale_duration, false};
static const struct panel RATES = {
    "rate", "Share of runs that failed. Each bar is the 95 % interval of the true rate.", rate_of,
    percent, true};

static uint32_t point_count(const struct sweep_plot *plot)
{
    return plot->column_count * plot->line_count;
}

static const struct plot_point *point_at(const struct sweep_plot *plot, uint32_t column,
                                         uint32_t line)
{
    return &plot->points[column * plot->line_count + line];
}

static struct line_style style_of(uint32_t line)
{
    return (struct line_style){.colour = series_colours[line % SERIES_COLOURS],
                               .width = 2,
                               .dashed = line >= SERIES_COLOURS};
}

static double centre_of(const struct chart *chart, uint32_t column)
{
    return PLOT_LEFT + (column + 0.5) * chart->column;
}

/* The lines' marks stand side by side, so that equal ones do not hide each other. */
static struct point position(const struct chart *chart, uint32_t column, uint32_t line,
                             double value)
{
    uint32_t lines = chart->plot->line_count;
    double dodge = fmin(DODGE_MAX, chart->column / 2 / lines) * (line - (lines - 1) / 2.0);
    return (struct point){centre_of(chart, column) + dodge,
                          chart->y + PLOT_HEIGHT * (1 - value / chart->top)};
}

static void draw_legend(struct chart *chart)
{
    enum { SAMPLE = 24, GAP = 8 };
    const struct sweep_plot *plot = chart->plot;
    struct text_style style = {.size = 13, .colour = COLOUR_INK, .bold = true};
    double x = MARGIN + canvas_text(&chart->canvas, (struct point){MARGIN, chart->y}, style, "%s",
                                    plot->line_parameter);
    style.bold = false;
    for (uint32_t line = 0; line < plot->line_count; line++) {
        const char *value = point_at(plot, 0, line)->line;
        x += 2 * GAP;
        if (x + SAMPLE + GAP + canvas_text_width(value, style) > PLOT_LEFT + chart->width) {
            x = MARGIN;
            chart->y += LINE_HEIGHT;
        }
        canvas_line(&chart->canvas, (struct point){x, chart->y},
                    (struct point){x + SAMPLE, chart->y}, style_of(line));
        canvas_disc(&chart->canvas, (struct point){x + SAMPLE / 2.0, chart->y}, 5,
                    style_of(line).colour, COLOUR_PAPER, 0);
        x += SAMPLE + GAP;
        x += canvas_text(&chart->canvas, (struct point){x, chart->y}, style, "%s", value);
    }
    chart->y += LINE_HEIGHT;
}

static void draw_rules(struct chart *chart, const struct panel *panel)
{
    double highest = 1e-6;
    for (uint32_t i = 0; i < point_count(chart->plot); i++)
        highest = fmax(highest, panel->mark_of(&chart->plot->points[i]).high);
    double step = scale_round_up(highest / RULES);
    int rules = (int)fmin(ceil(highest / step), RULES);
    chart->top = rules * step;
    struct text_style style = {.size = 12, .colour = COLOUR_MUTED, .alignment = ALIGN_RIGHT};
    for (int i = 0; i <= rules; i++) {
        double y = position(chart, 0, 0, i * step).y;
        canvas_box(&chart->canvas, (struct box){PLOT_LEFT, y, chart->width, 1},
                   i == 0 ? COLOUR_MUTED : COLOUR_GREY);
        canvas_text(&chart->canvas, (struct point){PLOT_LEFT - 8, y}, style, "%s",
                    panel->tick(i * step, chart->top).text);
    }
}

static void draw_line(struct chart *chart, const struct panel *panel, uint32_t line)
{
    struct canvas *canvas = &chart->canvas;
    const char *colour = style_of(line).colour;
    struct mark before = {0};
    for (uint32_t column = 0; column < chart->plot->column_count; column++) {
        struct mark mark = panel->mark_of(point_at(chart->plot, column, line));
        struct point at = position(chart, column, line, mark.value);
        if (mark.exists && before.exists)
            canvas_line(canvas, position(chart, column - 1, line, before.value), at,
                        style_of(line));
        before = mark;
        if (!mark.exists)
            continue;
        double high = position(chart, column, line, mark.high).y;
        double low = position(chart, column, line, mark.low).y;
        canvas_box(canvas, (struct box){at.x - 1, high, 2, low - high}, colour);
        canvas_box(canvas, (struct box){at.x - 5, high - 1, 10, 2}, colour);
        canvas_box(canvas, (struct box){at.x - 5, low - 1, 10, 2}, colour);
        picture_set(canvas_disc(canvas, at, 5, colour, COLOUR_PAPER, 0), "class", "%s",
                    panel->class);
    }
}

/* Under its value, a lone line has room for the figure itself. */
static void draw_labels(struct chart *chart, const struct panel *panel, uint32_t column,
                        double width)
{
    const struct plot_point *point = point_at(chart->plot, column, 0);
    struct point at = {centre_of(chart, column), chart->y + PLOT_HEIGHT + 20};
    struct text_style style = {
        .size = 13, .colour = COLOUR_INK, .alignment = ALIGN_CENTRE, .width_max = width - 4};
    canvas_text(&chart->canvas, at, style, "%s", point->column);
    style.size = 10;
    style.colour = COLOUR_MUTED;
    at.y += 18;
    if (chart->plot->line_count > 1)
        return;
    if (panel->counts_failures)
        canvas_text(&chart->canvas, at, style, "%s of %s", format_count(point->failures).text,
                    format_count(point->runs).text);
    else if (point->has_makespan)
        canvas_text(&chart->canvas, at, style, "%s", format_duration(point->median_ns).text);
}

static void draw_panel(struct chart *chart, const struct panel *panel)
{
    const struct sweep_plot *plot = chart->plot;
    canvas_text(&chart->canvas, (struct point){MARGIN, chart->y},
                (struct text_style){.size = 12, .colour = COLOUR_MUTED}, "%s", panel->caption);
    chart->y += 32;
    draw_rules(chart, panel);
    for (uint32_t line = 0; line < plot->line_count; line++)
        draw_line(chart, panel, line);
    uint32_t label_every = (uint32_t)ceil(COLUMN_WIDTH * 0.7 / chart->column);
    for (uint32_t column = 0; column < plot->column_count; column += label_every)
        draw_labels(chart, panel, column, chart->column * label_every);
    chart->y += PLOT_HEIGHT + (plot->line_count > 1 ? 46 : 64);
    canvas_text(&chart->canvas, (struct point){PLOT_LEFT + chart->width / 2, chart->y},
                (struct text_style){
                    .size = 13, .colour = COLOUR_INK, .bold = true, .alignment = ALIGN_CENTRE},
                "%s", plot->column_parameter);
    chart->y += MARGIN;
}

bool view_sweep_plot(const struct sweep_plot *plot, const char *path, struct problem *problem)
{
    struct chart chart = {
        .plot = plot,
        .width = CLAMP((double)plot->column_count * COLUMN_WIDTH, PLOT_WIDTH_MIN, PLOT_WIDTH_MAX),
        .y = 52};
    chart.column = chart.width / plot->column_count;
    chart.canvas = canvas_new("sweep", PLOT_LEFT + chart.width + MARGIN);
    canvas_text(&chart.canvas, (struct point){MARGIN, 28},
                (struct text_style){.size = 17, .colour = COLOUR_INK, .bold = true}, "%s",
                plot->title);
    if (plot->line_parameter)
        draw_legend(&chart);
    bool has_makespans = false, has_failures = false;
    for (uint32_t i = 0; i < point_count(plot); i++) {
        has_makespans |= plot->points[i].has_makespan;
        has_failures |= plot->points[i].failures > 0;
    }
    if (has_failures || !has_makespans)
        draw_panel(&chart, &RATES);
    if (has_makespans)
        draw_panel(&chart, &MAKESPANS);
    return canvas_write(&chart.canvas, chart.y, path, problem);
}
