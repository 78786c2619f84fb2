/* The replay files and pictures that a sweep leaves of its failures. */
#ifndef A5DES_SWEEP_KEEP_H
#define A5DES_SWEEP_KEEP_H

#include "sweep/plan.h"

extern const struct option_info keep_options[];

bool keep_check(const struct arguments *arguments, struct problem *problem);

/* Writes them, and names the files in the groups of the sweep_points. Gives STATUS_OK, or else the
 * status of a problem that standard error has been told of. */
int keep_failures(const struct arguments *arguments, const struct sweep_plan *plan,
                  const GArray *points);

#endif
