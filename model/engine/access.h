/* What plain, volatile and atomic accesses share. */
#ifndef A5DES_ENGINE_ACCESS_H
#define A5DES_ENGINE_ACCESS_H

#include "engine/race.h"

/* Tells the strategy and the observer what the running thread's read saw. */
void access_tell_source(const struct thread *thread, uint64_t value, const struct source *source);
/* The effect, on every word, of a step that covers more than one. */
void access_touch_range(struct thread *thread, uint32_t flags);

static inline bool fits_one_word(uintptr_t address, size_t size)
{
    return address % WORD_BYTES + size <= WORD_BYTES;
}

static inline uintptr_t word_of(uintptr_t address)
{
    return address / WORD_BYTES * WORD_BYTES;
}

#endif
