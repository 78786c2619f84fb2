/* One CPU's run queue: a ring whose threads take turns. Threads that only burn time rotate without
 * the simulator: a CPU is brought up to date when something happens to it, and its alarm is set for
 * the next moment at which it runs code. */
#ifndef A5DES_ENGINE_CPU_H
#define A5DES_ENGINE_CPU_H

#include "engine/machine.h"

enum queue_place { QUEUE_FRONT, QUEUE_SECOND, QUEUE_BACK };

void cpu_advance(struct cpu *cpu, int64_t service);
void cpu_catch_up(struct cpu *cpu); /* to now, also under the running thread */
void cpu_plan(struct cpu *cpu);     /* due after any change; the running CPU's is put off */

void cpu_insert(struct cpu *cpu, struct thread *thread, enum queue_place place);
void cpu_remove(struct thread *thread);
void cpu_end_turn(struct cpu *cpu);

/* The running thread goes on to burn CPU time. */
void cpu_burn(struct thread *thread, int64_t work_ns, bool yields);
/* A burning thread is to run code again. */
void cpu_rouse(struct thread *thread);
void cpu_stop_yielding(struct thread *thread);
void cpu_review_priority(struct thread *thread);

#endif
