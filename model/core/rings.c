/* Reclaim and back-pressure. */
#include "core/orchestrator.h"

void rt_trace_use(const struct rt_store *store)
{
    uint32_t ring = store->number;
    port_trace_use(PORT_USE_TASKS, ring, store->next - store->tail);
    port_trace_use(PORT_USE_HEAP, ring, rt_heap_used(&store->heap));
    port_trace_use(PORT_USE_EDGES, ring, store->edges_taken - store->edges_freed);
}

/* Gives true if the watermark had moved. */
static bool reclaim(struct rt_orchestrator *rt, struct rt_store *store)
{
    struct rt_ring *ring = store->ring;
    /* Pairs with pass_consumed_tasks: nobody uses the tasks below it any more. */
    uint32_t watermark = atomic_load_explicit(&ring->watermark, memory_order_acquire);
    uint32_t tail = store->tail;
    if (watermark == tail)
        return false;
    for (; tail != watermark; tail++) {
        const struct rt_slot *slot = rt_ring_slot(ring, tail);
        port_trace_task(slot->arguments.task, PORT_TASK_RECLAIMED);
        if (slot->heap_end != 0)
            rt_heap_free(&store->heap, slot->heap_end);
        store->edges_freed = slot->edges_end;
    }
    store->tail = tail;
    rt_tensormap_retire(&rt->tensormap, store->number, tail);
    rt_trace_use(store);
    port_trace_use(PORT_USE_TENSORMAP, 0, rt->tensormap.used);
    return true;
}

/* Any ring may hold the records. Gives true if one was freed. */
static bool reclaim_records(struct rt_orchestrator *rt)
{
    uint32_t used = rt->tensormap.used;
    for (uint32_t ring = 0; ring < RT_RINGS; ring++)
        reclaim(rt, &rt->stores[ring]);
    return rt->tensormap.used != used;
}

/* The error that the shortage would become, or RT_OK. */
static enum rt_error find_shortage(const struct rt_orchestrator *rt, const struct rt_store *store,
                                   struct rt_need need)
{
    if (need.slot && store->next - store->tail == store->ring->mask)
        return RT_ERROR_FLOW_CONTROL_DEADLOCK;
    if (need.heap_bytes != 0 && rt_heap_find(&store->heap, need.heap_bytes) == RT_HEAP_FULL)
        return RT_ERROR_HEAP_RING_DEADLOCK;
    if (need.edges != 0 &&
        store->edges_taken - store->edges_freed + need.edges > store->edge_capacity)
        return RT_ERROR_DEP_POOL_OVERFLOW;
    if (need.records != 0 && need.records > rt->tensormap.capacity - rt->tensormap.used)
        return RT_ERROR_TENSORMAP_OVERFLOW;
    return RT_OK;
}

static const char *describe(enum rt_error shortage)
{
    switch (shortage) {
    case RT_ERROR_FLOW_CONTROL_DEADLOCK:
        return "no task slot comes free";
    case RT_ERROR_HEAP_RING_DEADLOCK:
        return "no heap space comes free";
    case RT_ERROR_DEP_POOL_OVERFLOW:
        return "no room comes free in the dependency pool";
    default:
        return "no room comes free in the tensormap";
    }
}

/* Only the orchestrator can end a scope, and it is the one that waits. */
static bool is_held_by_scope(const struct rt_store *store)
{
    return store->tail != store->next && rt_ring_slot(store->ring, store->tail)->in_scope;
}

bool rt_await_room(struct rt_orchestrator *rt, struct rt_store *store, struct rt_need need)
{
    if (need.slot)
        reclaim(rt, store);
    enum rt_error shortage = find_shortage(rt, store, need);
    int64_t deadline_ns = 0;
    for (bool moved = true; shortage != RT_OK; shortage = find_shortage(rt, store, need)) {
        if (rt_is_fatal(rt))
            return false;
        if (need.slot && is_held_by_scope(store))
            return rt_refuse(rt, shortage, "a full ring's oldest task belongs to an open scope");
        if (moved)
            deadline_ns = port_now_ns() + rt->config->reclaim_timeout_ns;
        port_spin(PORT_WAIT_WORK);
        /* The clock comes first, so that losing the CPU here cannot pass for a deadlock. */
        bool late = port_time_reached(deadline_ns);
        moved = shortage == RT_ERROR_TENSORMAP_OVERFLOW ? reclaim_records(rt) : reclaim(rt, store);
        if (late && !moved)
            return rt_refuse(rt, shortage, describe(shortage));
    }
    return true;
}
