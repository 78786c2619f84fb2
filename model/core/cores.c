#include "core/scheduler.h"

static uint64_t without_first(uint64_t clusters)
{
    return clusters & (clusters - 1);
}

struct rt_places rt_cores_find(uint64_t clusters, struct rt_core_set unusable, uint32_t lanes,
                               uint32_t most)
{
    uint32_t count = 0;
    uint64_t chosen[RT_LANES] = {0};
    for (; clusters && count < most; clusters = without_first(clusters)) {
        uint32_t cluster = rt_first_cluster(clusters);
        uint32_t usable = 0;
        for (uint32_t lane = 0; lane < RT_LANES; lane++)
            usable |= (uint32_t)(~unusable.lanes[lane] >> cluster & 1) << lane;

        uint32_t taken = 0;
        if (lanes == RT_LONE_AIV) {
            for (uint32_t lane = RT_LANE_AIV0; lane < RT_LANES && count < most; lane++) {
                taken |= usable & 1U << lane;
                count += usable >> lane & 1;
            }
        } else if ((usable & lanes) == lanes) {
            taken = lanes;
            count++;
        }
        for (uint32_t lane = 0; lane < RT_LANES; lane++)
            chosen[lane] |= (uint64_t)(taken >> lane & 1) << cluster;
    }
    return (struct rt_places){{{chosen[0], chosen[1], chosen[2]}}, count};
}

void rt_cores_update_census(struct rt_scheduler *scheduler)
{
    struct rt_tracker *tracker = &scheduler->tracker;
    struct rt_core_set busy = tracker->busy;
    uint64_t clusters = tracker->clusters;
    uint64_t both_aivs = busy.lanes[RT_LANE_AIV0] & busy.lanes[RT_LANE_AIV1];
    uint32_t census = (uint32_t)(busy.lanes[RT_LANE_AIC] != clusters) << RT_SHAPE_AIC |
                      (uint32_t)(both_aivs != clusters) << RT_SHAPE_AIV |
                      (uint32_t)(rt_clusters_of(busy) != clusters) << RT_SHAPE_MIX |
                      (uint32_t)(rt_clusters_of(busy) != 0) << RT_CENSUS_BUSY;
    uint32_t change = census ^ tracker->census;
    if (change == 0)
        return;
    tracker->census = census;
    atomic_fetch_xor_explicit(&scheduler->rt->census, change << RT_CENSUS_BITS * scheduler->index,
                              memory_order_relaxed);
}

/* --- Dispatch --- */

/* The wrap skips 0, which means closed, and keeps the parity alternating. */
static uint32_t token_after(uint32_t token)
{
    return token == RT_TOKEN_MAX ? 2 : token + 1;
}

static void prepare_subtask(struct rt_core *core, struct rt_slot *slot, uint32_t lane,
                            uint32_t block, bool gated)
{
    uint32_t token = token_after(core->token);
    core->token = token;
    struct rt_buffer *buffer = &core->link->buffers[token % 2];
    buffer->conditions.count = 0;
    buffer->conditions.error = RT_OK;
    buffer->call = (struct rt_call){
        .arguments = &slot->arguments,
        .conditions = &buffer->conditions,
        .kernel = (uint32_t)slot->plan.kernels[lane],
        .block = block,
        .token = token,
        .lane = (uint8_t)lane,
        .gated = gated,
    };
    port_trace_dispatch(slot->arguments.task, core->index, token, gated);

    if (!atomic_load_explicit(&core->running, memory_order_relaxed)) {
        atomic_store_explicit(&core->running, slot, memory_order_relaxed);
        core->running_token = token;
        return;
    }
    core->pending = slot;
    /* The blocks of a sync-start task may not start until all of them can. */
    core->pending_delays = slot->plan.sync_start;
    if (core->pending_delays)
        atomic_fetch_add_explicit(&slot->unmet, 1, memory_order_relaxed);
}

static void prepare_blocks(struct rt_runtime *rt, struct rt_slot *slot, struct rt_places places,
                           bool gated)
{
    bool lone_aiv = RT_ENTRY_LANES(slot->plan.entry) == RT_LONE_AIV;
    uint32_t block =
        atomic_fetch_add_explicit(&slot->next_block, places.count, memory_order_relaxed);
    for (uint64_t rest = rt_clusters_of(places.cores); rest; rest = without_first(rest)) {
        uint32_t cluster = rt_first_cluster(rest);
        for (uint32_t lane = 0; lane < RT_LANES; lane++) {
            if (!(places.cores.lanes[lane] >> cluster & 1))
                continue;
            struct rt_core *core = &rt->cores[cluster][lane];
            if (lone_aiv)
                prepare_subtask(core, slot, RT_LANE_AIV0, block++, gated);
            else
                prepare_subtask(core, slot, lane, block, gated);
        }
        block += !lone_aiv;
    }
}

