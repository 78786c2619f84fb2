#include "workload/record/submits.h"

#include "core/tensormap.h"

#include <assert.h>

const char *const element_type_names[RT_TYPE_COUNT + 1] = {
    [RT_FLOAT32] = "float32",     [RT_FLOAT16] = "float16", [RT_BFLOAT16] = "bfloat16",
    [RT_INT8] = "int8",           [RT_INT16] = "int16",     [RT_INT32] = "int32",
    [RT_INT64] = "int64",         [RT_UINT8] = "uint8",     [RT_UINT16] = "uint16",
    [RT_UINT32] = "uint32",       [RT_UINT64] = "uint64",   [RT_BOOL] = "bool",
    [RT_FP8E4M3FN] = "fp8e4m3fn", [RT_FP8E8M0] = "fp8e8m0", [RT_FP4E2M1] = "fp4e2m1",
};

const char *const argument_kind_names[ARGUMENT_KINDS + 1] = {
    [RT_INPUT] = "input",   [RT_OUTPUT] = "output",
    [RT_INOUT] = "inout",   [RT_OUTPUT_EXISTING] = "output-existing",
    [RT_NO_DEP] = "no-dep",
};

const char *const upstream_argument_names[ARGUMENT_KINDS + 1] = {
    [RT_INPUT] = "INPUT",    [RT_OUTPUT] = "OUTPUT",
    [RT_INOUT] = "INOUT",    [RT_OUTPUT_EXISTING] = "OUTPUT_EXISTING",
    [RT_NO_DEP] = "UNKNOWN",
};

const char *const lane_names[RT_LANES + 1] = {"aic", "aiv", "aiv1"};

const char *edge_kind_name(enum edge_kind kind)
{
    static const char *const names[] = {
        [EDGE_EXPLICIT] = "explicit", [EDGE_CREATOR] = "creator", [EDGE_TENSORMAP] = "tensormap"};
    return names[kind];
}

bool tensor_is_dense(const struct rt_tensor *tensor)
{
    uint64_t stride = 1;
    for (uint32_t axis = tensor->rank; axis-- > 0; stride *= tensor->shape[axis])
        if (tensor->shape[axis] > 1 && tensor->strides[axis] != stride)
            return false;
    return true;
}

uint64_t tensor_reach_bytes(const struct rt_tensor *tensor)
{
    uint64_t reach = 0;
    bool overflows = __builtin_add_overflow(tensor->offset, 1, &reach);
    for (uint32_t axis = 0; axis < tensor->rank; axis++)
        overflows |= __builtin_add_overflow(
            reach, (uint64_t)(tensor->shape[axis] - 1) * tensor->strides[axis], &reach);
    overflows |= __builtin_mul_overflow(reach, rt_type_size(tensor->type), &reach);
    return overflows ? UINT64_MAX : reach;
}

uint32_t lanes_used(const int32_t kernels[RT_LANES])
{
    uint32_t count = 0;
    for (uint32_t lane = 0; lane < RT_LANES; lane++)
        count += kernels[lane] != RT_NO_KERNEL;
    return count;
}

void submits_init(struct submits *submits)
{
    submits->tasks = g_array_new(false, false, sizeof(struct submit));
    submits->args = g_array_new(false, false, sizeof(struct submit_arg));
    submits->dependencies = g_array_new(false, false, sizeof(struct rt_dependency));
    for (uint32_t ring = 0; ring < RT_RINGS; ring++)
        submits->rings[ring] = g_array_new(false, false, sizeof(uint32_t));
}

void submits_clear(struct submits *submits)
{
    g_array_unref(submits->tasks);
    g_array_unref(submits->args);
    g_array_unref(submits->dependencies);
    for (uint32_t ring = 0; ring < RT_RINGS; ring++)
        g_array_unref(submits->rings[ring]);
}

