/* Where two runs part. */
#ifndef A5DES_REPORT_COMPARISON_H
#define A5DES_REPORT_COMPARISON_H

#include "explain/view.h"

/* The first step at which another thread goes, or does something else, or sees another write;
 * 0 if there is none. Times and values do not count: they differ between seeds from the start. */
uint64_t comparison_parting(const struct view_run *run, const struct view_run *other);

#endif
