#include "host/device.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

#include "core/launch.h"
#include "host/activity.h"
#include "host/failure.h"
#include "host/memory.h"
#include "host/oracle/oracle.h"
#include "host/settings.h"
#include "host/trace.h"
#include "host/transfer.h"
#include "port/machine.h"

enum { CLUSTERS_PER_DIE = 18, NAME_SIZE = 32 };

struct aicore_thread {
    pthread_t handle;
    struct port_core core;
    char name[NAME_SIZE];
};

struct aicpu_thread {
    pthread_t handle;
    uint32_t index;
    int status;
    atomic_bool returned;
};

static struct rt_config device_config;
static struct rt_launch launch;
static const struct workload *running_workload;
static struct aicore_thread aicores[RT_CORES_MAX];
static struct aicpu_thread aicpus[RT_SCHEDULERS_MAX + 1];
static uint32_t core_count, scheduler_count;
static uint32_t round_index;
static atomic_uint threads_launched, threads_returned; /* the milestones are the first round's */
static bool orchestrator_saw_fatal;

uint32_t workload_round(void)
{
    return round_index;
}

static void configure(struct rt_config *config)
{
    setting_suggest(HOST_OPTION_DEINIT_TIMEOUT, (machine_is_hardware() ? 1 : 10) * HOST_SECOND);
    if (setting(HOST_OPTION_SCHEDULERS) != HOST_OPTION_UNSET)
        setting_suggest(HOST_OPTION_AICPU_THREADS, setting(HOST_OPTION_SCHEDULERS) + 1);
    *config = rt_config_default();
    config->cluster_count = (uint32_t)setting(HOST_OPTION_CLUSTERS);
    config->aicpu_thread_count = (uint32_t)setting(HOST_OPTION_AICPU_THREADS);
    for (uint32_t ring = 0; ring < RT_RINGS; ring++) {
        config->rings[ring] = (struct rt_ring_config){
            .task_window = (uint32_t)setting_of_ring(HOST_OPTION_TASK_WINDOW, ring),
            .dep_pool = (uint32_t)setting_of_ring(HOST_OPTION_DEP_POOL, ring),
            .heap_size = (uint64_t)setting_of_ring(HOST_OPTION_HEAP, ring),
        };
    }
    config->tensormap_size = (uint32_t)setting(HOST_OPTION_TENSORMAP);
    config->serial_orchestration = setting(HOST_OPTION_SERIAL_ORCHESTRATION) != 0;
    config->keep_tasks = setting(HOST_OPTION_KEEP_TASKS) != 0;
    config->initial_token = (uint32_t)setting(HOST_OPTION_INITIAL_TOKEN);
    config->unreleased_max = (uint32_t)setting(HOST_OPTION_UNRELEASED);
    config->waiting_tasks_max = (uint32_t)setting(HOST_OPTION_WAITING_TASKS);
    config->scheduler_timeout_ns = setting(HOST_OPTION_SCHEDULER_TIMEOUT);
    config->exit_timeout_ns = setting(HOST_OPTION_DEINIT_TIMEOUT);
    config->reclaim_timeout_ns = setting(HOST_OPTION_RECLAIM_TIMEOUT);
    config->tensor_timeout_ns = setting(HOST_OPTION_TENSOR_TIMEOUT);
    const char *problem = rt_config_problem(config);
    if (problem)
        settings_refuse("The runtime refuses these settings: %s.", problem);
}

/* Each die numbers its 18 AICs first, and then their AIVs. */
static uint32_t physical_id_of(uint32_t core, uint32_t clusters)
{
    uint32_t cluster = core < clusters ? core : (core - clusters) / 2;
    uint32_t die_base = cluster / CLUSTERS_PER_DIE * CLUSTERS_PER_DIE * RT_LANES;
    uint32_t place = cluster % CLUSTERS_PER_DIE;
    if (core < clusters)
        return die_base + place;
    return die_base + CLUSTERS_PER_DIE + 2 * place + (core - clusters) % 2;
}

static void open_cores(void)
{
    uint32_t clusters = launch.config.cluster_count;
    for (uint32_t i = 0; i < core_count; i++) {
        aicores[i].core = (struct port_core){i, .physical_id = physical_id_of(i, clusters)};
        snprintf(aicores[i].name, NAME_SIZE, "core %u", i);
    }
    int64_t hung = setting(HOST_OPTION_HUNG_CORE);
    if (hung >= core_count)
        settings_refuse("--hung-core: the device has the cores 0 to %u.", core_count - 1);
    machine_open(&(struct machine_settings){
        .yields[PORT_WAIT_STARTUP] = setting(HOST_OPTION_STARTUP_SPIN) == HOST_SPIN_YIELD,
        .yields[PORT_WAIT_WORK] = setting(HOST_OPTION_WORK_SPIN) == HOST_SPIN_YIELD,
        .hung_physical_id = hung < 0 ? hung : aicores[hung].core.physical_id,
    });
}

