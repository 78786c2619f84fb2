/* Walks back from the last kernel to end. Each task leads on to the producer that completed last,
 * or to the orchestrator if its submit came later still.
 *
 * Waiting is put down to what the device lacked at that moment. A ring that is full because every
 * AIC is busy would be no better for being larger, so that time counts for the AICs. */
#include "workload/timing/timing.h"

/* What the walk needs to know of a task. */
struct task_facts {
    uint32_t gate; /* the producer that made it ready, or NO_INDEX if its submit did */
    int64_t ready_ns, dispatched_ns, finished_ns; /* the latest of its subtasks' */
    int64_t longest_ns, chain_ns;                 /* of a subtask; of the chain that leads to it */
    struct path_kernel last;                      /* the subtask that ended last, if any */
    int64_t core_free_ns;                         /* when the kernel before that one ended */
};

enum { BACKLOG = CORE_KINDS, LEVELS };

/* From this time on: how many cores of each kind hold a subtask, and how many ready tasks wait. */
struct load {
    int64_t time_ns;
    int32_t levels[LEVELS];
};

struct walk {
    struct timing *timing;
    struct task_facts *tasks;
    GArray *loads;
    guint load;        /* the latest that begins before the cursor */
    int64_t cursor_ns; /* all after it has been put down to something */
};

/* How to judge a stretch of waiting. */
struct waiter {
    uint32_t needs[CORE_KINDS]; /* it lacks cores of a kind while fewer than these are free */
    bool needs_scheduler;
    enum bottleneck otherwise;
    uint32_t ring;
};

static void add_span(GArray *loads, uint32_t level, int64_t from_ns, int64_t to_ns)
{
    if (from_ns >= to_ns)
        return;
    struct load changes[] = {{.time_ns = from_ns}, {.time_ns = to_ns}};
    changes[0].levels[level] = 1;
    changes[1].levels[level] = -1;
    g_array_append_vals(loads, changes, G_N_ELEMENTS(changes));
}

static void read_core(struct walk *walk, uint32_t core)
{
    const struct recording *recording = walk->timing->recording;
    int64_t free_ns = 0;
    for (guint i = 0; i < recording->subtasks[core]->len; i++) {
        const struct subtask *subtask =
            &g_array_index(recording->subtasks[core], struct subtask, i);
        if (!subtask_ran(subtask))
            continue;
        struct task_facts *task = &walk->tasks[subtask->task];
        int64_t dispatched_ns = MIN(subtask->dispatched_ns, subtask->started_ns);
        task->dispatched_ns = MAX(task->dispatched_ns, dispatched_ns);
        task->finished_ns = MAX(task->finished_ns, subtask->finished_ns);
        task->longest_ns = MAX(task->longest_ns, subtask->ended_ns - subtask->started_ns);
        if (!task->last.subtask || subtask->ended_ns > task->last.subtask->ended_ns) {
            task->last = (struct path_kernel){subtask, core};
            task->core_free_ns = free_ns;
        }
        add_span(walk->loads, kind_of_core(recording, core), MAX(dispatched_ns, free_ns),
                 subtask->ended_ns);
        free_ns = MAX(free_ns, subtask->ended_ns);
    }
}

static void read_tasks(struct walk *walk)
{
    struct timing *timing = walk->timing;
    const struct task_graph *graph = timing->graph;
    const struct graph_edge *edge = graph->edges, *end = edge ? edge + graph->edge_count : NULL;
    for (uint32_t i = 0; i < graph->task_count; i++) {
        struct task_facts *task = &walk->tasks[i];
        task->gate = NO_INDEX;
        task->ready_ns = graph->tasks[i].submitted_ns;
        for (; edge != end && edge->consumer == i; edge++) {
            task->chain_ns = MAX(task->chain_ns, walk->tasks[edge->producer].chain_ns);
            if (graph->tasks[edge->producer].ended_ns > task->ready_ns) {
                task->gate = edge->producer;
                task->ready_ns = graph->tasks[edge->producer].ended_ns;
            }
        }
        task->chain_ns += MIN(task->longest_ns, INT64_MAX - task->chain_ns);
        timing->longest_chain_ns = MAX(timing->longest_chain_ns, task->chain_ns);
        add_span(walk->loads, BACKLOG, task->ready_ns,
                 task->last.subtask ? task->dispatched_ns : graph->tasks[i].ended_ns);
    }
}

