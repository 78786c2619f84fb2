/* The code of a run's guests that the simulator could not see (cc/unseen.h), where it could be the
 * cause of the run's failure. */
#ifndef A5DES_REPORT_UNSEEN_CODE_H
#define A5DES_REPORT_UNSEEN_CODE_H

#include "engine/result.h"
#include "support/json.h"
#include "support/text.h"

/* Adds "unseen", if there is any: the first few such functions, each with its instruction. */
void unseen_add_to_report(json_t *report, const struct run_result *result);
void unseen_as_text(const json_t *report, struct text *text);

#endif
