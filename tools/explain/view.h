/* What every view of a run starts from. A view repeats the run a few times under an observer, in
 * memory that does not grow with its steps, so any earlier run_result is gone afterwards. */
#ifndef A5DES_EXPLAIN_VIEW_H
#define A5DES_EXPLAIN_VIEW_H

#include "engine/engine.h"

struct problem;

/* A run that can be repeated exactly. */
struct view_run {
    const char *title;   /* such as "exit-race, seed 17" */
    const char *command; /* the command that replays it, or NULL */
    void *self;
    const struct run_result *(*repeat)(void *self, const struct observer *observer);
};

/* The part of a run to show. Zeroed, it leaves the choice to the view. */
struct view_window {
    int64_t from_ns, to_ns;      /* to_ns 0 for no limit */
    uint64_t from_step, to_step; /* both included; to_step 0 for no limit */
    const char *threads;         /* NULL, or patterns over "name", "group" and "process/name" */
};

/* From the texts of --from and --to (a duration, or "step:N") and --threads (comma-separated
 * shell patterns). Each may be NULL. */
bool view_window_parse(struct view_window *window, const char *from, const char *to,
                       const char *threads, struct problem *problem);

#endif
