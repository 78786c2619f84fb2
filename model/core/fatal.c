#include "core/runtime.h"

bool rt_fail(struct rt_runtime *rt, enum rt_source source, int32_t code, const char *message)
{
    bool orchestrator = source == RT_FROM_ORCHESTRATOR;
    _Atomic int32_t *latch = orchestrator ? &rt->orchestrator_error : &rt->scheduler_error;
    int32_t latched = RT_OK;
    if (!atomic_compare_exchange_strong_explicit(latch, &latched, code, memory_order_relaxed,
                                                 memory_order_relaxed)) {
        port_log("FATAL(code=%d, latched=%d): %s", code, latched, message);
        return false;
    }
    struct rt_result *result = &rt->launch->result;
    *(orchestrator ? &result->orch_error_code : &result->sched_error_code) = code;
    rt_signal(rt, RT_SIGNAL_FATAL | RT_SIGNAL_STOP);
    port_log("FATAL(code=%d): %s", code, message);
    return true;
}
