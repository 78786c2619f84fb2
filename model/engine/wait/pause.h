/* Scripted pauses. Each case has its own count of arrivals and its own held threads. */
#ifndef A5DES_ENGINE_WAIT_PAUSE_H
#define A5DES_ENGINE_WAIT_PAUSE_H

#include "engine/schedule/process.h"
#include "engine/schedule/thread.h"

struct pause *pauses_create(void);
void pauses_before_step(struct thread *thread);
void pauses_after_step(struct thread *thread);
/* Lets held threads go when nobody is left to pass their points; gives whether there were any. */
bool pauses_give_up(struct test_case *test_case);

#endif
