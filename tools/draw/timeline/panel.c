/* What surrounds a timeline's lanes: the axis, the table of events and the legend. */
#include "draw/timeline/panel.h"

#include "explain/words.h"
#include "support/values.h"
#include "symbols/symbols.h"

#include <math.h>

enum { BAND_HEIGHT = 16, TICK_SPACING = 130, TABLE_ROW = 19 };
enum { COLUMN_TIME = 116, COLUMN_STEP = 186, COLUMN_THREAD = AXIS_LEFT, COLUMN_ACTION = 370 };
enum { COLUMN_PLACE_MIN = 640, COLUMN_PLACE_MAX = 900 };

struct panel *panel_new(const struct view_run *run, const struct explanation *explanation,
                        uint32_t lane_budget)
{
    struct panel *panel = g_new0(struct panel, 1);
    panel->explanation = explanation;
    panel->facts = explanation->facts;
    axis_lay_out(&panel->axis, explanation, AXIS_WIDTH);
    panel->lanes = lanes_choose(explanation, lane_budget);
    panel->activity = activity_gather(run, explanation, &panel->axis, &panel->lanes);
    return panel;
}

void panel_free(struct panel *panel)
{
    activity_free(panel->activity);
    lanes_free(&panel->lanes);
    g_free(panel);
}

/* Times along the axis, each left out if it would repeat or cover the one before. */
struct time_labels {
    struct canvas *canvas;
    double y, free_from, free_to;
    struct value_text last;
};

static void add_label(struct time_labels *labels, double x, struct value_text text)
{
    struct text_style style = {.size = 11, .colour = COLOUR_INK, .alignment = ALIGN_CENTRE};

    double half = canvas_text_width(text.text, style) / 2;
    if (x - half < labels->free_from || x + half > labels->free_to ||
        g_str_equal(text.text, labels->last.text))
        return;
    canvas_text(labels->canvas, (struct point){x, labels->y}, style, "%s", text.text);
    canvas_box(labels->canvas, (struct box){x, labels->y + 7, 1, 4}, COLOUR_INK);
    labels->free_from = x + half + 8;
    labels->last = text;
}

static void add_round_times(struct time_labels *labels, const struct axis *axis, uint32_t stretch)
{
    const struct anchor *from = &axis->anchors[stretch];
    double ticks = (from[1].x - from->x) / TICK_SPACING;
    if (ticks < 2 || from->folded || !axis->physical)
        return;
    double least_ns = (double)axis_stretch_ns(axis, stretch) / ticks;
    double decade = pow(10, ceil(log10(fmax(least_ns, 1))));
    int64_t step_ns = (int64_t)(decade / (least_ns <= decade / 5   ? 5
                                          : least_ns <= decade / 2 ? 2
                                                                   : 1));
    step_ns = MAX(step_ns, 1);
    /* Three digits cannot tell apart times that are late and close together. */
    if (from[1].at.time_ns / step_ns > 100)
        return;
    labels->free_to = AXIS_LEFT + from[1].x - 32;
    for (int64_t tick = from->at.time_ns / step_ns + 1; tick <= from[1].at.time_ns / step_ns;
         tick++)
        add_label(labels, AXIS_LEFT + axis_x_of_time(axis, tick * step_ns),
                  format_duration(tick * step_ns));
    labels->free_to = PAGE_WIDTH;
}

static void draw_stretch(struct canvas *canvas, const struct axis *axis, uint32_t stretch,
                         double top)
{
    const struct anchor *from = &axis->anchors[stretch];
    struct box box = {AXIS_LEFT + from->x + 1, top, from[1].x - from->x - 1, BAND_HEIGHT};
    Agnode_t *node = canvas_box(canvas, box, from->folded ? COLOUR_PAPER : COLOUR_GREY);
    if (from->folded) {
        picture_set(node, "style", "filled,dashed");
        picture_set(node, "color", COLOUR_MUTED);
        picture_set(node, "class", "fold");
    }
    struct text_style style = {.size = 10, .colour = COLOUR_MUTED, .alignment = ALIGN_CENTRE};
    struct value_text length = format_duration(axis_stretch_ns(axis, stretch));
    uint64_t steps = from[1].at.step - from->at.step;
    bool is_timed = facts_time_matters(axis->physical, axis_stretch_ns(axis, stretch), steps);
    if (!is_timed)
        g_snprintf(length.text, sizeof length.text, "%s steps", format_count(steps).text);
    g_autofree char *text = g_strconcat(length.text, from->folded ? ", folded" : "", NULL);
    const char *shown = canvas_text_width(text, style) < box.width ? text : length.text;
    if ((is_timed || steps > 1) && canvas_text_width(shown, style) < box.width + 2)
        canvas_text(canvas, (struct point){box.x + box.width / 2, top + BAND_HEIGHT / 2.0}, style,
                    "%s", shown);
}

