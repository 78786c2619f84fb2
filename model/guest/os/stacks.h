/* Backtraces by number. Most allocations come from a few places, so each is stored once. */
#ifndef A5DES_GUEST_OS_STACKS_H
#define A5DES_GUEST_OS_STACKS_H

#include "engine/result.h"

enum { NO_STACK = 0 };

void stacks_begin_run(void);
/* The running thread's backtrace; NO_STACK once there are too many. */
uint32_t stacks_capture(void);
struct backtrace stacks_get(uint32_t number);

#endif