void rt_cores_dispatch(struct rt_scheduler *scheduler, struct rt_slot *slot,
                       struct rt_places places, bool gated)
{
    rt_timing_note(scheduler, slot);
    struct rt_runtime *rt = scheduler->rt;
    prepare_blocks(rt, slot, places, gated);
    port_store_barrier(); /* pairs with the first barrier of run_subtask */
    for (uint32_t lane = 0; lane < RT_LANES; lane++) {
        uint64_t clusters = places.cores.lanes[lane];
        if (!clusters)
            continue;
        for (uint64_t rest = clusters; rest; rest = without_first(rest)) {
            struct rt_core *core = &rt->cores[rt_first_cluster(rest)][lane];
            port_dispatch_write(core->window, core->token);
        }
        scheduler->tracker.busy.lanes[lane] |= clusters;
        scheduler->tracker.blocked.lanes[lane] |= clusters;
        if (gated)
            atomic_fetch_or_explicit(&slot->staged[lane], clusters, memory_order_relaxed);
    }
    /* Stays: on the chip, a release of `unmet` alone would not keep these register writes ahead of
     * another thread's doorbell. */
    if (gated)
        port_store_barrier();
    rt_cores_update_census(scheduler);
    scheduler->progressed = true;
}

/* A gated core stays blocked, so its token is still the staged one, and nobody else writes its
 * register. */
void rt_cores_ring_doorbells(struct rt_runtime *rt, struct rt_core_set cores)
{
    for (uint32_t lane = 0; lane < RT_LANES; lane++) {
        for (uint64_t rest = cores.lanes[lane]; rest; rest = without_first(rest)) {
            struct rt_core *core = &rt->cores[rt_first_cluster(rest)][lane];
            struct port_window *window = core->window;
            uint64_t token = core->token;
            port_store_barrier(); /* pairs with the barrier of await_doorbell */
            port_doorbell_write(window, token << 32 | token);
        }
    }
}

/* --- Completion --- */

/* Promotes the pending task, if there is one. */
static void finish_running(struct rt_scheduler *scheduler, struct rt_core *core)
{
    struct rt_slot *slot = atomic_load_explicit(&core->running, memory_order_relaxed);
    struct rt_slot *pending = core->pending;
    uint32_t token = core->running_token;
    port_trace_finish(core->index, token);
    atomic_store_explicit(&core->running, pending, memory_order_relaxed);
    if (pending) {
        core->pending = NULL;
        core->running_token = core->token;
        if (core->pending_delays)
            rt_task_satisfy(scheduler->rt, pending, 1);
    }
    if (rt_async_register(scheduler, slot, &core->link->buffers[token % 2].conditions))
        rt_finish_part(scheduler, slot);
}

/* The status register holds only the core's latest word, so we can miss those before it. */
static void poll_core(struct rt_scheduler *scheduler, struct rt_core *core, uint32_t lane,
                      uint64_t cluster_bit)
{
    uint32_t status = port_status_read(core->window);
    if (status == core->status)
        return;
    port_load_barrier(); /* pairs with the last barrier of run_subtask */
    core->status = status;

    /* A task is made pending only after the running one's ACK, so any news means that one ended. */
    if (core->pending)
        finish_running(scheduler, core);
    if ((status & ~RT_STATUS_FIN) != core->token)
        return;
    scheduler->tracker.blocked.lanes[lane] &= ~cluster_bit;
    if (status & RT_STATUS_FIN) {
        scheduler->tracker.busy.lanes[lane] &= ~cluster_bit;
        rt_cores_update_census(scheduler);
        finish_running(scheduler, core);
    }
}

void rt_cores_poll(struct rt_scheduler *scheduler)
{
    struct rt_runtime *rt = scheduler->rt;
    struct rt_core_set busy = scheduler->tracker.busy;
    for (uint64_t rest = rt_clusters_of(busy); rest; rest = without_first(rest)) {
        uint32_t cluster = rt_first_cluster(rest);
        for (uint32_t lane = 0; lane < RT_LANES; lane++)
            if (busy.lanes[lane] >> cluster & 1)
                poll_core(scheduler, &rt->cores[cluster][lane], lane, (uint64_t)1 << cluster);
    }
}
