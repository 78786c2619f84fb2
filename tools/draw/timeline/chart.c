/* The lanes of a timeline, with the explanation's discs, their captions and the arrows between
 * them. */
#include "draw/timeline/panel.h"

#include "draw/steps.h"
#include "explain/words.h"
#include "support/values.h"
#include "symbols/symbols.h"

#include <math.h>

enum { CAPTION_ROWS = 2, CAPTION_HEIGHT = 14, CAPTION_WIDTH_MAX = 430, CAPTION_WIDTH_MIN = 90 };
enum { HEADING_HEIGHT = 17, SPAN_HEIGHT = 13, LANE_GAP = 7, END_SPACING = 30, GAUGES_MAX = 3 };
enum { GAPS_HEIGHT = 70 };
#define NEARLY_FULL 0.9

const struct line_style arrow_of_chain = {COLOUR_INK, 1.6, false, 8, 0};
const struct line_style arrow_of_context = {"#8a8f96", 0.8, false, 5, 0};
const struct line_style arrow_of_wait = {COLOUR_ALARM, 2, true, 9, 0};

struct caption {
    double from, to;
    int row; /* counted away from the bar */
    char *text;
    struct text_style style;
};

struct row {
    GArray *captions, *discs_x;
    int caption_rows;
    bool has_heading;
    bool captions_below; /* out of the way of arrows from above */
    double heading_top, bar_top, first_caption_y;
};

struct chart {
    struct canvas *canvas;
    const struct panel *panel;
    struct step_graph steps;
    struct row *rows;
    struct point discs[EVENTS_MAX];
};

static uint32_t lane_of(const struct chart *chart, uint32_t thread)
{
    return thread < chart->panel->facts->thread_count ? chart->panel->lanes.of_thread[thread]
                                                      : NO_LANE;
}

static bool is_free(const struct row *row, double from, double to, int level)
{
    if (from < AXIS_LEFT - DISC_RADIUS || to > PAGE_WIDTH - 4)
        return false;
    for (guint i = 0; i < row->captions->len; i++) {
        const struct caption *other = &g_array_index(row->captions, struct caption, i);
        if (other->row == level && from < other->to + 10 && other->from < to + 10)
            return false;
    }
    return true;
}

/* How much room a caption at `x` has before the nearest disc on that side, 1 being the right. */
static double room_beside(const struct row *row, double x, int side)
{
    g_assert(row->discs_x);
    double room = INFINITY;
    for (guint i = 0; i < row->discs_x->len; i++) {
        double distance = (g_array_index(row->discs_x, double, i) - x) * side;
        room = distance > 0 ? fmin(room, distance) : room;
    }
    return room;
}

static bool try_caption(struct row *row, double x, int level, struct text_style style,
                        const char *text)
{
    double width = style.width_max;
    double from = style.alignment == ALIGN_CENTRE ? x - width / 2
                  : style.alignment == ALIGN_LEFT ? x - DISC_RADIUS
                                                  : x + DISC_RADIUS - width;
    if (!is_free(row, from, from + width, level))
        return false;
    struct caption caption = {from, from + width, level, g_strdup(text), style};
    g_array_append_val(row->captions, caption);
    row->caption_rows = MAX(row->caption_rows, level + 1);
    return true;
}

/* Puts the text by `x`, leaning away from a near neighbour and cut short if need be. The table has
 * it whole, so it may be left out. */
static void add_caption(struct row *row, double x, struct text_style style, const char *text)
{
    style.width_max = fmin(canvas_text_width(text, style), CAPTION_WIDTH_MAX) + 0.5;
    double left = room_beside(row, x, -1);
    double right = room_beside(row, x, 1);
    enum alignment away = left < right ? ALIGN_LEFT : ALIGN_RIGHT;
    const enum alignment choices[] = {fmin(left, right) < style.width_max ? away : ALIGN_CENTRE,
                                      ALIGN_CENTRE, ALIGN_RIGHT, ALIGN_LEFT};
    do {
        /* The first two choices keep the text nearest its disc, and are worth a second row. */
        for (size_t pair = 0; pair < G_N_ELEMENTS(choices); pair += 2) {
            for (size_t i = 0; i < (size_t)2 * CAPTION_ROWS; i++) {
                style.alignment = choices[pair + i % 2];
                if (try_caption(row, x, (int)(i / 2), style, text))
                    return;
            }
        }
        style.width_max *= 0.75;
    } while (style.width_max >= CAPTION_WIDTH_MIN);
}

