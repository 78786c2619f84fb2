/* A port with no cores, on which every wait is over at once. */
#include "port/port.h"

void port_dispatch_write(struct port_window *window, uint32_t value)
{
}

void port_doorbell_write(struct port_window *window, uint64_t value)
{
}

uint32_t port_status_read(struct port_window *window)
{
    return 0;
}

void port_store_barrier(void)
{
}

void port_load_barrier(void)
{
}

int64_t port_now_ns(void)
{
    return 0;
}

bool port_time_reached(int64_t deadline_ns)
{
    return true;
}

void port_spin(enum port_wait reason)
{
}

void port_log(const char *format, ...)
{
}

void port_trace_phase(enum port_phase phase)
{
}

void port_trace_submit(uint64_t task, const struct rt_task *description, enum port_submit kind,
                       uint64_t heap_address, uint64_t heap_size)
{
}

void port_trace_edge(uint64_t producer, uint64_t consumer, enum port_edge source, uint32_t index,
                     const struct rt_tensor *written)
{
}

void port_trace_task(uint64_t task, enum port_task_event event)
{
}

void port_trace_access(const struct rt_tensor *tensor, uint64_t address, bool writes)
{
}

void port_trace_dispatch(uint64_t task, uint32_t core, uint32_t token, bool gated)
{
}

void port_trace_finish(uint32_t core, uint32_t token)
{
}

void port_trace_use(enum port_resource resource, uint32_t ring, uint64_t used)
{
}
