/* The interpreter of scripts. It touches only the orchestrator thread's own data, so none of its
 * accesses needs to be a step. The compiler has checked the bytes. */
#include "host/script.h"

#include "host/workload.h"
#include "port/machine.h"

#include <inttypes.h>
#include <stdlib.h>

/* The task that is being put together. */
struct draft {
    struct rt_task task;
    struct rt_arg args[RT_TENSORS_MAX];
    struct rt_tensor views[RT_TENSORS_MAX];
    struct rt_predicate predicate;
    struct rt_tensor tested;
};

struct script {
    struct rt_orchestrator *rt;
    const uint8_t *next;
    struct rt_tensor *slots;
    struct rt_dependency *dependencies;
    int64_t *next_time; /* in subtask_times */
    struct draft draft;
};

/* Kernels read these after the script has ended. */
static int64_t *subtask_times;

static uint64_t take(struct script *script)
{
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += SCRIPT_DIGIT_BITS) {
        uint8_t digit = *script->next++;
        value |= (uint64_t)(digit % SCRIPT_MORE_DIGITS) << shift;
        if (digit < SCRIPT_MORE_DIGITS)
            return value;
    }
}

static const char *take_text(struct script *script)
{
    const char *text = (const char *)script->next;
    while (*script->next++ != '\0')
        continue;
    return text;
}

static void take_layout(struct script *script, struct rt_tensor *tensor)
{
    tensor->type = (uint8_t)take(script);
    tensor->rank = (uint8_t)take(script);
    for (uint32_t axis = 0; axis < RT_RANK_MAX; axis++) {
        tensor->shape[axis] = axis < tensor->rank ? (uint32_t)take(script) : 0;
        tensor->strides[axis] = axis < tensor->rank ? (uint32_t)take(script) : 0;
    }
}

static void take_new_tensor(struct script *script, struct rt_tensor *tensor)
{
    take_layout(script, tensor);
    *tensor = rt_tensor_make(0, tensor->type, tensor->rank, tensor->shape);
}

static void take_view(struct script *script, struct rt_tensor *view)
{
    *view = script->slots[take(script)];
    take_layout(script, view);
    view->offset = take(script);
    view->version = (uint32_t)take(script);
    view->manual_dep = take(script);
}

static void take_element(struct script *script, struct rt_tensor *view, uint32_t *indices)
{
    take_view(script, view);
    for (uint32_t axis = 0; axis < view->rank; axis++)
        indices[axis] = (uint32_t)take(script);
}

static void declare_kernel(struct script *script)
{
    int32_t id = (int32_t)take(script);
    struct workload_kernel kernel = {.name = take_text(script)};
    kernel.duration_ns = (int64_t)take(script);
    kernel.spread_ns = (int64_t)take(script);
    kernel.hangs = take(script);
    kernel.conditions = (uint32_t)take(script);
    kernel.transfer_ns = (int64_t)take(script);
    kernel.invalid_completion = take(script);
    workload_declare_kernel(id, &kernel);
}

static void declare_tensor(struct script *script)
{
    struct rt_tensor *tensor = &script->slots[take(script)];
    const char *name = take_text(script);
    take_new_tensor(script, tensor);
    tensor->buffer = (uintptr_t)workload_buffer(name, tensor->buffer_size);
}

static void add_argument(struct script *script)
{
    uint32_t index = script->draft.task.arg_count++;
    struct rt_arg *arg = &script->draft.args[index];
    *arg = rt_argument((enum rt_arg_kind)take(script), &script->draft.views[index]);
    if (arg->kind != RT_OUTPUT) {
        take_view(script, arg->tensor);
        return;
    }
    arg->tensor = &script->slots[take(script)];
    take_new_tensor(script, arg->tensor);
    arg->fill = take(script);
    arg->fill_value = take(script);
}

static void add_dependency(struct script *script)
{
    struct rt_dependency *dependency = &script->dependencies[script->draft.task.dependency_count++];
    dependency->task = take(script);
    dependency->wait_only = take(script);
}

static void add_predicate(struct script *script)
{
    struct draft *draft = &script->draft;
    take_element(script, &draft->tested, draft->predicate.indices);
    draft->predicate.tensor = &draft->tested;
    draft->predicate.comparison = (enum rt_comparison)take(script);
    draft->predicate.constant = (int64_t)take(script);
    draft->task.predicate = &draft->predicate;
}

