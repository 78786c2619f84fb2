/* The race detector. A cell remembers the few accesses that no later one stands for, so a race
 * can be missed on a word that many threads read, but none is ever made up. */
#ifndef A5DES_ENGINE_RACE_H
#define A5DES_ENGINE_RACE_H

#include "engine/observe.h"
#include "engine/shadow.h"

void race_found(const struct thread *thread, const struct access *earlier, uintptr_t word);
struct access *race_least_useful(struct cell *cell);
struct source race_last_write(const struct cell *cell, uint32_t mask);
uintptr_t race_site_pc(uint32_t thread, uint32_t site);

static inline bool happens_before(uint32_t other, uint32_t epoch, const struct thread *thread)
{
    return other == thread->step.thread ||
           clock_at(thread->order.known, machine.clock_slots.items[other]) >= epoch;
}

/* Checks and remembers the running thread's access. Gives whether another thread has used those
 * bytes since this one last wrote them. */
static inline bool race_access(const struct thread *thread, struct cell *cell, uintptr_t word,
                               uint32_t mask, uint32_t flags)
{
    struct access *place = NULL;
    bool shared = false;
    for (struct access *old = cell->accesses; old < cell->accesses + CELL_ACCESSES; old++) {
        if (!(access_mask(old) & mask)) {
            if (!old->epoch && !place)
                place = old;
            continue;
        }
        shared |= access_thread(old) != thread->step.thread;
        if (!happens_before(access_thread(old), old->epoch, thread)) {
            if (((old->who | flags) & ACCESS_WRITE) && !(old->who & flags & ACCESS_ATOMIC))
                race_found(thread, old, word);
            continue;
        }
        /* Whatever would race with the old access races with the new one. */
        bool stood_for = !(access_mask(old) & ~mask) && !(old->who & ~flags & ACCESS_WRITE) &&
                         !(flags & ~old->who & ACCESS_ATOMIC);
        if (stood_for) {
            *old = (struct access){0};
            place = place ? place : old;
        }
    }
    if (!place)
        place = race_least_useful(cell);
    uint32_t who = thread->step.thread << ACCESS_THREAD_SHIFT | mask << ACCESS_MASK_SHIFT | flags;
    *place = (struct access){machine_epoch(), who, (uint32_t)thread->step.pc};
    return shared;
}

#endif
