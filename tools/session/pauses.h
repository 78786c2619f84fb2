/* From the functions and source lines of a scenario's <pause> rows to code in its guests. */
#ifndef A5DES_SESSION_PAUSES_H
#define A5DES_SESSION_PAUSES_H

#include "input/scenario/scenario.h"

/* Appends to `pauses` a pause_spec for each row and each of `guests` that has its place. What
 * those point to is added to `owned`, for g_free. */
bool pauses_resolve(const struct scenario *scenario, const GPtrArray *programs, GArray *pauses,
                    GPtrArray *owned, struct problem *problem);

#endif
