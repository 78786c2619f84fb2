#include "core/cores.h"

static bool increment_unless_zero(_Atomic uint32_t *counter)
{
    uint32_t value = atomic_load_explicit(counter, memory_order_relaxed);
    while (value != 0)
        if (atomic_compare_exchange_weak_explicit(counter, &value, value + 1, memory_order_relaxed,
                                                  memory_order_relaxed))
            return true;
    return false;
}

bool rt_task_hold(struct rt_slot *producer)
{
    return increment_unless_zero(&producer->holds);
}

bool rt_task_delay(struct rt_slot *slot)
{
    return increment_unless_zero(&slot->unmet);
}

/* --- The lists of consumers and watchers --- */

static bool push_edge(struct rt_slot *producer, _Atomic(struct rt_edge *) *list,
                      struct rt_edge *edge, struct rt_edge **next)
{
    /* Pairs with close_list: a latecomer sees what the producer did. */
    struct rt_edge *first = atomic_load_explicit(list, memory_order_acquire);
    if (first == RT_CLOSED(producer))
        return false;
    *next = first;
    /* Pairs with close_list both ways. Only the orchestrator pushes, so a failure means closed.
     * Stays: success needs no acquire, but C11 lets it be no weaker than failure. */
    return atomic_compare_exchange_strong_explicit(list, &first, edge, memory_order_acq_rel,
                                                   memory_order_acquire);
}

static struct rt_edge *close_list(struct rt_slot *producer, _Atomic(struct rt_edge *) *list)
{
    /* Pairs with push_edge and rt_task_is_complete. */
    return atomic_exchange_explicit(list, RT_CLOSED(producer), memory_order_acq_rel);
}

bool rt_task_add_consumer(struct rt_slot *producer, struct rt_edge *edge)
{
    return push_edge(producer, &producer->consumers, edge, &edge->next_consumer);
}

bool rt_task_add_watcher(struct rt_slot *producer, struct rt_edge *edge)
{
    return push_edge(producer, &producer->watchers, edge, &edge->next_watcher);
}

bool rt_task_is_complete(struct rt_slot *slot)
{
    /* Pairs with close_list. */
    return atomic_load_explicit(&slot->consumers, memory_order_acquire) == RT_CLOSED(slot);
}

/* --- Early dispatch --- */

void rt_task_note_started_producers(struct rt_runtime *rt, struct rt_slot *slot, uint32_t count)
{
    /* Pairs with itself. Stays: it puts any staging after the orchestrator's own count of `unmet`,
     * so that only schedulers ring doorbells, which a round that fails relies on. */
    if (atomic_fetch_sub_explicit(&slot->unstarted, count, memory_order_acq_rel) == count)
        rt_queue_push(&rt->queues[RT_QUEUE_EARLY + slot->plan.queue], slot->plan.entry);
}

void rt_task_announce_start(struct rt_runtime *rt, struct rt_slot *slot)
{
    if (!slot->plan.announces)
        return;
    for (struct rt_edge *edge = close_list(slot, &slot->watchers); edge;) {
        struct rt_slot *watcher = edge->consumer;
        edge = edge->next_watcher; /* now, as the edge may be reused once it is counted */
        rt_task_note_started_producers(rt, watcher, 1);
    }
}

static bool has_unplaced_blocks(struct rt_slot *slot)
{
    uint32_t placed = atomic_load_explicit(&slot->next_block, memory_order_relaxed);
    return placed < slot->arguments.block_count;
}

/* Gives true if that starts every block, after which the slot may be reused at any moment. */
static bool start_staged_blocks(struct rt_runtime *rt, struct rt_slot *slot)
{
    struct rt_core_set staged;
    for (uint32_t lane = 0; lane < RT_LANES; lane++)
        staged.lanes[lane] = atomic_load_explicit(&slot->staged[lane], memory_order_relaxed);
    bool whole = !has_unplaced_blocks(slot);
    if (whole)
        rt_task_announce_start(rt, slot);
    rt_cores_ring_doorbells(rt, staged);
    return whole;
}

void rt_task_end_placing(struct rt_runtime *rt, struct rt_slot *slot, bool gated)
{
    uint32_t group = gated ? RT_QUEUE_EARLY : RT_QUEUE_READY;
    if (has_unplaced_blocks(slot))
        rt_queue_push(&rt->queues[group + slot->plan.queue], slot->plan.entry);
    else if (gated)
        rt_task_drop_hold(slot);
    else
        rt_task_announce_start(rt, slot);
    if (gated)
        rt_task_satisfy(rt, slot, 1);
}

