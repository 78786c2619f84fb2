/* Steps that fill the runtime's queues and lists, or go right up to its limits. */
#include "host/workloads/random/graph.h"

/* The large one passes 256 completions, and 64 tasks with conditions. */
enum { BURST_TASKS_MAX = 20, LARGE_BURST_TASKS = 300 };
/* Rings 1 and 2 hold at least three each. */
enum { PRODUCERS = 6, FILLED_POOL_MAX = 40 };

static bool submit_behind(struct random_graph *graph, struct rt_task task, uint64_t gate,
                          bool async)
{
    uint64_t predecessor = async ? random_async_predecessor(graph) : RT_NO_TASK;
    struct rt_dependency dependencies[] = {{gate, random_one_in(graph, 2)}, {predecessor, true}};
    task.dependencies = dependencies;
    task.dependency_count = predecessor == RT_NO_TASK ? 1 : 2;
    if (!random_reserve(graph, (struct random_cost){.tasks = 1, .edges = task.dependency_count}))
        return false;
    uint64_t id = random_submit(graph, &task);
    if (async)
        random_note_async(graph, id);
    return true;
}

/* Like tasks wait for one gate, in as many rings as it takes. So they all go into one queue at
 * once, and end close together. */
bool random_burst(struct random_graph *graph)
{
    if (!random_reserve(graph, (struct random_cost){.tasks = 1}))
        return false;
    struct rt_task gate = random_task_of(RANDOM_AIC, RANDOM_GATE);
    gate.allow_early_resolve = random_one_in(graph, 3);
    uint64_t gate_id = random_submit(graph, &gate);

    uint32_t lanes = RANDOM_PICK(graph, uint32_t, 0, 0, RANDOM_AIC, RANDOM_AIV, RANDOM_AIV);
    int32_t kernel = RANDOM_PICK(graph, int32_t, RANDOM_QUICK, RANDOM_EVEN, RANDOM_ASYNC);
    struct rt_task task = random_task_of(lanes, kernel);
    uint32_t left = graph->large ? LARGE_BURST_TASKS : 1 + random_below(graph, BURST_TASKS_MAX);
    while (left > 0) {
        if (submit_behind(graph, task, gate_id, lanes && kernel == RANDOM_ASYNC))
            left--;
        else if (graph->depth < RT_RINGS - 1)
            random_begin_scope(graph, false);
        else
            break;
    }
    return true;
}

static void pass_most_arguments(struct random_graph *graph)
{
    struct rt_tensor rows[RT_TENSORS_MAX];
    struct rt_arg arguments[RT_TENSORS_MAX];
    uint64_t scalars[RT_SCALARS_MAX];
    for (uint32_t i = 0; i < RT_TENSORS_MAX; i++) {
        rows[i] = graph->buffers[i % 3].whole;
        rows[i].shape[0] = 1;
        rows[i].offset = i % RANDOM_SIDE * RANDOM_SIDE;
        arguments[i] = rt_no_dep(&rows[i]);
        scalars[i % RT_SCALARS_MAX] = graph->state + i;
    }
    random_submit(graph, &(struct rt_task){RT_AIV(RANDOM_LAST), .args = arguments,
                                           .arg_count = RT_TENSORS_MAX, .scalars = scalars,
                                           .scalar_count = RT_SCALARS_MAX});
}

static void register_most_conditions(struct random_graph *graph)
{
    struct rt_dependency predecessor = {random_async_predecessor(graph), true};
    random_note_async(graph,
                      random_submit(graph, &(struct rt_task){
                                               RT_AIC(RANDOM_ASYNC_FULL),
                                               .dependencies = &predecessor,
                                               .dependency_count = predecessor.task != RT_NO_TASK,
                                           }));
}

/* A dummy holds no core, so any number of its blocks can start together. */
static void nest_deepest(struct random_graph *graph)
{
    for (uint32_t depth = graph->depth + 1; depth < RT_SCOPE_DEPTH_MAX; depth++)
        rt_scope_begin(graph->rt, RT_SCOPE_AUTO);
    random_submit(graph,
                  &(struct rt_task){RT_DUMMY, .block_count = RT_BLOCKS_MAX, .sync_start = true});
    for (uint32_t depth = graph->depth + 1; depth < RT_SCOPE_DEPTH_MAX; depth++)
        rt_scope_end(graph->rt);
}