/* Captions go on the side of the bar that fewer arrows leave from or come to. */
static void choose_sides(struct chart *chart)
{
    const struct explanation *explanation = chart->panel->explanation;
    g_autofree int *upward = g_new0(int, chart->panel->lanes.list->len);
    EDGES_FOR_EACH (edge, explanation) {
        uint32_t here = lane_of(chart, edge->from->thread);
        uint32_t there = lane_of(chart, edge->to_thread);
        if (there != NO_LANE && there != here) {
            upward[MAX(here, there)]++;
            upward[MIN(here, there)]--;
        }
    }
    for (guint i = 0; i < chart->panel->lanes.list->len; i++)
        chart->rows[i].captions_below = upward[i] > 0;
}

static void place_events(struct chart *chart)
{
    const struct explanation *explanation = chart->panel->explanation;
    for (uint32_t i = 0; i < explanation->event_count; i++) {
        const struct event *event = explanation->events[i];
        double x = AXIS_LEFT + axis_x(&chart->panel->axis, event->at);
        /* Events of one instant stand apart: before it at the end, and else after it. */
        for (uint32_t j = 0; j < explanation->event_count; j++) {
            if (explanation->events[j]->at.order == event->at.order && event->kind >= EVENT_FAILURE)
                x -= j > i ? END_SPACING : 0;
            else if (explanation->events[j]->at.order == event->at.order)
                x += j < i ? 2 * DISC_RADIUS : 0;
        }
        chart->discs[i].x = x;
        g_array_append_val(chart->rows[lane_of(chart, event->thread)].discs_x, x);
    }
    for (int weight = WEIGHT_FAILURE; weight >= WEIGHT_CONTEXT; weight--) {
        struct text_style style = {.size = 11,
                                   .colour = weight == WEIGHT_FAILURE ? COLOUR_ALARM
                                             : weight == WEIGHT_CHAIN ? COLOUR_INK
                                                                      : COLOUR_MUTED,
                                   .bold = weight == WEIGHT_FAILURE,
                                   .ground = COLOUR_PAPER};
        for (uint32_t i = explanation->event_count; i-- > 0;) {
            const struct event *event = explanation->events[i];
            if ((int)event->weight != weight)
                continue;
            const char *remark =
                weight == WEIGHT_CHAIN ? explanation_remark(explanation, event) : NULL;
            g_autofree char *text = g_strdup_printf("%c: %s%s%s", event->letter, event->action,
                                                    remark ? ": " : "", remark ? remark : "");
            add_caption(&chart->rows[lane_of(chart, event->thread)], chart->discs[i].x, style,
                        text);
        }
    }
}

/* Says where most threads of a shared lane, or a thread outside the explanation, were left waiting.
 */
static void place_last_wait(struct chart *chart, uint32_t lane)
{
    const struct run_result *facts = chart->panel->facts;
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    const char *commonest = NULL;
    gsize most = 0;
    for (uint32_t i = 0; i < facts->thread_count; i++) {
        const struct thread_info *thread = &facts->threads[i];
        if (lane_of(chart, i) != lane || !thread->wait.what || !thread->stack.count)
            continue;
        const char *place = words_for_place(facts, i, &thread->stack);
        gsize count = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, place)) + 1;
        g_hash_table_insert(counts, (void *)place, GSIZE_TO_POINTER(count));
        commonest = count > most ? place : commonest;
        most = MAX(most, count);
    }
    if (most == 0)
        return;
    g_autofree char *text = lanes_at(&chart->panel->lanes, lane)->size == 1
                                ? g_strdup_printf("waits in %s", commonest)
                                : g_strdup_printf("%s wait%s in %s", format_count(most).text,
                                                  most == 1 ? "s" : "", commonest);
    add_caption(&chart->rows[lane], AXIS_LEFT + AXIS_WIDTH - DISC_RADIUS,
                (struct text_style){.size = 10, .colour = COLOUR_MUTED}, text);
}

