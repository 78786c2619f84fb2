/* The orchestrator's private state. It alone fills slots, heaps, edge pools and the tensormap, and
 * it alone reclaims them, in order, behind each ring's watermark. */
#ifndef A5DES_CORE_ORCHESTRATOR_H
#define A5DES_CORE_ORCHESTRATOR_H

#include "core/heap.h"
#include "core/runtime.h"
#include "core/tensormap.h"

/* The orchestrator's side of a ring. Tasks from `tail` up to `next` are live. */
struct rt_store {
    struct rt_ring *ring;
    uint32_t number;
    uint32_t next, tail;
    /* Argument a of slot s is at a * window + s, so short lists touch little memory. */
    struct rt_tensor *tensors;
    struct rt_heap heap;
    uint64_t heap_address;
    struct rt_edge *edges;
    uint32_t edge_capacity;
    uint64_t edges_taken, edges_freed;
};

struct rt_scope {
    struct rt_store *store;
    uint32_t first; /* its tasks lie from here on, among those of inner scopes on the last ring */
    uint32_t task_count;
    bool manual;
};

struct rt_orchestrator {
    struct rt_runtime *runtime;
    const struct rt_config *config;
    uint32_t queues_used;
    uint32_t depth;
    struct rt_scope scopes[RT_SCOPE_DEPTH_MAX];
    struct rt_store stores[RT_RINGS];
    struct rt_tensormap tensormap;
};

/* orchestrator.c */
void rt_orchestrate(struct rt_orchestrator *rt);

/* Reports the fatal error, and gives false. */
static inline bool rt_refuse(struct rt_orchestrator *rt, enum rt_error code, const char *message)
{
    rt_report_fatal(rt, (int32_t)code, message);
    return false;
}

/* check.c. Each reports what it refuses. */
bool rt_check_task(struct rt_orchestrator *rt, const struct rt_task *task);
bool rt_check_allocation(struct rt_orchestrator *rt, const struct rt_task *task);
/* Gives the element's address, or 0. */
uint64_t rt_check_element(struct rt_orchestrator *rt, const struct rt_tensor *tensor,
                          const uint32_t *indices);

/* rings.c */
struct rt_need {
    bool slot;
    uint64_t heap_bytes;
    uint32_t edges;
    uint32_t records;
};
/* Waits until all that is free. Gives false after a fatal error. */
bool rt_await_room(struct rt_orchestrator *rt, struct rt_store *store, struct rt_need need);
void rt_trace_use(const struct rt_store *store);

/* The slot of a task that has been submitted, or NULL if it has been reclaimed. */
static inline struct rt_slot *rt_live_slot(struct rt_orchestrator *rt, uint64_t task)
{
    struct rt_store *store = &rt->stores[RT_TASK_RING(task)];
    uint32_t index = RT_TASK_INDEX(task);
    return index < store->tail ? NULL : rt_ring_slot(store->ring, index);
}

/* The lanes that a block needs, as in a queue's entry. */
static inline uint32_t rt_lanes_of(const struct rt_task *task)
{
    uint32_t lanes = 0;
    for (uint32_t lane = 0; lane < RT_LANES; lane++)
        lanes |= (uint32_t)(task->kernels[lane] != RT_NO_KERNEL) << lane;
    return lanes == 1U << RT_LANE_AIV1 ? RT_LONE_AIV : lanes;
}

#endif
