#include "support/values.h"
#include "workload/import/traces.h"

struct deps_tensor {
    uint64_t id;
    struct rt_tensor whole; /* it has a shape only in the old layout */
};

struct reader {
    struct deps *deps;
    GHashTable *tensors; /* by id */
};

static bool need_object(const json_t *value, struct problem *problem)
{
    return json_is_object(value) || problem_set(problem, NOWHERE, "this must be an object");
}

/* Leaves the rank 0 if the key is absent. */
static bool read_axes(const json_t *object, const char *key, uint32_t *axes, uint8_t *rank,
                      struct problem *problem)
{
    const json_t *array = json_object_get(object, key);
    if (array && (!json_is_array(array) || json_array_size(array) > RT_RANK_MAX))
        return problem_set(problem, NOWHERE, "%s must be an array of at most %d integers", key,
                           RT_RANK_MAX);
    *rank = (uint8_t)json_array_size(array);
    for (uint32_t axis = 0; axis < *rank; axis++) {
        int64_t value = 0;
        if (!json_take_within(json_array_get(array, axis), key, 0, UINT32_MAX, &value, problem))
            return false;
        axes[axis] = (uint32_t)value;
    }
    return true;
}

/* One that we do not know is taken to be a byte. */
static bool read_type(const json_t *object, uint8_t *type)
{
    int index = json_keyword(json_object_get(object, "dtype"), element_type_names);
    *type = index < 0 ? RT_UINT8 : (uint8_t)index;
    return index >= 0;
}

static bool read_view(const json_t *object, struct deps_arg *arg, struct problem *problem)
{
    struct rt_tensor *view = &arg->view;
    int64_t offset = 0;
    uint8_t stride_count = 0;
    arg->has_type = read_type(object, &view->type);
    arg->has_corner = !json_object_get(object, "strides");
    const char *strides_key = arg->has_corner ? "offset" : "strides";
    if (!json_take_bits(json_object_get(object, "tensor_id"), "tensor_id", &arg->tensor_id,
                        problem) ||
        !read_axes(object, "shape", view->shape, &view->rank, problem) ||
        !read_axes(object, strides_key, view->strides, &stride_count, problem) ||
        !json_take_optional(object, "start_offset", 0, TENSOR_BYTES_MAX, &offset, problem))
        return false;
    view->offset = (uint64_t)offset;
    if (!json_object_get(object, "shape"))
        return problem_set(problem, NOWHERE, "shape is missing");
    return stride_count == view->rank || (arg->has_corner && stride_count == 0) ||
           problem_set(problem, NOWHERE, "shape and %s differ in length", strides_key);
}

static bool read_arg(struct deps *deps, const json_t *object, int64_t position,
                     struct problem *problem)
{
    if (!need_object(object, problem) ||
        !json_take_optional(object, "idx", 0, RT_TENSORS_MAX - 1, &position, problem))
        return false;
    const json_t *type = json_object_get(object, "type");
    int kind = json_keyword(type, upstream_argument_names);
    if (json_keyword(type, (const char *const[]){"NO_DEP", NULL}) == 0)
        kind = RT_NO_DEP;
    if (kind < 0)
        return json_is_string(type)
                   ? problem_unknown(problem, NOWHERE, "argument type", json_string_value(type),
                                     upstream_argument_names)
                   : problem_set(problem, NOWHERE, "type is missing, or is no string");
    struct deps_arg arg = {.kind = (enum rt_arg_kind)kind, .position = (uint32_t)position};
    if (arg.kind != RT_OUTPUT && !read_view(object, &arg, problem))
        return false;
    g_array_append_val(deps->args, arg);
    return true;
}

static bool read_args(struct deps *deps, const json_t *args, struct deps_task *task,
                      struct problem *problem)
{
    if (args && !json_is_null(args) &&
        (!json_is_array(args) || json_array_size(args) > RT_TENSORS_MAX))
        return problem_set(problem, NOWHERE, "args must be an array of at most %d tensors",
                           RT_TENSORS_MAX);
    task->first_arg = deps->args->len;
    task->arg_count = (uint32_t)json_array_size(args);
    for (uint32_t i = 0; i < task->arg_count; i++)
        if (!read_arg(deps, json_array_get(args, i), i, problem))
            return problem_within(problem, NOWHERE, "args[%u]", i);
    return true;
}

static bool read_kernels(const json_t *ids, struct deps_task *task, struct problem *problem)
{
    task->has_kernels = json_array_size(ids) == RT_LANES;
    for (uint32_t lane = 0; lane < RT_LANES; lane++) {
        int64_t id = RT_NO_KERNEL;
        if (task->has_kernels && !json_take_within(json_array_get(ids, lane), "a kernel id",
                                                   RT_NO_KERNEL, RT_KERNELS_MAX - 1, &id, problem))
            return false;
        task->kernels[lane] = (int32_t)id;
    }
    return true;
}

