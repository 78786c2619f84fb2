/* What each lane did, gathered straight into the picture's columns, so
 * that its size follows the page and not the run. */
#ifndef A5DES_DRAW_TIMELINE_ACTIVITY_H
#define A5DES_DRAW_TIMELINE_ACTIVITY_H

#include "draw/timeline/axis.h"
#include "draw/timeline/lanes.h"
#include "symbols/symbols.h"

enum { COLUMN_WIDTH = 2, COLUMNS_MAX = 640, ARROWS_MAX = 256 };

/* A stretch of one thread in one state, or in one span, that is wide enough to be labelled. */
struct state_interval {
    double from_x, to_x;
    int64_t length_ns;
    uint64_t steps; /* of all threads */
    enum thread_state state;
    struct step step;
    const char *name;     /* of a span, or of the variable that is waited on; or NULL */
    const char *function; /* in which it waits, or NULL */
    uint32_t depth;
    int64_t preempted_ns; /* of a computation that shared its CPU */
};

struct lane_activity {
    float share[COLUMNS_MAX][THREAD_STATE_COUNT]; /* threads in each state, on average */
    float preempted[COLUMNS_MAX]; /* of a lane's one thread, the part of its running */
    bool stepped[COLUMNS_MAX];
    uint8_t changes[COLUMNS_MAX]; /* of state, up to 255 */
    GArray *intervals, *spans;

    double x; /* how far `share` is filled */
    uint32_t in_state[THREAD_STATE_COUNT];
    struct state_interval interval, open_spans[SPAN_DEPTH_MAX];
    uint32_t span_depth;
};

/* A number over time: a run queue, or one of a guest's counters. */
struct gauge {
    const char *name;
    uint64_t value, peak, capacity;
    uint64_t highest[COLUMNS_MAX];
    uint32_t column;
};

/* A step at the end of an arrow, and where it is drawn. */
struct drawn_step {
    struct instant at;
    uint32_t thread;
    double x;
    struct source_frame frame;
};

struct arrow {
    struct drawn_step from, to;
    bool crowded; /* it would be lost among its neighbours, and hide the lanes */
};

struct activity {
    struct lane_activity *lanes;
    uint32_t lane_count, column_count;
    struct gauge queue;  /* threads on or queued for the shared CPUs */
    GPtrArray *counters; /* those of the explanation's process that have a capacity */
    struct arrow arrows[ARROWS_MAX];
    uint32_t arrow_count;
    bool too_many_arrows;
};

struct activity *activity_gather(const struct view_run *run, const struct explanation *explanation,
                                 const struct axis *axis, const struct lanes *lanes);
void activity_free(struct activity *activity);

#endif
