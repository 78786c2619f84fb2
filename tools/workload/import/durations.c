/* How long each subtask takes: what the swimlane measured, or else what its kernel usually does. */
#include "support/values.h"
#include "workload/import/graph.h"

enum { DEFAULT_DURATION_NS = 2000, DEFAULT_SPREAD_NS = 200, UNMEASURED = -1 };
#define DURATION_MAX_NS 3.6e12
#define TOTAL_MAX_NS 1e18

/* What has been placed so far. */
struct placing {
    uint32_t (*blocks)[RT_LANES];    /* by task */
    GArray *samples[RT_KERNELS_MAX]; /* of int64_t, or NULL */
};

static int64_t whole_ns(double time_ns, double max_ns)
{
    return time_ns > 0 ? (int64_t)MIN(time_ns + 0.5, max_ns) : 0;
}

static gint compare_starts(gconstpointer left, gconstpointer right)
{
    const struct core_row *first = left, *second = right;
    return (first->start > second->start) - (first->start < second->start);
}

static gint compare_durations(gconstpointer left, gconstpointer right)
{
    int64_t first = *(const int64_t *)left, second = *(const int64_t *)right;
    return (first > second) - (first < second);
}

/* A cluster's two AIVs have neighbouring numbers, after all the AICs. A task with one AIV kernel
 * runs it on either. */
static uint32_t lane_of_row(const struct graph *graph, const struct core_row *row,
                            const struct deps_task *task, const uint32_t *placed)
{
    if (row->on_aic)
        return RT_LANE_AIC;
    uint32_t lane = RT_LANE_AIV0 + (row->core - graph->clusters) % 2;
    if (task->kernels[lane] == RT_NO_KERNEL || placed[lane] == task->blocks)
        return RT_LANE_AIV0 + RT_LANE_AIV1 - lane;
    return lane;
}

static int64_t *time_of(const struct node *node, uint32_t block, uint32_t lane)
{
    size_t index = (size_t)block * lanes_used(node->task->kernels);
    for (uint32_t earlier = 0; earlier < lane; earlier++)
        index += node->task->kernels[earlier] != RT_NO_KERNEL;
    return &node->subtask_ns[index];
}

/* Rows name no block, but blocks are dispatched in order. */
static void place_row(struct graph *graph, struct placing *placing, const struct core_row *row)
{
    uint32_t index = find_node(graph, row->task);
    struct node *node = &graph->nodes[index];
    if (!node->subtask_ns) {
        uint32_t count = node->task->blocks * lanes_used(node->task->kernels);
        node->subtask_ns = g_new(int64_t, count);
        for (uint32_t i = 0; i < count; i++)
            node->subtask_ns[i] = UNMEASURED;
    }
    uint32_t lane = lane_of_row(graph, row, node->task, placing->blocks[index]);
    int64_t duration_ns = whole_ns(row->duration, DURATION_MAX_NS);
    *time_of(node, placing->blocks[index][lane]++, lane) = duration_ns;

    GArray **samples = &placing->samples[node->task->kernels[lane]];
    if (!*samples)
        *samples = g_array_new(false, false, sizeof duration_ns);
    g_array_append_val(*samples, duration_ns);
}

static void place_rows(struct graph *graph, struct placing *placing)
{
    GArray *rows = graph->swimlane.rows;
    g_array_sort(rows, compare_starts);
    double first_ns = g_array_index(rows, struct core_row, 0).start;
    double makespan_ns = 0, kernel_ns = 0;
    for (guint i = 0; i < rows->len; i++) {
        const struct core_row *row = &g_array_index(rows, struct core_row, i);
        place_row(graph, placing, row);
        makespan_ns = MAX(makespan_ns, row->start - first_ns + row->duration);
        kernel_ns += row->duration;
    }
    graph->result->is_measured = true;
    graph->result->makespan_ns = whole_ns(makespan_ns, TOTAL_MAX_NS);
    graph->result->kernel_ns = whole_ns(kernel_ns, TOTAL_MAX_NS);
    guess(graph,
          "Kernel times: as the swimlane measured them, for %s. If it is from a5sim, they are host "
          "times and say nothing of hardware.",
          counted(rows->len, "subtask").text);
}

/* A kernel's own time serves only the subtasks that no row shows. */
static void time_kernels(struct graph *graph, struct placing *placing)
{
    uint32_t untimed = 0;
    for (uint32_t id = 0; id < RT_KERNELS_MAX; id++) {
        struct kernel *kernel = &graph->kernels[id];
        g_autoptr(GArray) samples = placing->samples[id];
        if (!samples) {
            kernel->duration_ns = DEFAULT_DURATION_NS;
            kernel->spread_ns = DEFAULT_SPREAD_NS;
            untimed += kernel->used;
            continue;
        }
        g_array_sort(samples, compare_durations);
        kernel->duration_ns = g_array_index(samples, int64_t, (samples->len - 1) / 2);
    }
    if (untimed > 0)
        guess(graph, "Kernel times: %s for %s that no swimlane shows.",
              format_duration(DEFAULT_DURATION_NS).text, counted(untimed, "kernel").text);
}

static void complete_times(struct graph *graph, const struct node *node, uint32_t lane)
{
    const struct kernel *kernel = &graph->kernels[node->task->kernels[lane]];
    int64_t usual_ns = kernel->duration_ns + kernel->spread_ns;
    if (!node->subtask_ns) {
        graph->longest_ns = MAX(graph->longest_ns, usual_ns);
        graph->serial_ns += (double)usual_ns * node->task->blocks;
        return;
    }
    for (uint32_t block = 0; block < node->task->blocks; block++) {
        int64_t *time_ns = time_of(node, block, lane);
        if (*time_ns == UNMEASURED)
            *time_ns = kernel->duration_ns;
        graph->longest_ns = MAX(graph->longest_ns, *time_ns);
        graph->serial_ns += (double)*time_ns;
    }
}

void time_subtasks(struct graph *graph)
{
    struct placing placing = {.blocks = g_malloc0_n(graph->task_count + 1, sizeof *placing.blocks)};
    if (graph->swimlane.rows && graph->swimlane.rows->len > 0)
        place_rows(graph, &placing);
    time_kernels(graph, &placing);
    g_free(placing.blocks);
    for (uint32_t i = 0; i < graph->task_count; i++)
        for (uint32_t lane = 0; lane < RT_LANES; lane++)
            if (graph->nodes[i].task->kernels[lane] != RT_NO_KERNEL)
                complete_times(graph, &graph->nodes[i], lane);
}
