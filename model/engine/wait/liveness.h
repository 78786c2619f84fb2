/* The verdicts on hangs, none of which needs a time limit. */
#ifndef A5DES_ENGINE_WAIT_LIVENESS_H
#define A5DES_ENGINE_WAIT_LIVENESS_H

#include "engine/schedule/process.h"
#include "engine/schedule/thread.h"

/* Due when nothing in the case can happen without another's help. */
void liveness_check(struct test_case *test_case);

/* Due whenever a thread stops running. */
void liveness_check_stopped(struct thread *thread);

#endif
