/* Who runs next. In a physical run that is the thread whose CPU is furthest behind; otherwise the
 * strategy picks among the enabled threads. */
#ifndef A5DES_ENGINE_SCHEDULE_DISPATCH_H
#define A5DES_ENGINE_SCHEDULE_DISPATCH_H

#include "engine/schedule/machine.h"

/* Runs other threads until this one may go on, which an ended thread never may. */
void dispatch(struct thread *from);
/* Starts the run, and comes back when it has ended. */
void dispatch_run(void (*set_up)(void));
_Noreturn void dispatch_end_run(void);

/* The running thread has reached its horizon, or is at a switch point of an unphysical run. */
void dispatch_preempt(struct thread *thread);
void dispatch_offer(struct thread *thread);

/* Whether the engine is using this thread's stack and actor. */
bool dispatch_stands_on(const struct thread *thread);

void dispatch_enable(struct thread *thread);
void dispatch_disable(struct thread *thread);

#endif
