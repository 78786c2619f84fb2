/* --html for a sweep. */
#ifndef A5DES_SWEEP_OUTPUT_PAGE_H
#define A5DES_SWEEP_OUTPUT_PAGE_H

#include "support/json.h"

/* `simulations` has one for each part of the report. Without them, no run is drawn. */
bool sweep_page_write(const json_t *report, const GPtrArray *simulations, const char *path,
                      struct problem *problem);

#endif
