/* Makes up one task. */
#include "host/workloads/random/graph.h"

enum {
    USES_MAX = 3,
    OUTPUTS_MAX = 2,
    ARGUMENTS_MAX = USES_MAX + OUTPUTS_MAX + 1,
    DEPENDENCIES_MAX = USES_MAX * (RANDOM_HISTORY_MAX + 1) + 2,
    /* A reused heap address can match the records of tasks that have not yet retired. */
    SPARE_EDGES = 1,
};

struct draft {
    struct rt_task task;
    struct rt_arg arguments[ARGUMENTS_MAX];
    struct rt_tensor views[ARGUMENTS_MAX];
    struct random_buffer *buffers[USES_MAX]; /* of the first arguments */
    uint32_t use_count;
    struct rt_dependency dependencies[DEPENDENCIES_MAX];
    struct random_cost cost;
    bool runs;
};

static uint64_t note_task(struct random_graph *graph, uint64_t task)
{
    graph->recent_tasks[graph->tasks++ % COUNT_OF(graph->recent_tasks)] = task;
    graph->ring_tasks[random_ring(graph)]++;
    if (task == RT_NO_TASK && !rt_is_fatal(graph->rt))
        workload_fail("a submit gave no task, though there was no fatal error");
    return task;
}

uint64_t random_submit(struct random_graph *graph, const struct rt_task *task)
{
    return note_task(graph, rt_submit(graph->rt, task));
}

uint64_t random_allocate(struct random_graph *graph, const struct rt_arg *output)
{
    return note_task(graph, rt_alloc_tensors(graph->rt, output, 1));
}

uint64_t random_allocate_units(struct random_graph *graph, uint32_t units)
{
    struct rt_tensor tensor = stock_output(RT_UINT8, units, RT_HEAP_ALIGNMENT);
    return random_allocate(graph, (struct rt_arg[]){rt_output(&tensor)});
}

struct rt_task random_task_of(uint32_t lanes, int32_t kernel)
{
    struct rt_task task = {.kernels = RT_DUMMY};
    for (uint32_t lane = 0; lane < RT_LANES; lane++)
        if (lanes >> lane & 1)
            task.kernels[lane] = kernel;
    return task;
}

uint32_t random_room(uint32_t lanes)
{
    uint32_t clusters = (uint32_t)setting(HOST_OPTION_CLUSTERS);
    return lanes == RANDOM_AIV || lanes == RANDOM_AIV1 ? 2 * clusters : clusters;
}

uint64_t random_async_predecessor(const struct random_graph *graph)
{
    uint32_t most = (uint32_t)setting(HOST_OPTION_WAITING_TASKS);
    return graph->async_tasks < most ? RT_NO_TASK
                                     : graph->recent_async_tasks[graph->async_tasks % most];
}

void random_note_async(struct random_graph *graph, uint64_t task)
{
    graph->recent_async_tasks[graph->async_tasks++ % setting(HOST_OPTION_WAITING_TASKS)] = task;
}

static bool may_have_conditions(const struct rt_task *task)
{
    for (uint32_t lane = 0; lane < RT_LANES; lane++)
        if (task->kernels[lane] == RANDOM_ASYNC || task->kernels[lane] == RANDOM_CULPRIT)
            return true;
    return false;
}

static struct rt_task pick_shape(struct random_graph *graph)
{
    const struct random_style *style = &graph->style;
    /* A dummy, lone cores more often, and every mix. */
    uint32_t lanes = RANDOM_PICK(graph, uint32_t, 0, 1, 1, 1, 2, 2, 2, 4, 3, 5, 6, 7);
    if (style->lanes && !random_one_in(graph, 8))
        lanes = style->lanes;
    bool async = random_one_in(graph, style->async_odds);
    struct rt_task task = random_task_of(lanes, async ? RANDOM_ASYNC : style->kernel);
    for (uint32_t lane = 0; lane < RT_LANES; lane++)
        if (lanes >> lane & 1 && task.kernels[lane] == RT_NO_KERNEL)
            task.kernels[lane] = (int32_t)random_below(graph, RANDOM_SLOW + 1);
    task.allow_early_resolve = random_one_in(graph, style->early_odds);
    if (!lanes || !random_one_in(graph, style->blocks_odds))
        return task;
    task.sync_start = random_one_in(graph, 2);
    task.block_count = 1 + random_below(graph, random_room(lanes) + (task.sync_start ? 0 : 2));
    if (async && task.block_count > 2)
        task.block_count = 2;
    return task;
}