/* The submit ignores an output's old creator, and finds no edge from a task to itself. */
static void name_own_output(struct random_graph *graph)
{
    if (!random_reserve(graph, (struct random_cost){.heap_bytes = RT_HEAP_ALIGNMENT}))
        return;
    struct rt_tensor output = stock_output(RT_INT32, 1, 1);
    bool twice = random_one_in(graph, 2);
    output.creator = twice ? RT_NO_TASK : UINT32_MAX;
    struct rt_arg arguments[] = {rt_output(&output), rt_no_dep(&output)};
    random_submit(graph, &(struct rt_task){RT_AIV(RANDOM_QUICK), .args = arguments,
                                           .arg_count = twice ? 2 : 1});
}

void random_reach_limit(struct random_graph *graph)
{
    if (random_one_in(graph, 3) && random_can_fill_pool(graph)) {
        random_fill_pool(graph, 0);
        return;
    }
    static void (*const limits[])(struct random_graph *) = {
        pass_most_arguments, register_most_conditions, nest_deepest, name_own_output};
    random_enter_depth(graph, RT_RINGS - 1);
    if (random_reserve(graph, (struct random_cost){.tasks = 1, .edges = 1}))
        limits[random_below(graph, COUNT_OF(limits))](graph);
}

bool random_can_fill_pool(const struct random_graph *graph)
{
    uint32_t pool = random_ring_size(HOST_OPTION_DEP_POOL, RT_RINGS - 1);
    uint32_t consumers = random_ring_size(HOST_OPTION_TASK_WINDOW, RT_RINGS - 1) - 1;
    return graph->retires && pool <= FILLED_POOL_MAX && pool < consumers * PRODUCERS;
}

/* A producer that is retained takes an entry even if it has ended. */
void random_fill_pool(struct random_graph *graph, uint32_t extra)
{
    struct rt_dependency producers[PRODUCERS];
    random_enter_depth(graph, 0);
    for (uint32_t i = 0; i < PRODUCERS; i++) {
        if (i % (PRODUCERS / 2) == 0)
            random_begin_scope(graph, false);
        producers[i] = (struct rt_dependency){
            .task = random_submit(graph, &(struct rt_task){.kernels = RT_AIV(RANDOM_MEDIUM)})};
    }
    random_begin_scope(graph, false);
    uint32_t left = random_ring_size(HOST_OPTION_DEP_POOL, RT_RINGS - 1) + extra;
    while (left > 0) {
        uint32_t count = left < PRODUCERS ? left : PRODUCERS;
        random_submit(graph, &(struct rt_task){RT_AIC(RANDOM_QUICK), .dependencies = producers,
                                               .dependency_count = count});
        left -= count;
    }
    random_enter_depth(graph, 0);
}

bool random_can_fill_tensormap(const struct random_graph *graph)
{
    return graph->retires && setting(HOST_OPTION_TENSORMAP) < RT_TENSORS_MAX;
}

void random_fill_tensormap(struct random_graph *graph, uint32_t extra)
{
    uint32_t count = (uint32_t)setting(HOST_OPTION_TENSORMAP) + extra;
    struct rt_tensor matrix = stock_external("rows", RT_FLOAT32, count, RANDOM_SIDE);
    struct rt_tensor rows[RT_TENSORS_MAX];
    struct rt_arg arguments[RT_TENSORS_MAX];
    for (uint32_t i = 0; i < count; i++) {
        rows[i] = stock_rows(&matrix, i, 1);
        arguments[i] = rt_output_existing(&rows[i]);
    }
    random_enter_depth(graph, 1);
    random_submit(graph,
                  &(struct rt_task){RT_AIV(RANDOM_MEDIUM), .args = arguments, .arg_count = count});
    random_end_scope(graph);
}
