/* What the timed scheduler offers beyond its table. */
#ifndef A5DES_ENGINE_SCHEDULE_TIMED_TIMED_H
#define A5DES_ENGINE_SCHEDULE_TIMED_TIMED_H

#include "engine/schedule/thread.h"

void timed_reset(void);
/* The running thread passes its CPU on to those who are queued for it. */
void timed_yield(struct thread *thread, int64_t cost_ns);
void timed_catch_up(void); /* brings every CPU up to now */
void timed_list_cpus(struct run_result *result);

#endif
