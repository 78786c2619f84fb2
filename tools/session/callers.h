/* The callers of a step. The engine does not keep them, so they come from repeating the run. */
#ifndef A5DES_SESSION_CALLERS_H
#define A5DES_SESSION_CALLERS_H

#include "explain/view.h"

/* Gives `result`, the latest that `run` has made; or, for a race or a misuse, a copy in `room` in
 * which the earlier step has its whole stack. Either lasts until the next run. */
const struct run_result *callers_of_race(const struct run_result *result,
                                         const struct view_run *run, struct run_result *room);

#endif
