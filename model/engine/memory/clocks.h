/* Happens-before, as vector clocks of step numbers. Cases share no memory, so a clock has a slot
 * only for each thread of its case, and takes those of ended threads again. Clocks are shared until
 * they change, which makes a release cost nothing and most acquires one comparison. */
#ifndef A5DES_ENGINE_MEMORY_CLOCKS_H
#define A5DES_ENGINE_MEMORY_CLOCKS_H

#include "engine/base/arena.h"
#include "engine/schedule/thread.h"

#include <stdbool.h>
#include <stdint.h>

/* The slot that holds the latest sequentially consistent fence; threads have the others. */
enum { FENCE_SLOT = 0 };

enum { SLOTS_IN_PART = 16 };

/* Every released atomic keeps a clock, and most differ from the one before in a few slots. So
 * clocks also share their parts. */
struct clock_part {
    _Alignas(16) uint32_t at[SLOTS_IN_PART];
    uint64_t references;
    struct clock_part *next_free;
};

struct clock {
    uint32_t references;
    uint16_t part_count, size_class;
    struct clock *next_free;
    struct clock_part *parts[];
};

/* What a release passes on: the clock, and one thread's own steps up to `epoch`. With `slot` 0 it
 * is the clock alone, and with no clock it is nothing. */
struct stamp {
    struct clock *clock;
    uint32_t slot, epoch;
};

/* Under `tso`: see store_buffers.h. */
struct store_buffer {
    struct version *oldest, *newest; /* empty if there is no oldest */
    uint32_t held_from; /* the step from which its stores may not leave just now, or 0 */
};

struct thread_order {
    struct clock *known;
    struct clock *pending; /* seen by relaxed loads, for a later acquire fence */
    struct stamp fenced;   /* the latest release fence */
    struct stamp ended;
    struct thread *next_ended; /* among those whose slots are free */
    bool slot_reused, detached;
    uint32_t slot, spawned_at;
    uint32_t released_at, grew_after_release_at;
    uint64_t permit_holder; /* see permits.h; 0 for none */
    struct store_buffer buffer;
};

extern struct clock_slots {
    VECTOR(uint32_t) by_thread;
} clock_slots;

void order_reset(void);
void order_begin_thread(struct thread *thread, struct thread *parent);
void order_end_thread(struct thread *thread);
void order_detach(struct thread *thread);
void order_join(struct thread *thread, struct thread *ended);

void order_release(struct thread *thread, struct stamp *stamp);      /* replaces it */
void order_release_also(struct thread *thread, struct stamp *stamp); /* adds to it */
void order_acquire(struct thread *thread, const struct stamp *stamp);
void order_acquire_later(struct thread *thread, const struct stamp *stamp);
void order_acquire_fence(struct thread *thread);
void order_pass_full_fence(struct thread *thread);

void stamp_copy(struct stamp *target, const struct stamp *source);
void stamp_merge(struct stamp *target, const struct stamp *source);
void stamp_clear(struct stamp *stamp);

static inline uint32_t clock_at(const struct clock *clock, uint32_t slot)
{
    uint32_t part = slot / SLOTS_IN_PART;
    return part < clock->part_count ? clock->parts[part]->at[slot % SLOTS_IN_PART] : 0;
}

#endif
