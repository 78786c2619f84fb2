#include "host/trace.h"

#include <stdatomic.h>

#include "host/activity.h"
#include "host/arguments.h"
#include "host/kernels.h"
#include "host/memory.h"
#include "host/recorder.h"
#include "port/machine.h"

_Static_assert((int)ORACLE_RINGS == RT_RINGS && (int)ORACLE_SLOTS == RT_LANES &&
                   (int)ORACLE_CORES_MAX == RT_CORES_MAX && (int)ORACLE_USES_MAX == RT_TENSORS_MAX,
               "the oracle's limits are the core's");

static atomic_uint greetings;
static struct workload_task next_description;
static const struct rt_task *submitting;           /* valid while its edges are reported */
static uint64_t dispatched_tasks[RT_CORES_MAX][2]; /* by the token's parity */

void trace_begin_round(const struct rt_config *config, uint32_t round)
{
    next_description = (struct workload_task){0};
    uint32_t windows[RT_RINGS];
    for (uint32_t ring = 0; ring < RT_RINGS; ring++)
        windows[ring] = config->rings[ring].task_window;
    oracle_begin_round(round, config->cluster_count, windows);
    activity_begin_round(config);
    oracle_restrict(config->serial_orchestration, config->keep_tasks);
    recorder_round(config, round);
}

void workload_describe_task(const struct workload_task *task)
{
    next_description = *task;
}

void workload_note_measured(const struct workload_measured *measured)
{
    recorder_measured(measured);
}

void *workload_buffer(const char *name, uint64_t bytes)
{
    void *buffer = memory_allocate(MEMORY_FOR_ROUND, bytes, PORT_CACHE_LINE);
    machine_name_memory(buffer, bytes, name, NULL);
    oracle_name_buffer((uintptr_t)buffer, bytes, name);
    return buffer;
}

void workload_trust_graph(void)
{
    oracle_trust_graph();
}

void workload_compute(int64_t duration_ns)
{
    machine_compute(duration_ns);
}

void port_trace_phase(enum port_phase phase)
{
    activity_note_phase(phase);
    if (phase == PORT_PHASE_SCOPE_BEGUN)
        oracle_begin_scope();
    else if (phase == PORT_PHASE_SCOPE_ENDED)
        oracle_end_scope();
    else if (phase == PORT_PHASE_ORCHESTRATION_ENDED)
        oracle_end_orchestration();
    else if (phase == PORT_PHASE_CORES_GREETED && greetings++ == 0)
        machine_milestone("start-up");
}

static void describe_use(struct oracle_use *use, enum use_kind kind, const struct rt_tensor *tensor)
{
    use->kind = kind;
    use->manual = tensor->manual_dep;
    use->element_bytes = rt_type_size((enum rt_type)tensor->type);
    use->address = tensor->buffer;
    use->creator = tensor->creator;
}

static void add_uses(struct oracle_task *task, const struct rt_task *description)
{
    static const enum use_kind kinds[] = {
        [RT_INPUT] = USE_READ,     [RT_OUTPUT] = USE_CREATE,
        [RT_INOUT] = USE_UPDATE,   [RT_OUTPUT_EXISTING] = USE_OVERWRITE,
        [RT_NO_DEP] = USE_MENTION,
    };
    struct oracle_use uses[RT_TENSORS_MAX];
    for (uint32_t i = 0; i < description->arg_count; i++) {
        const struct rt_tensor *tensor = description->args[i].tensor;
        describe_use(&uses[i], kinds[description->args[i].kind], tensor);
        uint64_t bytes = uses[i].element_bytes;
        region_init(&uses[i].region, tensor->offset * bytes, bytes);
        for (uint32_t axis = tensor->rank; axis-- > 0;)
            region_repeat(&uses[i].region, tensor->strides[axis] * bytes, tensor->shape[axis]);
    }
    oracle_add_uses(task, uses, description->arg_count);
}

static void add_kernels(struct oracle_request *request, const int32_t kernels[RT_LANES])
{
    bool lone_aiv1 = kernels[RT_LANE_AIC] < 0 && kernels[RT_LANE_AIV0] < 0;
    for (uint32_t lane = 0; lane < RT_LANES; lane++) {
        if (request->allocation || kernels[lane] < 0)
            continue;
        uint32_t slot = lone_aiv1 ? RT_LANE_AIV0 : lane;
        const struct workload_kernel *kernel = kernel_for_submit(kernels[lane]);
        if (!request->slots)
            request->name = kernel->name;
        request->slots |= 1U << slot;
        request->kernels[slot] = kernels[lane];
        request->transfers |= kernel->conditions > 0;
        if (kernel->conditions > 0 && kernel->transfer_ns > request->transfer_ns)
            request->transfer_ns = kernel->transfer_ns;
    }
}

