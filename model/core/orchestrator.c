/* The orchestrator's round: scopes, fatal errors, and access to tensor data. */
#include "core/orchestrator.h"

void rt_report_fatal(struct rt_orchestrator *rt, int32_t code, const char *message)
{
    rt_fail(rt->runtime, RT_FROM_ORCHESTRATOR, code > 0 ? code : RT_ERROR_EXPLICIT_ORCH_FATAL,
            message ? message : "reported by the orchestration function");
}

bool rt_is_fatal(const struct rt_orchestrator *rt)
{
    return (rt_signals(rt->runtime) & RT_SIGNAL_FATAL) != 0;
}

uint32_t rt_available_cluster_count(const struct rt_orchestrator *rt)
{
    return rt->config->cluster_count;
}

uint32_t rt_available_aiv_count(const struct rt_orchestrator *rt)
{
    return 2 * rt->config->cluster_count;
}

/* --- Scopes --- */

static void open_scope(struct rt_orchestrator *rt, bool manual)
{
    port_trace_phase(PORT_PHASE_SCOPE_BEGUN);
    uint32_t depth = rt->depth++;
    struct rt_store *store = &rt->stores[depth < RT_RINGS ? depth : RT_RINGS - 1];
    rt->scopes[depth] = (struct rt_scope){.store = store, .first = store->next, .manual = manual};
}

static void close_scope(struct rt_orchestrator *rt)
{
    port_trace_phase(PORT_PHASE_SCOPE_ENDED);
    const struct rt_scope *scope = &rt->scopes[--rt->depth];
    if (rt->config->keep_tasks)
        return;
    const struct rt_store *store = scope->store;
    uint32_t first = scope->first > store->tail ? scope->first : store->tail;
    for (uint32_t index = first, end = store->next; index < end; index++) {
        struct rt_slot *slot = rt_ring_slot(store->ring, index);
        if (slot->in_scope) {
            slot->in_scope = false;
            rt_task_drop_hold(slot);
        }
    }
}

void rt_scope_begin(struct rt_orchestrator *rt, enum rt_scope_mode mode)
{
    if (rt_is_fatal(rt))
        return;
    if (mode != RT_SCOPE_AUTO && mode != RT_SCOPE_MANUAL)
        rt_refuse(rt, RT_ERROR_INVALID_ARGS, "a scope has an unknown mode");
    else if (rt->depth == RT_SCOPE_DEPTH_MAX)
        rt_refuse(rt, RT_ERROR_INVALID_ARGS, "scopes nest too deeply");
    else if (mode == RT_SCOPE_AUTO && rt->scopes[rt->depth - 1].manual)
        rt_refuse(rt, RT_ERROR_INVALID_ARGS, "an automatic scope is opened inside a manual one");
    else
        open_scope(rt, mode == RT_SCOPE_MANUAL);
}

void rt_scope_end(struct rt_orchestrator *rt)
{
    if (rt_is_fatal(rt))
        return;
    if (rt->depth == 1)
        rt_refuse(rt, RT_ERROR_INVALID_ARGS, "a scope is ended that was never begun");
    else
        close_scope(rt);
}

/* --- Tensor data --- */

struct access {
    struct rt_orchestrator *rt;
    bool writes;
};

static bool allows_access(struct rt_slot *slot, bool writes)
{
    if (!writes)
        return rt_task_is_complete(slot);
    /* Pairs with rt_task_drop_hold: the task and those that retain it have finished. */
    return atomic_load_explicit(&slot->holds, memory_order_acquire) == slot->in_scope;
}

static void await_producer(void *context, uint64_t producer, enum port_edge source, uint32_t index,
                           const struct rt_tensor *written)
{
    (void)source, (void)index, (void)written;
    const struct access *access = context;
    struct rt_orchestrator *rt = access->rt;
    struct rt_slot *slot = rt_live_slot(rt, producer);
    if (!slot)
        return;
    int64_t deadline_ns = port_now_ns() + rt->config->tensor_timeout_ns;
    while (!rt_is_fatal(rt)) {
        bool late = port_time_reached(deadline_ns);
        if (allows_access(slot, access->writes))
            return;
        if (late)
            rt_refuse(rt, RT_ERROR_TENSOR_WAIT_TIMEOUT,
                      "a tensor access waited too long for a task");
        port_spin(PORT_WAIT_WORK);
    }
}

/* Gives NULL after a fatal error. */
static void *await_element(struct rt_orchestrator *rt, const struct rt_tensor *tensor,
                           const uint32_t *indices, bool writes)
{
    uint64_t address = rt_is_fatal(rt) ? 0 : rt_check_element(rt, tensor, indices);
    if (address == 0)
        return NULL;
    struct rt_tensor view = *tensor;
    view.manual_dep = false;
    struct rt_arg read = rt_input(&view);
    rt_tensormap_derive(&rt->tensormap, &read, 0, await_producer, &(struct access){rt, writes});
    if (rt_is_fatal(rt))
        return NULL;
    port_trace_access(tensor, address, writes);
    return rt_pointer(address);
}

uint64_t rt_get_tensor_data(struct rt_orchestrator *rt, const struct rt_tensor *tensor,
                            const uint32_t *indices)
{
    uint64_t value = 0;
    const void *element = await_element(rt, tensor, indices, false);
    if (element)
        __builtin_memcpy(&value, element, rt_type_size(tensor->type));
    return value;
}

void rt_set_tensor_data(struct rt_orchestrator *rt, const struct rt_tensor *tensor,
                        const uint32_t *indices, uint64_t value)
{
    void *element = await_element(rt, tensor, indices, true);
    if (element)
        __builtin_memcpy(element, &value, rt_type_size(tensor->type));
}

/* --- The round --- */

void rt_orchestrate(struct rt_orchestrator *rt)
{
    struct rt_runtime *runtime = rt->runtime;
    struct rt_launch *launch = runtime->launch;
    /* The last round's writes. */
    for (uint32_t ring = 0; ring < RT_RINGS; ring++)
        rt_tensormap_retire(&rt->tensormap, ring, UINT32_MAX);
    rt->queues_used = 0;
    rt->depth = 0;

    port_trace_phase(PORT_PHASE_ORCHESTRATION_BEGUN);
    open_scope(rt, false);
    launch->orchestration(rt, &launch->inputs);
    while (rt->depth != 0)
        close_scope(rt);
    port_trace_phase(PORT_PHASE_ORCHESTRATION_ENDED);

    rt_signal(runtime, RT_SIGNAL_ORCHESTRATED | RT_SIGNAL_DISPATCH);
    rt_tally(runtime, -RT_TALLY_UNFINISHED);
}
