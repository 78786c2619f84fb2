#include "draw/timeline/axis.h"

#include <math.h>
#include <stdlib.h>

/* Stretches that are next in length keep their ratio up to this; beyond it, it counts slowly. */
#define WIDTH_RATIO_MAX 4.0
/* The shares of the axis for: all the least widths together; one folded stretch; all of those;
 * a stretch before or after the failure's chain. */
#define LEAST_WIDTHS_SHARE 0.55
#define FOLD_SHARE_MAX 0.24
#define FOLDS_SHARE_MAX 0.60
#define BACKGROUND_SHARE_MAX 0.17
#define LEAST_WIDTH_MAX 120.0
#define TAIL_WIDTH 20.0
/* An idle gap is folded from this share of the whole. Round a failure, proportions matter more. */
#define IDLE_GAP_SHARE_MIN 0.12
#define FAILURE_IDLE_GAP_SHARE_MIN 0.6

int64_t axis_stretch_ns(const struct axis *axis, uint32_t stretch)
{
    return axis->anchors[stretch + 1].at.time_ns - axis->anchors[stretch].at.time_ns;
}

static int compare_anchors(const void *left, const void *right)
{
    const struct anchor *a = left;
    const struct anchor *b = right;
    return (a->at.order > b->at.order) - (a->at.order < b->at.order);
}

static void add_anchor(struct axis *axis, struct instant at)
{
    for (uint32_t i = 0; i < axis->count; i++)
        if (axis->anchors[i].at.order == at.order)
            return;
    axis->anchors[axis->count++] = (struct anchor){.at = at};
}

static void choose_anchors(struct axis *axis, const struct explanation *explanation)
{
    const struct history *history = explanation->history;
    add_anchor(axis, history->begin);
    add_anchor(axis, history->end);
    for (uint32_t i = 0; i < explanation->event_count; i++)
        add_anchor(axis, explanation->events[i]->at);
    int64_t whole_ns = history->end.time_ns - history->begin.time_ns;
    double share_min =
        explanation->culprit == NO_THREAD ? IDLE_GAP_SHARE_MIN : FAILURE_IDLE_GAP_SHARE_MIN;
    int idle_gaps = 0;
    for (; idle_gaps < HISTORY_IDLE_GAPS; idle_gaps++) {
        const struct idle_gap *idle_gap = &history->idle_gaps[idle_gaps];
        int64_t length_ns = idle_gap->to.time_ns - idle_gap->from.time_ns;
        if (length_ns == 0 || (double)length_ns < share_min * (double)whole_ns)
            break;
        /* What comes before a failure's first event is folded as a whole. */
        if (explanation->culprit != NO_THREAD && explanation->event_count > 2 &&
            idle_gap->to.order <= explanation->events[0]->at.order)
            continue;
        add_anchor(axis, idle_gap->from);
        add_anchor(axis, idle_gap->to);
    }
    qsort(axis->anchors, axis->count, sizeof axis->anchors[0], compare_anchors);
    for (uint32_t i = 0; i + 1 < axis->count; i++)
        for (int j = 0; j < idle_gaps; j++)
            axis->anchors[i].idle |=
                history->idle_gaps[j].from.order <= axis->anchors[i].at.order &&
                axis->anchors[i + 1].at.order <= history->idle_gaps[j].to.order;
}

/* Weights that follow the lengths, with each large step between lengths made smaller. */
static void weigh(const struct axis *axis, double *weights)
{
    int64_t previous_ns = 0;
    double weight = 1;
    for (;;) {
        int64_t next_ns = INT64_MAX;
        for (uint32_t i = 0; i + 1 < axis->count; i++)
            if (axis_stretch_ns(axis, i) > previous_ns)
                next_ns = MIN(next_ns, axis_stretch_ns(axis, i));
        if (next_ns == INT64_MAX)
            return;
        double ratio = previous_ns ? (double)next_ns / (double)previous_ns : 1;
        weight *=
            ratio <= WIDTH_RATIO_MAX ? ratio : WIDTH_RATIO_MAX + log2(ratio / WIDTH_RATIO_MAX);
        for (uint32_t i = 0; i + 1 < axis->count; i++)
            if (axis_stretch_ns(axis, i) == next_ns)
                weights[i] = weight;
        previous_ns = next_ns;
    }
}

/* Shares `total` by weight among the stretches that are not fixed, none getting below `least`. */
static void share_out(uint32_t count, const double *weights, const bool *fixed, double least,
                      double total, double *widths)
{
    bool small[ANCHORS_MAX] = {0};
    for (bool changed = true; changed;) {
        double left = total;
        double sum = 0;
        uint32_t open = 0;
        for (uint32_t i = 0; i < count; i++) {
            left -= fixed[i] ? widths[i] : small[i] ? least : 0;
            sum += fixed[i] || small[i] ? 0 : weights[i];
            open += !fixed[i] && !small[i];
        }
        changed = false;
        for (uint32_t i = 0; i < count; i++) {
            if (fixed[i] || small[i])
                continue;
            widths[i] = sum > 0 ? left * weights[i] / sum : left / open;
            if (widths[i] < least - 1e-6) {
                widths[i] = least;
                small[i] = changed = true;
            }
        }
    }
}

