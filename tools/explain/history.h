/* What is remembered of a run: its latest steps and printed lines, and a little of each thread. */
#ifndef A5DES_EXPLAIN_HISTORY_H
#define A5DES_EXPLAIN_HISTORY_H

#include "explain/playback.h"

enum { HISTORY_STEPS = 1 << 18, HISTORY_LINES = 512, HISTORY_LINE_BYTES = 240 };
enum { HISTORY_KEPT = 16, HISTORY_IDLE_GAPS = 8 };

struct printed_line {
    struct instant at;
    uint32_t thread;
    uint64_t after; /* the thread's last step before it */
    bool is_error;
    char text[HISTORY_LINE_BYTES];
};

/* A stretch in which no thread took a step. */
struct idle_gap {
    struct instant from, to;
};

struct thread_history {
    struct step_record last;
    uint64_t last_active;     /* the order of its last step, or of its blocking after that */
    int64_t longest_delay_ns; /* without a CPU, between two steps */
    int64_t costly_delay_ns;  /* the part of that since the write which it then saw */
    struct step_record before_delay;
    struct instant after_delay;
    int64_t last_delay_ns; /* without a CPU, from its last step to the end */
    uint64_t open_line;    /* the number of the line that it has not ended, from 1 */
};

struct history {
    struct view_window window;
    uint64_t last_step; /* the steps after this one are not remembered; 0 for no limit */
    struct step_record kept[HISTORY_KEPT]; /* remembered however old, and outside the window */

    struct run_result *facts;
    struct playback *playback;
    struct instant begin, end;
    bool begun, ended;       /* in the end, `ended` says that the window leaves out the run's end */
    uint64_t oldest, newest; /* the range of steps in `records` */
    struct step_record *records;
    GArray *threads;
    struct printed_line *lines;
    uint64_t line_count;
    struct instant last_activity;
    struct idle_gap idle_gaps[HISTORY_IDLE_GAPS]; /* the longest */
};

/* Repeats the run. `kept` ends with 0, or is NULL. */
struct history *history_take(const struct view_run *run, const struct view_window *window,
                             uint64_t last_step, const uint64_t *kept);
void history_free(struct history *history);

/* These give NULL for a step that is forgotten, or was never taken. */
const struct step_record *history_at(const struct history *history, uint64_t index);
const struct step_record *history_find(const struct history *history, const struct step *step);
const struct step_record *history_before(const struct history *history, uint64_t index);
const struct step_record *history_after(const struct history *history, uint64_t index);
const struct step_record *history_own_before(const struct history *history, uint32_t thread,
                                             uint64_t index);
const struct step_record *history_last_write(const struct history *history, uintptr_t address,
                                             uint64_t before);

/* Loops over the steps before that index, from the latest back; or over those after it. */
#define HISTORY_BACK_FROM(record, history, from)                                                   \
    for (const struct step_record *record = history_before(history, from); record;                 \
         (record) = history_before(history, (record)->index))
#define HISTORY_ON_FROM(record, history, from)                                                     \
    for (const struct step_record *record = history_after(history, from); record;                  \
         (record) = history_after(history, (record)->index))
#define HISTORY_END UINT64_MAX

const struct thread_history *history_thread(const struct history *history, uint32_t thread);
/* Line 0 is the latest; NULL past the oldest. */
const struct printed_line *history_line(const struct history *history, uint64_t age);
bool history_is_on_own_stack(const struct history *history, const struct step_record *record);

#endif
