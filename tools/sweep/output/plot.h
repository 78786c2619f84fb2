/* --plot, from the report of a sweep with --vary. */
#ifndef A5DES_SWEEP_OUTPUT_PLOT_H
#define A5DES_SWEEP_OUTPUT_PLOT_H

#include "support/json.h"

bool sweep_plot_write(const json_t *report, const char *path, struct problem *problem);

#endif
