/* The drain gathers cores from several schedulers for one sync-start task.
 *
 * While it lasts no scheduler dispatches anything else. Each reserves its cores as they come free,
 * and when no more are wanted, each places blocks on those that it reserved. Reservations only
 * grow, so nothing is retried; and nobody waits in here, so completions and the watchdog go on.
 *
 * The whole request is one word, which is 0 between drains. A scheduler that acts on an old copy
 * therefore either fails its compare-and-swap or is right. */
#include "core/scheduler.h"

/* Above the task's queue entry: blocks that still want a place, and blocks not yet dispatched. */
enum { WANTED_SHIFT = 32, UNPLACED_SHIFT = 40, GATED_SHIFT = 48, COUNT_MASK = 0xFF };

static uint32_t field(uint64_t request, uint32_t shift)
{
    return (uint32_t)(request >> shift) & COUNT_MASK;
}

bool rt_drain_begin(struct rt_runtime *rt, struct rt_slot *slot, bool gated)
{
    uint64_t blocks = slot->arguments.block_count;
    uint64_t request = slot->plan.entry | blocks << WANTED_SHIFT | blocks << UNPLACED_SHIFT |
                       (uint64_t)gated << GATED_SHIFT;
    uint64_t none = 0;
    /* Pairs with rt_drain_join: the others see the task as we do. */
    return atomic_compare_exchange_strong_explicit(&rt->drain, &none, request, memory_order_release,
                                                   memory_order_relaxed);
}

static void reserve(struct rt_scheduler *scheduler, uint64_t request)
{
    struct rt_tracker *tracker = &scheduler->tracker;
    struct rt_places *reserved = &scheduler->reserved;
    struct rt_core_set unusable = field(request, GATED_SHIFT) ? tracker->blocked : tracker->busy;
    struct rt_places more =
        rt_cores_find(tracker->clusters, rt_core_union(unusable, reserved->cores),
                      RT_ENTRY_LANES((uint32_t)request), field(request, WANTED_SHIFT));
    if (more.count == 0)
        return;
    uint64_t reduced = request - ((uint64_t)more.count << WANTED_SHIFT);
    if (!atomic_compare_exchange_strong_explicit(&scheduler->rt->drain, &request, reduced,
                                                 memory_order_relaxed, memory_order_relaxed))
        return;
    reserved->cores = rt_core_union(reserved->cores, more.cores);
    reserved->count += more.count;
    scheduler->progressed = true;
}

static void place_reserved(struct rt_scheduler *scheduler, uint64_t request)
{
    struct rt_runtime *rt = scheduler->rt;
    struct rt_slot *slot = RT_ENTRY_SLOT(rt, (uint32_t)request);
    bool gated = field(request, GATED_SHIFT);
    struct rt_places places = scheduler->reserved;
    scheduler->reserved = (struct rt_places){0};
    rt_cores_dispatch(scheduler, slot, places, gated);

    uint64_t placed = (uint64_t)places.count << UNPLACED_SHIFT;
    /* Pairs with itself: the last to place sees what all have staged. Stays: the barrier after
     * gated tokens would release that too, but it is there for the registers. */
    request = atomic_fetch_sub_explicit(&rt->drain, placed, memory_order_acq_rel);
    if (field(request, UNPLACED_SHIFT) != places.count)
        return;
    atomic_store_explicit(&rt->drain, 0, memory_order_relaxed);
    rt_task_end_placing(rt, slot, gated);
}

bool rt_drain_join(struct rt_scheduler *scheduler)
{
    /* Pairs with rt_drain_begin. */
    uint64_t request = atomic_load_explicit(&scheduler->rt->drain, memory_order_acquire);
    if (request == 0)
        return false;
    if (field(request, WANTED_SHIFT) != 0)
        reserve(scheduler, request);
    else if (scheduler->reserved.count != 0)
        place_reserved(scheduler, request);
    return true;
}
