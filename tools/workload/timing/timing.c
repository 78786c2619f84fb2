#include "workload/timing/timing.h"

const struct bottleneck_info bottlenecks[BOTTLENECK_COUNT] = {
    [BOTTLENECK_DEPENDENCIES] = {"dependencies", "kernels that must run one after another"},
    [BOTTLENECK_AIC] = {"AIC", "no AIC was free"},
    [BOTTLENECK_AIV] = {"AIV", "no AIV was free"},
    [BOTTLENECK_PENDING_SLOTS] = {"pending-slots",
                                  "a task queued behind a kernel while another core was free"},
    [BOTTLENECK_SCHEDULERS] = {"schedulers", "ready tasks queued up while cores were free"},
    [BOTTLENECK_LATENCY] = {"latency", "the way from a kernel's end to its consumer's start"},
    [BOTTLENECK_ORCHESTRATOR] = {"orchestrator", "tasks had not been submitted yet"},
    [BOTTLENECK_TENSOR_ACCESS] = {"tensor-access",
                                  "the orchestrator waited to read or write a tensor"},
    [BOTTLENECK_TASK_WINDOW] = {"task-window", "the orchestrator waited for a task slot"},
    [BOTTLENECK_HEAP] = {"heap", "the orchestrator waited for heap space"},
    [BOTTLENECK_DEP_POOL] = {"dep-pool", "the orchestrator waited for the dependency pool"},
    [BOTTLENECK_TENSORMAP] = {"tensormap", "the orchestrator waited for the tensormap"},
};

int32_t subtask_kernel(const struct recording *recording, const struct subtask *subtask)
{
    return submit_at(&recording->submits, subtask->task)->kernels[subtask->slot];
}

double timing_use(const struct timing *timing, const struct role_use *role)
{
    double whole_ns = (double)timing_makespan(timing) * role->cores;
    return whole_ns > 0 ? (double)role->busy_ns / whole_ns : 0;
}

static void add_time(int64_t *total_ns, int64_t time_ns)
{
    if (__builtin_add_overflow(*total_ns, time_ns, total_ns))
        *total_ns = INT64_MAX;
}

static void add_core(struct timing *timing, uint32_t core)
{
    const GArray *subtasks = timing->recording->subtasks[core];
    struct role_use *role = &timing->cores[kind_of_core(timing->recording, core)];
    uint64_t before = timing->subtasks;
    for (guint i = 0; i < subtasks->len; i++) {
        const struct subtask *subtask = &g_array_index(subtasks, struct subtask, i);
        if (!subtask_ran(subtask))
            continue;
        if (timing->subtasks++ == 0 || subtask->started_ns < timing->began_ns)
            timing->began_ns = subtask->started_ns;
        timing->ended_ns = MAX(timing->ended_ns, subtask->ended_ns);
        add_time(&role->busy_ns, subtask->ended_ns - subtask->started_ns);
        add_time(&timing->kernel_ns, subtask->ended_ns - subtask->started_ns);
    }
    role->cores++;
    role->cores_used += timing->subtasks > before;
}

static int64_t within_makespan(const struct timing *timing, int64_t from_ns, int64_t to_ns)
{
    return MAX(MIN(to_ns, timing->ended_ns) - MAX(from_ns, timing->began_ns), 0);
}

/* The orchestrator works from before the first kernel until it ends, except while it waits. */
static void add_aicpu_threads(struct timing *timing)
{
    const struct recording *recording = timing->recording;
    int64_t orchestrated_ns = timing->ended_ns, waited_ns = 0;
    for (guint i = 0; i < recording->phases->len; i++) {
        const struct record_phase *phase =
            &g_array_index(recording->phases, struct record_phase, i);
        int64_t time_ns = within_makespan(timing, phase->began_ns, phase->header.time_ns);
        if (phase->kind == RECORD_PHASE_ORCHESTRATE) {
            orchestrated_ns = phase->header.time_ns;
        } else if (phase->kind >= RECORD_PHASE_AWAIT_TENSOR) {
            add_time(&waited_ns, time_ns);
        } else if (phase->thread < recording->schedulers) {
            add_time(&timing->schedulers[phase->thread].busy_ns, time_ns);
            timing->schedulers[phase->thread].cores_used = 1;
        }
    }
    int64_t busy_ns = within_makespan(timing, timing->began_ns, orchestrated_ns) - waited_ns;
    timing->orchestrator = (struct role_use){1, 1, MAX(busy_ns, 0)};
    for (uint32_t i = 0; i < recording->schedulers; i++)
        timing->schedulers[i].cores = 1;
}

static gint busiest_first(gconstpointer left, gconstpointer right)
{
    const struct kernel_use *first = left, *second = right;
    if (first->total_ns != second->total_ns)
        return first->total_ns > second->total_ns ? -1 : 1;
    return first->id - second->id;
}

GArray *timing_kernels(const struct timing *timing)
{
    const struct recording *recording = timing->recording;
    g_autofree struct kernel_use *uses = g_new0(struct kernel_use, RT_KERNELS_MAX);
    for (uint32_t core = 0; core < RT_CORES_MAX; core++)
        for (guint i = 0; i < recording->subtasks[core]->len; i++) {
            const struct subtask *subtask =
                &g_array_index(recording->subtasks[core], struct subtask, i);
            if (!subtask_ran(subtask) || subtask_kernel(recording, subtask) == RT_NO_KERNEL)
                continue;
            struct kernel_use *use = &uses[subtask_kernel(recording, subtask)];
            use->subtasks++;
            use->longest_ns = MAX(use->longest_ns, subtask->ended_ns - subtask->started_ns);
            add_time(&use->total_ns, subtask->ended_ns - subtask->started_ns);
        }
    GArray *kernels = g_array_new(false, false, sizeof(struct kernel_use));
    for (int32_t id = 0; id < RT_KERNELS_MAX; id++) {
        uses[id].id = id;
        uses[id].name = recording->kernel_names[id] ? recording->kernel_names[id] : "kernel";
        if (uses[id].subtasks > 0)
            g_array_append_val(kernels, uses[id]);
    }
    g_array_sort(kernels, busiest_first);
    return kernels;
}

struct timing *timing_of_run(const struct run_result *run)
{
    struct recording *recording = recording_read(run);
    if (!recording)
        return NULL;
    struct timing *timing = g_new(struct timing, 1);
    *timing = (struct timing){
        .recording = recording,
        .graph = task_graph_of(recording),
        .path = g_array_new(false, false, sizeof(struct path_stretch)),
        .path_kernels = g_array_new(false, false, sizeof(struct path_kernel)),
    };
    for (uint32_t core = 0; core < recording->clusters * RT_LANES; core++)
        add_core(timing, core);
    add_aicpu_threads(timing);
    if (timing->subtasks > 0)
        timing_trace_path(timing);
    return timing;
}

void timing_free(struct timing *timing)
{
    if (!timing)
        return;
    g_array_unref(timing->path);
    g_array_unref(timing->path_kernels);
    task_graph_free(timing->graph);
    recording_free(timing->recording);
    g_free(timing);
}
