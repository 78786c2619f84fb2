/* The first look at a run: its latest steps, each with the step of another thread that it learnt
 * of, and the few other things that a picture is planned from. */
#ifndef A5DES_EXPLAIN_SURVEY_H
#define A5DES_EXPLAIN_SURVEY_H

#include "explain/sight.h"
#include "explain/window.h"

#include <glib.h>

enum { SURVEY_STEPS = 1 << 18, SURVEY_LINES = 512, SURVEY_LINE_BYTES = 240 };
enum { SURVEY_KEPT = 16, SURVEY_IDLE_GAPS = 8, SPAN_DEPTH_MAX = 4 };

/* A step that was taken. Steps are named by their index; 0 is none. */
struct mark {
    struct instant at;
    uint64_t index;
    struct step step;
    uint64_t value;
    uint32_t other;
    bool stale;
    uint64_t source;    /* the write that it read, or the signal that it waited for */
    uint64_t last_news; /* this step or the thread's latest before it that brought news */
    const char *span;   /* the work that the thread had named, or NULL */
};

struct printed_line {
    struct instant at;
    uint64_t index;
    uint32_t thread;
    uintptr_t pc;
    bool is_error;
    char text[SURVEY_LINE_BYTES];
};

/* A stretch in which no thread took a step. */
struct idle_gap {
    struct instant from, to;
};

struct survey_thread {
    struct mark last;
    uint64_t last_deed;       /* the order of its last step, or of its blocking after that */
    int64_t longest_delay_ns; /* without a CPU, between two steps */
    struct mark before_delay;
    struct instant after_delay;
    uint64_t open_line; /* the number of the line that it has not ended, from 1 */
    const char *spans[SPAN_DEPTH_MAX];
    uint32_t span_depth;
    bool has_spans;
};

struct survey {
    struct view_window window;
    uint64_t last_step;            /* the steps after this one are not remembered; 0 for no limit */
    struct mark kept[SURVEY_KEPT]; /* steps that are remembered however old, by index */

    struct run_result *facts;
    struct instant now, begin, end;
    bool begun, ended;       /* in the end, `ended` says that the window leaves out the run's end */
    uint64_t oldest, newest; /* the range of steps in `marks` */
    struct mark *marks;
    GArray *threads, *sights;
    struct printed_line *lines;
    uint64_t line_count;
    struct instant last_activity;
    struct idle_gap idle_gaps[SURVEY_IDLE_GAPS]; /* the longest */
};

/* `wanted` ends with 0, or is NULL. */
struct survey *survey_take(const struct view_run *run, const struct view_window *window,
                           uint64_t last_step, const uint64_t *wanted);
void survey_free(struct survey *survey);

/* NULL for a step that is forgotten or outside the window. */
const struct mark *survey_mark(const struct survey *survey, uint64_t index);
/* The remembered step next before or after `index`, or NULL. */
const struct mark *survey_before(const struct survey *survey, uint64_t index);
const struct mark *survey_after(const struct survey *survey, uint64_t index);
const struct mark *survey_last_write(const struct survey *survey, uintptr_t address,
                                     uint64_t index);
const struct survey_thread *survey_thread(const struct survey *survey, uint32_t thread);
/* Line 0 is the latest; NULL past the oldest. */
const struct printed_line *survey_line(const struct survey *survey, uint64_t age);

bool mark_reads(const struct mark *mark);
bool mark_touches(const struct mark *mark, uintptr_t address);
bool mark_is_on_own_stack(const struct run_result *facts, const struct mark *mark);

#endif
