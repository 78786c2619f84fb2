#include "engine/memory/clocks.h"

#include "engine/memory/permits.h"
#include "engine/memory/shadow.h"

#include <string.h>

enum { SIZE_CLASSES = 17 };
_Static_assert(ENGINE_LIVE_THREADS_MAX < UINT16_MAX, "a count of parts must fit");

/* A case's slots. */
struct clock_room {
    uint32_t width, free_count;
    struct thread *oldest_free, *newest_free;
};

static struct clock *free_clocks[SIZE_CLASSES];
static struct clock_part *free_parts;
static struct clock_part empty_part = {.references = 1};
struct clock_slots clock_slots;

void order_reset(void)
{
    memset((void *)free_clocks, 0, sizeof free_clocks);
    free_parts = NULL;
    clock_slots = (struct clock_slots){0};
}

static struct clock_part *part_share(struct clock_part *part)
{
    part->references++;
    return part;
}

static void part_drop(struct clock_part *part)
{
    if (--part->references == 0) {
        part->next_free = free_parts;
        free_parts = part;
    }
}

/* Makes `*link` a part that nobody else holds. */
static struct clock_part *part_own(struct clock_part **link)
{
    if ((*link)->references == 1)
        return *link;
    struct clock_part *copy = free_parts;
    if (copy)
        free_parts = copy->next_free;
    else
        copy = arena_take(sizeof *copy);
    memcpy(copy->at, (*link)->at, sizeof copy->at);
    copy->references = 1;
    part_drop(*link);
    return *link = copy;
}

static bool part_covers(const struct clock_part *part, const struct clock_part *other)
{
    const quad *ours = (const quad *)part->at, *theirs = (const quad *)other->at;
    quad covered = ~(quad){0};
    for (size_t i = 0; i < SLOTS_IN_PART / 4; i++)
        covered &= (quad)(ours[i] >= theirs[i]);
    return !quad_bits(~covered);
}

static void raise_all(uint32_t *restrict target, const uint32_t *restrict source)
{
    for (uint32_t i = 0; i < SLOTS_IN_PART; i++)
        target[i] = source[i] > target[i] ? source[i] : target[i];
}

static void part_absorb(struct clock_part **link, struct clock_part *source)
{
    if (*link == source || part_covers(*link, source))
        return;
    if (part_covers(source, *link)) {
        part_drop(*link);
        *link = part_share(source);
    } else {
        raise_all(part_own(link)->at, source->at);
    }
}

static struct clock *clock_create(uint32_t room)
{
    uint16_t size_class = 0;
    while ((UINT32_C(1) << size_class) < room)
        size_class++;
    struct clock *clock = free_clocks[size_class];
    if (clock)
        free_clocks[size_class] = clock->next_free;
    else
        clock = arena_take(sizeof *clock + (sizeof(struct clock_part *) << size_class));
    *clock = (struct clock){.references = 1, .size_class = size_class};
    return clock;
}

static void clock_free(struct clock *clock)
{
    for (uint32_t i = 0; i < clock->part_count; i++)
        part_drop(clock->parts[i]);
    clock->next_free = free_clocks[clock->size_class];
    free_clocks[clock->size_class] = clock;
}

static void clock_drop(struct clock *clock)
{
    if (clock && --clock->references == 0)
        clock_free(clock);
}

/* Makes `*link` a clock that nobody else holds, with at least so many parts. */
static struct clock *clock_own(struct clock **link, uint32_t part_count)
{
    struct clock *clock = *link;
    if (!clock || clock->references > 1 || (UINT32_C(1) << clock->size_class) < part_count) {
        uint16_t kept = clock ? clock->part_count : 0;
        struct clock *copy = clock_create(kept > part_count ? kept : part_count);
        copy->part_count = kept;
        for (uint32_t i = 0; i < kept; i++)
            copy->parts[i] = part_share(clock->parts[i]);
        clock_drop(clock);
        *link = clock = copy;
    }
    while (clock->part_count < part_count)
        clock->parts[clock->part_count++] = part_share(&empty_part);
    return clock;
}

static void clock_raise(struct clock **link, uint32_t slot, uint32_t epoch)
{
    if (*link && clock_at(*link, slot) >= epoch)
        return;
    struct clock *clock = clock_own(link, slot / SLOTS_IN_PART + 1);
    part_own(&clock->parts[slot / SLOTS_IN_PART])->at[slot % SLOTS_IN_PART] = epoch;
}

static void clock_absorb(struct clock **link, const struct stamp *stamp)
{
    const struct clock *source = stamp->clock;
    struct clock *clock = clock_own(link, source->part_count);
    for (uint32_t i = 0; i < source->part_count; i++)
        part_absorb(&clock->parts[i], source->parts[i]);
    if (stamp->slot)
        clock_raise(link, stamp->slot, stamp->epoch);
}

/* Whoever knows a thread's step knows all that the thread knew then. */
static bool clock_covers(const struct clock *clock, const struct stamp *stamp)
{
    return stamp->slot && clock && clock_at(clock, stamp->slot) >= stamp->epoch;
}

static bool clock_covers_all(const struct clock *clock, const struct stamp *stamp)
{
    if (stamp->slot)
        return clock_covers(clock, stamp);
    for (uint32_t i = 0; i < stamp->clock->part_count; i++)
        if (!part_covers(i < clock->part_count ? clock->parts[i] : &empty_part,
                         stamp->clock->parts[i]))
            return false;
    return true;
}

