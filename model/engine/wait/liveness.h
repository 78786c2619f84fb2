/* Deadlock and livelock, told at once and without a time limit. */
#ifndef A5DES_ENGINE_WAIT_LIVENESS_H
#define A5DES_ENGINE_WAIT_LIVENESS_H

#include "engine/schedule/machine.h"

/* Due when nothing in the case can happen without another's help. */
void liveness_check(struct test_case *test_case);

/* Due when a thread blocks. A process whose main thread waits behind a cycle of locks and joins has
 * hung, however busy its other threads are. */
void liveness_check_main_thread(struct process *process);

#endif
