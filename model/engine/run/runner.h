/* The modelled test runner: it starts cases and their processes, and keeps the time limits. */
#ifndef A5DES_ENGINE_RUN_RUNNER_H
#define A5DES_ENGINE_RUN_RUNNER_H

#include "engine/schedule/process.h"

void runner_reset(void);
void runner_start(void);
void runner_fill_result(struct run_result *result);
struct process *runner_process(uint32_t index);
/* Adds a process with no threads to a case. */
struct process *runner_add_process(struct test_case *test_case, const struct process_spec *spec);
/* Ends the run too, if it is one that the runner has launched, and it has failed or was the last.
 */
void runner_end_process(struct process *process, int status);

#endif
