/* Deadlock and livelock, told at once and without a time limit. */
#ifndef A5DES_ENGINE_LIVENESS_H
#define A5DES_ENGINE_LIVENESS_H

#include "engine/machine.h"

/* Due when nothing in the case can happen without another's help. */
void liveness_check(struct test_case *test_case);

#endif
