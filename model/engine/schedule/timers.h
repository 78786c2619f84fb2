/* A sleep orders nothing: in an unphysical run, threads that can run may be late for the end of
 * another's sleep or timed wait. That timer is then called early. Its thread is offered to the
 * strategy as if it could run, and it ends only by that pick, which moves the clock on if need be.
 * All such moves of a run add up to no more than run_spec.lateness_ns. */
#ifndef A5DES_ENGINE_SCHEDULE_TIMERS_H
#define A5DES_ENGINE_SCHEDULE_TIMERS_H

#include "engine/schedule/thread.h"

void timers_reset(void);
void timers_add(struct thread *thread, int64_t end_ns);
/* Asks the strategy about each timer that has come within reach, and shows those that are early. */
void timers_review(void (*show)(struct thread *thread));
/* Moves the clock to the end of an early timer. Its reach, and every other's, stays as it is. */
void timers_be_late_for(const struct thread *thread);

#endif
