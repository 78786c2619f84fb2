/* The processes that guests have started, as the "children" of a run's report. Only those are
 * listed that failed or were left running, since the verdict is the first process's alone. */
#ifndef A5DES_REPORT_CHILDREN_H
#define A5DES_REPORT_CHILDREN_H

#include "engine/result.h"
#include "support/json.h"
#include "support/text.h"

json_t *children_of_run(const struct run_result *run);
void children_as_text(const json_t *report, struct text *text);

#endif
