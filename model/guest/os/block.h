/* The one way in which a call blocks, so that signals and cancellation reach all such calls. A
 * handler or a cancellation may leave the call for good, so hold nothing across these. */
#ifndef A5DES_GUEST_OS_BLOCK_H
#define A5DES_GUEST_OS_BLOCK_H

#include <stdbool.h>
#include <stdint.h>

enum block_result { BLOCK_WOKEN, BLOCK_TIMED_OUT, BLOCK_INTERRUPTED };

/* Blocks at once, until engine_wake of `object` or the deadline; `what` names the wait in reports.
 * After BLOCK_WOKEN the caller looks at its object again, and may find nothing new. That is also
 * the result when a `restartable` call has run a signal's handler that has SA_RESTART. It is a
 * cancellation point. */
enum block_result block_on(const void *object, const char *what, int64_t deadline_ns,
                           bool restartable);

/* --- For other waits of the engine's. Without these, a wait runs handlers and goes on. --- */

enum block_manner {
    BLOCK_CANCELLABLE = 1, /* a cancellation ends the wait, and the caller acts on it */
    BLOCK_FAILS = 2,       /* a handler ends the wait */
    BLOCK_RESTARTS = 4,    /* with that: but it counts as a wake-up if the handler has SA_RESTART */
};

struct blocking {
    unsigned manner;
    bool was_ended;
    enum block_result result;
};

void block_begin(unsigned manner);
/* `woken` is what the engine's wait gave. */
enum block_result block_end(bool woken);

#endif
