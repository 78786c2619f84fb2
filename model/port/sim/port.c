/* The port for the simulator. Registers and flags are relaxed and barriers are fences, so a barrier
 * that the core leaves out is missed here as it would be on the chip. */
#include <stdatomic.h>

#include "port/sim/sim.h"

struct port_window registers[RT_CORES_MAX];

struct port_window *port_window(uint32_t physical_id)
{
    return &registers[physical_id];
}

void port_dispatch_write(struct port_window *window, uint32_t value)
{
    uint64_t old = atomic_load_explicit(&window->dispatch, memory_order_relaxed);
    while (!atomic_compare_exchange_strong_explicit(&window->dispatch, &old,
                                                    old >> 32 << 32 | value, memory_order_relaxed,
                                                    memory_order_relaxed))
        continue;
    sim_dispatch_written(window);
}

void port_doorbell_write(struct port_window *window, uint64_t value)
{
    atomic_store_explicit(&window->dispatch, value, memory_order_relaxed);
    sim_dispatch_written(window);
}

uint32_t port_status_read(struct port_window *window)
{
    uint32_t value = atomic_load_explicit(&window->status, memory_order_relaxed);
    sim_status_read(window);
    return value;
}

uint32_t port_flag_read(const volatile uint32_t *flag)
{
    return *flag;
}

void port_store_barrier(void)
{
    atomic_thread_fence(memory_order_release);
}

void port_load_barrier(void)
{
    atomic_thread_fence(memory_order_acquire);
}

uint64_t port_core_dispatch_read(struct port_core *core)
{
    struct port_window *window = sim_window_of(core);
    uint64_t value = atomic_load_explicit(&window->dispatch, memory_order_relaxed);
    sim_dispatch_read(window);
    return value;
}

void port_core_status_write(struct port_core *core, uint32_t value)
{
    if (value == RT_STATUS_EXITED && sim_hangs_at_exit(core))
        machine_hang();
    struct port_window *window = sim_window_of(core);
    atomic_store_explicit(&window->status, value, memory_order_relaxed);
    sim_status_written(window);
}

void port_core_flag_write(volatile uint32_t *flag, uint32_t value)
{
    *flag = value;
}

void port_core_barrier(void)
{
    atomic_thread_fence(memory_order_acq_rel);
}