static bool knows(const struct thread *thread, const struct stamp *stamp)
{
    return !stamp->clock || (stamp->slot && stamp->slot == thread->order->slot) ||
           clock_covers(thread->order->known, stamp);
}

void stamp_clear(struct stamp *stamp)
{
    clock_drop(stamp->clock);
    *stamp = (struct stamp){0};
}

void stamp_copy(struct stamp *target, const struct stamp *source)
{
    if (source->clock)
        source->clock->references++;
    clock_drop(target->clock);
    *target = *source;
}

static void stamp_flatten(struct stamp *stamp)
{
    if (stamp->slot)
        clock_raise(&stamp->clock, stamp->slot, stamp->epoch);
    stamp->slot = 0;
}

void stamp_merge(struct stamp *target, const struct stamp *source)
{
    if (!source->clock)
        return;
    if (!target->clock) {
        stamp_copy(target, source);
        return;
    }
    stamp_flatten(target);
    clock_absorb(&target->clock, source);
}

void order_release(struct thread *thread, struct stamp *stamp)
{
    struct thread_order *order = thread->order;
    stamp_copy(stamp, &(struct stamp){order->known, order->slot, machine_epoch()});
    /* Two releases of one step that pass on different knowledge must not look alike. */
    if (order->grew_after_release_at == machine_epoch())
        stamp_flatten(stamp);
    order->released_at = machine_epoch();
    permits_revoke_all_of(thread);
}

void order_release_also(struct thread *thread, struct stamp *stamp)
{
    if (knows(thread, stamp)) {
        order_release(thread, stamp);
        return;
    }
    struct stamp own = {0};
    order_release(thread, &own);
    stamp_merge(stamp, &own);
    stamp_clear(&own);
}

void order_acquire(struct thread *thread, const struct stamp *stamp)
{
    if (knows(thread, stamp))
        return;
    clock_absorb(&thread->order->known, stamp);
    if (thread->order->released_at == machine_epoch())
        thread->order->grew_after_release_at = machine_epoch();
}

void order_acquire_later(struct thread *thread, const struct stamp *stamp)
{
    if (!knows(thread, stamp) && !clock_covers(thread->order->pending, stamp))
        clock_absorb(&thread->order->pending, stamp);
}

void order_acquire_fence(struct thread *thread)
{
    struct stamp pending = {.clock = thread->order->pending};
    thread->order->pending = NULL;
    order_acquire(thread, &pending);
    stamp_clear(&pending);
}

void order_pass_full_fence(struct thread *thread)
{
    clock_raise(&thread->order->known, FENCE_SLOT, machine_epoch());
}

static void forget_if_unneeded(struct thread_order *order)
{
    if (order->slot_reused && order->detached)
        stamp_clear(&order->ended);
}

/* A thread may take the slot of one whose end it follows: whoever knows its steps then knows the
 * other's. Among too many free slots it is made to follow the oldest, which keeps clocks narrow.
 * That can hide a race with a thread that ended long ago, and cannot make one up. */
static void take_slot(struct thread *thread)
{
    enum { FREE_SLOTS_MAX = 256 };
    struct test_case *test_case = thread->process->test_case;
    if (!test_case->clock_room)
        test_case->clock_room = engine_allocate(sizeof *test_case->clock_room);
    struct clock_room *room = test_case->clock_room;
    if (room->free_count > FREE_SLOTS_MAX)
        order_acquire(thread, &room->oldest_free->order->ended);

    struct thread **link = &room->oldest_free, *before = NULL;
    for (; *link && !clock_covers_all(thread->order->known, &(*link)->order->ended);
         link = &before->order->next_ended)
        before = *link;
    if (!*link) {
        thread->order->slot = ++room->width;
        return;
    }
    struct thread_order *ended = (*link)->order;
    if (room->newest_free == *link)
        room->newest_free = before;
    *link = ended->next_ended;
    room->free_count--;
    thread->order->slot = ended->slot;
    ended->slot_reused = true;
    forget_if_unneeded(ended);
}

void order_begin_thread(struct thread *thread, struct thread *parent)
{

    thread->order->spawned_at = machine_epoch();

    clock_own(&thread->order->known, 1);
    if (parent) {
        struct stamp start = {0};
        order_release(parent, &start);
        order_acquire(thread, &start);
        stamp_clear(&start);
    }
    take_slot(thread);
    *VECTOR_PUSH(clock_slots.by_thread) = thread->order->slot;
}

void order_end_thread(struct thread *thread)
{
    struct thread_order *order = thread->order;
    order_release(thread, &order->ended);
    stamp_clear(&order->fenced);
    clock_drop(order->pending);
    clock_drop(order->known);
    order->pending = order->known = NULL;

    struct clock_room *room = thread->process->test_case->clock_room;
    *(room->free_count++ ? &room->newest_free->order->next_ended : &room->oldest_free) = thread;
    room->newest_free = thread;
}

void order_join(struct thread *thread, struct thread *ended)
{
    order_acquire(thread, &ended->order->ended);
}

void order_detach(struct thread *thread)
{
    thread->order->detached = true;
    forget_if_unneeded(thread->order);
}