static void place_milestones(struct chart *chart, uint32_t lane)
{
    const struct panel *panel = chart->panel;
    const struct history *history = panel->explanation->history;
    for (uint32_t i = 0; i < panel->facts->milestone_count; i++) {
        const struct milestone *milestone = &panel->facts->milestones[i];
        if (milestone->process != lanes_at(&panel->lanes, lane)->process ||
            milestone->time_ns < history->begin.time_ns ||
            milestone->time_ns > history->end.time_ns)
            continue;
        struct row *row = &chart->rows[lane];
        struct text_style style = {.size = 10, .colour = COLOUR_MUTED, .alignment = ALIGN_LEFT};
        g_autofree char *text =
            g_strconcat(row->captions_below ? "▴ " : "▾ ", milestone->name, NULL);
        double from = AXIS_LEFT + axis_x_of_time(&panel->axis, milestone->time_ns) - 3;
        struct caption caption = {from, from + canvas_text_width(text, style), 0, NULL, style};
        if (is_free(row, caption.from, caption.to, 0)) {
            caption.text = g_steal_pointer(&text);
            g_array_append_val(row->captions, caption);
            row->caption_rows = MAX(row->caption_rows, 1);
        }
    }
}

static int span_rows(const struct lane_activity *lane)
{
    uint32_t rows = 0;
    for (guint i = 0; i < lane->spans->len; i++)
        rows = MAX(rows, g_array_index(lane->spans, struct state_interval, i).depth + 1);
    return (int)rows;
}

static double place_rows(struct chart *chart, double y)
{
    const struct panel *panel = chart->panel;
    guint count = panel->lanes.list->len;
    /* Few lanes leave room for arrows to show their slope. */
    double gap = CLAMP(GAPS_HEIGHT / (double)MAX(count, 1), LANE_GAP, 3 * LANE_GAP);
    choose_sides(chart);
    place_events(chart);
    for (uint32_t i = 0; i < count; i++) {
        const struct lane *lane = lanes_at(&panel->lanes, i);
        struct row *row = &chart->rows[i];
        if (facts_is_hang(panel->facts) && !panel->explanation->history->ended &&
            row->discs_x->len == 0)
            place_last_wait(chart, i);
        if (lane->heading)
            place_milestones(chart, i);
        /* A process of one thread needs no heading: the lane takes its name. */
        bool is_alone = lane->size == 1 && lane->process < panel->facts->process_count &&
                        !panel->explanation->history->window.threads &&
                        (i + 1 == count || lanes_at(&panel->lanes, i + 1)->heading);
        row->has_heading = lane->heading && !is_alone;
        row->heading_top = y;
        y += row->has_heading ? HEADING_HEIGHT + 3 : 0;
        if (row->captions_below && i > 0 && !row->has_heading && !row[-1].captions_below)
            y += CAPTION_HEIGHT;
        double captions_height = row->caption_rows * CAPTION_HEIGHT;
        row->bar_top = y + 1 + (row->captions_below ? 0 : captions_height);
        y = row->bar_top + BAR_HEIGHT + span_rows(&panel->activity->lanes[i]) * SPAN_HEIGHT;
        row->first_caption_y = row->captions_below ? y + 9 : row->bar_top - 8;
        y += gap + (row->captions_below ? captions_height : 0);
    }
    for (uint32_t i = 0; i < panel->explanation->event_count; i++)
        chart->discs[i].y =
            chart->rows[lane_of(chart, panel->explanation->events[i]->thread)].bar_top +
            BAR_HEIGHT / 2.0;
    return y;
}

