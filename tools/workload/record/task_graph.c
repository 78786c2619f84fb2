#include "workload/record/recording.h"

const char *task_kind_name(enum task_kind kind)
{
    static const char *const names[] = {[TASK_AIC] = "AIC",
                                        [TASK_AIV] = "AIV",
                                        [TASK_MIX] = "MIX",
                                        [TASK_DUMMY] = "dummy",
                                        [TASK_ALLOCATION] = "allocation"};
    return names[kind];
}

const char *task_state_name(enum task_state state)
{
    static const char *const names[] = {[TASK_WAITING] = "waiting",
                                        [TASK_READY] = "ready",
                                        [TASK_RUNNING] = "running",
                                        [TASK_SKIPPED] = "skipped",
                                        [TASK_DONE] = "done"};
    return names[state];
}

static enum task_kind kind_of(const struct submit *task)
{
    uint32_t lanes = lanes_used(task->kernels);
    if (lanes == 0)
        return task->allocation ? TASK_ALLOCATION : TASK_DUMMY;
    if (lanes > 1)
        return TASK_MIX;
    return task->kernels[RT_LANE_AIC] == RT_NO_KERNEL ? TASK_AIV : TASK_AIC;
}

static const char *name_of(const struct recording *recording, const struct submit *task,
                           GStringChunk *names)
{
    g_autoptr(GString) name = g_string_new(NULL);
    for (uint32_t lane = 0; lane < RT_LANES; lane++) {
        int32_t kernel = task->kernels[lane];
        if (kernel == RT_NO_KERNEL)
            continue;
        if (name->len > 0)
            g_string_append_c(name, '+');
        if (recording->kernel_names[kernel])
            g_string_append(name, recording->kernel_names[kernel]);
        else
            g_string_append_printf(name, "kernel %d", kernel);
    }
    return g_string_chunk_insert_const(names,
                                       name->len > 0 ? name->str : task_kind_name(kind_of(task)));
}

static void add_tasks(struct task_graph *graph, const struct recording *recording)
{
    for (uint32_t i = 0; i < graph->task_count; i++) {
        const struct submit *task = submit_at(&recording->submits, i);
        struct task_times times = g_array_index(recording->times, struct task_times, i);
        enum task_state complete = times.skipped ? TASK_SKIPPED : TASK_DONE;
        graph->tasks[i] =
            (struct graph_task){.id = task->id,
                                .name = name_of(recording, task, graph->names),
                                .kind = kind_of(task),
                                .state = times.completed_ns == TASK_NEVER ? TASK_READY : complete,
                                .blocks = task->blocks,
                                .subtasks = task->blocks * lanes_used(task->kernels),
                                .submitted_ns = times.submitted_ns,
                                .started_ns = times.completed_ns,
                                .ended_ns = times.completed_ns};
    }
    for (uint32_t core = 0; core < RT_CORES_MAX; core++)
        for (guint i = 0; i < recording->subtasks[core]->len; i++) {
            struct subtask subtask = g_array_index(recording->subtasks[core], struct subtask, i);
            if (subtask.task == NO_INDEX || subtask.started_ns == TASK_NEVER)
                continue;
            struct graph_task *task = &graph->tasks[subtask.task];
            task->started_ns = MIN(task->started_ns, subtask.started_ns);
            task->subtasks_ended += subtask.ended_ns != TASK_NEVER;
            if (task->state == TASK_READY)
                task->state = TASK_RUNNING;
        }
}

static void collect_edge(void *edges, const struct derived_edge *derived)
{
    struct graph_edge edge = {derived->producer, derived->consumer, derived->kind, false};
    if (derived->first)
        g_array_append_val(edges, edge);
}

static void add_edges(struct task_graph *graph, const struct recording *recording)
{
    GArray *edges = g_array_new(false, false, sizeof(struct graph_edge));
    submits_derive(&recording->submits, collect_edge, edges);
    graph->edge_count = edges->len;
    graph->edges = (struct graph_edge *)(void *)g_array_free(edges, false);
    for (uint32_t i = 0; i < graph->edge_count; i++) {
        struct graph_task *consumer = &graph->tasks[graph->edges[i].consumer];
        if (consumer->state == TASK_READY &&
            graph->tasks[graph->edges[i].producer].ended_ns == TASK_NEVER)
            consumer->state = TASK_WAITING;
    }
}

/* A task that never ended counts as the latest, so in a hang the path runs through the culprit. */
static void mark_critical_path(struct task_graph *graph)
{
    uint32_t task = 0;
    for (uint32_t i = 1; i < graph->task_count; i++)
        if (graph->tasks[i].ended_ns >= graph->tasks[task].ended_ns)
            task = i;
    for (uint32_t unread = graph->edge_count;;) {
        graph->tasks[task].critical = true;
        struct graph_edge *latest = NULL;
        for (; unread > 0 && graph->edges[unread - 1].consumer >= task; unread--) {
            struct graph_edge *edge = &graph->edges[unread - 1];
            if (edge->consumer == task && (!latest || graph->tasks[edge->producer].ended_ns >
                                                          graph->tasks[latest->producer].ended_ns))
                latest = edge;
        }
        if (!latest)
            return;
        latest->critical = true;
        task = latest->producer;
    }
}

struct task_graph *task_graph_of(const struct recording *recording)
{
    if (recording->submits.tasks->len == 0)
        return NULL;
    struct task_graph *graph = g_new0(struct task_graph, 1);
    graph->process = recording->process;
    graph->names = g_string_chunk_new(1024);
    graph->task_count = recording->submits.tasks->len;
    graph->tasks = g_new(struct graph_task, graph->task_count);
    add_tasks(graph, recording);
    add_edges(graph, recording);
    mark_critical_path(graph);
    return graph;
}

struct task_graph *task_graph_of_run(const struct run_result *run)
{
    struct recording *recording = recording_read(run);
    if (!recording)
        return NULL;
    struct task_graph *graph = task_graph_of(recording);
    recording_free(recording);
    return graph;
}

void task_graph_free(struct task_graph *graph)
{
    if (!graph)
        return;
    g_string_chunk_free(graph->names);
    g_free(graph->tasks);
    g_free(graph->edges);
    g_free(graph);
}