static void allocate_memory(void)
{
    static const char *const heap_names[RT_RINGS] = {"heap 0", "heap 1", "heap 2", "heap 3"};
    size_t runtime_size = rt_memory_size(&launch.config);
    size_t links_size = core_count * sizeof *launch.links;
    launch.memory = memory_allocate(MEMORY_FOR_RUN, runtime_size, PORT_CACHE_LINE);
    launch.links = memory_allocate(MEMORY_FOR_RUN, links_size, PORT_CACHE_LINE);
    struct rt_memory_part parts[RT_MEMORY_PARTS];
    rt_memory_parts(&launch.config, parts);
    for (const struct rt_memory_part *part = parts; part < parts + RT_MEMORY_PARTS; part++)
        machine_name_memory((char *)launch.memory + part->offset, part->size, part->name,
                            part->type);
    machine_name_memory(launch.links, links_size, "links", "struct rt_link");
    for (uint32_t ring = 0; ring < RT_RINGS; ring++) {
        uint64_t size = launch.config.rings[ring].heap_size;
        void *heap = memory_allocate(MEMORY_FOR_RUN, size, RT_HEAP_ALIGNMENT);
        machine_name_memory(heap, size, heap_names[ring], NULL);
        launch.heaps[ring] = (uintptr_t)heap;
    }
}

static void orchestrate(struct rt_orchestrator *rt, const struct rt_inputs *inputs)
{
    running_workload->orchestrate(rt, inputs);
    orchestrator_saw_fatal = rt_is_fatal(rt);
}

static void note_launched(void)
{
    if (++threads_launched == core_count + scheduler_count + 1)
        machine_milestone("launched");
}

static void *run_aicore(void *argument)
{
    struct aicore_thread *thread = argument;
    machine_name_thread("AICore", thread->name);
    machine_enter_aicore(&thread->core);
    note_launched();
    rt_aicore_main(&thread->core, &launch.links[thread->core.index]);
    return NULL;
}

static void *run_aicpu(void *argument)
{
    static const char *const names[RT_SCHEDULERS_MAX] = {"scheduler 0", "scheduler 1",
                                                         "scheduler 2", "scheduler 3"};
    struct aicpu_thread *thread = argument;
    machine_name_thread("AICPU",
                        thread->index < scheduler_count ? names[thread->index] : "orchestrator");
    machine_enter_aicpu();
    activity_enter(thread->index);
    note_launched();
    thread->status = rt_aicpu_main(&launch, thread->index);
    thread->returned = true;
    if (++threads_returned == scheduler_count + 1)
        machine_milestone("finished");
    return NULL;
}

static void launch_aicores(void)
{
    machine_place_on(MACHINE_AICORE);
    for (uint32_t i = 0; i < core_count; i++) {
        if (pthread_create(&aicores[i].handle, NULL, run_aicore, &aicores[i]) != 0)
            failure_of_host("could not start a thread for an AICore");
    }
}

static void launch_aicpus(void)
{
    machine_place_on(MACHINE_AICPU);
    for (uint32_t i = 0; i <= scheduler_count; i++) {
        aicpus[i].index = i;
        aicpus[i].returned = false;
        if (pthread_create(&aicpus[i].handle, NULL, run_aicpu, &aicpus[i]) != 0)
            failure_of_host("could not start an AICPU thread");
    }
}

static bool returns_within(const struct aicpu_thread *thread, int64_t limit_ns)
{
    int64_t deadline_ns = port_now_ns() + limit_ns;
    for (int64_t nap_ns = 1000; !thread->returned && port_now_ns() < deadline_ns;) {
        nanosleep(&(struct timespec){.tv_nsec = nap_ns}, NULL);
        if (nap_ns < 100 * HOST_MILLISECOND)
            nap_ns *= 2;
    }
    return thread->returned;
}

/* Returns whether a thread failed. After a scheduler's error that was not planned, the orchestrator
 * may be stuck in the user's function, so it gets as long as a core has to exit. */
