/* What the host gives the runtime, and what it gets back.
 *
 * For each round the host starts rt_aicore_main on every core and rt_aicpu_main on every AICPU
 * thread, in any order, and waits for them all. A round leaves `memory`, `links` and the registers
 * fit for the next round with the same configuration, unless a thread returned -1. */
#ifndef A5DES_CORE_LAUNCH_H
#define A5DES_CORE_LAUNCH_H

#include "core/aicore.h"
#include "core/orchestration.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    RT_RINGS = 4,
    RT_CLUSTERS_MAX = 36,
    RT_CORES_MAX = RT_CLUSTERS_MAX * RT_LANES,
    RT_SCHEDULERS_MAX = 4,
    RT_WINDOW_MAX = 1 << 24,
    RT_HEAP_ALIGNMENT = 1024,
};

struct rt_ring_config {
    uint32_t task_window; /* a power of two, at least 4; one slot always stays free */
    uint32_t dep_pool;    /* at least 4; a task takes one entry for each live producer */
    uint64_t heap_size;   /* at least RT_HEAP_ALIGNMENT */
};

struct rt_config {
    uint32_t cluster_count;
    uint32_t aicpu_thread_count; /* 2 to 5: the last orchestrates and the others schedule */
    struct rt_ring_config rings[RT_RINGS];
    uint32_t tensormap_size;
    bool serial_orchestration; /* dispatch starts when orchestration has ended */
    bool keep_tasks;           /* no task retires, so every edge is derived; the graph must fit */
    int64_t scheduler_timeout_ns;
    int64_t exit_timeout_ns;    /* for each core's acknowledgement */
    int64_t reclaim_timeout_ns; /* for a full ring to move */
    int64_t tensor_timeout_ns;  /* for each task that a tensor access waits on */

    /* These bring rare states within a short test's reach. Each may be left 0. */
    uint32_t initial_token;     /* each core's tokens go on from this one, in every round */
    uint32_t unreleased_max;    /* completed tasks that a busy scheduler lets gather; 0 is 256 */
    uint32_t waiting_tasks_max; /* tasks that may wait for conditions at once; 0 is 64, the most */
};

enum rt_stall_class {
    RT_STALL_NONE = 0,
    RT_STALL_RUNNING = 1,
    RT_STALL_READY = 3,
    RT_STALL_DEPENDENCY = 4,
    RT_STALL_ORCHESTRATOR = 5,
    RT_STALL_UNKNOWN = 99,
};

/* What the watchdog saw when it raised RT_ERROR_SCHEDULER_TIMEOUT. */
struct rt_stall {
    enum rt_stall_class detail;
    uint32_t completed, total, running, ready, waiting;
    bool orchestration_done;
    int32_t stuck_core;  /* or -1 */
    uint64_t stuck_task; /* or RT_NO_TASK */
};

/* By port_now_ns. */
struct rt_span {
    int64_t begin_ns, end_ns;
    bool begun;
};

/* The schedulers' part can be read once they have returned, even if the orchestrator never does. */
struct rt_result {
    int32_t orch_error_code;
    int32_t sched_error_code;
    struct rt_stall stall;
    uint32_t completed_tasks; /* written by the last thread to leave */
    struct rt_span spans[RT_SCHEDULERS_MAX][RT_TIMING_TAGS]; /* read them with rt_result_span */
};

struct rt_launch {
    struct rt_config config;
    void *memory;             /* rt_memory_size bytes, zeroed once, aligned to a cache line */
    struct rt_link *links;    /* one a core, zeroed once */
    uint64_t heaps[RT_RINGS]; /* aligned addresses; the runtime touches only what it is asked to */
    rt_orchestration *orchestration;
    struct rt_inputs inputs;
    struct rt_result result;
};

/* Upstream's defaults on hardware. */
struct rt_config rt_config_default(void);
/* NULL, or what is wrong with it. */
const char *rt_config_problem(const struct rt_config *config);
/* Pages are touched only as tasks need them. */
size_t rt_memory_size(const struct rt_config *config);

/* For debuggers and reports: the arrays of which that memory consists. */
enum { RT_MEMORY_PARTS = 6 + 2 * RT_RINGS };
struct rt_memory_part {
    const char *name;
    const char *type; /* of an element, as C writes it */
    size_t offset, size;
};
void rt_memory_parts(const struct rt_config *config, struct rt_memory_part parts[RT_MEMORY_PARTS]);

/* Gives 0, or -1 if start-up failed or a core did not acknowledge its exit. Thread 0 leads. */
int rt_aicpu_main(struct rt_launch *launch, uint32_t thread);

/* From the first dispatch of a task with this timing tag until the last has completed. */
struct rt_span rt_result_span(const struct rt_result *result, uint32_t tag);

/* The status that upstream's host returns. */
static inline int32_t rt_status(const struct rt_result *result, bool a_thread_failed)
{
    if (result->orch_error_code != RT_OK)
        return -result->orch_error_code;
    if (result->sched_error_code != RT_OK)
        return -result->sched_error_code;
    return a_thread_failed ? -1 : 0;
}

#ifdef __cplusplus
}
#endif

#endif