static void draw_label(struct canvas *canvas, double bar_top, bool bold, const char *text)
{
    canvas_text(canvas, (struct point){AXIS_LEFT - 14, bar_top + BAR_HEIGHT / 2.0},
                (struct text_style){.size = 12,
                                    .colour = COLOUR_INK,
                                    .bold = bold,
                                    .alignment = ALIGN_RIGHT,
                                    .width_max = AXIS_LEFT - 18},
                "%s", text);
}

static void draw_heading(struct canvas *canvas, double top, const char *text)
{
    canvas_box(canvas, (struct box){PAGE_MARGIN, top, PAGE_WIDTH - 2 * PAGE_MARGIN, HEADING_HEIGHT},
               COLOUR_BAND);
    canvas_text(canvas, (struct point){PAGE_MARGIN + 6, top + HEADING_HEIGHT / 2.0},
                (struct text_style){.size = 11, .colour = COLOUR_MUTED, .bold = true}, "%s", text);
}

static void draw_spans(struct canvas *canvas, const struct axis *axis, const GArray *spans,
                       double top)
{
    struct text_style style = {.size = 9, .colour = COLOUR_INK, .alignment = ALIGN_CENTRE};
    for (guint i = 0; i < spans->len; i++) {
        const struct state_interval *span = &g_array_index(spans, struct state_interval, i);
        struct box box = {AXIS_LEFT + span->from_x, top + span->depth * SPAN_HEIGHT + 1,
                          fmax(span->to_x - span->from_x - 1, 1), SPAN_HEIGHT - 1};
        Agnode_t *node = canvas_box(canvas, box, COLOUR_BAND);
        picture_set(node, "color", COLOUR_MUTED);
        picture_set(node, "penwidth", "0.6");
        picture_set(node, "class", "span");
        picture_set_tooltip(node, "%s", span->name);
        g_autofree char *timed =
            g_strdup_printf("%s, %s", span->name, format_duration(span->length_ns).text);
        bool fits = facts_time_matters(axis->physical, span->length_ns, span->steps) &&
                    canvas_text_width(timed, style) < box.width - 4;
        style.width_max = box.width - 3;
        if (box.width >= fmin(30, canvas_text_width(span->name, style) + 3))
            canvas_text(canvas, (struct point){box.x + box.width / 2, box.y + box.height / 2},
                        style, "%s", fits ? timed : span->name);
    }
}

static void draw_rows(struct chart *chart)
{
    const struct panel *panel = chart->panel;
    for (uint32_t i = 0; i < panel->lanes.list->len; i++) {
        const struct lane *lane = lanes_at(&panel->lanes, i);
        const struct row *row = &chart->rows[i];
        if (row->has_heading)
            draw_heading(chart->canvas, row->heading_top, lane->heading);
        draw_label(chart->canvas, row->bar_top, row->discs_x->len > 0,
                   lane->heading && !row->has_heading ? lane->heading : lane->label);
        bars_draw_lane(chart->canvas, panel, i, row->bar_top);
        draw_spans(chart->canvas, &panel->axis, panel->activity->lanes[i].spans,
                   row->bar_top + BAR_HEIGHT);
    }
}

static double draw_gauge(struct chart *chart, const struct gauge *gauge, const char *label,
                         const char *words, double top)
{
    draw_label(chart->canvas, top, false, label);
    bars_draw_gauge(chart->canvas, chart->panel, gauge, MAX(gauge->capacity, gauge->peak), top);
    canvas_text(chart->canvas, (struct point){AXIS_LEFT + AXIS_WIDTH / 2.0, top + BAR_HEIGHT / 2.0},
                (struct text_style){.size = 10, .colour = COLOUR_INK, .alignment = ALIGN_CENTRE},
                "%s", words);
    return top + BAR_HEIGHT + LANE_GAP;
}

