/* Rounds of the random graph that end in a fatal error on purpose. */
#ifndef A5DES_HOST_RANDOM_ERRORS_H
#define A5DES_HOST_RANDOM_ERRORS_H

#include "host/workloads/random/graph.h"

/* --- errors.c, in the order of a round --- */

/* Perhaps makes this round one. */
void random_plan_error(struct random_graph *graph, struct round_plan *plan);
bool random_error_is_planned(void);
void random_provoke_error(struct random_graph *graph);
/* The last thing that the orchestration function does, in any round. */
void random_check_aftermath(struct random_graph *graph);
void random_judge_error(const struct rt_result *result);

/* --- bad_input.c --- */

/* Makes a call that is just beyond what the runtime accepts. Gives the error's code. */
enum rt_error random_call_badly(struct random_graph *graph);
/* Puts one field just beyond what it accepts. */
void random_spoil_config(struct random_graph *graph, struct rt_config *config);

/* --- bad_kernels.c --- */

/* Submits a task that must never complete, or several of which one cannot be admitted and is not
 * named. Gives the error's code. */
int32_t random_submit_bad_kernel(struct random_graph *graph, uint64_t *task);
/* A task that waits for a condition which never comes true. */
uint64_t random_submit_endless_wait(struct random_graph *graph);

#endif
