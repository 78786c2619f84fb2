/* The border between guest code and the engine, and the guest's frames beyond it. */
#ifndef A5DES_ENGINE_SCHEDULE_GATE_H
#define A5DES_ENGINE_SCHEDULE_GATE_H

#include "engine/schedule/thread.h"

void gate_backtrace(const struct thread *thread, struct backtrace *stack);
void gate_backtrace_from(const struct thread *thread, uintptr_t pc, uintptr_t frame,
                         struct backtrace *stack);
/* The same without the frames, and as deep as `max` allows. Gives how many. */
uint32_t gate_return_addresses(const struct thread *thread, uintptr_t *pcs, uint32_t max);

#endif
