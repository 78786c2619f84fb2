#include <a5des.h>
#include <sched.h>
#include <time.h>

#include "host/activity.h"
#include "port/sim/sim.h"

enum { NS_PER_SECOND = 1000000000 };

/* The platform's "guest." properties of one kind of core; all 0 on a platform without that role. */
struct costs {
    bool known;
    int64_t launch_ns, load_ns, store_ns, cache_line_ns;
    int64_t latency_ns; /* until a register store from such a core arrives */
};

static const char *const roles[] = {[MACHINE_AICPU] = "aicpu", [MACHINE_AICORE] = "aicore"};

static struct machine_settings settings;
static struct costs aicpu, aicore;
static int64_t runtime_costs_ns[MACHINE_COSTS], kernel_start_ns, cold_start_ns;
static bool is_warm[RT_CORES_MAX]; /* the core has run a kernel since its launch */

/* When the latest store to each register arrives; 0 once a load has seen it. */
static struct {
    int64_t dispatch_ns, status_ns;
} arrivals[RT_CORES_MAX];

bool machine_is_hardware(void)
{
    return a5des_has_host(roles[MACHINE_AICPU]) && a5des_has_host(roles[MACHINE_AICORE]);
}

/* The chip has nothing to yield to. */
void machine_open(const struct machine_settings *new_settings)
{
    settings = *new_settings;
    if (machine_is_hardware())
        settings.yields[PORT_WAIT_STARTUP] = settings.yields[PORT_WAIT_WORK] = false;
}

void machine_place_on(enum machine_unit unit)
{
    a5des_place_threads(a5des_has_host(roles[unit]) ? roles[unit] : NULL);
}

void machine_place_on_host(void)
{
    a5des_place_threads(NULL);
}

void machine_copy(uint64_t bytes)
{
    if (machine_is_hardware())
        a5des_transfer(roles[MACHINE_AICPU], bytes);
}

static void enter(struct costs *costs, const char *latency)
{
    if (!costs->known) {
        *costs = (struct costs){.known = true,
                                .launch_ns = a5des_platform_ns("launch", 0),
                                .load_ns = a5des_platform_ns("register-load", 0),
                                .store_ns = a5des_platform_ns("register-store", 0),
                                .cache_line_ns = a5des_platform_ns("cache-line", 0),
                                .latency_ns = a5des_platform_ns(latency, 0)};
    }
    if (costs->launch_ns > 0)
        nanosleep(
            &(struct timespec){costs->launch_ns / NS_PER_SECOND, costs->launch_ns % NS_PER_SECOND},
            NULL);
}

void machine_enter_aicpu(void)
{
    static const char *const names[MACHINE_COSTS] = {
        [MACHINE_COST_SUBMIT] = "submit",       [MACHINE_COST_DISPATCH] = "dispatch",
        [MACHINE_COST_SUBTASK] = "subtask",     [MACHINE_COST_COMPLETE] = "complete",
        [MACHINE_COST_IDLE_PASS] = "idle-pass",
    };
    for (size_t cost = 0; !aicpu.known && cost < MACHINE_COSTS; cost++)
        runtime_costs_ns[cost] = a5des_platform_ns(names[cost], 0);
    enter(&aicpu, "register-latency");
}

void machine_enter_aicore(const struct port_core *core)
{
    if (!aicore.known) {
        kernel_start_ns = a5des_platform_ns("kernel-start", 0);
        cold_start_ns = a5des_platform_ns("cold-start", 0);
    }
    is_warm[core->index] = false;
    enter(&aicore, "status-latency");
    a5des_cache_attach(core->index);
}

static void charge(int64_t duration_ns)
{
    if (duration_ns > 0)
        a5des_charge(duration_ns);
}

void machine_pay(enum machine_cost cost)
{
    charge(runtime_costs_ns[cost]);
}

void machine_enter_kernel(const struct port_core *core)
{
    charge(kernel_start_ns);
    if (!is_warm[core->index])
        charge(cold_start_ns);
    is_warm[core->index] = true;
}

/* Register stores are posted: the writer goes on, and a load that finds the new value takes at
 * least until that has arrived. */
