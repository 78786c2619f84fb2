/* The run's memory model, as the steps see it. Each access calls one of these before it touches
 * memory, then finds there the value that it is to see, and ends with model_finish_access. */
#ifndef A5DES_ENGINE_MEMORY_MODELS_MODEL_H
#define A5DES_ENGINE_MEMORY_MODELS_MODEL_H

#include "engine/memory/models/modification_order.h"
#include "engine/memory/models/store_buffers.h"

void model_reset(void);

/* These are for the running thread's step, which lies within one word. Those that read give who
 * wrote the value, until the next call, or NULL if the history does not say. */
const struct source *model_load(struct thread *thread, struct cell *cell);
const struct source *model_update(struct thread *thread, struct cell *cell,
                                  const struct comparison *comparison);
void model_store(struct thread *thread, struct cell *cell);
/* Due once an atomic store or update has been given its release. */
void model_released(struct thread *thread, const struct cell *cell);

/* For a wider step, which sees the newest values and is seen by all at once. model_settle is due
 * on each of its words. */
void model_access_widely(struct thread *thread);
/* Any time. Makes the stores to these bytes of the word visible to all, and forgets them. */
void model_settle(struct cell *cell, uint32_t mask);

void model_full_fence(struct thread *thread);
/* For a call that reads or changes an object whose values have no history. */
void model_use_object(void);

static inline bool model_affects_load(const struct cell *cell)
{
    return cell->locations || machine.memory == MEMORY_WEAK;
}

static inline void model_finish_access(void)
{
    if (unlikely(history.displaced))
        history_restore();
}

/* The same for an access that the guest makes itself, before its next step. */
void model_finish_guest_access(void);

static inline void model_await_guest_access(void)
{
    machine.access_pending |= history.displaced != NULL;
}

/* On x86 an update, a lock or a call into the kernel empties the thread's store buffer. */
static inline void model_drain(struct thread *thread)
{
    if (thread->order->buffer.oldest)
        buffers_drain(thread);
}

#endif