static bool read_modes(const json_t *object, struct deps_task *task, struct problem *problem)
{
    const json_t *scope = json_object_get(object, "scope");
    int mode = json_keyword(scope, (const char *const[]){"auto", "manual", NULL});
    if (mode < 0 && scope && !json_is_null(scope))
        return problem_set(problem, NOWHERE, "scope must be \"auto\" or \"manual\"");
    task->manual = mode == RT_SCOPE_MANUAL;

    const json_t *early = json_object_get(object, "early_dispatch");
    int64_t on = json_is_true(early);
    if (json_is_string(early) &&
        !parse_value(json_string_value(early), VALUE_SWITCH, RANGE(0, 1), &on, problem))
        return problem_within(problem, NOWHERE, "early_dispatch");
    task->early_dispatch = on || json_number_value(early) != 0;
    return true;
}

static bool read_task(void *context, const json_t *object, struct problem *problem)
{
    struct deps *deps = ((struct reader *)context)->deps;
    struct deps_task task = {0};
    int64_t blocks = 0;
    if (!need_object(object, problem) ||
        !json_take_bits(json_object_get(object, "task_id"), "task_id", &task.id, problem) ||
        !read_modes(object, &task, problem) ||
        !read_kernels(json_object_get(object, "kernel_ids"), &task, problem) ||
        !json_take_optional(object, "block_num", 1, RT_BLOCKS_MAX, &blocks, problem) ||
        !read_args(deps, json_object_get(object, "args"), &task, problem))
        return false;
    if (deps->tasks->len == TASKS_MAX)
        return problem_set(problem, NOWHERE, "a workload has at most %s tasks",
                           format_count(TASKS_MAX).text);
    task.blocks = (uint32_t)blocks;
    g_array_append_val(deps->tasks, task);
    return true;
}

static bool read_tensor(void *context, const json_t *object, struct problem *problem)
{
    struct reader *reader = context;
    struct deps_tensor tensor = {0};
    struct rt_tensor *whole = &tensor.whole;
    int64_t version = 0, elements = 0;
    if (!need_object(object, problem) ||
        !json_take_bits(json_object_get(object, "tensor_id"), "tensor_id", &tensor.id, problem) ||
        !json_take_bits(json_object_get(object, "buffer_addr"), "buffer_addr", &whole->buffer,
                        problem) ||
        !json_take_optional(object, "version", 0, UINT32_MAX, &version, problem) ||
        !json_take_optional(object, "buffer_numel", 0, TENSOR_BYTES_MAX, &elements, problem) ||
        !read_axes(object, "raw_shapes", whole->shape, &whole->rank, problem))
        return false;
    read_type(object, &whole->type);
    whole->version = (uint32_t)version;
    whole->buffer_size = (uint64_t)elements * rt_type_size(whole->type);
    if (whole->rank > 0)
        whole->buffer_size = rt_tensor_make(0, whole->type, whole->rank, whole->shape).buffer_size;
    if (whole->buffer_size > TENSOR_BYTES_MAX)
        return problem_set(problem, NOWHERE, "a tensor holds at most %s",
                           format_size(TENSOR_BYTES_MAX).text);
    if (!g_hash_table_contains(reader->tensors, &tensor.id))
        g_hash_table_add(reader->tensors, g_memdup2(&tensor, sizeof tensor));
    return true;
}

static bool retains(const json_t *flags)
{
    for (size_t i = 0; i < json_array_size(flags); i++)
        if (json_keyword(json_array_get(flags, i), (const char *const[]){"retain", NULL}) == 0)
            return true;
    return !json_is_array(flags);
}

static bool read_edge(void *context, const json_t *object, struct problem *problem)
{
    struct deps *deps = ((struct reader *)context)->deps;
    if (json_is_array(object)) {
        problem_set(problem, NOWHERE,
                    "this is the first layout of deps.json, version 1, which holds no tasks");
        return problem_remedy(problem, "capture it again with a simpler of 2026-05-13 or later");
    }
    struct deps_edge edge = {.retains = retains(json_object_get(object, "flags"))};
    int64_t arg = -1;
    if (!need_object(object, problem) ||
        !json_take_bits(json_object_get(object, "pred"), "pred", &edge.producer, problem) ||
        !json_take_bits(json_object_get(object, "succ"), "succ", &edge.consumer, problem) ||
        !json_take_optional(object, "arg", -1, RT_TENSORS_MAX - 1, &arg, problem))
        return false;
    const char *const sources[] = {edge_kind_name(EDGE_EXPLICIT), edge_kind_name(EDGE_CREATOR),
                                   edge_kind_name(EDGE_TENSORMAP), NULL};
    int source = json_keyword(json_object_get(object, "source"), sources);
    edge.kind = source < 0 || arg < 0 ? EDGE_EXPLICIT : (enum edge_kind)source;
    edge.arg = edge.kind == EDGE_EXPLICIT ? -1 : (int32_t)arg;
    g_array_append_val(deps->edges, edge);
    return true;
}

