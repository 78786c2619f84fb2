/* The stall watchdog. Each scheduler's clock runs while it makes no progress. When that runs out,
 * it reports a stall if one of its own cores is busy; or if no core is, and no task has been
 * submitted or completed meanwhile, which also catches an orchestrator that is stuck. */
#include "core/scheduler.h"

void rt_watchdog_restart(struct rt_scheduler *scheduler)
{
    struct rt_runtime *rt = scheduler->rt;
    scheduler->watchdog.deadline_ns = port_now_ns() + rt->launch->config.scheduler_timeout_ns;
    scheduler->watchdog.tally = atomic_load_explicit(&rt->tally, memory_order_relaxed);
}

/* Other threads go on while we count, so this reads only atomics, and the counts may not add up. */
static uint32_t count_running(struct rt_runtime *rt)
{
    struct rt_slot *seen[RT_CORES_MAX];
    uint32_t count = 0;
    for (uint32_t cluster = 0; cluster < rt->launch->config.cluster_count; cluster++) {
        for (uint32_t lane = 0; lane < RT_LANES; lane++) {
            struct rt_slot *slot =
                atomic_load_explicit(&rt->cores[cluster][lane].running, memory_order_relaxed);
            if (!slot || atomic_load_explicit(&slot->unmet, memory_order_relaxed) != 0)
                continue; /* a task at the gate counts as waiting */
            uint32_t i = 0;
            while (i < count && seen[i] != slot)
                i++;
            if (i == count)
                seen[count++] = slot;
        }
    }
    return count;
}

static void count_tasks(struct rt_runtime *rt, struct rt_stall *stall)
{
    for (struct rt_ring *ring = rt->rings; ring < rt->rings + RT_RINGS; ring++) {
        uint32_t index = atomic_load_explicit(&ring->watermark, memory_order_relaxed);
        uint32_t published = atomic_load_explicit(&ring->published, memory_order_relaxed);
        stall->total += published;
        for (; index < published; index++) {
            struct rt_slot *slot = rt_ring_slot(ring, index);
            if (rt_task_is_complete(slot))
                continue;
            if (atomic_load_explicit(&slot->unmet, memory_order_relaxed) != 0)
                stall->waiting++;
            else
                stall->ready++;
        }
    }
    stall->running = count_running(rt);
    stall->ready -= stall->running < stall->ready ? stall->running : stall->ready;
}

static void find_stuck_core(struct rt_scheduler *scheduler, struct rt_stall *stall)
{
    stall->stuck_core = -1;
    stall->stuck_task = RT_NO_TASK;
    for (uint32_t lane = 0; lane < RT_LANES; lane++) {
        for (uint64_t rest = scheduler->tracker.busy.lanes[lane]; rest; rest &= rest - 1) {
            struct rt_core *core = &scheduler->rt->cores[rt_first_cluster(rest)][lane];
            struct rt_slot *slot = atomic_load_explicit(&core->running, memory_order_relaxed);
            if (atomic_load_explicit(&slot->unmet, memory_order_relaxed) != 0)
                continue;
            stall->stuck_core = (int32_t)core->index;
            stall->stuck_task = slot->arguments.task;
            return;
        }
    }
}

static enum rt_stall_class classify(const struct rt_stall *stall)
{
    if (stall->running != 0)
        return RT_STALL_RUNNING;
    if (stall->ready != 0)
        return RT_STALL_READY;
    if (stall->waiting != 0)
        return RT_STALL_DEPENDENCY;
    return stall->orchestration_done ? RT_STALL_UNKNOWN : RT_STALL_ORCHESTRATOR;
}

static void report_stall(struct rt_scheduler *scheduler, uint64_t tally)
{
    struct rt_runtime *rt = scheduler->rt;
    struct rt_stall stall = {
        .completed = (uint32_t)(tally / RT_TALLY_COMPLETED),
        .orchestration_done = (rt_signals(rt) & RT_SIGNAL_ORCHESTRATED) != 0,
    };
    count_tasks(rt, &stall);
    find_stuck_core(scheduler, &stall);
    stall.detail = classify(&stall);
    if (rt_fail(rt, RT_FROM_SCHEDULER, RT_ERROR_SCHEDULER_TIMEOUT, "a scheduler made no progress"))
        rt->launch->result.stall = stall;
}

void rt_watchdog_check(struct rt_scheduler *scheduler)
{
    if (!port_time_reached(scheduler->watchdog.deadline_ns))
        return;
    struct rt_runtime *rt = scheduler->rt;
    uint64_t tally = atomic_load_explicit(&rt->tally, memory_order_relaxed);
    bool own_core_is_busy = rt_clusters_of(scheduler->tracker.busy) != 0;
    bool all_is_still = !rt_census_any(rt, RT_CENSUS_BUSY) && tally == scheduler->watchdog.tally;
    if (own_core_is_busy || all_is_still)
        report_stall(scheduler, tally);
    else
        rt_watchdog_restart(scheduler);
}
