/* RC11 (Lahav, Vafeiadis, Kang, Hur and Dreyer, 2017). A location's versions stand in their
 * modification order. An access chooses its place there, anywhere after the last version whose
 * write, or a read of which, happens before it. Answer 0 is the end, as under `sc`. */
#ifndef A5DES_ENGINE_MEMORY_MODELS_MODIFICATION_ORDER_H
#define A5DES_ENGINE_MEMORY_MODELS_MODIFICATION_ORDER_H

#include "engine/memory/models/history.h"

/* What makes an update a compare-exchange. */
struct comparison {
    uint64_t expected;
    enum step_order failure;
    bool must_fail;
};

/* Places the running thread's step, and adds the version that it is about to write, if any. Gives
 * the version that it reads or overwrites, whose value it finds in memory. `comparison` may be
 * NULL. */
struct version *modification_order_place(struct thread *thread, struct location *location,
                                         const struct comparison *comparison);
/* Due once an atomic write has been given its release. */
void modification_order_continue_release(struct thread *thread, struct location *location);

#endif