static bool await_aicpus(const struct round_plan *plan)
{
    bool failed = false;
    for (uint32_t i = 0; i <= scheduler_count; i++) {
        if (i == scheduler_count && !plan->fails && launch.result.sched_error_code != RT_OK &&
            !returns_within(&aicpus[i], launch.config.exit_timeout_ns))
            return true;
        pthread_join(aicpus[i].handle, NULL);
        failed |= aicpus[i].status != 0;
    }
    return failed;
}

static void print_timing_tags(void)
{
    for (uint32_t tag = 1; tag < RT_TIMING_TAGS; tag++) {
        struct rt_span span = rt_result_span(&launch.result, tag);
        if (span.begun)
            printf("round %u, timing tag %u: %" PRId64 " ns\n", round_index, tag,
                   span.end_ns - span.begin_ns);
    }
}

static void await_aicores(void)
{
    for (uint32_t i = 0; i < core_count; i++)
        pthread_join(aicores[i].handle, NULL);
}

/* Returns the number of tasks. A failed round does not wait for its cores, since one may hang. */
static uint64_t judge_success(bool a_thread_failed)
{
    if (rt_status(&launch.result, a_thread_failed) != 0)
        failure_of_runtime(&launch.result, a_thread_failed);
    if (orchestrator_saw_fatal)
        workload_fail("the orchestrator stopped on a fatal error, but the runtime reported "
                      "success: orch_error_code=0");
    await_aicores();
    machine_copy(oracle_result_bytes());
    uint64_t tasks = oracle_check_round();
    if (launch.result.completed_tasks != (uint32_t)tasks)
        workload_fail("the runtime counted %u completed tasks, of %" PRIu64,
                      launch.result.completed_tasks, tasks);
    print_timing_tags();
    return tasks;
}

static void judge_failure(const struct round_plan *plan, bool a_thread_failed)
{
    if (a_thread_failed != plan->thread_fails)
        workload_fail("after a planned error, %s",
                      a_thread_failed
                          ? "a core did not acknowledge its exit"
                          : "every thread reported success, though one should have failed");
    /* A core that no scheduler has opened would wait for ever. */
    for (uint32_t i = 0; i < core_count; i++)
        if (plan->config_refused || aicores[i].core.misreports)
            port_dispatch_write(port_window(aicores[i].core.physical_id), RT_DISPATCH_EXIT);
    await_aicores();
}

static void reset_device(void)
{
    for (uint32_t i = 0; i < core_count; i++)
        port_doorbell_write(port_window(aicores[i].core.physical_id), RT_DISPATCH_CLOSED);
    launch.config = device_config;
    allocate_memory();
}

static void begin_round(const struct round_plan *plan)
{
    launch.config = plan->config;
    for (uint32_t i = 0; i < core_count; i++)
        aicores[i].core.misreports = (int32_t)i == plan->misreporting_core;
    orchestrator_saw_fatal = false;
    failure_expect_errors(plan->fails);
    trace_begin_round(&device_config, round_index);
    if (running_workload->transfers)
        transfer_engine_start();
    machine_copy(offsetof(struct rt_launch, result));
    bool cores_first = setting(HOST_OPTION_LAUNCH_ORDER) == HOST_CORES_FIRST;
    (cores_first ? launch_aicores : launch_aicpus)();
    (cores_first ? launch_aicpus : launch_aicores)();
    machine_place_on_host();
}

/* Returns the number of tasks, or 0 after a planned error. */
static uint64_t run_round(void)
{
    struct round_plan plan = {device_config, .misreporting_core = -1};
    if (running_workload->plan_round)
        running_workload->plan_round(&plan);
    begin_round(&plan);

    bool a_thread_failed = await_aicpus(&plan);
    uint64_t tasks = 0;
    if (plan.fails)
        judge_failure(&plan, a_thread_failed);
    else
        tasks = judge_success(a_thread_failed);
    if (running_workload->judge_round)
        running_workload->judge_round(&launch.result);

    if (running_workload->transfers)
        transfer_engine_stop();
    oracle_end_round();
    memory_end_round();
    if (a_thread_failed)
        reset_device();
    return tasks;
}

void device_run(const struct workload *workload)
{
    machine_name_thread("host", "host");
    running_workload = workload;
    launch.orchestration = orchestrate;
    configure(&device_config);
    launch.config = device_config;
    core_count = launch.config.cluster_count * RT_LANES;
    scheduler_count = launch.config.aicpu_thread_count - 1;
    open_cores();
    allocate_memory();

    uint64_t tasks = 0;
    for (round_index = 0; round_index < setting(HOST_OPTION_ROUNDS); round_index++)
        tasks += run_round();
    printf("%s passed: rounds=%u tasks=%" PRIu64 "\n", workload->name, round_index, tasks);
}
