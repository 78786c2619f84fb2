/* The modelled test runner: it starts cases and their processes, and keeps the time limits. */
#ifndef A5DES_ENGINE_RUN_RUNNER_H
#define A5DES_ENGINE_RUN_RUNNER_H

#include "engine/schedule/process.h"

void runner_reset(void);
void runner_start(void);
void runner_fill_result(struct run_result *result);
/* Ends the run too, if the status is not 0 or this was the last process. */
void runner_end_process(struct process *process, int status);

#endif
