/* The coloured bars of a timeline, and the words inside them. */
#include "draw/timeline/panel.h"

#include "explain/words.h"
#include "support/values.h"

#include <math.h>
#include <string.h>

/* Shared lanes are drawn coarser, which keeps the file small. */
enum { SHARED_COLUMNS = 2, LEVELS = BAR_HEIGHT / 2, LABEL_SIZE = 10, FLICKER_CHANGES_MIN = 2 };

static enum thread_state main_state(const float *share)
{
    enum thread_state best = THREAD_ENDED;
    float most = 0.25F;
    for (enum thread_state state = 0; state < THREAD_ENDED; state++) {
        if (share[state] > most) {
            best = state;
            most = share[state];
        }
    }
    return best;
}

/* Off the CPU by its own will, a thread gets a thinner bar: a second cue beside the colour. */
static double inset_of(enum thread_state state)
{
    return state == THREAD_ASLEEP || state == THREAD_BLOCKED ? 2 : 0;
}

static struct box columns_box(uint32_t from, uint32_t to, double top, double height)
{
    return (struct box){AXIS_LEFT + (double)from * COLUMN_WIDTH, top,
                        (double)(to - from) * COLUMN_WIDTH, height};
}

static void draw_state(struct canvas *canvas, struct box box, enum thread_state state)
{
    Agnode_t *node = canvas_box(canvas, box, state_styles[state].fill);
    picture_set(node, "class", "%s", thread_state_name(state));
    picture_set_tooltip(node, "%s", words_for_state[state]);
}

/* A thread that ran for less than a column still shows, by the steps that it took there. */
static enum thread_state shown_state(const struct lane_activity *lane, uint32_t column)
{
    enum thread_state state = main_state(lane->share[column]);
    return lane->stepped[column] && state != THREAD_SPINNING ? THREAD_RUNNING : state;
}

/* A computation that shares its CPU is drawn as both, each by its share. */
static double preempted_height(const struct lane_activity *lane, uint32_t column)
{
    return shown_state(lane, column) == THREAD_RUNNING
               ? fmin(round((double)lane->preempted[column] * LEVELS), LEVELS - 0.5) * 2
               : 0;
}

static void draw_thread(struct canvas *canvas, const struct lane_activity *lane, uint32_t columns,
                        double top)
{
    for (uint32_t from = 0, to = 0; from < columns; from = to) {
        enum thread_state state = shown_state(lane, from);
        while (to < columns && shown_state(lane, to) == state)
            to++;
        double inset = inset_of(state);
        if (state != THREAD_ENDED)
            draw_state(canvas, columns_box(from, to, top + inset, BAR_HEIGHT - 2 * inset), state);
    }
    for (uint32_t from = 0, to = 0; from < columns; from = to) {
        double height = preempted_height(lane, from);
        while (to < columns && preempted_height(lane, to) == height)
            to++;
        if (height > 0)
            draw_state(canvas, columns_box(from, to, top, height), THREAD_STARVED);
    }
}

/* The level at which each state's band ends, the states being stacked from the bottom. */
static void stacked_levels(const struct lane_activity *lane, uint32_t column, uint32_t columns,
                           double most, int *levels)
{
    uint32_t end = MIN(column + SHARED_COLUMNS, columns);
    double sum = 0;
    for (int state = 0; state < THREAD_ENDED; state++) {
        for (uint32_t i = column; i < end; i++)
            sum += lane->share[i][state] / (double)(end - column);
        levels[state] = (int)lround(sum / most * LEVELS);
    }
}

static double most_alive(const struct lane_activity *lane, uint32_t columns)
{
    double most = 1;
    for (uint32_t column = 0; column < columns; column++) {
        double alive = 0;
        for (int state = 0; state < THREAD_ENDED; state++)
            alive += lane->share[column][state];
        most = fmax(most, alive);
    }
    return most;
}

static void draw_stacked(struct canvas *canvas, const struct lane_activity *lane, uint32_t first,
                         uint32_t columns, double top)
{
    double most = most_alive(lane, columns);
    for (uint32_t from = first, to = 0; from < columns; from = to) {
        int levels[THREAD_ENDED];
        int next[THREAD_ENDED];
        stacked_levels(lane, from, columns, most, levels);
        for (to = from + SHARED_COLUMNS; to < columns; to += SHARED_COLUMNS) {
            stacked_levels(lane, to, columns, most, next);
            if (memcmp(levels, next, sizeof levels) != 0)
                break;
        }
        for (enum thread_state state = 0; state < THREAD_ENDED; state++) {
            double height = 2.0 * (levels[state] - (state ? levels[state - 1] : 0));
            if (height > 0)
                draw_state(canvas,
                           columns_box(from, MIN(to, columns),
                                       top + BAR_HEIGHT - 2.0 * levels[state], height),
                           state);
        }
    }
}

static bool flickers(const struct lane_activity *lane, uint32_t column)
{
    return lane->changes[column] >= FLICKER_CHANGES_MIN;
}

