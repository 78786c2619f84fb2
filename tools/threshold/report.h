/* The report of a threshold. It is made as JSON (docs/thresholds.md), and the rest from that. */
#ifndef A5DES_THRESHOLD_REPORT_H
#define A5DES_THRESHOLD_REPORT_H

#include "support/text.h"
#include "threshold/search.h"

/* A new object. `simulation` is that of the outcome's value, or else of any. `stopped` may be NULL.
 */
json_t *threshold_report(const struct threshold_search *search, const struct simulation *simulation,
                         const char *stopped);
void threshold_report_as_text(const json_t *report, struct text *text);

#endif
