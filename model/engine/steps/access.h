/* What plain, volatile and atomic accesses share. */
#ifndef A5DES_ENGINE_STEPS_ACCESS_H
#define A5DES_ENGINE_STEPS_ACCESS_H

#include "engine/memory/cache.h"
#include "engine/schedule/observe.h"
#include "engine/steps/stepping.h"

/* Past this much of a range, only words that have been touched before are looked at. */
enum { DENSE_BYTES_MAX = 1024 };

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

static inline int64_t access_cost(const struct thread *thread, size_t size)
{
    enum { BYTES_IN_A_STEP = 64 };
    return thread->step_ns * (int64_t)(1 + size / BYTES_IN_A_STEP);
}

static inline bool stack_is_private(const struct thread *thread, uintptr_t address)
{
    return is_on_own_stack(thread, address) && !thread->steps->stack_visited &&
           thread->steps->stack_accesses >= STEPPED_STACK_ACCESSES;
}

static inline bool access_is_private(struct thread *thread, uintptr_t address)
{
    if (!stack_is_private(thread, address)) {
        thread->steps->stack_accesses += is_on_own_stack(thread, address) &&
                                         !thread->steps->stack_visited && !machine.pause_count;
        return false;
    }
    if (++thread->steps->unstepped_accesses > QUIET_ACCESSES_IN_A_ROW_MAX ||
        spin_checks_work(thread->spin))
        return false;
    step_note_depth(thread);
    step_pass_plainly(thread, thread->step_ns);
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