static bool refuse_swimlane(void *context, const json_t *value, struct problem *problem)
{
    (void)context;
    (void)value;
    problem_set(problem, NOWHERE, "this is a swimlane file, which holds no graph");
    return problem_remedy(problem, "name deps.json, and give this file with --swimlane");
}

/* The old layout places a view by its corner in the whole tensor. */
static void place_corner(struct rt_tensor *view, const struct rt_tensor *whole)
{
    const uint32_t *lengths = whole->rank == view->rank ? whole->shape : view->shape;
    uint64_t stride = 1;
    for (uint32_t axis = view->rank; axis-- > 0;) {
        view->offset = MIN(view->offset + view->strides[axis] * stride, TENSOR_BYTES_MAX);
        view->strides[axis] = (uint32_t)stride;
        stride = MIN(stride * lengths[axis], UINT32_MAX);
    }
}

static void mend_empty_view(struct deps *deps, struct rt_tensor *view)
{
    bool empty = view->rank == 0;
    view->rank = MAX(view->rank, 1);
    for (uint32_t axis = 0; axis < view->rank; axis++) {
        empty |= view->shape[axis] == 0;
        view->shape[axis] = MAX(view->shape[axis], 1);
    }
    deps->empty_views += empty;
}

static bool join_tensors(const struct reader *reader, const char *path, struct problem *problem)
{
    struct deps *deps = reader->deps;
    for (guint i = 0; i < deps->args->len; i++) {
        struct deps_arg *arg = &g_array_index(deps->args, struct deps_arg, i);
        if (arg->kind == RT_OUTPUT)
            continue;
        const struct deps_tensor *tensor = g_hash_table_lookup(reader->tensors, &arg->tensor_id);
        struct rt_tensor whole = {.buffer = arg->tensor_id, .type = RT_UINT8};
        if (tensor)
            whole = tensor->whole;
        deps->unknown_tensors += !tensor;
        deps->unknown_types += !arg->has_type && whole.type == RT_UINT8;
        if (!arg->has_type)
            arg->view.type = whole.type;
        arg->view.buffer = whole.buffer;
        arg->view.buffer_size = whole.buffer_size;
        arg->view.version = whole.version;
        mend_empty_view(deps, &arg->view);
        if (arg->has_corner)
            place_corner(&arg->view, &whole);
        if (tensor_reach_bytes(&arg->view) > TENSOR_BYTES_MAX)
            return problem_set(problem, IN_FILE(path),
                               "a view of tensor %" G_GUINT64_FORMAT " reaches past %s",
                               arg->tensor_id, format_size(TENSOR_BYTES_MAX).text);
    }
    return true;
}

bool deps_read(const struct trace_file *file, struct deps *deps, struct problem *problem)
{
    enum { HAS_TASKS = 1, HAS_EDGES = 2 };
    static const struct json_member members[] = {
        {"tasks", read_task},
        {"edges", read_edge},
        {"tensors", read_tensor},
        {"aicore_tasks", refuse_swimlane},
        {0},
    };
    *deps = (struct deps){.tasks = g_array_new(false, false, sizeof(struct deps_task)),
                          .args = g_array_new(false, false, sizeof(struct deps_arg)),
                          .edges = g_array_new(false, false, sizeof(struct deps_edge))};
    g_autoptr(GHashTable) tensors =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    struct reader reader = {deps, tensors};
    uint32_t found;
    if (!json_stream(file, members, &reader, &found, problem))
        return false;
    if (!(found & HAS_TASKS) || !(found & HAS_EDGES)) {
        problem_set(problem, IN_FILE(file->path), "this is no deps.json: it has no \"%s\"",
                    found & HAS_TASKS ? "edges" : "tasks");
        return problem_remedy(problem, "upstream writes that file under --enable-dep-gen");
    }
    return join_tensors(&reader, file->path, problem);
}

void deps_clear(struct deps *deps)
{
    g_clear_pointer(&deps->tasks, g_array_unref);
    g_clear_pointer(&deps->args, g_array_unref);
    g_clear_pointer(&deps->edges, g_array_unref);
}