double panel_draw_axis(struct canvas *canvas, const struct panel *panel, double top)
{
    const struct axis *axis = &panel->axis;
    struct time_labels labels = {.canvas = canvas, .y = top + 8, .free_to = PAGE_WIDTH};
    struct text_style style = {.size = 11, .colour = COLOUR_INK, .alignment = ALIGN_RIGHT};
    canvas_text(canvas, (struct point){AXIS_LEFT - 32, labels.y}, style,
                axis->physical ? "virtual time →" : "step →");
    style.size = 10;
    style.colour = COLOUR_MUTED;
    if (axis->count > 2)
        canvas_text(canvas, (struct point){AXIS_LEFT - 14, top + 19 + BAND_HEIGHT / 2.0}, style,
                    "each stretch has its own scale");
    for (uint32_t i = 0; i < axis->count; i++) {
        struct instant at = axis->anchors[i].at;
        add_label(&labels, AXIS_LEFT + axis->anchors[i].x,
                  axis->physical ? format_duration(at.time_ns) : format_count(at.step));
        if (i + 1 < axis->count) {
            add_round_times(&labels, axis, i);
            draw_stretch(canvas, axis, i, top + 19);
        }
    }
    return top + 19 + BAND_HEIGHT;
}

void panel_make_disc(Agnode_t *node, struct point at, enum weight weight, char letter)
{
    static const char *const fills[] = {COLOUR_PAPER, COLOUR_INK, COLOUR_ALARM};
    canvas_make_disc(node, at, DISC_RADIUS + (weight == WEIGHT_FAILURE && letter), fills[weight],
                     weight == WEIGHT_CONTEXT ? COLOUR_INK : COLOUR_PAPER, letter);
    picture_set(node, "class", "%s", letter ? weight_names[weight] : "legend");
}

static void draw_disc(struct canvas *canvas, struct point at, enum weight weight, char letter)
{
    panel_make_disc(canvas_point(canvas, at), at, weight, letter);
}

/* The user's own frame, then the names of its callers. */
static char *full_place(const struct panel *panel, const struct event *event)
{
    struct source_frame frames[SOURCE_FRAMES_MAX];
    uint32_t count = symbols_frames(panel->facts, event->thread, &event->stack, frames);
    GString *text = g_string_new(NULL);
    for (uint32_t i = 0; i < count; i++) {
        if (frames[i].library)
            continue;
        if (text->len == 0)
            g_string_append(text, symbols_describe(&frames[i]));
        else
            g_string_append_printf(text, " ← %s", frames[i].function);
    }
    if (text->len == 0 && count > 0)
        g_string_append(text, symbols_describe(&frames[0]));
    return g_string_free(text, FALSE);
}

static void draw_row(struct canvas *canvas, const struct panel *panel, uint32_t index,
                     double place_x, double y)
{
    const struct event *event = panel->explanation->events[index];
    if (event->weight == WEIGHT_FAILURE)
        canvas_box(
            canvas,
            (struct box){PAGE_MARGIN, y - TABLE_ROW / 2.0, PAGE_WIDTH - 2 * PAGE_MARGIN, TABLE_ROW},
            COLOUR_ALARM_PALE);
    draw_disc(canvas, (struct point){PAGE_MARGIN + 12, y}, event->weight, event->letter);
    struct text_style style = {.size = 11, .colour = COLOUR_MUTED, .alignment = ALIGN_RIGHT};
    canvas_text(canvas, (struct point){COLUMN_TIME, y}, style, "%s",
                format_duration(event->at.time_ns).text);
    canvas_text(canvas, (struct point){COLUMN_STEP, y}, style, "%" G_GUINT64_FORMAT,
                event->at.step);

    const char *action = explanation_sentence(panel->explanation, event);
    g_autofree char *place = full_place(panel, event);
    style = (struct text_style){
        .size = 12, .colour = COLOUR_INK, .width_max = COLUMN_ACTION - COLUMN_THREAD - 8};
    canvas_text(canvas, (struct point){COLUMN_THREAD, y}, style, "%s",
                explanation_thread(panel->explanation, event->thread));
    /* A long action pushes the place aside, as far as that leaves it legible. */
    style.width_max = PAGE_WIDTH - PAGE_MARGIN - COLUMN_ACTION - (place[0] ? 280 : 0);
    double width = canvas_text(canvas, (struct point){COLUMN_ACTION, y}, style, "%s", action);
    double x = fmax(place_x, COLUMN_ACTION + width + 12);
    style = (struct text_style){
        .size = 11, .colour = COLOUR_MUTED, .width_max = PAGE_WIDTH - PAGE_MARGIN - x};
    if (place[0])
        canvas_text(canvas, (struct point){x, y}, style, "%s", place);
}