static struct rt_tensor pick_view(struct random_graph *graph, const struct rt_tensor *whole)
{
    enum { HALF = RANDOM_SIDE / 2 };
    uint32_t row = random_below(graph, 3) * HALF / 2;
    uint32_t column = random_below(graph, 2) * HALF;
    struct rt_tensor tile =
        rt_tensor_window(whole, (uint32_t[]){row, column}, (uint32_t[]){HALF, HALF});
    switch (random_below(graph, 10)) {
    case 0:
    case 1:
        return *whole;
    case 2:
        return stock_rows(whole, row, HALF);
    case 3:
        return rt_tensor_slice(whole, column / HALF, row % HALF / 2, RANDOM_SIDE, 2);
    case 4:
        return rt_tensor_transpose(&tile, 0, 1);
    case 5: {
        struct rt_tensor rows = stock_rows(whole, row, HALF);
        struct rt_tensor cube = rt_tensor_reshape(&rows, 3, (uint32_t[]){HALF, 2, HALF});
        return rt_tensor_permute(&cube, (uint32_t[]){1, 0, 2});
    }
    default:
        return tile;
    }
}

static void depend_on(struct draft *draft, uint64_t task, bool wait_only)
{
    draft->dependencies[draft->task.dependency_count++] = (struct rt_dependency){task, wait_only};
    draft->cost.edges++;
}

/* Adds the edges that the runtime will not derive, and counts those that it may. */
static void order_use(struct random_graph *graph, struct draft *draft,
                      const struct random_buffer *buffer, const struct rt_arg *argument)
{
    bool manual_scope = graph->manual[graph->depth];
    bool tracked = !manual_scope && !argument->tensor->manual_dep;
    bool looks_up = tracked && (argument->kind == RT_INPUT || argument->kind == RT_INOUT);
    bool writes = argument->kind == RT_INOUT || argument->kind == RT_OUTPUT_EXISTING;
    if (buffer->whole.creator != RT_NO_TASK && manual_scope)
        depend_on(draft, buffer->whole.creator, false);
    else if (buffer->whole.creator != RT_NO_TASK)
        draft->cost.edges++;
    draft->cost.edges += looks_up ? buffer->recorded_writes : 0;
    draft->cost.records += tracked && writes;

    for (uint32_t i = 0; i < buffer->history_count && argument->kind != RT_NO_DEP; i++) {
        const struct random_access *earlier = &buffer->history[i];
        bool derived = looks_up && earlier->writes && earlier->tracked;
        if ((writes || earlier->writes) && !derived &&
            rt_tensor_overlap(argument->tensor, &earlier->view) != RT_DISJOINT)
            depend_on(draft, earlier->task, random_one_in(graph, 2));
    }
}

static struct rt_arg *add_argument(struct draft *draft, enum rt_arg_kind kind,
                                   struct rt_tensor view)
{
    uint32_t index = draft->task.arg_count++;
    draft->views[index] = view;
    draft->arguments[index] = rt_argument(kind, &draft->views[index]);
    return &draft->arguments[index];
}

static void add_use(struct random_graph *graph, struct draft *draft)
{
    static const enum rt_arg_kind kinds[] = {RT_INPUT, RT_INPUT, RT_INPUT,           RT_INOUT,
                                             RT_INOUT, RT_INOUT, RT_OUTPUT_EXISTING, RT_NO_DEP};
    struct random_buffer *buffer = &graph->buffers[random_below(graph, graph->buffer_count)];
    for (uint32_t i = 0; i < draft->use_count; i++) {
        if (draft->buffers[i] == buffer)
            return;
    }
    struct rt_tensor view = buffer->whole;
    enum rt_arg_kind kind = RT_INOUT;
    if (buffer->history_count < RANDOM_HISTORY_MAX) {
        view = pick_view(graph, &buffer->whole);
        view.manual_dep = random_one_in(graph, 12);
        kind = kinds[random_below(graph, COUNT_OF(kinds))];
    } else if (!draft->runs) {
        return;
    }
    draft->buffers[draft->use_count++] = buffer;
    order_use(graph, draft, buffer, add_argument(draft, kind, view));
}

