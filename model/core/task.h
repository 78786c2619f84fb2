/* A task's slot, and its life from the last edge to the watermark. Any AICPU thread may call these.
 *
 * Three counters carry a task along, and whoever takes one to 0 takes the next step:
 *   unmet   it is ready: queue it, or ring the doorbells of the cores on which it is staged;
 *   parts   it is complete: tell its consumers;
 *   holds   it is consumed: move the watermark, behind which the orchestrator reuses slots. */
#ifndef A5DES_CORE_TASK_H
#define A5DES_CORE_TASK_H

#include "core/launch.h"

#include <stdatomic.h>

struct rt_runtime;
struct rt_slot;

/* One producer of one consumer. It lives in the consumer's ring, for as long as the consumer. */
struct rt_edge {
    struct rt_slot *consumer;
    struct rt_slot *producer;
    struct rt_edge *next_consumer;
    struct rt_edge *next_watcher;
    struct rt_edge *next_retained;
};

/* The part of a ring that threads share. */
struct rt_ring {
    struct rt_slot *slots;
    uint32_t mask;
    RT_OWN_LINE _Atomic uint32_t published; /* how many of its tasks have a slot */
    RT_OWN_LINE _Atomic uint32_t watermark; /* the oldest task that is not consumed */
    _Atomic uint32_t advance_requests;
};

struct rt_test {
    uint64_t address;
    int64_t constant;
    uint32_t size;
    enum rt_comparison comparison;
};

/* Fixed when the task is submitted. */
struct rt_plan {
    struct rt_ring *ring;
    int32_t kernels[RT_LANES];
    uint32_t entry; /* what stands for it in a queue */
    uint8_t queue;
    bool sync_start;
    bool announces; /* it tells its watchers when it has started */
    bool has_predicate;
    uint8_t timing_tag;
};

struct rt_slot {
    RT_OWN_LINE struct rt_arguments arguments;
    struct rt_plan plan;
    struct rt_test predicate;
    struct rt_edge *retained; /* its edges to the producers that it holds */
    bool watches;             /* it may be staged early, and has the next two fields */

    _Atomic uint32_t unstarted;        /* producers that have not announced their start */
    _Atomic uint64_t staged[RT_LANES]; /* the clusters on which it awaits the doorbell */

    _Atomic uint32_t unmet; /* unfinished producers, and whoever is still linking or staging it */
    _Atomic uint32_t parts; /* unfinished subtasks and unmet conditions */
    _Atomic uint32_t holds; /* its scope, itself, retaining consumers, and an early queue */
    _Atomic uint32_t next_block;
    _Atomic uint32_t condition_count;
    /* Each list is closed once, by putting RT_CLOSED in its place. */
    _Atomic(struct rt_edge *) consumers; /* closed when it completes */
    _Atomic(struct rt_edge *) watchers;  /* closed when it has started */

    struct rt_slot *next_completed; /* private to the scheduler that completed it */

    /* Private to the orchestrator. */
    struct rt_slot *next_producer;
    uint64_t heap_end; /* 0 if it has no outputs */
    uint64_t edges_end;
    uint8_t wanted; /* by the task that is being submitted: enum rt_want */
    bool in_scope;
};

/* No edge lies at a slot's own address. */
#define RT_CLOSED(slot) ((struct rt_edge *)(void *)(slot))

static inline struct rt_slot *rt_ring_slot(const struct rt_ring *ring, uint32_t index)
{
    return &ring->slots[index & ring->mask];
}

/* If so, the caller also sees all that the task wrote. */
bool rt_task_is_complete(struct rt_slot *slot);

/* These give false if it is too late: the producer has completed, has started, or is consumed. */
bool rt_task_add_consumer(struct rt_slot *producer, struct rt_edge *edge);
bool rt_task_add_watcher(struct rt_slot *producer, struct rt_edge *edge);
bool rt_task_hold(struct rt_slot *producer);

/* Keeps a task from becoming ready, as one more producer would. Gives false if it is ready. */
bool rt_task_delay(struct rt_slot *slot);

/* These count down. The caller must not touch the slot afterwards, unless it has another count. */
void rt_task_satisfy(struct rt_runtime *rt, struct rt_slot *slot, uint32_t count);
void rt_task_note_started_producers(struct rt_runtime *rt, struct rt_slot *slot, uint32_t count);
void rt_task_drop_hold(struct rt_slot *slot);

/* Ends a turn at placing blocks, which began by taking the task from a queue. */
void rt_task_end_placing(struct rt_runtime *rt, struct rt_slot *slot, bool gated);

/* Every block is on a core and free to run, or the task needs no core. */
void rt_task_announce_start(struct rt_runtime *rt, struct rt_slot *slot);
void rt_task_complete(struct rt_runtime *rt, struct rt_slot *slot);
/* After completion: drops its holds on its producers and on itself. */
void rt_task_release(struct rt_slot *slot);

#endif