void bars_draw_lane(struct canvas *canvas, const struct panel *panel, uint32_t index, double top)
{
    const struct lane_activity *lane = &panel->activity->lanes[index];
    uint32_t columns = panel->activity->column_count;
    if (lanes_at(&panel->lanes, index)->size > 1) {
        draw_stacked(canvas, lane, 0, columns, top);
        return;
    }
    draw_thread(canvas, lane, columns, top);
    /* Where a thread changes state too often to draw, its states are stacked as in a shared lane.
     */
    for (uint32_t from = 0, to = 0; from < columns; from = to + 1) {
        for (to = from; to < columns && flickers(lane, to);)
            to++;
        if (to - from >= 2 * SHARED_COLUMNS)
            draw_stacked(canvas, lane, from, to, top);
    }
}

static double gauge_height(const struct gauge *gauge, uint32_t column, uint64_t full)
{
    return ceil(fmin((double)gauge->highest[column] / (double)full, 1) * BAR_HEIGHT);
}

void bars_draw_gauge(struct canvas *canvas, const struct panel *panel, const struct gauge *gauge,
                     uint64_t full, double top)
{
    uint32_t columns = panel->activity->column_count;
    for (uint32_t from = 0, to = 0; from < columns; from = to) {
        double height = gauge_height(gauge, from, full);
        while (to < columns && gauge_height(gauge, to, full) == height)
            to++;
        if (height > 0)
            canvas_box(canvas, columns_box(from, to, top + BAR_HEIGHT - height, height),
                       COLOUR_RULE);
    }
}

/* Narrows the interval to its widest part that no disc covers. */
static void avoid_discs(const GArray *discs_x, double *from, double *to)
{
    double best_from = *from;
    double best_to = *from;
    double start = *from;
    for (guint i = 0; i <= discs_x->len; i++) {
        double disc = i < discs_x->len ? g_array_index(discs_x, double, i) : INFINITY;
        double end = fmin(disc - DISC_RADIUS, *to);
        if (end - start > best_to - best_from) {
            best_from = start;
            best_to = end;
        }
        start = fmax(start, disc + DISC_RADIUS);
    }
    *from = best_from;
    *to = best_to;
}

/* From the fullest wording to the shortest. */
static GPtrArray *wordings(const struct panel *panel, const struct state_interval *interval)
{
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    if (interval->preempted_ns) {
        struct value_text lost = format_duration(interval->preempted_ns);
        g_ptr_array_add(
            texts,
            g_strdup_printf("running %s, waiting for a CPU %s",
                            format_duration(interval->length_ns - interval->preempted_ns).text,
                            lost.text));
        g_ptr_array_add(texts, g_strdup_printf("no CPU %s", lost.text));
        return texts;
    }
    const char *state = words_for_state[interval->state];
    struct value_text length = format_duration(interval->length_ns);
    bool timed = facts_time_matters(panel->axis.physical, interval->length_ns, interval->steps);
    const char *gap = timed ? " " : "";
    if (!timed)
        length.text[0] = '\0';
    if (interval->name)
        g_ptr_array_add(texts,
                        g_strdup_printf("%s%s%s on %s", state, gap, length.text, interval->name));
    if (interval->function)
        g_ptr_array_add(
            texts, g_strdup_printf("%s%s%s in %s", state, gap, length.text, interval->function));
    g_ptr_array_add(texts, g_strdup_printf("%s%s%s", state, gap, length.text));
    if (interval->state == THREAD_STARVED)
        g_ptr_array_add(texts, g_strdup_printf("no CPU%s%s", gap, length.text));
    g_ptr_array_add(texts, g_strdup(length.text));
    return texts;
}

void bars_label_lane(struct canvas *canvas, const struct panel *panel, uint32_t lane, double top,
                     const GArray *discs_x)
{
    const GArray *intervals = panel->activity->lanes[lane].intervals;
    for (guint i = 0; i < intervals->len; i++) {
        const struct state_interval *interval = &g_array_index(intervals, struct state_interval, i);
        double from = AXIS_LEFT + interval->from_x;
        double to = AXIS_LEFT + interval->to_x;
        avoid_discs(discs_x, &from, &to);
        enum thread_state state =
            interval->preempted_ns > interval->length_ns / 2 ? THREAD_STARVED : interval->state;
        struct text_style style = {.size = LABEL_SIZE,
                                   .colour = state_styles[state].ink,
                                   .ground = state_styles[state].fill,
                                   .alignment = ALIGN_CENTRE};
        g_autoptr(GPtrArray) texts = wordings(panel, interval);
        for (guint j = 0; j < texts->len; j++) {
            if (canvas_text_width(texts->pdata[j], style) <= to - from - 4) {
                canvas_text(canvas, (struct point){(from + to) / 2, top + BAR_HEIGHT / 2.0}, style,
                            "%s", (char *)texts->pdata[j]);
                break;
            }
        }
    }
}
