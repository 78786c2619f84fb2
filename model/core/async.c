/* Async completion. Each condition that a kernel registers becomes one more part of its task, and
 * is polled by the scheduler that saw the kernel end. */
#include "core/scheduler.h"

static bool refuse(struct rt_runtime *rt, int32_t code, const char *message)
{
    rt_fail(rt, RT_FROM_SCHEDULER, code, message);
    return false;
}

/* These limits also bound each scheduler's list. */
static bool admit(struct rt_runtime *rt, struct rt_slot *slot, uint32_t count)
{
    uint32_t before =
        atomic_fetch_add_explicit(&slot->condition_count, count, memory_order_relaxed);
    if (count > RT_CONDITIONS_MAX || before + count > RT_CONDITIONS_MAX)
        return refuse(rt, RT_ERROR_ASYNC_REGISTRATION_FAILED, "a task has too many conditions");
    if (before == 0 && atomic_fetch_add_explicit(&rt->waiting_tasks, 1, memory_order_relaxed) >=
                           rt->waiting_tasks_max)
        return refuse(rt, RT_ERROR_ASYNC_WAIT_OVERFLOW, "too many tasks wait for conditions");
    return true;
}

bool rt_async_register(struct rt_scheduler *scheduler, struct rt_slot *slot,
                       const struct rt_conditions *conditions)
{
    uint32_t count = conditions->count;
    uint32_t error = conditions->error;
    if (count == 0 && error == RT_OK)
        return true;
    struct rt_runtime *rt = scheduler->rt;
    if (error != RT_OK)
        return refuse(rt, error <= INT32_MAX ? (int32_t)error : RT_ERROR_ASYNC_COMPLETION_INVALID,
                      "a kernel reported an error");
    if (!admit(rt, slot, count))
        return false;
    /* Another scheduler may have admitted the task and not yet been refused. */
    if (scheduler->wait_count + count > rt->waiting_tasks_max * RT_CONDITIONS_MAX)
        return refuse(rt, RT_ERROR_ASYNC_WAIT_OVERFLOW, "too many tasks wait for conditions");

    atomic_fetch_add_explicit(&slot->parts, count, memory_order_relaxed);
    for (uint32_t i = 0; i < count; i++) {
        struct rt_condition condition = conditions->list[i];
        if (condition.kind > RT_CONDITION_EVENT || condition.address == 0 ||
            condition.address % sizeof(uint32_t) != 0)
            return refuse(rt, RT_ERROR_ASYNC_COMPLETION_INVALID, "a condition is invalid");
        uint32_t at_least = condition.kind == RT_CONDITION_COUNTER ? condition.value : 1;
        rt->waits[scheduler->index][scheduler->wait_count++] =
            (struct rt_wait){slot, rt_pointer(condition.address), at_least};
    }
    return true;
}

void rt_async_poll(struct rt_scheduler *scheduler)
{
    struct rt_wait *waits = scheduler->rt->waits[scheduler->index];
    for (uint32_t i = scheduler->wait_count; i-- > 0;) {
        /* Pairs with whoever sets the word, once the transfer's data is in place. */
        if (atomic_load_explicit(waits[i].word, memory_order_acquire) < waits[i].at_least)
            continue;
        struct rt_slot *slot = waits[i].slot;
        waits[i] = waits[--scheduler->wait_count];
        rt_finish_part(scheduler, slot);
    }
}

void rt_async_forget(struct rt_runtime *rt, struct rt_slot *completed)
{
    if (atomic_load_explicit(&completed->condition_count, memory_order_relaxed) != 0)
        atomic_fetch_sub_explicit(&rt->waiting_tasks, 1, memory_order_relaxed);
}
