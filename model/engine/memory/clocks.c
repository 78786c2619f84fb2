#include "engine/memory/clocks.h"

#include "engine/memory/permits.h"
#include "engine/memory/shadow.h"

#include <string.h>

enum { SMALLEST_CLASS = 3, SIZE_CLASSES = 32 };

/* A case's slots. */
struct clock_room {
    uint32_t width, free_count;
    struct thread *oldest_free, *newest_free;
};

static struct clock *free_clocks[SIZE_CLASSES];
struct clock_slots clock_slots;

void order_reset(void)
{
    memset((void *)free_clocks, 0, sizeof free_clocks);
    clock_slots = (struct clock_slots){0};
}

static struct clock *clock_create(uint32_t room)
{
    uint32_t size_class = SMALLEST_CLASS;
    while ((UINT32_C(1) << size_class) < room)
        size_class++;
    struct clock *clock = free_clocks[size_class];
    if (clock)
        free_clocks[size_class] = clock->next_free;
    else
        clock = arena_take(sizeof *clock + (sizeof *clock->at << size_class));
    *clock = (struct clock){.references = 1, .size_class = size_class};
    return clock;
}

static void clock_drop(struct clock *clock)
{
    if (clock && --clock->references == 0) {
        clock->next_free = free_clocks[clock->size_class];
        free_clocks[clock->size_class] = clock;
    }
}

/* Makes `*link` a clock that nobody else holds, of at least that width. */
static struct clock *clock_own(struct clock **link, uint32_t width)
{
    struct clock *clock = *link;
    if (!clock || clock->references > 1 || (UINT32_C(1) << clock->size_class) < width) {
        struct clock *copy = clock_create(clock && clock->width > width ? clock->width : width);
        if (clock) {
            copy->width = clock->width;
            memcpy(copy->at, clock->at, clock->width * sizeof *clock->at);
        }
        clock_drop(clock);
        *link = clock = copy;
    }
    if (clock->width < width) {
        memset(clock->at + clock->width, 0, (width - clock->width) * sizeof *clock->at);
        clock->width = width;
    }
    return clock;
}

static void raise_all(uint32_t *restrict target, const uint32_t *restrict source, uint32_t width)
{
    for (uint32_t i = 0; i < width; i++)
        target[i] = source[i] > target[i] ? source[i] : target[i];
}

static void clock_absorb(struct clock **link, const struct stamp *stamp)
{
    const struct clock *source = stamp->clock;
    struct clock *clock =
        clock_own(link, source->width > stamp->slot ? source->width : stamp->slot + 1);
    if (clock != source)
        raise_all(clock->at, source->at, source->width);
    if (stamp->slot && clock->at[stamp->slot] < stamp->epoch)
        clock->at[stamp->slot] = stamp->epoch;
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
    for (uint32_t slot = 0; slot < stamp->clock->width; slot++)
        if (clock_at(clock, slot) < stamp->clock->at[slot])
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
    if (stamp->slot) {
        struct clock *clock = clock_own(&stamp->clock, stamp->slot + 1);
        if (clock->at[stamp->slot] < stamp->epoch)
            clock->at[stamp->slot] = stamp->epoch;
    }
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
    clock_own(&thread->order->known, FENCE_SLOT + 1)->at[FENCE_SLOT] = machine_epoch();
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

    clock_own(&thread->order->known, FENCE_SLOT + 1);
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
