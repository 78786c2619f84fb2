/* The scheduler's loop. */
#include "core/scheduler.h"

enum { DUMMIES_PER_PASS = 8 };

static void release_completed(struct rt_scheduler *scheduler)
{
    for (struct rt_slot *slot = scheduler->completed; slot;) {
        struct rt_slot *next = slot->next_completed;
        rt_task_release(slot);
        slot = next;
    }
    scheduler->completed = NULL;
    scheduler->completed_count = 0;
}

/* Releasing helps no consumer to start, so it waits for a pass that has nothing better to do. */
static void complete(struct rt_scheduler *scheduler, struct rt_slot *slot)
{
    rt_task_complete(scheduler->rt, slot);
    slot->next_completed = scheduler->completed;
    scheduler->completed = slot;
    if (++scheduler->completed_count == scheduler->rt->unreleased_max)
        release_completed(scheduler);
}

void rt_finish_part(struct rt_scheduler *scheduler, struct rt_slot *slot)
{
    rt_timing_note(scheduler, slot);
    scheduler->progressed = true;
    /* Pairs with itself: the last to count sees what every part wrote. */
    if (atomic_fetch_sub_explicit(&slot->parts, 1, memory_order_acq_rel) != 1)
        return;
    rt_async_forget(scheduler->rt, slot);
    complete(scheduler, slot);
}

static void retire_dummies(struct rt_scheduler *scheduler)
{
    struct rt_runtime *rt = scheduler->rt;
    struct rt_queue *queue = &rt->queues[RT_QUEUE_DUMMY];
    for (uint32_t turn = 0; turn < DUMMIES_PER_PASS; turn++) {
        struct rt_queue_head head = rt_queue_peek(queue);
        if (!head.exists)
            return;
        if (!rt_queue_take(queue, head))
            continue;
        struct rt_slot *slot = RT_ENTRY_SLOT(rt, head.entry);
        rt_task_announce_start(rt, slot);
        complete(scheduler, slot);
        scheduler->progressed = true;
    }
}

static void make_pass(struct rt_scheduler *scheduler, uint32_t signals)
{
    rt_cores_poll(scheduler);
    if (scheduler->wait_count != 0)
        rt_async_poll(scheduler);
    if (signals & 1U << RT_QUEUE_DUMMY)
        retire_dummies(scheduler);
    rt_dispatch(scheduler, signals);
}

void rt_schedule(struct rt_scheduler *scheduler)
{
    struct rt_runtime *rt = scheduler->rt;
    rt_cores_update_census(scheduler);
    bool was_idle = false;
    for (uint32_t signals; !((signals = rt_signals(rt)) & RT_SIGNAL_STOP);) {
        if (signals & RT_SIGNAL_DISPATCH)
            make_pass(scheduler, signals);
        if (scheduler->progressed) {
            scheduler->progressed = false;
            was_idle = false;
            continue;
        }
        if (was_idle) {
            rt_watchdog_check(scheduler);
        } else {
            release_completed(scheduler);
            rt_watchdog_restart(scheduler);
            was_idle = true;
        }
        port_spin(PORT_WAIT_WORK);
    }
}