/* Only what ran short is shown: CPUs, and counters that came near their capacity. */
static double draw_gauges(struct chart *chart, double y)
{
    const struct activity *activity = chart->panel->activity;
    uint32_t cpus = facts_shared_cpus(chart->panel->facts);
    if (cpus > 0 && activity->queue.peak > cpus) {
        g_autofree char *words =
            g_strdup_printf("up to %s threads for %s", format_count(activity->queue.peak).text,
                            words_for_cpus(chart->panel->facts));
        y = draw_gauge(chart, &activity->queue, "run queues", words, y + 2);
    }
    for (guint i = 0, shown = 0; i < activity->counters->len && shown < GAUGES_MAX; i++) {
        const struct gauge *gauge = activity->counters->pdata[i];
        if ((double)gauge->peak < NEARLY_FULL * (double)gauge->capacity)
            continue;
        g_autofree char *words = g_strdup_printf("up to %s of %s", format_count(gauge->peak).text,
                                                 format_count(gauge->capacity).text);
        y = draw_gauge(chart, gauge, gauge->name, words, y);
        shown++;
    }
    return y;
}

static struct point disc_of(const struct chart *chart, const struct event *event)
{
    return chart->discs[event->letter - 'A'];
}

/* An arrow that ends under the disc of another step would seem to be that step's. */
static bool is_under_other_disc(const struct chart *chart, const struct drawn_step *step)
{
    const struct explanation *explanation = chart->panel->explanation;
    for (uint32_t i = 0; i < explanation->event_count; i++)
        if (explanation->events[i]->thread == step->thread &&
            fabs(chart->discs[i].x - AXIS_LEFT - step->x) < DISC_RADIUS)
            return !explanation_find(explanation, step->at.step);
    return false;
}

/* The step's node, and where an arrow from or to the other thread meets its bar. */
static Agnode_t *end_of_arrow(const struct chart *chart, const struct drawn_step *step,
                              uint32_t other, struct point *at)
{
    uint32_t lane = lane_of(chart, step->thread);
    *at = (struct point){AXIS_LEFT + step->x, chart->rows[lane].bar_top +
                                                  (lane_of(chart, other) > lane ? BAR_HEIGHT : 0)};
    Agnode_t *node = steps_node(&chart->steps, step->thread, step->at,
                                step->frame.line ? symbols_describe(&step->frame) : NULL);
    if (!explanation_find(chart->panel->explanation, step->at.step))
        canvas_make_disc(node, *at, 1.5, arrow_of_context.colour, arrow_of_context.colour, 0);
    return node;
}

static void draw_context_arrows(struct chart *chart)
{
    const struct activity *activity = chart->panel->activity;
    const struct explanation *explanation = chart->panel->explanation;
    for (const struct arrow *arrow = activity->arrows;
         arrow < activity->arrows + activity->arrow_count; arrow++) {
        if (arrow->crowded || is_under_other_disc(chart, &arrow->from) ||
            is_under_other_disc(chart, &arrow->to) ||
            (explanation_find(explanation, arrow->from.at.step) &&
             explanation_find(explanation, arrow->to.at.step)))
            continue;
        struct point from;
        struct point to;
        Agnode_t *tail = end_of_arrow(chart, &arrow->from, arrow->to.thread, &from);
        Agnode_t *head = end_of_arrow(chart, &arrow->to, arrow->from.thread, &to);
        Agedge_t *edge = canvas_join(chart->canvas, tail, from, head, to, arrow_of_context);
        picture_set(edge, "class", "saw");
        steps_type_edge(edge, CAUSAL_SAW);
    }
}

