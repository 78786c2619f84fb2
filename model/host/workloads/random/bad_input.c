/* Calls and configurations that the runtime must refuse, each by the narrowest margin. */
#include "host/workloads/random/errors.h"

/* A good task with every kind of list, which has room to be overrun. */
struct bad_task {
    struct rt_task task;
    struct rt_tensor output, input;
    struct rt_arg arguments[RT_TENSORS_MAX + 1];
    uint64_t scalars[RT_SCALARS_MAX + 1];
    struct rt_dependency dependency;
    struct rt_predicate predicate;
};

static void prepare_task(const struct random_graph *graph, struct bad_task *bad)
{
    *bad = (struct bad_task){
        .task = {RT_AIV(RANDOM_QUICK), .args = bad->arguments, .arg_count = 2,
                 .scalars = bad->scalars, .scalar_count = 1, .dependencies = &bad->dependency},
        .output = graph->buffers[0].whole,
        .input = graph->buffers[0].whole,
        .predicate = {.tensor = &graph->buffers[0].whole},
    };
    for (uint32_t i = 0; i < COUNT_OF(bad->arguments); i++)
        bad->arguments[i] = i == 0 ? rt_output(&bad->output) : rt_no_dep(&bad->input);
}

/* The id that a ring's next task will have, or the first of a ring that does not exist. */
static uint64_t unborn_task(struct random_graph *graph)
{
    uint32_t ring = random_below(graph, RT_RINGS + 1);
    return (uint64_t)ring << 32 | (ring < RT_RINGS ? graph->ring_tasks[ring] : 0);
}

static void spoil_arguments(struct random_graph *graph, struct bad_task *bad)
{
    switch (random_below(graph, 7)) {
    case 0:
        bad->task.arg_count = RT_TENSORS_MAX + 1;
        break;
    case 1:
        bad->task.args = NULL;
        break;
    case 2:
        bad->arguments[1].kind = RT_NO_DEP + 1;
        break;
    case 3:
        bad->arguments[1] = rt_argument(random_one_in(graph, 2) ? RT_INPUT : RT_OUTPUT, NULL);
        break;
    case 4:
        bad->input.offset++;
        break;
    default:
        bad->input.creator = unborn_task(graph);
    }
}

static void spoil_predicate(struct random_graph *graph, struct bad_task *bad)
{
    bad->task.predicate = &bad->predicate;
    if (random_one_in(graph, 2))
        bad->predicate.comparison = RT_LE + 1;
    else
        bad->predicate.indices[random_below(graph, 2)] = RANDOM_SIDE;
}

static void spoil_task(struct random_graph *graph, struct bad_task *bad)
{
    struct rt_task *task = &bad->task;
    uint32_t lane = random_below(graph, RT_LANES);
    switch (random_below(graph, 16)) {
    case 0:
    case 1:
        task->kernels[lane] = RANDOM_PICK(graph, int32_t, RT_NO_KERNEL - 1, RT_KERNELS_MAX);
        break;
    case 2:
        task->block_count = RT_BLOCKS_MAX + 1;
        break;
    case 3:
        task->timing_tag = RT_TIMING_TAGS;
        break;
    case 4:
        task->scalar_count = RT_SCALARS_MAX + 1;
        break;
    case 5:
        task->scalars = NULL;
        break;
    case 6:
    case 7:
        task->dependency_count = 1;
        bad->dependency.task = unborn_task(graph);
        task->dependencies = random_one_in(graph, 2) ? &bad->dependency : NULL;
        break;
    case 8:
    case 9:
        spoil_predicate(graph, bad);
        break;
    default:
        spoil_arguments(graph, bad);
    }
}

static void submit_badly(struct random_graph *graph)
{
    struct bad_task bad;
    prepare_task(graph, &bad);
    spoil_task(graph, &bad);
    bool lists_output = bad.task.args && bad.task.arg_count <= RT_TENSORS_MAX;
    if (rt_submit(graph->rt, &bad.task) != RT_NO_TASK || (lists_output && bad.output.buffer != 0))
        workload_fail("a bad submit gave a task, or an output with a buffer");
    if (bad.input.buffer == 0)
        workload_fail("a bad submit took the buffer from a tensor that was no output");
}

static void allocate_badly(struct random_graph *graph)
{
    struct bad_task bad;
    prepare_task(graph, &bad);
    uint32_t count = random_below(graph, 3);
    if (count == 1)
        bad.output.rank = 0;
    rt_alloc_tensors(graph->rt, bad.arguments, count);
}

static void nest_badly(struct random_graph *graph)
{
    struct rt_orchestrator *rt = graph->rt;
    random_enter_depth(graph, 0);
    switch (random_below(graph, 4)) {
    case 0:
        rt_scope_begin(rt, RT_SCOPE_MANUAL + 1);
        break;
    case 1:
        for (uint32_t depth = 0; depth < RT_SCOPE_DEPTH_MAX; depth++)
            rt_scope_begin(rt, RT_SCOPE_AUTO);
        break;
    case 2:
        rt_scope_begin(rt, RT_SCOPE_MANUAL);
        rt_scope_begin(rt, RT_SCOPE_AUTO);
        break;
    default:
        rt_scope_end(rt);
    }
}

