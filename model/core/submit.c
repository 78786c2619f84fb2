/* Submitting: take a slot and heap space, find the producers, then link the task to them. */
#include "core/orchestrator.h"

enum rt_want { WANT_NOTHING, WANT_COMPLETION, WANT_RETENTION };

struct submission {
    struct rt_orchestrator *rt;
    struct rt_store *store;
    struct rt_slot *slot;
    uint64_t id;
    struct rt_slot *producers; /* each once, chained by next_producer */
    uint32_t producer_count;
    bool all_announce;
};

/* --- The slot and the outputs --- */

/* Saturates, far above any heap, so that sums cannot overflow. */
static uint64_t padded_size(const struct rt_tensor *output)
{
    const uint64_t most = (uint64_t)1 << 56;
    uint64_t size = output->buffer_size;
    return size > most ? most : (size + RT_HEAP_ALIGNMENT - 1) & ~(uint64_t)(RT_HEAP_ALIGNMENT - 1);
}

static uint64_t output_bytes(const struct rt_arg *args, uint32_t count)
{
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < count; i++)
        if (args[i].kind == RT_OUTPUT)
            bytes += padded_size(args[i].tensor);
    return bytes;
}

static void fill(const struct rt_tensor *output, uint64_t value)
{
    uint32_t size = rt_type_size(output->type);
    char *buffer = rt_pointer(output->buffer);
    for (uint64_t offset = 0; offset + size <= output->buffer_size; offset += size)
        __builtin_memcpy(buffer + offset, &value, size);
}

static void place_outputs(const struct rt_arg *args, uint32_t count, uint64_t id, uint64_t address)
{
    for (uint32_t i = 0; i < count; i++) {
        if (args[i].kind != RT_OUTPUT)
            continue;
        struct rt_tensor *output = args[i].tensor;
        output->buffer = address;
        output->creator = id;
        if (args[i].fill)
            fill(output, args[i].fill_value);
        output->buffer_size = padded_size(output);
        address += output->buffer_size;
    }
}

/* The task may be the very one that was refused, so this trusts little. */
static uint64_t clear_outputs(const struct rt_task *task)
{
    if (!task || !task->args || task->arg_count > RT_TENSORS_MAX)
        return RT_NO_TASK;
    for (const struct rt_arg *arg = task->args; arg < task->args + task->arg_count; arg++) {
        if (arg->kind == RT_OUTPUT && arg->tensor) {
            arg->tensor->buffer = 0;
            arg->tensor->creator = RT_NO_TASK;
        }
    }
    return RT_NO_TASK;
}

static bool take_slot(struct submission *submission, struct rt_scope *scope,
                      const struct rt_task *task, enum port_submit kind)
{
    struct rt_orchestrator *rt = submission->rt;
    struct rt_store *store = scope->store;
    if (scope->task_count++ == store->ring->mask)
        return rt_refuse(rt, RT_ERROR_SCOPE_DEADLOCK, "one scope's tasks fill the task window");
    if (store->next == UINT32_MAX)
        return rt_refuse(rt, RT_ERROR_FLOW_CONTROL_DEADLOCK, "a ring has run out of task ids");
    uint64_t bytes = output_bytes(task->args, task->arg_count);
    if (!rt_await_room(rt, store, (struct rt_need){.slot = true, .heap_bytes = bytes}))
        return false;

    uint64_t id = (uint64_t)store->number << 32 | store->next;
    struct rt_slot *slot = rt_ring_slot(store->ring, store->next);
    uint64_t address = 0;
    slot->heap_end = 0;
    if (bytes != 0) {
        uint64_t begin = rt_heap_allocate(&store->heap, bytes);
        slot->heap_end = begin + bytes;
        address = store->heap_address + begin;
        place_outputs(task->args, task->arg_count, id, address);
    }
    port_trace_submit(id, task, kind, address, bytes);
    slot->arguments.task = id;
    slot->wanted = WANT_NOTHING;
    slot->in_scope = true;
    submission->store = store;
    submission->slot = slot;
    submission->id = id;
    return true;
}

static void publish_slot(const struct submission *submission, uint32_t holds)
{
    struct rt_store *store = submission->store;
    atomic_store_explicit(&submission->slot->holds, holds, memory_order_relaxed);
    /* Pairs with pass_consumed_tasks. */
    atomic_store_explicit(&store->ring->published, ++store->next, memory_order_release);
    port_trace_task(submission->id, PORT_TASK_SUBMITTED);
}

/* --- What the schedulers and the kernels will need --- */