void port_trace_submit(uint64_t task, const struct rt_task *description, enum port_submit kind,
                       uint64_t heap_address, uint64_t heap_size)
{
    struct oracle_request request = {
        .id = task,
        .name = kind == PORT_SUBMIT_ALLOCATION ? "allocation" : "dummy",
        .kernels = RT_DUMMY,
        .blocks = description->block_count ? description->block_count : 1,
        .allocation = kind == PORT_SUBMIT_ALLOCATION,
        .manual_scope = kind == PORT_SUBMIT_MANUAL,
        .sync_start = description->sync_start,
        .predicated = description->predicate != NULL,
        .allows_early = description->allow_early_resolve,
        .arguments_hash = arguments_hash_of_task(description),
        .heap_address = heap_address,
        .heap_bytes = heap_size,
        .description = next_description,
    };
    next_description = (struct workload_task){0};
    submitting = description;
    add_kernels(&request, description->kernels);
    activity_take_slot();
    recorder_task(&request, description);

    struct oracle_task *added = oracle_add_task(&request);
    for (uint32_t i = 0; i < description->dependency_count; i++)
        oracle_add_dependency(added, description->dependencies[i].task,
                              !description->dependencies[i].wait_only);
    add_uses(added, description);
}

static bool is_true_edge(uint64_t producer, enum port_edge source, uint32_t index,
                         const struct rt_tensor *written)
{
    if (source == PORT_EDGE_EXPLICIT)
        return index < submitting->dependency_count &&
               submitting->dependencies[index].task == producer;
    if (index >= submitting->arg_count)
        return false;
    const struct rt_tensor *view = submitting->args[index].tensor;
    if (source == PORT_EDGE_CREATOR)
        return view->creator == producer;
    if (!written || written->buffer != view->buffer)
        return false;
    /* What begins before the view is not covered by it. */
    return source != PORT_EDGE_COVERED || written->type != view->type ||
           written->offset >= view->offset;
}

/* The oracle works the edges out for itself, so that a lost one cannot hide. A profiler would
 * believe these. */
void port_trace_edge(uint64_t producer, uint64_t consumer, enum port_edge source, uint32_t index,
                     const struct rt_tensor *written)
{
    if (!is_true_edge(producer, source, index, written))
        workload_fail("the runtime gave a wrong reason for an edge to task %u of ring %u",
                      (uint32_t)RT_TASK_INDEX(consumer), (uint32_t)RT_TASK_RING(consumer));
}

void port_trace_task(uint64_t task, enum port_task_event event)
{
    if (event == PORT_TASK_SUBMITTED) {
        oracle_publish_task(task);
        activity_end_submit(task);
    } else if (event == PORT_TASK_READY) {
        oracle_ready_task(task);
    } else if (event == PORT_TASK_SKIPPED) {
        oracle_skip_task(task);
    } else if (event == PORT_TASK_COMPLETED) {
        activity_complete_task(task, oracle_complete_task(task));
    } else if (event == PORT_TASK_RECLAIMED) {
        oracle_reclaim_task(task);
    }
}

void port_trace_access(const struct rt_tensor *tensor, uint64_t address, bool writes)
{
    struct oracle_use use;
    describe_use(&use, writes ? USE_OVERWRITE : USE_READ, tensor);
    region_init(&use.region, address - tensor->buffer, use.element_bytes);
    oracle_access(&use);
    activity_access_tensor();
}

void port_trace_dispatch(uint64_t task, uint32_t core, uint32_t token, bool gated)
{
    oracle_dispatch_subtask(task, gated);
    dispatched_tasks[core][token % 2] = task;
    activity_dispatch(task);
    recorder_subtask(RECORD_DISPATCH, &(struct oracle_subtask){.task = task, .core = core}, token);
}

void port_trace_finish(uint32_t core, uint32_t token)
{
    struct oracle_subtask subtask = {.task = dispatched_tasks[core][token % 2], .core = core};
    recorder_subtask(RECORD_FINISH, &subtask, token);
    activity_finish_subtask();
}

void port_trace_use(enum port_resource resource, uint32_t ring, uint64_t used)
{
    static const char *const names[][RT_RINGS] = {
        [PORT_USE_TASKS] = {"task-window 0", "task-window 1", "task-window 2", "task-window 3"},
        [PORT_USE_HEAP] = {"heap 0", "heap 1", "heap 2", "heap 3"},
        [PORT_USE_EDGES] = {"dep-pool 0", "dep-pool 1", "dep-pool 2", "dep-pool 3"},
        [PORT_USE_TENSORMAP] = {"tensormap"},
    };
    if (used > activity_capacity(resource, ring))
        workload_fail("the runtime says that it uses more of %s than there is",
                      names[resource][ring]);
    activity_note_use(resource, ring, used);
    /* A ring keeps one task slot free, which counts towards the size that it needs. */
    machine_counter(names[resource][ring], used + (resource == PORT_USE_TASKS),
                    activity_capacity(resource, ring));
}
