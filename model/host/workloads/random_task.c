#include "host/workloads/random.h"

enum {
    USES_MAX = 3,
    OUTPUTS_MAX = 2,
    ARGUMENTS_MAX = USES_MAX + OUTPUTS_MAX + 1,
    DEPENDENCIES_MAX = USES_MAX * (RANDOM_HISTORY_MAX + 1) + 1,
    ASYNC_TASKS_MAX = 48, /* the schedulers can wait for 64 */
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

static void pick_shape(struct random_graph *graph, struct rt_task *task)
{
    /* A bit for each lane: a dummy, lone cores more often, and every mix. */
    static const uint8_t shapes[] = {0, 1, 1, 1, 2, 2, 2, 4, 3, 5, 6, 7};
    uint32_t lanes = shapes[random_below(graph, COUNT_OF(shapes))];
    bool async = lanes && graph->async_tasks < ASYNC_TASKS_MAX && random_one_in(graph, 12);
    graph->async_tasks += async;
    for (uint32_t lane = 0; lane < RT_LANES; lane++) {
        int32_t kernel = async ? RANDOM_ASYNC : (int32_t)random_below(graph, RANDOM_ASYNC);
        task->kernels[lane] = lanes >> lane & 1 ? kernel : RT_NO_KERNEL;
    }
    task->allow_early_resolve = random_one_in(graph, 2);
    if (!lanes || !random_one_in(graph, 3))
        return;
    uint32_t room = lanes == 2 || lanes == 4 ? rt_available_aiv_count(graph->rt)
                                             : rt_available_cluster_count(graph->rt);
    task->sync_start = random_one_in(graph, 2);
    task->block_count = 1 + random_below(graph, task->sync_start ? room : room + 2);
    if (async && task->block_count > 2)
        task->block_count = 2;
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

bool random_submit_task(struct random_graph *graph, const struct random_guard *guard)
{
    struct draft draft;
    draft.task = (struct rt_task){.args = draft.arguments, .dependencies = draft.dependencies};
    draft.use_count = 0;
    draft.cost = (struct random_cost){.tasks = 1};
    pick_shape(graph, &draft.task);
    const int32_t *kernels = draft.task.kernels;
    bool dummy = kernels[0] < 0 && kernels[1] < 0 && kernels[2] < 0;
    if (dummy)
        guard = NULL;
    draft.runs = !dummy && (!guard || guard->outcome == WORKLOAD_MUST_RUN);

    for (uint32_t uses = random_below(graph, USES_MAX + 1); uses > 0; uses--)
        add_use(graph, &draft);
    add_outputs(graph, &draft);
    uint32_t recent = random_below(graph, 4 * COUNT_OF(graph->recent_tasks));
    if (recent < COUNT_OF(graph->recent_tasks) && recent < graph->tasks)
        depend_on(&draft, graph->recent_tasks[recent], random_one_in(graph, 2));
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
    draft.task.scalars = &graph->state;
    draft.task.scalar_count = random_below(graph, 2);
    uint64_t task = rt_submit(graph->rt, &draft.task);
    random_note_task(graph, task);
    for (uint32_t i = 0; i < draft.task.arg_count; i++) {
        if (i < draft.use_count)
            remember_use(graph, draft.buffers[i], &draft.arguments[i], task);
        else if (draft.arguments[i].kind == RT_OUTPUT)
            random_add_buffer(graph, &draft.views[i]);
    }
    return true;
}