static void access_badly(struct random_graph *graph)
{
    struct rt_tensor tensor = stock_output(RT_INT32, RANDOM_SIDE, RANDOM_SIDE);
    uint32_t indices[] = {0, 0};
    if (rt_get_tensor_data(graph->rt, &tensor, indices) != 0 || rt_is_fatal(graph->rt))
        workload_fail("reading a tensor that has no buffer should give 0, and no error");
    tensor = graph->buffers[0].whole;
    if (random_one_in(graph, 2))
        indices[1] = RANDOM_SIDE;
    else
        tensor.creator = unborn_task(graph);
    if (random_one_in(graph, 2))
        rt_get_tensor_data(graph->rt, &tensor, indices);
    else
        rt_set_tensor_data(graph->rt, &tensor, indices, 1);
}

static void start_too_many_blocks(struct random_graph *graph)
{
    uint32_t lanes = 1 + random_below(graph, RANDOM_MIX);
    struct rt_task task = random_task_of(lanes, RANDOM_QUICK);
    task.sync_start = true;
    task.block_count = random_room(lanes) + 1;
    rt_submit(graph->rt, &task);
}

enum rt_error random_call_badly(struct random_graph *graph)
{
    /* With room in the ring, so that a call which is wrongly accepted shows as that. */
    random_enter_depth(graph, 1);
    uint32_t way = random_below(graph, 32);
    if (way < 2) {
        start_too_many_blocks(graph);
        return RT_ERROR_REQUIRE_SYNC_START_INVALID;
    }
    if (way < 3)
        rt_submit(graph->rt, NULL);
    else if (way < 6)
        allocate_badly(graph);
    else if (way < 10)
        nest_badly(graph);
    else if (way < 13)
        access_badly(graph);
    else
        submit_badly(graph);
    return RT_ERROR_INVALID_ARGS;
}

/* --- Configurations --- */

enum { FIELD_CASES = 15 };

/* Sets one field to the last value that is allowed, or with `beyond` 1 to the first that is not. */
static void push_field(struct rt_config *config, uint32_t field, uint32_t ring, uint32_t beyond)
{
    struct rt_ring_config *sizes = &config->rings[ring];
    int64_t *const timeouts[] = {&config->scheduler_timeout_ns, &config->exit_timeout_ns,
                                 &config->reclaim_timeout_ns, &config->tensor_timeout_ns};
    const struct {
        uint32_t *field;
        uint32_t values[2];
    } words[] = {
        {&config->cluster_count, {1, 0}},
        {&config->cluster_count, {RT_CLUSTERS_MAX, RT_CLUSTERS_MAX + 1}},
        {&config->aicpu_thread_count, {2, 1}},
        {&config->aicpu_thread_count, {RT_SCHEDULERS_MAX + 1, RT_SCHEDULERS_MAX + 2}},
        {&sizes->task_window, {4, 2}},
        {&sizes->task_window, {8, 6}},
        {&sizes->task_window, {RT_WINDOW_MAX, 2 * RT_WINDOW_MAX}},
        {&sizes->dep_pool, {4, 3}},
        {&config->tensormap_size, {1, 0}},
        {&config->initial_token, {RT_TOKEN_MAX, RT_TOKEN_MAX + 1}},
        {&config->waiting_tasks_max, {RANDOM_WAITING_MAX, RANDOM_WAITING_MAX + 1}},
    };
    const uint64_t heaps[][2] = {{RT_HEAP_ALIGNMENT, RT_HEAP_ALIGNMENT - 1},
                                 {((uint64_t)1 << 48) - 1, (uint64_t)1 << 48}};
    const int64_t durations[][2] = {{1, 0}, {INT64_MAX / 2, INT64_MAX / 2 + 1}};
    _Static_assert(COUNT_OF(words) + COUNT_OF(heaps) + COUNT_OF(durations) == FIELD_CASES,
                   "each is drawn");
    if (field < COUNT_OF(words))
        *words[field].field = words[field].values[beyond];
    else if (field < COUNT_OF(words) + COUNT_OF(heaps))
        sizes->heap_size = heaps[field % 2][beyond];
    else
        *timeouts[ring] = durations[field % 2][beyond];
}

/* Every bound is asked about, since that is cheap, and one is then tried in a round. */
void random_spoil_config(struct random_graph *graph, struct rt_config *config)
{
    const struct rt_config standard = rt_config_default();
    for (uint32_t field = 0; field < FIELD_CASES; field++) {
        uint32_t ring = random_below(graph, RT_RINGS);
        for (uint32_t beyond = 0; beyond < 2; beyond++) {
            struct rt_config tried = standard;
            push_field(&tried, field, ring, beyond);
            workload_compute(RANDOM_STEP_NS);
            const char *problem = rt_config_problem(&tried);
            if (beyond != (problem != NULL))
                workload_fail("a configuration that is %s",
                              beyond ? "out of range is accepted" : "in range is refused");
        }
    }
    uint32_t field = random_below(graph, FIELD_CASES);
    push_field(config, field, random_below(graph, RT_RINGS), 1);
}