void submits_add(struct submits *submits, struct submit task)
{
    assert(RT_TASK_RING(task.id) < RT_RINGS);
    GArray *ring = submits->rings[RT_TASK_RING(task.id)];
    assert(RT_TASK_INDEX(task.id) == ring->len);
    g_array_append_val(ring, submits->tasks->len);
    task.first_arg = submits->args->len;
    task.first_dependency = submits->dependencies->len;
    task.arg_count = task.dependency_count = 0;
    g_array_append_val(submits->tasks, task);
}

void submits_add_arg(struct submits *submits, struct submit_arg arg)
{
    submit_at(submits, submits->tasks->len - 1)->arg_count++;
    g_array_append_val(submits->args, arg);
}

void submits_add_dependency(struct submits *submits, struct rt_dependency dependency)
{
    submit_at(submits, submits->tasks->len - 1)->dependency_count++;
    g_array_append_val(submits->dependencies, dependency);
}

uint32_t submits_find(const struct submits *submits, uint64_t id)
{
    if (RT_TASK_RING(id) >= RT_RINGS || RT_TASK_INDEX(id) >= submits->rings[RT_TASK_RING(id)]->len)
        return NO_INDEX;
    return g_array_index(submits->rings[RT_TASK_RING(id)], uint32_t, RT_TASK_INDEX(id));
}

struct derivation {
    const struct submits *submits;
    void (*visit)(void *context, const struct derived_edge *edge);
    void *context;
    uint32_t consumer;
    uint32_t *latest_consumers; /* by producer; task 0 is nobody's consumer */
};

static void report(struct derivation *derivation, uint64_t producer, struct derived_edge edge)
{
    edge.producer = submits_find(derivation->submits, producer);
    edge.consumer = derivation->consumer;
    if (edge.producer >= edge.consumer)
        return;
    edge.first = derivation->latest_consumers[edge.producer] != edge.consumer;
    derivation->latest_consumers[edge.producer] = edge.consumer;
    derivation->visit(derivation->context, &edge);
}

static void report_derived(void *context, uint64_t producer, enum port_edge source, uint32_t index,
                           const struct rt_tensor *written)
{
    report(context, producer,
           (struct derived_edge){.kind = written ? EDGE_TENSORMAP : EDGE_CREATOR,
                                 .retains = !written,
                                 .arg = index,
                                 .written = written,
                                 .covered = source == PORT_EDGE_COVERED});
}

static void derive_task(struct derivation *derivation, struct rt_tensormap *map)
{
    const struct submits *submits = derivation->submits;
    const struct submit *task = submit_at(submits, derivation->consumer);
    for (uint32_t i = 0; i < task->dependency_count; i++) {
        struct rt_dependency dependency =
            g_array_index(submits->dependencies, struct rt_dependency, task->first_dependency + i);
        report(derivation, dependency.task,
               (struct derived_edge){.kind = EDGE_EXPLICIT, .retains = !dependency.wait_only});
    }
    if (task->manual)
        return;

    struct rt_arg args[RT_TENSORS_MAX];
    for (uint32_t i = 0; i < task->arg_count; i++) {
        struct submit_arg *arg = submit_arg_at(submits, derivation->consumer, i);
        args[i] = rt_argument(arg->kind, &arg->tensor);
        rt_tensormap_derive(map, &args[i], i, report_derived, derivation);
    }
    for (uint32_t i = 0; i < task->arg_count; i++)
        if (rt_tensormap_is_write(&args[i]))
            rt_tensormap_record(map, task->id, args[i].tensor);
}

void submits_derive(const struct submits *submits,
                    void (*visit)(void *context, const struct derived_edge *edge), void *context)
{
    g_autofree struct rt_record *records = g_new(struct rt_record, submits->args->len);
    g_autofree struct rt_tensormap *map = g_new0(struct rt_tensormap, 1);
    g_autofree uint32_t *latest_consumers = g_new0(uint32_t, submits->tasks->len);
    map->records = records;
    map->capacity = submits->args->len;
    struct derivation derivation = {submits, visit, context, 0, latest_consumers};
    for (; derivation.consumer < submits->tasks->len; derivation.consumer++)
        derive_task(&derivation, map);
}
