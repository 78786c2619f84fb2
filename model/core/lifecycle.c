/* One round of an AICPU thread: the leader sets up, each thread plays its role, and the last to
 * leave clears the shared state for the next round. */
#include "core/orchestrator.h"
#include "core/scheduler.h"

static void lead(struct rt_runtime *rt, struct rt_launch *launch)
{
    launch->result = (struct rt_result){0};
    const char *problem = rt_config_problem(&launch->config);
    if (problem) {
        port_log("The configuration is invalid: %s", problem);
    } else {
        rt_lay_out(rt, launch);
        rt_tally(rt, RT_TALLY_UNFINISHED);
        if (!launch->config.serial_orchestration)
            rt_signal(rt, RT_SIGNAL_DISPATCH);
    }
    /* Pairs with await_leader. */
    atomic_store_explicit(&rt->start, problem ? RT_START_FAILED : RT_START_DONE,
                          memory_order_release);
}

static bool await_leader(struct rt_runtime *rt)
{
    for (;;) {
        /* Pairs with lead. */
        uint32_t start = atomic_load_explicit(&rt->start, memory_order_acquire);
        if (start != RT_START_PENDING)
            return start == RT_START_DONE;
        port_spin(PORT_WAIT_STARTUP);
    }
}

static void arrive(_Atomic uint32_t *barrier)
{
    /* Pairs with await_all. Stays: it matters only to a round that fails, whose watchdog reads
     * every scheduler's cores, and whose doorbells must come before its exit signals. */
    atomic_fetch_add_explicit(barrier, 1, memory_order_release);
}

static void await_all(_Atomic uint32_t *barrier, uint32_t count, enum port_wait reason)
{
    /* Pairs with arrive. Stays: see there. */
    while (atomic_load_explicit(barrier, memory_order_acquire) != count)
        port_spin(reason);
}

static bool run_scheduler(struct rt_runtime *rt, uint32_t index, uint32_t count)
{
    uint64_t clusters = 0;
    uint32_t cluster_count = rt->launch->config.cluster_count;
    for (uint32_t cluster = index; cluster < cluster_count; cluster += count)
        clusters |= (uint64_t)1 << cluster;
    struct rt_scheduler scheduler = {.rt = rt, .index = index, .tracker.clusters = clusters};

    bool greeted = rt_greet_cores(&scheduler);
    if (!greeted)
        rt_signal(rt, RT_SIGNAL_FATAL | RT_SIGNAL_STOP);
    arrive(&rt->greeted);
    await_all(&rt->greeted, count, PORT_WAIT_STARTUP);
    port_trace_phase(PORT_PHASE_CORES_GREETED);

    rt_schedule(&scheduler);

    /* After a fatal error another scheduler may be about to ring a doorbell on one of our cores,
     * which would overwrite the exit signal. */
    port_store_barrier(); /* Stays: on the chip, a release alone does not cover registers */
    arrive(&rt->stopped);
    if (rt_signals(rt) & RT_SIGNAL_FATAL)
        await_all(&rt->stopped, count, PORT_WAIT_WORK);
    bool stopped = rt_stop_cores(&scheduler);
    port_trace_phase(PORT_PHASE_CORES_STOPPED);
    return greeted && stopped;
}

static void report_result(struct rt_runtime *rt)
{
    uint64_t tally = atomic_load_explicit(&rt->tally, memory_order_relaxed);
    rt->launch->result.completed_tasks = (uint32_t)(tally / RT_TALLY_COMPLETED);
}

#define CLEAR(word) atomic_store_explicit(&(word), 0, memory_order_relaxed)

/* Slots, edges and queue cells are written before they are read, so they can stay as they are. */
static void clear_round(struct rt_runtime *rt)
{
    uint32_t signals = rt_signals(rt);
    for (uint32_t queue = 0; queue < RT_QUEUES; queue++)
        if (signals >> queue & 1)
            rt_queue_clear(&rt->queues[queue]);
    for (uint32_t ring = 0; ring < RT_RINGS; ring++) {
        CLEAR(rt->rings[ring].published);
        CLEAR(rt->rings[ring].watermark);
    }
    CLEAR(rt->signals);
    CLEAR(rt->tally);
    CLEAR(rt->census);
    CLEAR(rt->drain);
    CLEAR(rt->waiting_tasks);
    CLEAR(rt->orchestrator_error);
    CLEAR(rt->scheduler_error);
    CLEAR(rt->start);
    CLEAR(rt->greeted);
    CLEAR(rt->stopped);
    CLEAR(rt->departed);
    rt->launch = NULL;
}

static void depart(struct rt_runtime *rt, uint32_t thread_count)
{
    /* Pairs with itself: the last to leave sees all that the others did, and is then alone. */
    if (atomic_fetch_add_explicit(&rt->departed, 1, memory_order_acq_rel) + 1 != thread_count)
        return;
    report_result(rt);
    clear_round(rt);
}

int rt_aicpu_main(struct rt_launch *launch, uint32_t thread)
{
    struct rt_runtime *rt = launch->memory;
    uint32_t thread_count = launch->config.aicpu_thread_count;
    if (thread == 0)
        lead(rt, launch);
    if (thread >= thread_count || !await_leader(rt))
        return -1;

    bool succeeded = true;
    if (thread == thread_count - 1)
        rt_orchestrate(rt->orchestrator);
    else
        succeeded = run_scheduler(rt, thread, thread_count - 1);
    depart(rt, thread_count);
    return succeeded ? 0 : -1;
}