/* Shrinks the idle stretches by one factor, so that they stay comparable with each other. */
static void fold_idle(struct axis *axis, double least, double *widths, bool *fixed)
{
    double widest = 0;
    double sum = 0;
    bool any_busy = false;
    for (uint32_t i = 0; i + 1 < axis->count; i++) {
        widest = axis->anchors[i].idle ? fmax(widest, widths[i]) : widest;
        sum += axis->anchors[i].idle ? widths[i] : 0;
        any_busy |= !axis->anchors[i].idle;
    }
    if (sum == 0 || !any_busy)
        return;
    double factor = fmin(FOLD_SHARE_MAX / widest, FOLDS_SHARE_MAX / sum) * axis->width;
    for (uint32_t i = 0; i + 1 < axis->count; i++) {
        if (axis->anchors[i].idle) {
            widths[i] = fmax(least, widths[i] * fmin(factor, 1));
            fixed[i] = true;
            axis->anchors[i].folded = factor < 1;
        }
    }
}

/* Whether the last stretch is only the short way from the last event to the end. */
static bool is_tail(const struct axis *axis, const struct explanation *explanation)
{
    uint32_t last = axis->count - 2;
    int64_t whole_ns = axis->anchors[last + 1].at.time_ns - axis->anchors[0].at.time_ns;
    return explanation->event_count > 0 &&
           explanation->events[explanation->event_count - 1]->at.order ==
               axis->anchors[last].at.order &&
           axis_stretch_ns(axis, last) <= whole_ns / 100;
}

/* Whether the stretch lies before all that leads to the failure, or after it. */
static bool is_background(const struct axis *axis, const struct explanation *explanation,
                          uint32_t stretch)
{
    bool before = false;
    bool after = false;
    for (uint32_t i = 0; i < explanation->event_count; i++) {
        const struct event *event = explanation->events[i];
        bool is_report = explanation->expiry && event->evidence;
        if (event->weight == WEIGHT_CONTEXT || is_report)
            continue;
        before |= event->at.order <= axis->anchors[stretch].at.order;
        after |= event->at.order > axis->anchors[stretch].at.order;
    }
    return explanation->culprit != NO_THREAD && explanation->event_count > 2 && before != after;
}

/* Narrows one stretch of background that has too much room; gives false when there is none. */
static bool fold_background(struct axis *axis, const struct explanation *explanation,
                            double *widths, bool *fixed)
{
    bool has_foreground = false;
    for (uint32_t i = 0; i + 1 < axis->count; i++)
        has_foreground |= !fixed[i] && !is_background(axis, explanation, i);
    int64_t whole_ns = axis->anchors[axis->count - 1].at.time_ns - axis->anchors[0].at.time_ns;
    for (uint32_t i = 0; has_foreground && axis->count > 4 && i + 1 < axis->count; i++) {
        if (!fixed[i] && widths[i] > BACKGROUND_SHARE_MAX * axis->width &&
            is_background(axis, explanation, i)) {
            widths[i] = BACKGROUND_SHARE_MAX * axis->width;
            fixed[i] = true;
            axis->anchors[i].folded =
                (double)axis_stretch_ns(axis, i) > BACKGROUND_SHARE_MAX * (double)whole_ns;
            return true;
        }
    }
    return false;
}

void axis_lay_out(struct axis *axis, const struct explanation *explanation, double width)
{
    *axis = (struct axis){.width = width, .physical = explanation->facts->physical};
    choose_anchors(axis, explanation);
    uint32_t count = axis->count - 1;
    double weights[ANCHORS_MAX] = {0};
    double widths[ANCHORS_MAX] = {0};
    bool fixed[ANCHORS_MAX] = {0};
    double least = fmin(LEAST_WIDTH_MAX, LEAST_WIDTHS_SHARE * width / count);
    weigh(axis, weights);
    if (count > 1 && is_tail(axis, explanation)) {
        widths[count - 1] = TAIL_WIDTH;
        fixed[count - 1] = true;
    }
    share_out(count, weights, fixed, least, width, widths);
    fold_idle(axis, least, widths, fixed);
    do
        share_out(count, weights, fixed, least, width, widths);
    while (fold_background(axis, explanation, widths, fixed));

    double sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += widths[i];
    for (uint32_t i = 0; i < count; i++)
        axis->anchors[i + 1].x = axis->anchors[i].x + widths[i] * width / sum;
}

static double share_of_time(const struct axis *axis, uint32_t stretch, int64_t time_ns)
{
    double share = (double)(time_ns - axis->anchors[stretch].at.time_ns) /
                   (double)MAX(axis_stretch_ns(axis, stretch), 1);
    return CLAMP(share, 0, 1);
}

double axis_x_from(const struct axis *axis, struct instant at, uint32_t *stretch)
{
    if (at.order <= axis->anchors[0].at.order)
        return 0;
    if (at.order >= axis->anchors[axis->count - 1].at.order)
        return axis->width;
    while (axis->anchors[*stretch + 1].at.order <= at.order)
        ++*stretch;
    const struct anchor *from = &axis->anchors[*stretch];
    const struct anchor *to = from + 1;
    double by_order = (double)(at.order - from->at.order) / (double)(to->at.order - from->at.order);
    double by_time = share_of_time(axis, *stretch, at.time_ns);
    /* Where a strategy picks the order, time hardly moves, and the steps set the pace. */
    double share = axis_stretch_ns(axis, *stretch) == 0 ? by_order
                   : axis->physical || from->idle       ? by_time
                                                        : (by_order + by_time) / 2;
    return from->x + (to->x - from->x) * share;
}

double axis_x(const struct axis *axis, struct instant at)
{
    uint32_t stretch = 0;
    return axis_x_from(axis, at, &stretch);
}

double axis_x_of_time(const struct axis *axis, int64_t time_ns)
{
    uint32_t stretch = 0;
    while (stretch + 2 < axis->count && axis->anchors[stretch + 1].at.time_ns < time_ns)
        stretch++;
    const struct anchor *from = &axis->anchors[stretch];
    return from->x + (from[1].x - from->x) * share_of_time(axis, stretch, time_ns);
}