static void describe_task(struct script *script)
{
    struct workload_task task = {.timed_slots = take(script) ? (1U << RT_LANES) - 1 : 0};
    int64_t duration_ns = (int64_t)take(script);
    int64_t spread_ns = (int64_t)take(script);
    for (uint32_t lane = 0; lane < RT_LANES; lane++) {
        task.duration_ns[lane] = duration_ns;
        task.spread_ns[lane] = spread_ns;
    }
    task.stores = take(script);
    task.value = (int64_t)take(script);
    task.outcome = (enum workload_outcome)take(script);
    uint64_t time_count = take(script);
    task.subtask_ns = time_count > 0 ? script->next_time : NULL;
    for (uint64_t i = 0; i < time_count; i++)
        *script->next_time++ = (int64_t)take(script);
    workload_describe_task(&task);
}

static void note_measured(struct script *script)
{
    struct workload_measured measured = {.makespan_ns = (int64_t)take(script)};
    measured.kernel_ns = (int64_t)take(script);
    measured.clusters = (uint32_t)take(script);
    measured.schedulers = (uint32_t)take(script);
    workload_note_measured(&measured);
}

static void submit(struct script *script)
{
    struct rt_task *task = &script->draft.task;
    for (uint32_t lane = 0; lane < RT_LANES; lane++)
        task->kernels[lane] = (int32_t)take(script) - 1;
    task->block_count = (uint32_t)take(script);
    task->sync_start = take(script);
    task->allow_early_resolve = take(script);
    task->args = script->draft.args;
    task->dependencies = script->dependencies;
    rt_submit(script->rt, task);
    *task = (struct rt_task){0};
}

static void allocate(struct script *script)
{
    rt_alloc_tensors(script->rt, script->draft.args, script->draft.task.arg_count);
    script->draft.task = (struct rt_task){0};
}

static void read_element(struct script *script)
{
    struct rt_tensor view;
    uint32_t indices[RT_RANK_MAX] = {0};
    take_element(script, &view, indices);
    bool checked = take(script);
    uint64_t expected = take(script);
    const char *name = take_text(script);

    uint64_t value = rt_get_tensor_data(script->rt, &view, indices);
    uint64_t mask = UINT64_MAX >> (64 - 8 * rt_type_size(view.type));
    if (checked && !rt_is_fatal(script->rt) && ((value ^ expected) & mask) != 0)
        workload_fail("the orchestrator read %" PRId64 " from %s, and expected %" PRId64,
                      (int64_t)value, name, (int64_t)expected);
}

static void write_element(struct script *script)
{
    struct rt_tensor view;
    uint32_t indices[RT_RANK_MAX] = {0};
    take_element(script, &view, indices);
    rt_set_tensor_data(script->rt, &view, indices, take(script));
}

static void begin_scope(struct script *script)
{
    rt_scope_begin(script->rt, (enum rt_scope_mode)take(script));
}

static void end_scope(struct script *script)
{
    rt_scope_end(script->rt);
}

static void compute(struct script *script)
{
    workload_compute((int64_t)take(script));
}

static void report_fatal(struct script *script)
{
    int32_t code = (int32_t)take(script);
    rt_report_fatal(script->rt, code, take_text(script));
}

static void (*const commands[])(struct script *script) = {
    [SCRIPT_KERNEL] = declare_kernel,   [SCRIPT_TENSOR] = declare_tensor,
    [SCRIPT_SCOPE_BEGIN] = begin_scope, [SCRIPT_SCOPE_END] = end_scope,
    [SCRIPT_ARGUMENT] = add_argument,   [SCRIPT_AFTER] = add_dependency,
    [SCRIPT_PREDICATE] = add_predicate, [SCRIPT_DESCRIBE] = describe_task,
    [SCRIPT_SUBMIT] = submit,           [SCRIPT_ALLOCATE] = allocate,
    [SCRIPT_READ] = read_element,       [SCRIPT_WRITE] = write_element,
    [SCRIPT_COMPUTE] = compute,         [SCRIPT_FATAL] = report_fatal,
    [SCRIPT_MEASURED] = note_measured,
};

void script_orchestrate(struct rt_orchestrator *rt, const struct rt_inputs *inputs)
{
    (void)inputs;
    size_t size;
    struct script script = {.rt = rt, .next = machine_input(SCRIPT_INPUT, &size)};
    if (!script.next)
        workload_fail("no workload was given");
    if (take(&script))
        workload_trust_graph();
    script.slots = calloc(take(&script) + 1, sizeof *script.slots);
    script.dependencies = calloc(take(&script) + 1, sizeof *script.dependencies);
    free(subtask_times);
    script.next_time = subtask_times = calloc(take(&script) + 1, sizeof *subtask_times);
    if (!script.slots || !script.dependencies || !subtask_times)
        workload_fail("out of memory for the workload's tensors");

    for (uint64_t command = take(&script); command != SCRIPT_END; command = take(&script))
        commands[command](&script);
    free(script.slots);
    free(script.dependencies);
}
