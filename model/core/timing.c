/* Timing tags. Each scheduler keeps spans of its own, so they cost no atomic update. */
#include "core/scheduler.h"

void rt_timing_note(struct rt_scheduler *scheduler, const struct rt_slot *slot)
{
    uint32_t tag = slot->plan.timing_tag;
    if (tag == 0)
        return;
    struct rt_span *span = &scheduler->rt->launch->result.spans[scheduler->index][tag];
    int64_t now_ns = port_now_ns();
    *span = (struct rt_span){span->begun ? span->begin_ns : now_ns, now_ns, true};
}

struct rt_span rt_result_span(const struct rt_result *result, uint32_t tag)
{
    struct rt_span whole = {0};
    for (uint32_t scheduler = 0; tag < RT_TIMING_TAGS && scheduler < RT_SCHEDULERS_MAX;
         scheduler++) {
        struct rt_span part = result->spans[scheduler][tag];
        if (!part.begun)
            continue;
        if (!whole.begun || part.begin_ns < whole.begin_ns)
            whole.begin_ns = part.begin_ns;
        if (!whole.begun || part.end_ns > whole.end_ns)
            whole.end_ns = part.end_ns;
        whole.begun = true;
    }
    return whole;
}
