/* How a workload plugs into the host program.
 *
 * A workload is an orchestration function that calls the core's public API. The host sees every
 * submit through the port's trace calls, so there is no wrapper to go through. It gives each
 * written tensor region one checksum, works out at submit what a sequential run would compute,
 * and has every kernel check what it reads. The calls below are optional. They are for the
 * orchestration function's own thread, and last for one round unless they say otherwise. */
#ifndef A5DES_HOST_WORKLOAD_H
#define A5DES_HOST_WORKLOAD_H

#include "core/orchestration.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The host runs this function, if it was linked in, unless --workload names another. */
rt_orchestration aicpu_orchestration_entry;

enum { WORKLOAD_KERNELS_MAX = RT_KERNELS_MAX };

struct workload_kernel {
    const char *name;    /* must outlive the run */
    int64_t duration_ns; /* of each subtask */
    int64_t spread_ns;   /* the duration is seeded, this far either way at most */
    bool hangs;
    /* Each subtask registers this many async conditions. They come true, and the task's outputs
     * arrive, `transfer_ns` after it has returned. */
    uint32_t conditions;
    int64_t transfer_ns;
    bool invalid_completion; /* it reports a completion that makes no sense (code 101) */
    /* Code of your own, or NULL. It runs when the duration is over, under core/kernel.h's rules. */
    void (*body)(const struct rt_call *call);
    /* The same for a kernel in upstream's calling convention: see core/adapter.h. */
    void (*upstream_body)(int64_t *args);
};

/* Holds for all later tasks and rounds. A kernel that was never declared takes 2 us. */
void workload_declare_kernel(int32_t id, const struct workload_kernel *kernel);

enum workload_outcome { WORKLOAD_MAY_RUN, WORKLOAD_MUST_RUN, WORKLOAD_MUST_SKIP };

/* What sets one task apart from others of the same kernel. */
struct workload_task {
    /* Bit s set: the subtasks of slot s (AIC, AIV0, AIV1) take duration_ns[s] and spread_ns[s]. */
    uint32_t timed_slots;
    int64_t duration_ns[3], spread_ns[3];
    /* The task really stores `value` in the first element of the first tensor that it writes,
     * for a predicate or the orchestrator to read. */
    bool stores;
    int64_t value;
    enum workload_outcome outcome; /* of its predicate, where the workload knows it */
    /* NULL, or in place of all other times one for each subtask: block by block, and in a block
     * for each kernel. They must outlive the round. */
    const int64_t *subtask_ns;
};

/* Describes the next task that is submitted. */
void workload_describe_task(const struct workload_task *task);

/* What a real device took for this graph, for the report to set beside the run's own times. */
struct workload_measured {
    int64_t makespan_ns, kernel_ns;
    uint32_t clusters, schedulers; /* 0 if unknown */
};
void workload_note_measured(const struct workload_measured *measured);

/* Zeroed device memory for an external tensor. Only the pages that are touched take up room. The
 * host checks its checksums when the round ends. `name` must outlive the run. */
void *workload_buffer(const char *name, uint64_t bytes);

/* By default a task must see every earlier write that overlaps what it reads, and no later one,
 * so a dependency that the workload forgot gives a wrong result. After this call only what the
 * runtime promises is checked, and any graph passes on a correct runtime. It is for imported
 * graphs, whose kernels touch less than their arguments say. */
void workload_trust_graph(void);

/* From 0. */
uint32_t workload_round(void);
/* Keeps the orchestrator busy, as the user's own code between two submits does. */
void workload_compute(int64_t duration_ns);
/* Ends the run with the verdict wrong-result. */
__attribute__((noreturn, format(printf, 1, 2))) void workload_fail(const char *format, ...);

#ifdef __cplusplus
}
#endif

#endif
