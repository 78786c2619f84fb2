/* The port for a5's control CPUs: freestanding AArch64. */
#include <stdatomic.h>

#include "core/launch.h"
#include "port/a5/device.h"

enum {
    DATA_MAIN_BASE_OFFSET = 0xD0,
    COND_OFFSET = 0x5108,
    CORE_WINDOW_SIZE = 0x100000, /* a cluster's window holds its AIC's, AIV0's and AIV1's */
    CLUSTERS_PER_DIE = 18,
    CORES_PER_DIE = CLUSTERS_PER_DIE * RT_LANES,
};

#define NS_PER_SECOND UINT64_C(1000000000)

static struct a5_aicpu_arguments device;
static atomic_uint_fast64_t arrivals;

int a5_aicpu_init(void *aicpu_arguments)
{
    const struct a5_aicpu_arguments *arguments = aicpu_arguments;
    if (rt_config_problem(&arguments->launch->config) ||
        arguments->launched_threads < arguments->launch->config.aicpu_thread_count)
        return -1;
    device = *arguments;
    atomic_store_explicit(&arrivals, 0, memory_order_relaxed);
    return 0;
}

int a5_aicpu_exec(void *aicpu_arguments)
{
    const struct a5_aicpu_arguments *arguments = aicpu_arguments;
    uint64_t arrival = atomic_fetch_add_explicit(&arrivals, 1, memory_order_relaxed);
    uint32_t role = (uint32_t)(arrival % arguments->launched_threads);
    if (role >= arguments->launch->config.aicpu_thread_count)
        return 0;
    return rt_aicpu_main(arguments->launch, role);
}

/* Each die numbers its AICs first, and then their AIVs in pairs. */
struct port_window *port_window(uint32_t physical_id)
{
    uint32_t place = physical_id % CORES_PER_DIE;
    bool cube = place < CLUSTERS_PER_DIE;
    uint32_t cluster = physical_id / CORES_PER_DIE * CLUSTERS_PER_DIE +
                       (cube ? place : (place - CLUSTERS_PER_DIE) / 2);
    uint64_t lane = cube ? RT_LANE_AIC : RT_LANE_AIV0 + (place - CLUSTERS_PER_DIE) % 2;
    return (struct port_window *)(uintptr_t)(device.cluster_windows[cluster] +
                                             lane * CORE_WINDOW_SIZE);
}

/* The window is device memory, on which atomic instructions are not valid. */
static volatile void *register_at(struct port_window *window, size_t offset)
{
    return (volatile char *)window + offset;
}

void port_dispatch_write(struct port_window *window, uint32_t value)
{
    *(volatile uint32_t *)register_at(window, DATA_MAIN_BASE_OFFSET) = value;
}

void port_doorbell_write(struct port_window *window, uint64_t value)
{
    *(volatile uint64_t *)register_at(window, DATA_MAIN_BASE_OFFSET) = value;
}

uint32_t port_status_read(struct port_window *window)
{
    return *(volatile uint32_t *)register_at(window, COND_OFFSET);
}

uint32_t port_flag_read(const volatile uint32_t *flag)
{
    return *flag;
}

/* A release fence holds earlier loads back as well, which `dsb st` alone does not. */
void port_store_barrier(void)
{
    __asm__ volatile("dmb oshld\n\tdsb st" ::: "memory");
}

void port_load_barrier(void)
{
    __asm__ volatile("dsb ld" ::: "memory");
}

int64_t port_now_ns(void)
{
    uint64_t ticks = 0;
    uint64_t hertz = 0;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    __asm__("mrs %0, cntfrq_el0" : "=r"(hertz));
    if (hertz == NS_PER_SECOND)
        return (int64_t)ticks;
    return (int64_t)(ticks / hertz * NS_PER_SECOND + ticks % hertz * NS_PER_SECOND / hertz);
}

bool port_time_reached(int64_t deadline_ns)
{
    return port_now_ns() >= deadline_ns;
}

/* Every thread has a core of its own. */
void port_spin(enum port_wait reason)
{
    (void)reason;
}

void port_log(const char *format, ...)
{
    if (!device.log)
        return;
    va_list items;
    va_start(items, format);
    device.log(format, items);
    va_end(items);
}
