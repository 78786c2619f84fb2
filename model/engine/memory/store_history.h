/* The memory models. Memory always holds the newest value, and a history of recent stores holds
 * what each one replaced. A load may miss those stores that the model does not yet oblige it to
 * see. Stores to one location keep the order in which they were made. */
#ifndef A5DES_ENGINE_MEMORY_STORE_HISTORY_H
#define A5DES_ENGINE_MEMORY_STORE_HISTORY_H

#include "engine/memory/shadow.h"
#include "engine/schedule/observe.h"

/* An older value of a word. */
struct past {
    uint64_t word;
    struct stamp released;
    struct source source;
};

void stale_reset(void);

/* Due before the running thread's store to one word takes effect. */
void stale_note_store(struct thread *thread, struct cell *cell, uint32_t mask);
/* The same for a store that all see at once. */
void stale_forget(struct cell *cell);
/* What the running thread's load sees, or NULL for the newest value. */
const struct past *stale_choose(struct thread *thread, struct cell *cell, uint32_t mask);
void stale_see_newest(struct thread *thread, const struct cell *cell, uint32_t mask);
void stale_full_fence(struct thread *thread);

/* A plain or volatile load is the guest's own, so the old value is put in memory until the next
 * step. */
void stale_lend(uintptr_t address, size_t size, const struct past *past);
void stale_take_back(void);

/* Total store order: an update, a lock or a call into the kernel empties the store buffer. */
static inline void stale_drain(struct thread *thread)
{
    thread->order->drained_at = machine_epoch();
}

#endif