static gint compare_loads(gconstpointer left, gconstpointer right)
{
    const struct load *first = left, *second = right;
    return (first->time_ns > second->time_ns) - (first->time_ns < second->time_ns);
}

/* Turns the changes into running totals. */
static void sum_loads(struct walk *walk)
{
    struct load at_first = {.time_ns = INT64_MIN};
    g_array_append_val(walk->loads, at_first);
    g_array_sort(walk->loads, compare_loads);
    struct load *loads = &g_array_index(walk->loads, struct load, 0);
    for (guint i = 1; i < walk->loads->len; i++)
        for (uint32_t level = 0; level < LEVELS; level++)
            loads[i].levels[level] += loads[i - 1].levels[level];
    walk->load = walk->loads->len - 1;
}

static enum bottleneck judge(const struct timing *timing, const struct load *load,
                             const struct waiter *waiter)
{
    bool lacks[CORE_KINDS];
    for (uint32_t kind = 0; kind < CORE_KINDS; kind++)
        lacks[kind] =
            timing->cores[kind].cores - (uint32_t)load->levels[kind] < waiter->needs[kind];
    if (lacks[CORE_AIC] && lacks[CORE_AIV])
        lacks[CORE_AIC] = timing_use(timing, &timing->cores[CORE_AIC]) >=
                          timing_use(timing, &timing->cores[CORE_AIV]);
    if (lacks[CORE_AIC] || lacks[CORE_AIV])
        return lacks[CORE_AIC] ? BOTTLENECK_AIC : BOTTLENECK_AIV;
    /* Each scheduler may be dealing with one. Any more are in a queue. */
    if (waiter->needs_scheduler && load->levels[BACKLOG] > (int32_t)timing->recording->schedulers)
        return BOTTLENECK_SCHEDULERS;
    return waiter->otherwise;
}

static void go_back_to(struct walk *walk, int64_t time_ns, struct waiter waiter)
{
    struct timing *timing = walk->timing;
    const struct load *loads = &g_array_index(walk->loads, struct load, 0);
    for (time_ns = MAX(time_ns, timing->began_ns); walk->cursor_ns > time_ns;) {
        while (loads[walk->load].time_ns >= walk->cursor_ns)
            walk->load--;
        struct path_stretch stretch = {MAX(loads[walk->load].time_ns, time_ns), walk->cursor_ns,
                                       judge(timing, &loads[walk->load], &waiter)};
        walk->cursor_ns = stretch.from_ns;
        timing->path_ns[stretch.cause] += stretch.to_ns - stretch.from_ns;
        if (stretch.cause >= BOTTLENECK_TASK_WINDOW && stretch.cause <= BOTTLENECK_DEP_POOL)
            timing->ring_wait_ns[waiter.ring] += stretch.to_ns - stretch.from_ns;

        GArray *path = timing->path;
        if (path->len > 0 &&
            g_array_index(path, struct path_stretch, path->len - 1).cause == stretch.cause)
            g_array_index(path, struct path_stretch, path->len - 1).from_ns = stretch.from_ns;
        else
            g_array_append_val(path, stretch);
    }
}

static struct waiter waiter_for_cores(const struct recording *recording, uint32_t index)
{
    const struct submit *task = submit_at(&recording->submits, index);
    uint32_t at_once = times_at(recording, index)->sync_start ? task->blocks : 1;
    uint32_t aics = task->kernels[RT_LANE_AIC] != RT_NO_KERNEL;
    return (struct waiter){.needs = {aics * at_once, (lanes_used(task->kernels) - aics) * at_once},
                           .needs_scheduler = true,
                           .otherwise = BOTTLENECK_LATENCY};
}

