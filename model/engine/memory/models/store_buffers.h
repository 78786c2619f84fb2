/* x86-TSO (Sewell, Sarkar, Owens, Zappa Nardelli and Myreen, 2010). Each thread's stores wait in a
 * buffer, and leave it in order. A location's first version is what the shared memory holds, and
 * the others are still buffered, in the order in which they were made.
 *
 * A flush matters only to other accesses to its location, so it is put off until one of those. A
 * load then chooses the store that it reads, and each store that has to leave its buffer for that
 * chooses the one that it overwrites. That reaches every execution, and for one order of the
 * threads' steps each in one way. Answer 0 always keeps the order of the steps, as `sc` does. */
#ifndef A5DES_ENGINE_MEMORY_MODELS_STORE_BUFFERS_H
#define A5DES_ENGINE_MEMORY_MODELS_STORE_BUFFERS_H

#include "engine/memory/models/history.h"

/* Gives the version that the running thread reads: the first, or a store of its own. */
struct version *buffers_load(struct thread *thread, struct location *location);
void buffers_store(struct thread *thread, struct location *location);
void buffers_drain(struct thread *thread);

/* These three make no choice and leave memory as it is, so they need no running thread. */
void buffers_drain_in_order(struct thread *thread);
void buffers_settle(struct location *location);
void buffers_evict(struct location *location); /* the same, for want of room */

#endif
