/* Background load: threads that take turns on the CPUs, and have no code and no actor. */
#ifndef A5DES_ENGINE_SCHEDULE_TIMED_LOAD_H
#define A5DES_ENGINE_SCHEDULE_TIMED_LOAD_H

#include "engine/schedule/thread.h"

void load_start(const struct load_spec *spec);
void load_rest(struct thread *thread); /* its busy stretch is over */

#endif
