/* The a5 port has no profiler. To add one, replace this file. */
#include "port/port.h"

void port_trace_phase(enum port_phase phase)
{
    (void)phase;
}

void port_trace_submit(uint64_t task, const struct rt_task *description, enum port_submit kind,
                       uint64_t heap_address, uint64_t heap_size)
{
    (void)task, (void)description, (void)kind, (void)heap_address, (void)heap_size;
}

void port_trace_edge(uint64_t producer, uint64_t consumer, enum port_edge source, uint32_t index,
                     const struct rt_tensor *written)
{
    (void)producer, (void)consumer, (void)source, (void)index, (void)written;
}

void port_trace_task(uint64_t task, enum port_task_event event)
{
    (void)task, (void)event;
}

void port_trace_access(const struct rt_tensor *tensor, uint64_t address, bool writes)
{
    (void)tensor, (void)address, (void)writes;
}

void port_trace_dispatch(uint64_t task, uint32_t core, uint32_t token, bool gated)
{
    (void)task, (void)core, (void)token, (void)gated;
}

void port_trace_finish(uint32_t core, uint32_t token)
{
    (void)core, (void)token;
}

void port_trace_use(enum port_resource resource, uint32_t ring, uint64_t used)
{
    (void)resource, (void)ring, (void)used;
}
