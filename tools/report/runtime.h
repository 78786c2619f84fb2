/* The key "runtime" of a run's report: where the time of the runtime's round went. */
#ifndef A5DES_REPORT_RUNTIME_H
#define A5DES_REPORT_RUNTIME_H

#include "engine/result.h"
#include "support/json.h"
#include "support/text.h"

/* A new object; NULL if the run has no records of a runtime. */
json_t *runtime_of_run(const struct run_result *run);
/* These add nothing for NULL, or where times mean nothing: a few lines, and --summary's tables. */
void runtime_as_text(const json_t *runtime, struct text *text);
void runtime_as_tables(const json_t *runtime, struct text *text);

#endif