static void copy_arguments(const struct submission *submission, const struct rt_task *task)
{
    struct rt_store *store = submission->store;
    struct rt_arguments *arguments = &submission->slot->arguments;
    uint32_t mask = store->ring->mask;
    struct rt_tensor *tensors = &store->tensors[RT_TASK_INDEX(submission->id) & mask];
    const struct rt_arg *args = task->args;
    uint32_t count = task->arg_count;
    for (size_t i = 0; i < count; i++)
        tensors[i * (mask + 1)] = *args[i].tensor;
    arguments->tensors = tensors;
    arguments->tensor_spacing = mask + 1;
    arguments->tensor_count = count;
    arguments->scalar_count = task->scalar_count;
    if (task->scalar_count != 0)
        __builtin_memcpy(arguments->scalars, task->scalars, task->scalar_count * sizeof(uint64_t));
}

static uint8_t queue_for(uint32_t lanes, bool sync_start)
{
    if (lanes == 0)
        return RT_QUEUE_DUMMY;
    uint32_t group = sync_start ? RT_QUEUE_SYNC : RT_QUEUE_READY;
    if (lanes == RT_LONE_AIC)
        return (uint8_t)(group + RT_SHAPE_AIC);
    return (uint8_t)(group + (lanes == RT_LONE_AIV ? RT_SHAPE_AIV : RT_SHAPE_MIX));
}

static void plan_task(const struct submission *submission, const struct rt_task *task)
{
    struct rt_slot *slot = submission->slot;
    uint32_t lanes = rt_lanes_of(task);
    uint32_t blocks = task->block_count ? task->block_count : 1;
    bool sync_start = task->sync_start && blocks > 1;
    const int32_t *kernels = task->kernels;
    const struct rt_predicate *predicate = task->predicate;
    bool moved = lanes == RT_LONE_AIV && kernels[RT_LANE_AIV0] == RT_NO_KERNEL;
    slot->plan = (struct rt_plan){
        .ring = submission->store->ring,
        .kernels = {kernels[0], kernels[moved ? RT_LANE_AIV1 : RT_LANE_AIV0], kernels[2]},
        .entry = RT_ENTRY((uint32_t)(slot - submission->rt->runtime->slots), lanes),
        .queue = queue_for(lanes, sync_start),
        .sync_start = sync_start,
        .announces = task->allow_early_resolve,
        .has_predicate = predicate != NULL,
        .timing_tag = task->timing_tag,
    };
    if (predicate)
        slot->predicate = (struct rt_test){
            .address = rt_tensor_element_address(predicate->tensor, predicate->indices),
            .size = rt_type_size(predicate->tensor->type),
            .comparison = predicate->comparison,
            .constant = predicate->constant,
        };
    slot->arguments.block_count = blocks;
    slot->watches = submission->all_announce && submission->producers && lanes != 0 && !predicate;

    uint32_t kernel_count = (lanes & 1) + (lanes >> 1 & 1) + (lanes >> 2);
    atomic_store_explicit(&slot->parts, blocks * kernel_count, memory_order_relaxed);
    atomic_store_explicit(&slot->next_block, 0, memory_order_relaxed);
    atomic_store_explicit(&slot->condition_count, 0, memory_order_relaxed);
    atomic_store_explicit(&slot->consumers, NULL, memory_order_relaxed);
    atomic_store_explicit(&slot->watchers, NULL, memory_order_relaxed);
}

/* Has the schedulers poll every queue that the task can pass through. */
static void use_queues(struct rt_orchestrator *rt, const struct rt_slot *slot)
{
    uint32_t queues = 1U << slot->plan.queue;
    if (slot->watches)
        queues |= queues << RT_QUEUE_EARLY;
    if (slot->plan.has_predicate)
        queues |= 1U << RT_QUEUE_DUMMY;
    if (queues & ~rt->queues_used) {
        rt->queues_used |= queues;
        rt_signal(rt->runtime, queues);
    }
}

/* --- Edges --- */

/* Edges to one producer merge, and keep the stronger kind. */
static void want_producer(struct submission *submission, uint64_t id, enum rt_want want)
{
    struct rt_slot *producer = rt_live_slot(submission->rt, id);
    if (!producer || producer->wanted >= want)
        return;
    if (!producer->plan.announces)
        submission->all_announce = false;
    if (want == WANT_COMPLETION && rt_task_is_complete(producer))
        return;
    if (producer->wanted == WANT_NOTHING) {
        producer->next_producer = submission->producers;
        submission->producers = producer;
        submission->producer_count++;
    }
    producer->wanted = (uint8_t)want;
}

static void want_derived(void *context, uint64_t producer, enum port_edge source, uint32_t index,
                         const struct rt_tensor *written)
{
    struct submission *submission = context;
    if (producer == submission->id)
        return; /* a tensor that is passed both as an output and as something else */
    port_trace_edge(producer, submission->id, source, index, written);
    want_producer(submission, producer, written ? WANT_COMPLETION : WANT_RETENTION);
}

