/* Applying --from, --to and --threads to the events of a run. */
#ifndef A5DES_EXPLAIN_WINDOW_H
#define A5DES_EXPLAIN_WINDOW_H

#include "explain/view.h"

/* A place in a run. Many events can share one time, so `order` counts them. The time never goes
 * back, although threads on different CPUs are slightly out of step. */
struct instant {
    int64_t time_ns;
    uint64_t order;
    uint64_t step; /* the latest */
};

static inline bool window_is_before(const struct view_window *window, int64_t time_ns,
                                    uint64_t step)
{
    return time_ns < window->from_ns || step < window->from_step;
}

static inline bool window_is_after(const struct view_window *window, int64_t time_ns, uint64_t step)
{
    return (window->to_ns && time_ns > window->to_ns) ||
           (window->to_step && step > window->to_step);
}

static inline bool window_holds(const struct view_window *window, int64_t time_ns, uint64_t step)
{
    return !window_is_before(window, time_ns, step) && !window_is_after(window, time_ns, step);
}

/* Which of the run's threads the window shows, for the caller to g_free. NULL for a problem: a
 * pattern that matches no thread, or a window that begins after the run's end. */
bool *window_threads(const struct view_window *window, const struct run_result *run,
                     struct problem *problem);

#endif
