/* The one way in which a call blocks, so that signals and cancellation reach all such calls. */
#ifndef A5DES_GUEST_OS_BLOCK_H
#define A5DES_GUEST_OS_BLOCK_H

#include <stdbool.h>
#include <stdint.h>

enum block_result { BLOCK_WOKEN, BLOCK_TIMED_OUT, BLOCK_INTERRUPTED };

/* Blocks at once, until engine_wake of `object` or the deadline; `what` names the wait in reports.
 * After BLOCK_WOKEN the caller looks at its object again, and may find nothing new. That is also
 * the result when a `restartable` call has run a signal's handler that has SA_RESTART. */
enum block_result block_on(const void *object, const char *what, int64_t deadline_ns,
                           bool restartable);

#endif
