/* One device's last round, read from the records that its process handed back. */
#ifndef A5DES_WORKLOAD_RECORD_RECORDING_H
#define A5DES_WORKLOAD_RECORD_RECORDING_H

#include "host/records.h"
#include "workload/record/submits.h"

/* Times are TASK_NEVER for what has not happened. */
struct task_times {
    int64_t submit_began_ns, submitted_ns, completed_ns;
    uint32_t scheduler; /* that completed it */
    bool skipped, sync_start;
};

struct subtask {
    uint32_t task; /* an index, or NO_INDEX */
    uint32_t token, slot;
    int64_t dispatched_ns, started_ns, ended_ns, finished_ns;
};

struct recording {
    uint32_t process, round;
    uint32_t devices; /* of the run, this among them */
    uint32_t clusters, schedulers;
    const char *kernel_names[RT_KERNELS_MAX]; /* or NULL; they last as long as the run_result */
    /* Outputs are moved to addresses of their own, as if no heap were ever reused. */
    struct submits submits;
    GArray *times;                   /* of struct task_times, by task */
    GArray *subtasks[RT_CORES_MAX];  /* of struct subtask, in the order of dispatch */
    GArray *phases;                  /* of struct record_phase, as they ended; no submits */
    struct record_measured measured; /* zeroed if there is none */
};

/* NULL if no process of the run began a round. */
struct recording *recording_read(const struct run_result *run);
void recording_free(struct recording *recording);
typedef struct recording recording_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(recording_t, recording_free)

static inline const struct task_times *times_at(const struct recording *recording, uint32_t task)
{
    return &g_array_index(recording->times, struct task_times, task);
}

/* The scheduler that owns the core. */
uint32_t recording_owner(const struct recording *recording, uint32_t core);

/* NULL if it has no task. */
struct task_graph *task_graph_of(const struct recording *recording);

#endif