static double place_column(const struct panel *panel)
{
    double x = COLUMN_PLACE_MIN;
    for (uint32_t i = 0; i < panel->explanation->event_count; i++) {
        const char *action =
            explanation_sentence(panel->explanation, panel->explanation->events[i]);
        if (panel->explanation->events[i]->stack.count > 0)
            x = fmax(x, COLUMN_ACTION + canvas_text_width(action, (struct text_style){.size = 12}) +
                            16);
    }
    return fmin(round(x), COLUMN_PLACE_MAX);
}

double panel_draw_table(struct canvas *canvas, const struct panel *panel, double top)
{
    if (panel->explanation->event_count == 0)
        return top;
    struct text_style style = {.size = 10, .colour = COLOUR_MUTED, .alignment = ALIGN_RIGHT};
    double place_x = place_column(panel);
    double y = top + 8;
    canvas_text(canvas, (struct point){COLUMN_TIME, y}, style, "time");
    canvas_text(canvas, (struct point){COLUMN_STEP, y}, style, "step");
    style.alignment = ALIGN_LEFT;
    canvas_text(canvas, (struct point){COLUMN_THREAD, y}, style, "thread");
    canvas_text(canvas, (struct point){COLUMN_ACTION, y}, style, "what it does");
    canvas_text(canvas, (struct point){place_x, y}, style, "where ← called from");
    canvas_box(canvas, (struct box){PAGE_MARGIN, y + 8, PAGE_WIDTH - 2 * PAGE_MARGIN, 1},
               COLOUR_RULE);
    y += 11;
    for (uint32_t i = 0; i < panel->explanation->event_count; i++, y += TABLE_ROW)
        draw_row(canvas, panel, i, place_x, y + TABLE_ROW / 2.0);
    return y;
}

/* Gives where the next entry begins. */
static double legend_words(struct canvas *canvas, double x, double y, const char *words)
{
    struct text_style style = {.size = 11, .colour = COLOUR_INK};
    return x + canvas_text(canvas, (struct point){x, y}, style, "%s", words) + 18;
}

double panel_draw_legend(struct canvas *canvas, double top)
{
    static const char *const weights[] = {"context", "leads to it", "the failure"};
    double x = PAGE_MARGIN;
    double y = top + 10;
    for (enum thread_state state = 0; state < THREAD_ENDED; state++) {
        double height = state < THREAD_ASLEEP ? 14 : 10;
        canvas_box(canvas, (struct box){x, y - height / 2, 22, height}, state_styles[state].fill);
        x = legend_words(canvas, x + 27, y, words_for_state[state]);
    }
    x += 14;
    for (int weight = WEIGHT_FAILURE; weight >= WEIGHT_CONTEXT; weight--) {
        draw_disc(canvas, (struct point){x + 6, y}, (enum weight)weight, 0);
        x = legend_words(canvas, x + 20, y, weights[weight]);
    }
    x += 14;
    canvas_line(canvas, (struct point){x, y}, (struct point){x + 32, y}, arrow_of_chain);
    x = legend_words(canvas, x + 38, y, "write or signal, to who saw it");
    canvas_line(canvas, (struct point){x, y}, (struct point){x + 32, y}, arrow_of_wait);
    legend_words(canvas, x + 38, y, "waits for, or clashes with");
    return top + 20;
}