/* Gives false after a fatal error. */
static bool find_producers(struct submission *submission, const struct rt_task *task, bool manual)
{
    struct rt_orchestrator *rt = submission->rt;
    for (uint32_t i = 0; i < task->dependency_count; i++) {
        struct rt_dependency edge = task->dependencies[i];
        port_trace_edge(edge.task, submission->id, PORT_EDGE_EXPLICIT, i, NULL);
        want_producer(submission, edge.task, edge.wait_only ? WANT_COMPLETION : WANT_RETENTION);
    }
    const struct rt_arg *args = task->args;
    uint32_t count = manual ? 0 : task->arg_count;
    uint32_t writes = 0;
    for (uint32_t i = 0; i < count; i++) {
        rt_tensormap_derive(&rt->tensormap, &args[i], i, want_derived, submission);
        writes += rt_tensormap_is_write(&args[i]);
    }
    struct rt_need need = {.edges = submission->producer_count, .records = writes};
    if (!rt_await_room(rt, submission->store, need))
        return false;
    if (writes == 0)
        return true;
    for (uint32_t i = 0; i < count; i++)
        if (rt_tensormap_is_write(&args[i]))
            rt_tensormap_record(&rt->tensormap, submission->id, args[i].tensor);
    port_trace_use(PORT_USE_TENSORMAP, 0, rt->tensormap.used);
    return true;
}

/* The task starts out waiting for every producer and for us. In the end we count ourselves off,
 * along with the producers that proved too far on to tell it themselves. */
static void link_task(const struct submission *submission)
{
    struct rt_runtime *runtime = submission->rt->runtime;
    struct rt_store *store = submission->store;
    struct rt_slot *slot = submission->slot;
    bool watches = slot->watches;
    atomic_store_explicit(&slot->unmet, submission->producer_count + 1, memory_order_relaxed);
    if (watches) {
        atomic_store_explicit(&slot->unstarted, submission->producer_count + 1,
                              memory_order_relaxed);
        for (uint32_t lane = 0; lane < RT_LANES; lane++)
            atomic_store_explicit(&slot->staged[lane], 0, memory_order_relaxed);
    }
    publish_slot(submission, watches ? 3 : 2);
    rt_tally(runtime, RT_TALLY_UNFINISHED);

    uint32_t finished = 1;
    uint32_t started = 1;
    struct rt_edge *retained = NULL;
    for (struct rt_slot *from = submission->producers; from; from = from->next_producer) {
        struct rt_edge *edge = &store->edges[store->edges_taken++ % store->edge_capacity];
        edge->consumer = slot;
        if (from->wanted == WANT_RETENTION && rt_task_hold(from)) {
            edge->producer = from;
            edge->next_retained = retained;
            retained = edge;
        }
        from->wanted = WANT_NOTHING;
        finished += !rt_task_add_consumer(from, edge);
        started += watches && !rt_task_add_watcher(from, edge);
    }
    slot->retained = retained;
    slot->edges_end = store->edges_taken;
    /* In this order, so that it is never staged while we could be the one to ring its doorbells. */
    rt_task_satisfy(runtime, slot, finished);
    if (watches)
        rt_task_note_started_producers(runtime, slot, started);
}

/* --- The calls --- */

uint64_t rt_submit(struct rt_orchestrator *rt, const struct rt_task *task)
{
    port_trace_phase(PORT_PHASE_SUBMIT_BEGUN);
    if (rt_is_fatal(rt) || !rt_check_task(rt, task))
        return clear_outputs(task);
    struct rt_scope *scope = &rt->scopes[rt->depth - 1];
    bool manual = scope->manual;
    struct submission submission = {.rt = rt, .all_announce = true};
    if (!take_slot(&submission, scope, task, manual ? PORT_SUBMIT_MANUAL : PORT_SUBMIT_AUTO) ||
        !find_producers(&submission, task, manual))
        return clear_outputs(task);
    copy_arguments(&submission, task);
    plan_task(&submission, task);
    use_queues(rt, submission.slot);
    link_task(&submission);
    rt_trace_use(submission.store);
    return submission.id;
}

uint64_t rt_alloc_tensors(struct rt_orchestrator *rt, const struct rt_arg *outputs, uint32_t count)
{
    port_trace_phase(PORT_PHASE_SUBMIT_BEGUN);
    const struct rt_task task = {.kernels = RT_DUMMY, .args = outputs, .arg_count = count};
    struct submission submission = {.rt = rt};
    if (rt_is_fatal(rt) || !rt_check_allocation(rt, &task) ||
        !take_slot(&submission, &rt->scopes[rt->depth - 1], &task, PORT_SUBMIT_ALLOCATION))
        return clear_outputs(&task);

    struct rt_slot *slot = submission.slot;
    slot->plan = (struct rt_plan){.ring = submission.store->ring, .announces = true};
    slot->edges_end = submission.store->edges_taken;
    atomic_store_explicit(&slot->consumers, RT_CLOSED(slot), memory_order_relaxed);
    atomic_store_explicit(&slot->watchers, RT_CLOSED(slot), memory_order_relaxed);
    publish_slot(&submission, 1);
    rt_tally(rt->runtime, RT_TALLY_COMPLETED);
    rt_trace_use(submission.store);
    return submission.id;
}