static void add_outputs(struct random_graph *graph, struct draft *draft)
{
    for (uint32_t i = 0; i < OUTPUTS_MAX && random_one_in(graph, 3); i++) {
        struct rt_tensor output = stock_output(RT_FLOAT32, RANDOM_SIDE, RANDOM_SIDE);
        add_argument(draft, RT_OUTPUT, output);
        draft->cost.heap_bytes += RT_HEAP_ALIGNMENT;
    }
}

static void remember_use(const struct random_graph *graph, struct random_buffer *buffer,
                         const struct rt_arg *argument, uint64_t task)
{
    if (argument->kind == RT_NO_DEP)
        return;
    bool tracked = !graph->manual[graph->depth] && !argument->tensor->manual_dep;
    bool writes = argument->kind != RT_INPUT;
    if (buffer->history_count == RANDOM_HISTORY_MAX)
        buffer->history_count = 0;
    buffer->history[buffer->history_count++] =
        (struct random_access){*argument->tensor, task, writes, tracked};
    buffer->recorded_writes += tracked && writes;
}

static void add_dependencies(struct random_graph *graph, struct draft *draft)
{
    uint32_t recent = COUNT_OF(graph->recent_tasks);
    uint32_t back = random_one_in(graph, 2) ? 1 : 1 + random_below(graph, recent);
    if (random_one_in(graph, graph->style.chain_odds) && back <= graph->tasks)
        depend_on(draft, graph->recent_tasks[(graph->tasks - back) % recent],
                  random_one_in(graph, 2));
    if (may_have_conditions(&draft->task) && random_async_predecessor(graph) != RT_NO_TASK)
        depend_on(draft, random_async_predecessor(graph), true);
}

static void submit_draft(struct random_graph *graph, struct draft *draft, uint64_t *task)
{
    uint64_t scalars[] = {graph->state, ~graph->state};
    draft->task.scalars = scalars;
    draft->task.scalar_count = random_below(graph, COUNT_OF(scalars) + 1);
    *task = random_submit(graph, &draft->task);
    draft->task.scalars = NULL;
    if (may_have_conditions(&draft->task))
        random_note_async(graph, *task);
    for (uint32_t i = 0; i < draft->task.arg_count; i++) {
        if (i < draft->use_count)
            remember_use(graph, draft->buffers[i], &draft->arguments[i], *task);
        else if (draft->arguments[i].kind == RT_OUTPUT)
            random_add_buffer(graph, &draft->views[i]);
    }
}

static bool try_submit(struct random_graph *graph, const struct rt_task *shape,
                       const struct random_guard *guard, uint64_t *task)
{
    struct draft draft;
    draft.task = *shape;
    draft.task.args = draft.arguments;
    draft.task.dependencies = draft.dependencies;
    draft.use_count = 0;
    draft.cost = (struct random_cost){.tasks = 1};
    const int32_t *kernels = shape->kernels;
    bool dummy = kernels[0] < 0 && kernels[1] < 0 && kernels[2] < 0;
    if (dummy)
        guard = NULL;
    draft.runs = !dummy && (!guard || guard->outcome == WORKLOAD_MUST_RUN);

    for (uint32_t uses = random_below(graph, USES_MAX + 1); uses > 0; uses--)
        add_use(graph, &draft);
    add_outputs(graph, &draft);
    add_dependencies(graph, &draft);
    if (guard) {
        add_argument(&draft, RT_INPUT, *guard->flag);
        draft.task.predicate = &guard->predicate;
        draft.cost.edges++;
    }
    draft.cost.edges += draft.task.arg_count > 0 ? SPARE_EDGES : 0;
    if (!random_reserve(graph, draft.cost))
        return false;
    if (guard)
        workload_describe_task(&(struct workload_task){.outcome = guard->outcome});
    submit_draft(graph, &draft, task);
    return true;
}

bool random_submit_any(struct random_graph *graph, const struct random_guard *guard)
{
    struct rt_task shape = pick_shape(graph);
    return try_submit(graph, &shape, guard, &(uint64_t){0});
}

uint64_t random_submit_like(struct random_graph *graph, const struct rt_task *shape)
{
    uint64_t task = RT_NO_TASK;
    while (!try_submit(graph, shape, NULL, &task)) {
        workload_compute(RANDOM_STEP_NS);
        random_renew_scope(graph);
    }
    return task;
}
