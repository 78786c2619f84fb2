/* The race detector. A cell remembers the few accesses that no later one stands for, so a race
 * can be missed on a word that many threads read, but none is ever made up. */
#ifndef A5DES_ENGINE_MEMORY_RACE_H
#define A5DES_ENGINE_MEMORY_RACE_H

#include "engine/memory/call_stacks.h"
#include "engine/memory/shadow.h"
#include "engine/schedule/observe.h"

void race_found(const struct thread *thread, const struct access *earlier, uintptr_t word);
uint32_t race_least_useful(const struct cell *cell);
struct source race_last_write(const struct cell *cell, uint32_t mask);
uintptr_t race_site_pc(uint32_t thread, uint32_t site);

static inline uint32_t race_site(const struct thread *thread)
{
    return unlikely(machine.keeps_stacks) ? call_stack_of_step(thread) : (uint32_t)thread->step.pc;
}

static inline bool happens_before(uint32_t other, uint32_t epoch, const struct thread *thread)
{
    return other == thread->step.thread ||
           clock_at(thread->order->known, clock_slots.by_thread.items[other]) >= epoch;
}

/* Whether all that the cell remembers happens before the thread's next step. */
static inline bool race_is_all_past(const struct cell *cell, const struct thread *thread)
{
    for (uint32_t place = 0; place < CELL_ACCESSES; place++) {
        struct access access = cell_access(cell, place);
        if (access.who && !happens_before(access_thread(&access), access.epoch, thread))
            return false;
    }
    return true;
}

/* A bit for each place whose `who` has `value` in the bits of `field`. */
static inline uint32_t places_with(quad who, uint32_t field, uint32_t value)
{
    return quad_bits((quad)((who & field) == value));
}

/* Checks and remembers the running thread's access. For a write, gives whether another thread has
 * used those bytes since this one last wrote them. */
ALWAYS_INLINE bool race_access(const struct thread *thread, struct cell *cell, uintptr_t word,
                               uint32_t mask, uint32_t flags)
{
    enum { ALL_PLACES = (1 << CELL_ACCESSES) - 1 };
    quad who = *(const quad *)cell->who;
    uint32_t self = thread->step.thread << ACCESS_THREAD_SHIFT;
    uint32_t own = self | mask << ACCESS_MASK_SHIFT | flags;
    if (unlikely(permit_tables_in_use && cell->has_forgotten))
        permits_revoke_conflicting(word, mask, flags & ACCESS_WRITE);
    /* Most reads repeat one that the cell remembers, with no write in between. */
    uint32_t same = flags & ACCESS_WRITE ? 0 : places_with(who, UINT32_MAX, own);
    if (same && cell->epoch[__builtin_ctz(same)] > cell->changed_at) {
        cell->epoch[__builtin_ctz(same)] = machine_epoch();
        cell->site[__builtin_ctz(same)] = race_site(thread);
        return false;
    }

    uint32_t overlapping = ALL_PLACES & ~places_with(who, mask << ACCESS_MASK_SHIFT, 0);
    uint32_t ordered = overlapping & places_with(who, UINT32_MAX << ACCESS_THREAD_SHIFT, self);
    uint32_t foreign = overlapping & ~ordered;

    uint32_t unchecked = foreign;
    if (!(flags & ACCESS_WRITE))
        unchecked &= places_with(who, ACCESS_WRITE | (flags & ACCESS_ATOMIC), ACCESS_WRITE);
    for (; unchecked; unchecked &= unchecked - 1) {
        uint32_t place = (uint32_t)__builtin_ctz(unchecked);
        struct access old = cell_access(cell, place);
        if (clock_at(thread->order->known, clock_slots.by_thread.items[access_thread(&old)]) >=
            old.epoch)
            ordered |= 1U << place;
        else if (!(old.who & flags & ACCESS_ATOMIC))
            race_found(thread, &old, word);
    }

    /* The new access stands for an old one if whatever would race with that races with this. */
    uint32_t other_bytes = (~mask & UINT8_MAX) << ACCESS_MASK_SHIFT;
    uint32_t covered =
        ordered & places_with(who, other_bytes | (flags ^ ACCESS_WRITE), flags & ACCESS_ATOMIC);
    uint32_t free_places = covered ? covered : places_with(who, UINT32_MAX, 0);
    uint32_t place = free_places ? (uint32_t)__builtin_ctz(free_places) : race_least_useful(cell);
    cell->has_forgotten |= !free_places;

    /* One whole store, since the next look at `who` would have to wait for a partial one. */
    quad bits = {1, 2, 4, 8};
    quad here = (quad)(bits == 1U << place), kept = (quad)((bits & (covered | 1U << place)) == 0);
    *(quad *)cell->who = (who & kept) | (here & own);
    cell->epoch[place] = machine_epoch();
    cell->site[place] = race_site(thread);
    return foreign;
}

#endif
