/* The call stacks of a run's accesses, each kept once under a number. Walking a stack costs about
 * as much as the rest of a step, so only runs that suppress or list races do it. */
#ifndef A5DES_ENGINE_MEMORY_CALL_STACKS_H
#define A5DES_ENGINE_MEMORY_CALL_STACKS_H

#include "engine/schedule/thread.h"

void call_stacks_reset(void);
/* Of the stack with which the thread stands in its latest call. Numbers count from 1. */
uint32_t call_stack_number(const struct thread *thread);
/* The same for the step that was committed last, which may ask once for each of many words. */
uint32_t call_stack_of_step(const struct thread *thread);
struct call_stack call_stack_get(uint32_t thread, uint32_t number);

#endif
