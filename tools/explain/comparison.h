/* Two runs side by side: where they part, and how each went on. */
#ifndef A5DES_EXPLAIN_COMPARISON_H
#define A5DES_EXPLAIN_COMPARISON_H

#include "explain/explanation.h"

enum { PARTING_STEPS = 4 };

struct comparison {
    /* The first step at which another thread goes, or does something else, or sees another write;
     * 0 if there is none. Times and values do not count: they differ between seeds from the start.
     */
    uint64_t parting;
    /* Beside a failure, a run that passes has the same steps, in the order that they took there. */
    struct explanation *sides[2];
    const struct event *steps[2][PARTING_STEPS]; /* from the parting on; NULL past a run's end */
};

bool comparison_make(struct comparison *comparison, const struct view_run runs[2],
                     const struct view_window *window, struct problem *problem);
void comparison_clear(struct comparison *comparison);

#endif
