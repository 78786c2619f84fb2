/* What the orchestrator refuses. Past these checks, no input can make the runtime misbehave. */
#include "core/orchestrator.h"

static bool invalid(struct rt_orchestrator *rt, const char *message)
{
    return rt_refuse(rt, RT_ERROR_INVALID_ARGS, message);
}

static bool was_submitted(const struct rt_orchestrator *rt, uint64_t task)
{
    return RT_TASK_RING(task) < RT_RINGS &&
           RT_TASK_INDEX(task) < rt->stores[RT_TASK_RING(task)].next;
}

static bool check_tensor(struct rt_orchestrator *rt, const struct rt_tensor *tensor, bool is_new)
{
    if (!rt_tensor_is_valid(tensor))
        return invalid(rt, "a tensor is missing, malformed or larger than its buffer");
    if (!is_new && tensor->creator != RT_NO_TASK && !was_submitted(rt, tensor->creator))
        return invalid(rt, "a tensor's creator is no task of this round");
    return true;
}

uint64_t rt_check_element(struct rt_orchestrator *rt, const struct rt_tensor *tensor,
                          const uint32_t *indices)
{
    if (!check_tensor(rt, tensor, false))
        return 0;
    uint64_t address = rt_tensor_element_address(tensor, indices);
    if (tensor->buffer == 0)
        port_log("A tensor that has no buffer is accessed");
    else if (address == 0)
        invalid(rt, "an element's indices lie outside its tensor");
    return address;
}

static bool check_args(struct rt_orchestrator *rt, const struct rt_task *task)
{
    const struct rt_arg *args = task->args;
    uint32_t count = task->arg_count;
    if (count > RT_TENSORS_MAX || (count != 0 && !args))
        return invalid(rt, "a task has too many tensors, or a null list of them");
    if (task->scalar_count > RT_SCALARS_MAX || (task->scalar_count != 0 && !task->scalars))
        return invalid(rt, "a task has too many scalars, or a null list of them");
    for (uint32_t i = 0; i < count; i++) {
        enum rt_arg_kind kind = args[i].kind;
        if ((unsigned)kind > RT_NO_DEP)
            return invalid(rt, "an argument is of an unknown kind");
        if (!check_tensor(rt, args[i].tensor, kind == RT_OUTPUT))
            return false;
    }
    return true;
}

static bool check_dependencies(struct rt_orchestrator *rt, const struct rt_task *task)
{
    if (task->dependency_count != 0 && !task->dependencies)
        return invalid(rt, "a task has a null list of dependencies");
    for (uint32_t i = 0; i < task->dependency_count; i++)
        if (!was_submitted(rt, task->dependencies[i].task))
            return invalid(rt, "a dependency names no earlier task");
    const struct rt_predicate *predicate = task->predicate;
    if (predicate && ((unsigned)predicate->comparison > RT_LE ||
                      rt_tensor_element_address(predicate->tensor, predicate->indices) == 0))
        return invalid(rt, "a predicate names no element, or no comparison");
    return true;
}

static bool check_kernels(struct rt_orchestrator *rt, const struct rt_task *task)
{
    for (uint32_t lane = 0; lane < RT_LANES; lane++) {
        int32_t kernel = task->kernels[lane];
        if (kernel < RT_NO_KERNEL || kernel >= RT_KERNELS_MAX)
            return invalid(rt, "a kernel id is out of range");
    }
    if (task->block_count > RT_BLOCKS_MAX || task->timing_tag >= RT_TIMING_TAGS)
        return invalid(rt, "a block count or a timing tag is out of range");
    if (!task->sync_start)
        return true;
    uint32_t lanes = rt_lanes_of(task);
    uint32_t room =
        lanes == RT_LONE_AIV ? rt_available_aiv_count(rt) : rt_available_cluster_count(rt);
    if (lanes != 0 && task->block_count > room)
        return rt_refuse(rt, RT_ERROR_REQUIRE_SYNC_START_INVALID,
                         "a sync-start task has more blocks than the device can run at once");
    return true;
}

bool rt_check_task(struct rt_orchestrator *rt, const struct rt_task *task)
{
    if (!task)
        return invalid(rt, "a null task is submitted");
    return check_kernels(rt, task) && check_args(rt, task) && check_dependencies(rt, task);
}

bool rt_check_allocation(struct rt_orchestrator *rt, const struct rt_task *task)
{
    if (!check_args(rt, task))
        return false;
    for (uint32_t i = 0; i < task->arg_count; i++)
        if (task->args[i].kind != RT_OUTPUT)
            return invalid(rt, "an allocation has an argument that is no output");
    return task->arg_count != 0 || invalid(rt, "an allocation has no outputs");
}
