/* The failure rate against a parameter, with its intervals. */
#include "draw/canvas.h"
#include "draw/draw.h"
#include "support/lettering.h"
#include "support/values.h"

#include <math.h>

enum { PLOT_LEFT = 84, PLOT_TOP = 84, PLOT_HEIGHT = 300, PLOT_WIDTH_MIN = 640 };
enum { PLOT_WIDTH_MAX = 1240, COLUMN_WIDTH = 110, MARGIN = 24, RULES = 5 };

struct plot {
    struct canvas canvas;
    double width, column, top_rate;
};

/* The least of 1, 0.5, 0.2, 0.1, 0.05 and so on that holds every interval. */
static double top_rate(const struct rate_point *points, uint32_t count)
{
    double highest = 1e-6;
    for (uint32_t i = 0; i < count; i++)
        highest = fmax(highest, points[i].high);
    double decade = pow(10, ceil(log10(highest)));
    if (highest <= decade / 5)
        return decade / 5;
    return highest <= decade / 2 ? decade / 2 : decade;
}

static struct point position(const struct plot *plot, uint32_t index, double rate)
{
    return (struct point){PLOT_LEFT + (index + 0.5) * plot->column,
                          PLOT_TOP + PLOT_HEIGHT * (1 - rate / plot->top_rate)};
}

static double rate_of(const struct rate_point *point)
{
    return point->runs ? (double)point->failures / (double)point->runs : 0;
}

static void draw_rules(struct plot *plot)
{
    struct text_style style = {.size = 12, .colour = COLOUR_MUTED, .alignment = ALIGN_RIGHT};
    for (int i = 0; i <= RULES; i++) {
        double rate = plot->top_rate * i / RULES;
        double y = position(plot, 0, rate).y;
        canvas_box(&plot->canvas, (struct box){PLOT_LEFT, y, plot->width, 1},
                   i == 0 ? COLOUR_MUTED : COLOUR_GREY);
        canvas_text(&plot->canvas, (struct point){PLOT_LEFT - 8, y}, style, "%g %%", rate * 100);
    }
}

static void draw_point(struct plot *plot, const struct rate_point *point, uint32_t index)
{
    struct canvas *canvas = &plot->canvas;
    struct point high = position(plot, index, point->high);
    struct point low = position(plot, index, point->low);
    canvas_box(canvas, (struct box){high.x - 1, high.y, 2, low.y - high.y}, COLOUR_BLUE);
    canvas_box(canvas, (struct box){high.x - 6, high.y - 1, 12, 2}, COLOUR_BLUE);
    canvas_box(canvas, (struct box){low.x - 6, low.y - 1, 12, 2}, COLOUR_BLUE);
    Agnode_t *dot =
        canvas_disc(canvas, position(plot, index, rate_of(point)), 5, COLOUR_BLUE, COLOUR_PAPER, 0);
    picture_set(dot, "class", "rate");
}

static void draw_labels(struct plot *plot, const struct rate_point *point, uint32_t index,
                        double width)
{
    struct point at = {position(plot, index, 0).x, PLOT_TOP + PLOT_HEIGHT + 20};
    struct text_style style = {
        .size = 13, .colour = COLOUR_INK, .alignment = ALIGN_CENTRE, .width_max = width - 4};
    canvas_text(&plot->canvas, at, style, "%s", point->value);
    style.size = 10;
    style.colour = COLOUR_MUTED;
    at.y += 18;
    canvas_text(&plot->canvas, at, style, "%s of %s", format_count(point->failures).text,
                format_count(point->runs).text);
}

bool view_rate_plot(const char *title, const char *parameter, const struct rate_point *points,
                    uint32_t count, const char *path, struct problem *problem)
{
    struct plot plot = {.width =
                            CLAMP((double)count * COLUMN_WIDTH, PLOT_WIDTH_MIN, PLOT_WIDTH_MAX),
                        .top_rate = top_rate(points, count)};
    plot.column = plot.width / MAX(count, 1);
    plot.canvas = canvas_new("rates", PLOT_LEFT + plot.width + MARGIN);
    struct canvas *canvas = &plot.canvas;
    canvas_text(canvas, (struct point){MARGIN, 28},
                (struct text_style){.size = 17, .colour = COLOUR_INK, .bold = true}, "%s", title);
    canvas_text(canvas, (struct point){MARGIN, 52},
                (struct text_style){.size = 12, .colour = COLOUR_MUTED},
                "Share of runs that failed. Each bar is the 95 %% interval of the true rate.");
    draw_rules(&plot);
    for (uint32_t i = 1; i < count; i++)
        canvas_line(canvas, position(&plot, i - 1, rate_of(&points[i - 1])),
                    position(&plot, i, rate_of(&points[i])),
                    (struct line_style){.colour = COLOUR_SKY, .width = 2});
    uint32_t label_every = (uint32_t)ceil(COLUMN_WIDTH * 0.7 / plot.column);
    for (uint32_t i = 0; i < count; i++) {
        draw_point(&plot, &points[i], i);
        if (i % label_every == 0)
            draw_labels(&plot, &points[i], i, plot.column * label_every);
    }
    double bottom = PLOT_TOP + PLOT_HEIGHT + 64;
    canvas_text(canvas, (struct point){PLOT_LEFT + plot.width / 2, bottom},
                (struct text_style){
                    .size = 13, .colour = COLOUR_INK, .bold = true, .alignment = ALIGN_CENTRE},
                "%s", parameter);
    return canvas_write(canvas, bottom + MARGIN, path, problem);
}
