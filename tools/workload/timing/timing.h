/* Where the time went in one round of one device, between its first kernel's start and its last
 * kernel's end. */
#ifndef A5DES_WORKLOAD_TIMING_TIMING_H
#define A5DES_WORKLOAD_TIMING_TIMING_H

#include "workload/record/recording.h"

/* What the critical path waits for. The one that it waits for longest is the bottleneck. */
enum bottleneck {
    BOTTLENECK_DEPENDENCIES,
    BOTTLENECK_AIC,
    BOTTLENECK_AIV,
    BOTTLENECK_PENDING_SLOTS,
    BOTTLENECK_SCHEDULERS,
    BOTTLENECK_LATENCY,
    BOTTLENECK_ORCHESTRATOR,
    BOTTLENECK_TENSOR_ACCESS,
    BOTTLENECK_TASK_WINDOW,
    BOTTLENECK_HEAP,
    BOTTLENECK_DEP_POOL,
    BOTTLENECK_TENSORMAP,
    BOTTLENECK_COUNT,
};

struct bottleneck_info {
    const char *name, *meaning;
};
extern const struct bottleneck_info bottlenecks[BOTTLENECK_COUNT];

enum core_kind { CORE_AIC, CORE_AIV, CORE_KINDS };

struct role_use {
    uint32_t cores, cores_used;
    int64_t busy_ns;
};

struct path_stretch {
    int64_t from_ns, to_ns;
    enum bottleneck cause;
};

struct path_kernel {
    const struct subtask *subtask;
    uint32_t core;
};

struct timing {
    struct recording *recording;
    struct task_graph *graph; /* NULL if no task was submitted */

    int64_t began_ns, ended_ns; /* both 0 if no kernel ended */
    int64_t kernel_ns;
    uint64_t subtasks;
    struct role_use cores[CORE_KINDS], orchestrator, schedulers[RT_SCHEDULERS_MAX];

    /* The makespan with no end of cores, and a runtime that takes no time. */
    int64_t longest_chain_ns;
    GArray *path;         /* of path_stretch, in order; they tile the makespan */
    GArray *path_kernels; /* of path_kernel, in order */
    int64_t path_ns[BOTTLENECK_COUNT];
    int64_t ring_wait_ns[RT_RINGS]; /* the part of that which each ring was full for */
    enum bottleneck bottleneck;
};

/* NULL if the run kept no records. It lasts no longer than the run_result. */
struct timing *timing_of_run(const struct run_result *run);
void timing_free(struct timing *timing);
typedef struct timing timing_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(timing_t, timing_free)

static inline int64_t timing_makespan(const struct timing *timing)
{
    return timing->ended_ns - timing->began_ns;
}

/* From 0 to 1. */
double timing_use(const struct timing *timing, const struct role_use *role);

static inline enum core_kind kind_of_core(const struct recording *recording, uint32_t core)
{
    return core < recording->clusters ? CORE_AIC : CORE_AIV;
}

/* Whether the subtask is of a known task, and ran to its end. */
static inline bool subtask_ran(const struct subtask *subtask)
{
    return subtask->task != NO_INDEX && subtask->ended_ns != TASK_NEVER &&
           subtask->started_ns <= subtask->ended_ns;
}

/* The id of its kernel, or RT_NO_KERNEL. */
int32_t subtask_kernel(const struct recording *recording, const struct subtask *subtask);

struct kernel_use {
    int32_t id;
    const char *name;
    uint64_t subtasks;
    int64_t total_ns, longest_ns;
};
/* A new array of those that ran, the one with the most time first. */
GArray *timing_kernels(const struct timing *timing);

/* critical_path.c: fills the path and all that follows from it. Some kernel has ended. */
void timing_trace_path(struct timing *timing);

#endif