static void post_store(const struct costs *writer, int64_t *arrival_ns)
{
    if (writer->latency_ns > 0)
        *arrival_ns = a5des_timestamp() + writer->latency_ns;
    charge(writer->store_ns);
}

static void finish_load(const struct costs *reader, int64_t *arrival_ns)
{
    charge(reader->load_ns);
    if (*arrival_ns != 0) {
        int64_t left_ns = *arrival_ns - a5des_timestamp();
        *arrival_ns = 0;
        charge(left_ns);
    }
}

void sim_dispatch_written(const struct port_window *window)
{
    post_store(&aicpu, &arrivals[window - registers].dispatch_ns);
}

void sim_dispatch_read(const struct port_window *window)
{
    finish_load(&aicore, &arrivals[window - registers].dispatch_ns);
}

void sim_status_written(const struct port_window *window)
{
    post_store(&aicore, &arrivals[window - registers].status_ns);
}

void sim_status_read(const struct port_window *window)
{
    activity_poll();
    finish_load(&aicpu, &arrivals[window - registers].status_ns);
}

struct port_window *sim_window_of(const struct port_core *core)
{
    return &registers[core->physical_id];
}

bool sim_hangs_at_exit(const struct port_core *core)
{
    return core->physical_id == settings.hung_physical_id;
}

/* --- The calls of port.h that touch no shared memory themselves --- */

int64_t port_now_ns(void)
{
    return a5des_now();
}

bool port_time_reached(int64_t deadline_ns)
{
    return a5des_time_reached(deadline_ns);
}

void port_spin(enum port_wait reason)
{
    if (reason == PORT_WAIT_WORK)
        activity_spin();
    port_core_spin(reason);
}

void port_core_spin(enum port_wait reason)
{
    if (settings.yields[reason])
        sched_yield();
}

uint32_t port_core_physical_id(struct port_core *core)
{
    return core->misreports ? RT_CORES_MAX : core->physical_id;
}

void port_core_invalidate(void)
{
    charge(aicore.cache_line_ns);
    a5des_cache_invalidate(NULL, 0);
}

void port_core_write_back(const volatile void *address, size_t size)
{
    charge(aicore.cache_line_ns);
    a5des_cache_write_back(address, size);
}

/* --- The rest of machine.h --- */

int64_t machine_timestamp(void)
{
    return a5des_timestamp();
}

uint64_t machine_random(uint64_t bound)
{
    return a5des_random(bound);
}

void machine_compute(int64_t duration_ns)
{
    a5des_compute(duration_ns);
}

void machine_hang(void)
{
    for (;;)
        a5des_compute(A5DES_FOREVER);
}

void machine_begin_bulk_access(void)
{
    a5des_cache_attach(A5DES_NO_CACHE);
}

void machine_end_bulk_access(const struct port_core *core)
{
    a5des_cache_attach(core->index);
}

/* Threads switch only at steps, and unobserved code has none. */
void machine_lock(void)
{
}

void machine_unlock(void)
{
}

void machine_fail(enum machine_failure failure, int status, const char *message)
{
    a5des_fail(failure == MACHINE_WRONG_RESULT ? A5DES_WRONG_RESULT : A5DES_RUNTIME_ERROR, status,
               message);
}

const void *machine_input(const char *name, size_t *size)
{
    return a5des_input(name, size);
}

void machine_artifact(const char *name, const void *data, size_t size)
{
    a5des_artifact(name, data, size);
}

void machine_name_thread(const char *group, const char *name)
{
    a5des_name_thread(group, name);
}

void machine_name_memory(const volatile void *address, size_t size, const char *name,
                         const char *type)
{
    a5des_name_memory(address, size, name, type);
}

void machine_note_error(void)
{
    a5des_note_error();
}

void machine_milestone(const char *name)
{
    a5des_milestone(name);
}

void machine_counter(const char *name, uint64_t value, uint64_t capacity)
{
    a5des_counter(name, value, capacity);
}

void machine_span_begin(const char *name, uint64_t id)
{
    a5des_span_begin(name, id);
}

void machine_span_end(void)
{
    a5des_span_end();
}
