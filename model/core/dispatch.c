/* Which task goes to which core next. */
#include "core/scheduler.h"

enum outcome { QUEUE_EMPTY, QUEUE_WAITS, DRAIN_BEGUN };

/* A set of queues has a bit for each, as in rt_runtime.signals. */
#define GROUP_BITS(group) (((1U << RT_SHAPES) - 1) << (group))
#define READY_BITS (GROUP_BITS(RT_QUEUE_READY) | GROUP_BITS(RT_QUEUE_SYNC))
#define EARLY_BITS (READY_BITS << RT_QUEUE_EARLY)

static struct rt_places find_places(struct rt_scheduler *scheduler, uint32_t entry, bool pending,
                                    uint32_t most)
{
    struct rt_tracker *tracker = &scheduler->tracker;
    return rt_cores_find(tracker->clusters, pending ? tracker->blocked : tracker->busy,
                         RT_ENTRY_LANES(entry), most);
}

/* Places as many blocks as fit, and returns the task to its queue if any are left. Gives false if
 * it needs the other schedulers' cores. */
static bool place(struct rt_scheduler *scheduler, uint32_t entry, bool pending, bool gated)
{
    struct rt_runtime *rt = scheduler->rt;
    struct rt_slot *slot = RT_ENTRY_SLOT(rt, entry);
    if (gated && !rt_task_delay(slot)) {
        rt_task_drop_hold(slot);
        return true;
    }
    uint32_t blocks =
        slot->arguments.block_count - atomic_load_explicit(&slot->next_block, memory_order_relaxed);
    struct rt_places places = find_places(scheduler, entry, pending, blocks);
    if (places.count < blocks && slot->plan.sync_start) {
        if (!rt_drain_begin(rt, slot, gated))
            rt_task_end_placing(rt, slot, gated);
        return false;
    }
    rt_cores_dispatch(scheduler, slot, places, gated);
    rt_task_end_placing(rt, slot, gated);
    return true;
}

/* A pending slot is a last resort: the task would start sooner on anyone's idle core. */
static enum outcome serve_queue(struct rt_scheduler *scheduler, uint32_t number, bool pending)
{
    struct rt_runtime *rt = scheduler->rt;
    struct rt_queue *queue = &rt->queues[number];
    for (;;) {
        struct rt_queue_head head = rt_queue_peek(queue);
        if (!head.exists)
            return QUEUE_EMPTY;
        if (find_places(scheduler, head.entry, pending, 1).count == 0)
            return QUEUE_WAITS;
        if (pending && rt_census_any(rt, number % RT_SHAPES))
            return QUEUE_WAITS;
        if (rt_queue_take(queue, head) &&
            !place(scheduler, head.entry, pending, number >= RT_QUEUE_EARLY))
            return DRAIN_BEGUN;
    }
}

/* Serves the queues of one group that are among `waiting`, and gives those that still are. Once a
 * drain has begun it gives none. */
static uint32_t serve_shapes(struct rt_scheduler *scheduler, uint32_t group, uint32_t waiting,
                             bool pending)
{
    if (!(waiting & GROUP_BITS(group)))
        return waiting;
    /* Schedulers differ in what they try first, so that they do not all contend for one queue. */
    uint32_t first = scheduler->index % 2 == 0 ? RT_SHAPE_AIC : RT_SHAPE_AIV;
    const uint32_t order[RT_SHAPES] = {RT_SHAPE_MIX, first, RT_SHAPE_AIC + RT_SHAPE_AIV - first};
    for (uint32_t turn = 0; turn < RT_SHAPES; turn++) {
        uint32_t number = group + order[turn];
        if (!(waiting >> number & 1))
            continue;
        enum outcome outcome = serve_queue(scheduler, number, pending);
        if (outcome == DRAIN_BEGUN)
            return 0;
        if (outcome == QUEUE_EMPTY)
            waiting &= ~(1U << number);
        else if (order[turn] == RT_SHAPE_MIX)
            break; /* single tasks would keep breaking up the clusters that it waits for */
    }
    return waiting;
}

static uint32_t serve_group(struct rt_scheduler *scheduler, uint32_t group, uint32_t waiting)
{
    waiting = serve_shapes(scheduler, group, waiting, false);
    /* With no gate to hold its other blocks, a ready sync-start task needs idle cores. */
    return group == RT_QUEUE_SYNC ? waiting : serve_shapes(scheduler, group, waiting, true);
}

/* A candidate that became ready unstaged must leave its queue even while we have no time to stage,
 * as its entry holds up the watermark. Gives false if the queue is left empty. */
static bool discard_stale_candidates(struct rt_runtime *rt, struct rt_queue *queue)
{
    for (;;) {
        struct rt_queue_head head = rt_queue_peek(queue);
        if (!head.exists)
            return false;
        struct rt_slot *slot = RT_ENTRY_SLOT(rt, head.entry);
        if (atomic_load_explicit(&slot->unmet, memory_order_relaxed) != 0)
            return true;
        if (rt_queue_take(queue, head))
            rt_task_drop_hold(slot);
    }
}

static uint32_t find_waiting(struct rt_runtime *rt, uint32_t signals)
{
    uint32_t waiting = 0;
    for (uint32_t rest = signals & (READY_BITS | EARLY_BITS); rest; rest &= rest - 1) {
        uint32_t number = (uint32_t)__builtin_ctz(rest);
        struct rt_queue *queue = &rt->queues[number];
        if (number < RT_QUEUE_EARLY ? rt_queue_peek(queue).exists
                                    : discard_stale_candidates(rt, queue))
            waiting |= 1U << number;
    }
    return waiting;
}

void rt_dispatch(struct rt_scheduler *scheduler, uint32_t signals)
{
    uint32_t waiting = find_waiting(scheduler->rt, signals);
    if ((signals & GROUP_BITS(RT_QUEUE_SYNC)) && rt_drain_join(scheduler))
        return;
    waiting = serve_group(scheduler, RT_QUEUE_SYNC, waiting);
    waiting = serve_group(scheduler, RT_QUEUE_READY, waiting);
    if (waiting & READY_BITS)
        return;
    waiting = serve_group(scheduler, RT_QUEUE_EARLY + RT_QUEUE_SYNC, waiting);
    serve_group(scheduler, RT_QUEUE_EARLY + RT_QUEUE_READY, waiting);
}