static void draw_edge(struct chart *chart, const struct causal_edge *edge, Agnode_t *const *nodes)
{
    uint32_t lane = lane_of(chart, edge->to_thread);
    if (lane == NO_LANE)
        return;
    struct point from = disc_of(chart, edge->from);
    struct point to = {from.x, chart->rows[lane].bar_top + BAR_HEIGHT / 2.0};
    to = edge->to ? disc_of(chart, edge->to) : to;
    Agnode_t *head = edge->to ? nodes[edge->to->letter - 'A'] : canvas_point(chart->canvas, to);
    const struct causal_edge *back =
        explanation_edge_from(chart->panel->explanation, edge->to, CAUSAL_AWAITS);
    /* Two arrows in opposite directions keep to their right. */
    double shift = back && back->to == edge->from ? (to.y > from.y ? -6 : 6) : 0;
    from.x += shift;
    to.x += shift;
    struct line_style style = arrow_of_wait;
    if (edge->kind == CAUSAL_SAW)
        style = edge->to && edge->to->weight == WEIGHT_CONTEXT ? arrow_of_context : arrow_of_chain;
    style.gap = DISC_RADIUS + 1;
    Agedge_t *drawn =
        canvas_join(chart->canvas, nodes[edge->from->letter - 'A'], from, head, to, style);
    steps_type_edge(drawn, edge->kind);
    /* Within a lane, the order shows by itself. */
    if (edge->to_thread == edge->from->thread)
        picture_set(drawn, "style", "invis");
    else
        picture_set(drawn, "class", edge->kind == CAUSAL_SAW ? "saw" : "waits");
}

static void draw_events(struct chart *chart)
{
    const struct explanation *explanation = chart->panel->explanation;
    Agnode_t *nodes[EVENTS_MAX];
    for (uint32_t i = 0; i < explanation->event_count; i++) {
        const struct event *event = explanation->events[i];
        nodes[i] = steps_event(&chart->steps, explanation, event);
        panel_make_disc(nodes[i], chart->discs[i], event->weight, event->letter);
    }
    EDGES_FOR_EACH (edge, explanation)
        draw_edge(chart, edge, nodes);
}

static void draw_captions(struct canvas *canvas, const struct row *row)
{
    for (guint i = 0; i < row->captions->len; i++) {
        const struct caption *caption = &g_array_index(row->captions, struct caption, i);
        enum alignment alignment = caption->style.alignment;
        double x = alignment == ALIGN_LEFT    ? caption->from
                   : alignment == ALIGN_RIGHT ? caption->to
                                              : (caption->from + caption->to) / 2;
        canvas_text(canvas,
                    (struct point){x, row->first_caption_y + (row->captions_below ? 1 : -1) *
                                                                 caption->row * CAPTION_HEIGHT},
                    caption->style, "%s", caption->text);
        g_free(caption->text);
    }
}

double panel_draw_lanes(struct canvas *canvas, const struct panel *panel, const char *prefix,
                        double top)
{
    guint count = panel->lanes.list->len;
    g_autofree struct row *rows = g_new0(struct row, count + 1);
    struct chart chart = {
        canvas, panel, {canvas->graph, panel->facts, prefix, false}, .rows = rows};
    for (guint i = 0; i < count; i++) {
        rows[i].captions = g_array_new(FALSE, FALSE, sizeof(struct caption));
        rows[i].discs_x = g_array_new(FALSE, FALSE, sizeof(double));
    }
    double bottom = place_rows(&chart, top + 4);
    for (uint32_t i = 0; i < panel->axis.count; i++)
        canvas_box(canvas, (struct box){AXIS_LEFT + panel->axis.anchors[i].x, top, 1, bottom - top},
                   "#eceef0");
    draw_rows(&chart);
    bottom = draw_gauges(&chart, bottom);
    draw_context_arrows(&chart);
    draw_events(&chart);
    canvas->layer = canvas->graph;
    for (guint i = 0; i < count; i++) {
        bars_label_lane(canvas, panel, i, rows[i].bar_top, rows[i].discs_x);
        draw_captions(canvas, &rows[i]);
        g_array_unref(rows[i].captions);
        g_array_unref(rows[i].discs_x);
    }
    canvas->layer = canvas->background;
    return bottom;
}
