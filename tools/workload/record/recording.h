/* One device's last round, read from the records that its process handed back. */
#ifndef A5DES_WORKLOAD_RECORD_RECORDING_H
#define A5DES_WORKLOAD_RECORD_RECORDING_H

#include "workload/record/submits.h"

/* Times are TASK_NEVER for what has not happened. */
struct task_times {
    int64_t submit_began_ns, submitted_ns, completed_ns;
    bool skipped;
};

struct subtask {
    uint32_t task; /* an index; NO_INDEX if this token was never seen */
    int64_t dispatched_ns, started_ns, ended_ns, finished_ns;
};

struct recording {
    uint32_t process;
    uint32_t clusters, schedulers;
    const char *kernel_names[RT_KERNELS_MAX]; /* or NULL; they last as long as the run_result */
    /* Outputs are moved to addresses of their own, as if no heap were ever reused. */
    struct submits submits;
    GArray *times;                  /* of struct task_times, by task */
    GArray *subtasks[RT_CORES_MAX]; /* of struct subtask, by token */
};

/* NULL if no process of the run began a round. */
struct recording *recording_read(const struct run_result *run);
void recording_free(struct recording *recording);

#endif
