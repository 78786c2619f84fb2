/* The port for real threads. ThreadSanitizer does not understand fences, so registers and flags are
 * acquire loads and release stores, as in upstream's simulator, and the barriers need do nothing.
 */
#include "port/port.h"

#include <sched.h>
#include <stdatomic.h>
#include <time.h>

#include "core/launch.h"
#include "port/machine.h"

struct port_window {
    _Alignas(PORT_CACHE_LINE) _Atomic uint64_t dispatch;
    _Alignas(PORT_CACHE_LINE) _Atomic uint32_t status;
};

static struct port_window windows[RT_CORES_MAX];
static struct machine_settings settings;

void machine_open(const struct machine_settings *new_settings)
{
    settings = *new_settings;
}

struct port_window *port_window(uint32_t physical_id)
{
    return &windows[physical_id];
}

void port_dispatch_write(struct port_window *window, uint32_t value)
{
    uint64_t old = atomic_load_explicit(&window->dispatch, memory_order_relaxed);
    while (!atomic_compare_exchange_weak_explicit(&window->dispatch, &old, old >> 32 << 32 | value,
                                                  memory_order_release, memory_order_relaxed))
        continue;
}

void port_doorbell_write(struct port_window *window, uint64_t value)
{
    atomic_store_explicit(&window->dispatch, value, memory_order_release);
}

uint32_t port_status_read(struct port_window *window)
{
    return atomic_load_explicit(&window->status, memory_order_acquire);
}

uint32_t port_flag_read(const volatile uint32_t *flag)
{
    return __atomic_load_n(flag, __ATOMIC_ACQUIRE);
}

void port_store_barrier(void)
{
}

void port_load_barrier(void)
{
}

int64_t port_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

bool port_time_reached(int64_t deadline_ns)
{
    return port_now_ns() >= deadline_ns;
}

void port_spin(enum port_wait reason)
{
    if (settings.yields[reason])
        sched_yield();
}

uint32_t port_core_physical_id(struct port_core *core)
{
    return core->misreports ? RT_CORES_MAX : core->physical_id;
}

uint64_t port_core_dispatch_read(struct port_core *core)
{
    return atomic_load_explicit(&windows[core->physical_id].dispatch, memory_order_acquire);
}

void port_core_status_write(struct port_core *core, uint32_t value)
{
    if (value == RT_STATUS_EXITED && core->physical_id == settings.hung_physical_id)
        machine_hang();
    atomic_store_explicit(&windows[core->physical_id].status, value, memory_order_release);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the builtin writes through it
void port_core_flag_write(volatile uint32_t *flag, uint32_t value)
{
    __atomic_store_n(flag, value, __ATOMIC_RELEASE);
}

void port_core_invalidate(void)
{
}

void port_core_write_back(const volatile void *address, size_t size)
{
    (void)address, (void)size;
}

void port_core_barrier(void)
{
}

void port_core_spin(enum port_wait reason)
{
    port_spin(reason);
}