/* --- Readiness --- */

static bool predicate_holds(const struct rt_test *test)
{
    uint64_t bits = 0;
    __builtin_memcpy(&bits, rt_pointer(test->address), test->size);
    uint64_t sign = (uint64_t)1 << (8 * test->size - 1);
    int64_t value = (int64_t)((bits ^ sign) - sign);
    switch (test->comparison) {
    case RT_EQ:
        return value == test->constant;
    case RT_NE:
        return value != test->constant;
    case RT_GT:
        return value > test->constant;
    case RT_LT:
        return value < test->constant;
    case RT_GE:
        return value >= test->constant;
    default:
        return value <= test->constant;
    }
}

void rt_task_satisfy(struct rt_runtime *rt, struct rt_slot *slot, uint32_t count)
{
    /* Pairs with itself: the last to count sees what every producer and stager wrote. */
    if (atomic_fetch_sub_explicit(&slot->unmet, count, memory_order_acq_rel) != count)
        return;
    port_trace_task(slot->arguments.task, PORT_TASK_READY);
    if (slot->watches && start_staged_blocks(rt, slot))
        return;
    uint32_t queue = slot->plan.queue;
    if (slot->plan.has_predicate && !predicate_holds(&slot->predicate)) {
        port_trace_task(slot->arguments.task, PORT_TASK_SKIPPED);
        queue = RT_QUEUE_DUMMY;
    }
    rt_queue_push(&rt->queues[queue], slot->plan.entry);
}

/* --- Completion and the watermark --- */

void rt_task_complete(struct rt_runtime *rt, struct rt_slot *slot)
{
    port_trace_task(slot->arguments.task, PORT_TASK_COMPLETED);
    for (struct rt_edge *edge = close_list(slot, &slot->consumers); edge;) {
        struct rt_slot *consumer = edge->consumer;
        edge = edge->next_consumer; /* now, as the edge may be reused once it is counted */
        rt_task_satisfy(rt, consumer, 1);
    }
    rt_tally(rt, RT_TALLY_COMPLETED - RT_TALLY_UNFINISHED);
}

static bool is_consumed(struct rt_slot *slot)
{
    /* Pairs with rt_task_drop_hold: every holder has finished with the slot. */
    return atomic_load_explicit(&slot->holds, memory_order_acquire) == 0;
}

static void pass_consumed_tasks(struct rt_ring *ring)
{
    /* Pairs with publish_slot: below this, `holds` is no leftover of the slot's last task. */
    uint32_t published = atomic_load_explicit(&ring->published, memory_order_acquire);
    uint32_t oldest = atomic_load_explicit(&ring->watermark, memory_order_relaxed);
    uint32_t watermark = oldest;
    while (watermark != published && is_consumed(rt_ring_slot(ring, watermark)))
        watermark++;
    if (watermark != oldest) {
        /* Pairs with reclaim. */
        atomic_store_explicit(&ring->watermark, watermark, memory_order_release);
    }
}

/* One thread at a time moves the watermark, and nobody waits for it: the others leave a request,
 * and it looks again until it has answered them all. */
static void advance_watermark(struct rt_ring *ring)
{
    _Atomic uint32_t *counter = &ring->advance_requests;
    /* Pairs with the subtraction: the mover sees our task consumed, or we see its last move. */
    if (atomic_fetch_add_explicit(counter, 1, memory_order_acq_rel) != 0)
        return;
    for (uint32_t requests = 1; requests != 0;) {
        pass_consumed_tasks(ring);
        /* Pairs with the addition. */
        requests = atomic_fetch_sub_explicit(counter, requests, memory_order_acq_rel) - requests;
    }
}

void rt_task_drop_hold(struct rt_slot *slot)
{
    struct rt_ring *ring = slot->plan.ring;
    /* Pairs with is_consumed, and with the wait of rt_set_tensor_data. */
    if (atomic_fetch_sub_explicit(&slot->holds, 1, memory_order_release) == 1)
        advance_watermark(ring);
}

void rt_task_release(struct rt_slot *slot)
{
    for (struct rt_edge *edge = slot->retained; edge; edge = edge->next_retained)
        rt_task_drop_hold(edge->producer);
    rt_task_drop_hold(slot);
}
