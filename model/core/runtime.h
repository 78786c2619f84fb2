/* The state that AICPU threads share. It lies at the start of rt_launch.memory. */
#ifndef A5DES_CORE_RUNTIME_H
#define A5DES_CORE_RUNTIME_H

#include "core/queue.h"
#include "core/task.h"

enum rt_shape { RT_SHAPE_AIC, RT_SHAPE_AIV, RT_SHAPE_MIX, RT_SHAPES };

/* A group has a queue for each shape. A slot is in each queue at most once, so none overflows. */
enum {
    RT_QUEUE_READY = 0,
    RT_QUEUE_SYNC = RT_SHAPES,
    RT_QUEUE_EARLY = 2 * RT_SHAPES, /* added to either of those: candidates for early dispatch */
    RT_QUEUE_DUMMY = 4 * RT_SHAPES,
    RT_QUEUES,
};

/* A queue's entry is a slot's number and the lanes that a block needs, so that a scheduler can tell
 * whether the task fits before it takes it. A lone AIV kernel fits either AIV lane. */
enum { RT_LONE_AIC = 1 << RT_LANE_AIC, RT_LONE_AIV = 1 << RT_LANE_AIV0 };
#define RT_ENTRY(slot_number, lanes) ((slot_number) << RT_LANES | (lanes))
#define RT_ENTRY_LANES(entry) ((entry) & ((1U << RT_LANES) - 1))
#define RT_ENTRY_SLOT(rt, entry) (&(rt)->slots[(entry) >> RT_LANES])

/* Bits of rt_runtime.signals, which are only ever set. Below them, a bit for each queue says that
 * this round uses it: schedulers poll no others. No signal carries data, so all are relaxed. */
enum {
    RT_SIGNAL_DISPATCH = 1 << RT_QUEUES,
    RT_SIGNAL_ORCHESTRATED = RT_SIGNAL_DISPATCH << 1,
    RT_SIGNAL_STOP = RT_SIGNAL_DISPATCH << 2,
    RT_SIGNAL_FATAL = RT_SIGNAL_DISPATCH << 3,
};

/* rt_runtime.tally has the completed tasks in its high half, and in its low half the unfinished
 * ones, among which the orchestrator counts until it ends. It changes with any progress. */
#define RT_TALLY_UNFINISHED ((uint64_t)1)
#define RT_TALLY_COMPLETED ((uint64_t)1 << 32)

/* A core as its scheduler knows it. Others read only what a doorbell or the watchdog needs. */
struct rt_core {
    RT_OWN_LINE struct port_window *window; /* NULL if its report was refused */
    struct rt_link *link;
    uint32_t index;  /* logical */
    uint32_t status; /* as last read */
    uint32_t token;  /* the newest that it was sent */
    uint32_t running_token;
    _Atomic(struct rt_slot *) running;
    struct rt_slot *pending;
    bool pending_delays; /* the pending task cannot be ready until it is promoted */
};

enum { RT_WAITING_TASKS_MAX = 64, RT_UNRELEASED_DEFAULT = 256 };

struct rt_wait {
    struct rt_slot *slot;
    _Atomic uint32_t *word;
    uint32_t at_least;
};

enum rt_start { RT_START_PENDING, RT_START_DONE, RT_START_FAILED };

struct rt_runtime {
    /* Set by the leader. */
    struct rt_launch *launch;
    struct rt_orchestrator *orchestrator;
    struct rt_slot *slots;                    /* of all rings */
    struct rt_wait *waits[RT_SCHEDULERS_MAX]; /* each has room for all waiting tasks' conditions */
    uint32_t waiting_tasks_max;
    uint32_t unreleased_max;

    /* The life cycle. */
    RT_OWN_LINE _Atomic uint32_t start; /* enum rt_start */
    _Atomic uint32_t greeted, stopped, departed;
    _Atomic int32_t orchestrator_error, scheduler_error;

    RT_OWN_LINE _Atomic uint32_t signals;
    RT_OWN_LINE _Atomic uint64_t tally;
    RT_OWN_LINE _Atomic uint32_t census; /* see cores.h */
    RT_OWN_LINE _Atomic uint64_t drain;  /* see drain.c */
    _Atomic uint32_t waiting_tasks;      /* those that have conditions */

    struct rt_ring rings[RT_RINGS];
    struct rt_queue queues[RT_QUEUES];
    struct rt_core cores[RT_CLUSTERS_MAX][RT_LANES];
};

static inline uint32_t rt_signals(struct rt_runtime *rt)
{
    return atomic_load_explicit(&rt->signals, memory_order_relaxed);
}

static inline void rt_signal(struct rt_runtime *rt, uint32_t signals)
{
    atomic_fetch_or_explicit(&rt->signals, signals, memory_order_relaxed);
}

/* The round ends with the change that leaves nothing unfinished, even if it had no task. */
static inline void rt_tally(struct rt_runtime *rt, uint64_t change)
{
    uint64_t tally = atomic_fetch_add_explicit(&rt->tally, change, memory_order_relaxed) + change;
    if ((uint32_t)tally == 0)
        rt_signal(rt, RT_SIGNAL_STOP);
}

/* The host and the kernels give addresses as integers. */
static inline void *rt_pointer(uint64_t address)
{
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

/* Points the runtime and the orchestrator at their parts of the memory. */
void rt_lay_out(struct rt_runtime *rt, struct rt_launch *launch);

/* The only way into the fatal state. Gives true for its source's first error, which is kept. */
enum rt_source { RT_FROM_ORCHESTRATOR, RT_FROM_SCHEDULER };
bool rt_fail(struct rt_runtime *rt, enum rt_source source, int32_t code, const char *message);

#endif
