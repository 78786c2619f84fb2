/* The core's handshake between one scheduler and a cluster's three cores, on a port that is no more
 * than its registers, so that `a5des explore` can finish. No wait has a deadline.
 *
 *   explored_handshake ROUNDS */
#include "core/scheduler.h"

#undef NDEBUG
#include <assert.h>
#include <pthread.h>
#include <stdlib.h>

struct port_window {
    _Atomic uint64_t dispatch;
    _Atomic uint32_t status;
};

struct port_core {
    uint32_t index;
};

static struct port_window windows[RT_LANES];
static struct rt_link links[RT_LANES];

/* Not the order in which the scheduler knows them. */
uint32_t port_core_physical_id(struct port_core *core)
{
    return (core->index + 1) % RT_LANES;
}

struct port_window *port_window(uint32_t physical_id)
{
    return &windows[physical_id];
}

/* Only the scheduler writes this register. */
void port_dispatch_write(struct port_window *window, uint32_t value)
{
    uint64_t old = atomic_load_explicit(&window->dispatch, memory_order_relaxed);
    port_doorbell_write(window, old >> 32 << 32 | value);
}

void port_doorbell_write(struct port_window *window, uint64_t value)
{
    atomic_store_explicit(&window->dispatch, value, memory_order_relaxed);
}

uint32_t port_status_read(struct port_window *window)
{
    return atomic_load_explicit(&window->status, memory_order_relaxed);
}

uint64_t port_core_dispatch_read(struct port_core *core)
{
    return atomic_load_explicit(&windows[port_core_physical_id(core)].dispatch,
                                memory_order_relaxed);
}

void port_core_status_write(struct port_core *core, uint32_t value)
{
    atomic_store_explicit(&windows[port_core_physical_id(core)].status, value,
                          memory_order_relaxed);
}

uint32_t port_flag_read(const volatile uint32_t *flag)
{
    return *flag;
}

void port_core_flag_write(volatile uint32_t *flag, uint32_t value)
{
    *flag = value;
}

void port_load_barrier(void)
{
    atomic_thread_fence(memory_order_acquire);
}

void port_core_barrier(void)
{
    atomic_thread_fence(memory_order_acq_rel);
}

int64_t port_now_ns(void)
{
    return 0;
}

bool port_time_reached(int64_t deadline_ns)
{
    (void)deadline_ns;
    return false;
}

void port_spin(enum port_wait reason)
{
    (void)reason;
}

void port_core_spin(enum port_wait reason)
{
    (void)reason;
}

void port_core_invalidate(void)
{
}

void port_core_write_back(const volatile void *address, size_t size)
{
    (void)address, (void)size;
}

void port_log(const char *format, ...)
{
    (void)format;
    assert(!"the scheduler complains");
}

void port_core_run(struct port_core *core, const struct rt_call *call)
{
    (void)core, (void)call;
    assert(!"a core runs what nobody has dispatched");
}

static void *run_core(void *argument)
{
    struct port_core core = {(uint32_t)(uintptr_t)argument};
    rt_aicore_main(&core, &links[core.index]);
    return NULL;
}

static void run_round(struct rt_scheduler *scheduler)
{
    pthread_t threads[RT_LANES];
    for (uintptr_t i = 0; i < RT_LANES; i++)
        pthread_create(&threads[i], NULL, run_core, (void *)i);
    bool greeted = rt_greet_cores(scheduler);
    for (uint32_t lane = 0; lane < RT_LANES; lane++)
        assert(greeted && scheduler->rt->cores[0][lane].window == &windows[(lane + 1) % RT_LANES]);
    bool stopped = rt_stop_cores(scheduler);
    for (uint32_t lane = 0; lane < RT_LANES; lane++) {
        pthread_join(threads[lane], NULL);
        assert(stopped && !links[lane].report.done);
    }
}

int main(int argc, char **argv)
{
    static struct rt_launch launch = {.links = links, .config.cluster_count = 1};
    static struct rt_runtime runtime = {.launch = &launch};
    static struct rt_scheduler scheduler = {.rt = &runtime, .tracker.clusters = 1};
    assert(argc == 2);
    for (long round = strtol(argv[1], NULL, 10); round > 0; round--)
        run_round(&scheduler);
    return 0;
}
