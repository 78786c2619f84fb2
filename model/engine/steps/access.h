/* What plain, volatile and atomic accesses share. */
#ifndef A5DES_ENGINE_STEPS_ACCESS_H
#define A5DES_ENGINE_STEPS_ACCESS_H

#include "engine/memory/cache.h"
#include "engine/schedule/observe.h"
#include "engine/steps/stepping.h"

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

/* Now and then one is a step all the same, so that a loop of nothing else can be stopped. */
static inline bool access_is_private(struct thread *thread, uintptr_t address)
{
    enum { UNSTEPPED_ACCESSES_MAX = 1024 };
    if (!is_on_own_stack(thread, address) || thread->steps->stack_visited)
        return false;
    if (thread->steps->stack_accesses < STEPPED_STACK_ACCESSES) {
        thread->steps->stack_accesses += !machine.pause_count;
        return false;
    }
    if (++thread->steps->unstepped_accesses > UNSTEPPED_ACCESSES_MAX)
        return false;
    step_note_depth(thread);
    step_pass(thread, thread->step_ns);
    return true;
}

static inline bool access_is_step(const void *pointer, size_t size)
{
    uintptr_t address = (uintptr_t)pointer;
    return likely(size && is_guest_address(address)) &&
           !access_is_private(machine.current, address);
}

static inline enum cached access_cache(struct thread *thread, uintptr_t address, size_t size,
                                       bool writes)
{
    /* An eviction between the two halves of a copy would lose the line that it writes to. */
    return cache_access(thread, address, size, writes, !thread->steps->written_word);
}

#endif