/* From its completion back to when it became ready. */
static void walk_task(struct walk *walk, uint32_t index)
{
    const struct recording *recording = walk->timing->recording;
    const struct task_facts *task = &walk->tasks[index];
    const struct subtask *last = task->last.subtask;
    if (last) {
        struct waiter working = {.otherwise = BOTTLENECK_DEPENDENCIES};
        struct waiter pending = {.otherwise = BOTTLENECK_PENDING_SLOTS};
        pending.needs[kind_of_core(recording, task->last.core)] = 1;
        int64_t placed_ns = MAX(task->ready_ns, MIN(last->dispatched_ns, last->started_ns));

        go_back_to(walk, task->finished_ns, working); /* its async conditions */
        go_back_to(walk, last->ended_ns,
                   (struct waiter){.needs_scheduler = true, .otherwise = BOTTLENECK_LATENCY});
        go_back_to(walk, last->started_ns, working);
        go_back_to(walk, MAX(placed_ns, task->core_free_ns),
                   (struct waiter){.otherwise = BOTTLENECK_LATENCY});
        go_back_to(walk, placed_ns, pending);
        g_array_append_val(walk->timing->path_kernels, task->last);
    }
    go_back_to(walk, task->ready_ns, waiter_for_cores(recording, index));
}

static void walk_orchestrator(struct walk *walk)
{
    static const enum bottleneck causes[RECORD_PHASE_KINDS] = {
        [RECORD_PHASE_AWAIT_TENSOR] = BOTTLENECK_TENSOR_ACCESS,
        [RECORD_PHASE_AWAIT_TASK_WINDOW] = BOTTLENECK_TASK_WINDOW,
        [RECORD_PHASE_AWAIT_HEAP] = BOTTLENECK_HEAP,
        [RECORD_PHASE_AWAIT_DEP_POOL] = BOTTLENECK_DEP_POOL,
        [RECORD_PHASE_AWAIT_TENSORMAP] = BOTTLENECK_TENSORMAP,
    };
    const struct waiter working = {{1, 1}, true, BOTTLENECK_ORCHESTRATOR, 0};
    const GArray *phases = walk->timing->recording->phases;
    for (guint i = phases->len; i-- > 0;) {
        const struct record_phase *phase = &g_array_index(phases, struct record_phase, i);
        if (phase->kind < RECORD_PHASE_AWAIT_TENSOR)
            continue;
        go_back_to(walk, phase->header.time_ns, working);
        go_back_to(walk, phase->began_ns,
                   (struct waiter){{1, 1}, true, causes[phase->kind], phase->ring});
    }
    go_back_to(walk, walk->timing->began_ns, working);
}

static uint32_t last_task(const struct walk *walk)
{
    uint32_t task = walk->timing->graph->task_count - 1;
    while (!walk->tasks[task].last.subtask ||
           walk->tasks[task].last.subtask->ended_ns != walk->timing->ended_ns)
        task--;
    return task;
}

static void reverse(GArray **array)
{
    guint size = g_array_get_element_size(*array);
    GArray *reversed = g_array_sized_new(false, false, size, (*array)->len);
    for (size_t i = (*array)->len; i-- > 0;)
        g_array_append_vals(reversed, (*array)->data + i * size, 1);
    g_array_unref(*array);
    *array = reversed;
}

void timing_trace_path(struct timing *timing)
{
    g_autofree struct task_facts *tasks = g_new0(struct task_facts, timing->graph->task_count);
    g_autoptr(GArray) loads = g_array_new(false, false, sizeof(struct load));
    struct walk walk = {timing, tasks, loads, 0, timing->ended_ns};
    for (uint32_t core = 0; core < timing->recording->clusters * RT_LANES; core++)
        read_core(&walk, core);
    read_tasks(&walk);
    sum_loads(&walk);

    for (uint32_t task = last_task(&walk); task != NO_INDEX; task = tasks[task].gate)
        walk_task(&walk, task);
    walk_orchestrator(&walk);
    reverse(&timing->path);
    reverse(&timing->path_kernels);
    for (enum bottleneck cause = 0; cause < BOTTLENECK_COUNT; cause++)
        if (timing->path_ns[cause] > timing->path_ns[timing->bottleneck])
            timing->bottleneck = cause;
}
