/* The time axis. A run's events may lie nanoseconds or minutes apart, so the axis is cut into
 * stretches at each of them. Stretches of like length keep their proportion, a short one gets
 * room enough to be seen, and one in which nothing happens is folded. */
#ifndef A5DES_DRAW_TIMELINE_AXIS_H
#define A5DES_DRAW_TIMELINE_AXIS_H

#include "explain/explanation.h"

enum { ANCHORS_MAX = EVENTS_MAX + 2 * HISTORY_IDLE_GAPS + 2 };

/* The last two fields are about the stretch from here to the next anchor. */
struct anchor {
    struct instant at;
    double x;
    bool idle;
    bool folded;
};

struct axis {
    struct anchor anchors[ANCHORS_MAX];
    uint32_t count;
    double width;
    bool physical;
};

void axis_lay_out(struct axis *axis, const struct explanation *explanation, double width);
/* From 0 to the axis's width. `stretch` keeps the place for callers that go forward in order. */
double axis_x_from(const struct axis *axis, struct instant at, uint32_t *stretch);
double axis_x(const struct axis *axis, struct instant at);
double axis_x_of_time(const struct axis *axis, int64_t time_ns);
int64_t axis_stretch_ns(const struct axis *axis, uint32_t stretch);

#endif
