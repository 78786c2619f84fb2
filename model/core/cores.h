/* A scheduler's cores: which are free, sending them subtasks, and learning that those have ended.
 *
 * A core has a running and a pending slot. It is blocked from each dispatch until it acknowledges
 * that token, so its register is never overwritten unread. */
#ifndef A5DES_CORE_CORES_H
#define A5DES_CORE_CORES_H

#include "core/runtime.h"

struct rt_scheduler;

/* For each lane, a bit for each cluster. */
struct rt_core_set {
    uint64_t lanes[RT_LANES];
};

/* The cores for some blocks of one task. */
struct rt_places {
    struct rt_core_set cores;
    uint32_t count;
};

struct rt_tracker {
    uint64_t clusters; /* those that this scheduler owns */
    struct rt_core_set busy, blocked;
    uint32_t census; /* its own part, as last published */
};

/* The census has four bits from each scheduler: for each shape, that it has an idle place; and that
 * it has a busy core. It is only advice, so it is relaxed. */
enum { RT_CENSUS_BUSY = RT_SHAPES, RT_CENSUS_BITS };

static inline bool rt_census_any(struct rt_runtime *rt, uint32_t bit)
{
    return (atomic_load_explicit(&rt->census, memory_order_relaxed) & 0x1111U << bit) != 0;
}

static inline uint32_t rt_first_cluster(uint64_t clusters)
{
    return (uint32_t)__builtin_ctzll(clusters);
}

static inline uint64_t rt_clusters_of(struct rt_core_set set)
{
    return set.lanes[RT_LANE_AIC] | set.lanes[RT_LANE_AIV0] | set.lanes[RT_LANE_AIV1];
}

static inline struct rt_core_set rt_core_union(struct rt_core_set a, struct rt_core_set b)
{
    return (struct rt_core_set){
        {a.lanes[0] | b.lanes[0], a.lanes[1] | b.lanes[1], a.lanes[2] | b.lanes[2]}};
}

/* Room in these clusters for at most `most` blocks, lowest-numbered first. */
struct rt_places rt_cores_find(uint64_t clusters, struct rt_core_set unusable, uint32_t lanes,
                               uint32_t most);

/* Sends the task's next blocks there. Gated blocks wait for the doorbell. */
void rt_cores_dispatch(struct rt_scheduler *scheduler, struct rt_slot *slot,
                       struct rt_places places, bool gated);
/* From any thread, on any scheduler's cores. */
void rt_cores_ring_doorbells(struct rt_runtime *rt, struct rt_core_set cores);

void rt_cores_poll(struct rt_scheduler *scheduler);
void rt_cores_update_census(struct rt_scheduler *scheduler);

#endif
