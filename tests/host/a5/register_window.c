/* Runs the AICPU side of the a5 port, under qemu-aarch64, against a mapped register window.
 * Threads stand in for the AICores and run the core's own loop. They find their registers by the
 * chip's figures, written out here again, so a wrong offset in the port ends in a timeout. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

#include "core/launch.h"
#include "port/a5/device.h"

enum { CLUSTERS = 2, CORES = 3 * CLUSTERS, AICPU_THREADS = 3, LAUNCHED_THREADS = 4 };
enum { ROUNDS = 2, LINKS_OF_CHAIN = 6, HEAP_SIZE = 64 << 10, CLUSTER_WINDOW_SIZE = 0x300000 };
enum { DOUBLE_AND_ADD, COUNT };

struct port_core {
    uint32_t physical_id;
    size_t offset; /* into the mapping */
    struct rt_link *link;
};

/* Cluster 2 of die 0 and cluster 1 of die 1: the two AICs, and then their AIVs. */
static struct port_core cores[CORES] = {
    {.physical_id = 2, .offset = 0x0600000},  {.physical_id = 55, .offset = 0x3900000},
    {.physical_id = 22, .offset = 0x0700000}, {.physical_id = 23, .offset = 0x0800000},
    {.physical_id = 74, .offset = 0x3A00000}, {.physical_id = 75, .offset = 0x3B00000},
};

static char *mapping;
static uint64_t number;
static atomic_uint subtasks_on[CORES];

static void require(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "failed: %s\n", what);
        _Exit(EXIT_FAILURE);
    }
}

uint32_t port_core_physical_id(struct port_core *core)
{
    return core->physical_id;
}

uint64_t port_core_dispatch_read(struct port_core *core)
{
    return *(volatile uint64_t *)(mapping + core->offset + 0xD0);
}

void port_core_status_write(struct port_core *core, uint32_t value)
{
    *(volatile uint32_t *)(mapping + core->offset + 0x5108) = value;
}

void port_core_flag_write(volatile uint32_t *flag, uint32_t value)
{
    *flag = value;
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
    atomic_thread_fence(memory_order_seq_cst);
}

void port_core_spin(enum port_wait reason)
{
    (void)reason;
    nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
}

void port_core_run(struct port_core *core, const struct rt_call *call)
{
    if (call->kernel == COUNT) {
        subtasks_on[core - cores]++;
        return;
    }
    uint64_t *word = (uint64_t *)(uintptr_t)rt_call_tensor(call, 0)->buffer;
    *word = 2 * *word + call->arguments->scalars[0];
}

/* Each link of the chain may be staged early, which rings the doorbell in the register's high half.
 * The sync-start task at the end needs every core. */
static void orchestrate(struct rt_orchestrator *rt, const struct rt_inputs *inputs)
{
    (void)inputs;
    struct rt_tensor tensor = rt_tensor_make((uintptr_t)&number, RT_UINT64, 1, (uint32_t[]){1});
    struct rt_arg update = rt_inout(&tensor);
    for (uint64_t i = 1; i <= LINKS_OF_CHAIN; i++) {
        struct rt_task task = {RT_DUMMY,      .args = &update,   .arg_count = 1,
                               .scalars = &i, .scalar_count = 1, .allow_early_resolve = true};
        task.kernels[i % 2] = DOUBLE_AND_ADD;
        rt_submit(rt, &task);
    }
    rt_submit(rt, &(struct rt_task){RT_MIX(COUNT, COUNT, COUNT), .block_count = CLUSTERS,
                                    .args = &update, .arg_count = 1, .sync_start = true});
}

static void *run_core(void *argument)
{
    struct port_core *core = argument;
    rt_aicore_main(core, core->link);
    return NULL;
}

static void *run_aicpu(void *arguments)
{
    require(a5_aicpu_exec(arguments) == 0, "an AICPU thread returns 0");
    return NULL;
}

static void log_line(const char *format, va_list items)
{
    vfprintf(stderr, format, items);
    fputc('\n', stderr);
}

static void *map(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    require(memory != MAP_FAILED, "mmap");
    return memory;
}

static void run_round(struct a5_aicpu_arguments *arguments, uint32_t round)
{
    number = 0;
    pthread_t threads[CORES + LAUNCHED_THREADS];
    for (size_t i = 0; i < CORES + LAUNCHED_THREADS; i++) {
        int error = i < CORES ? pthread_create(&threads[i], NULL, run_core, &cores[i])
                              : pthread_create(&threads[i], NULL, run_aicpu, arguments);
        require(error == 0, "pthread_create");
    }
    for (size_t i = CORES + LAUNCHED_THREADS; i-- > 0;)
        pthread_join(threads[i], NULL);

    require(rt_status(&arguments->launch->result, false) == 0, "the status is 0");
    require(number == ((((1 * 2 + 2) * 2 + 3) * 2 + 4) * 2 + 5) * 2 + 6, "the chain ran in order");
    for (size_t i = 0; i < CORES; i++)
        require(subtasks_on[i] == round + 1, "each core ran one part of the sync-start task");
}

static void check_counter(void)
{
    int64_t before_ns = port_now_ns();
    nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    require(port_time_reached(before_ns + 19000000), "the counter is scaled to nanoseconds");
    require(!port_time_reached(before_ns + 3600 * INT64_C(1000000000)), "an hour has not passed");
}

int main(void)
{
    check_counter();
    struct rt_launch launch = {.config = rt_config_default(), .orchestration = orchestrate};
    launch.config.cluster_count = CLUSTERS;
    launch.config.aicpu_thread_count = AICPU_THREADS;
    launch.config.exit_timeout_ns = launch.config.scheduler_timeout_ns;
    for (size_t ring = 0; ring < RT_RINGS; ring++) {
        launch.config.rings[ring].heap_size = HEAP_SIZE;
        launch.heaps[ring] = (uintptr_t)map(HEAP_SIZE);
    }
    launch.memory = map(rt_memory_size(&launch.config));
    launch.links = map(CORES * sizeof *launch.links);
    for (size_t i = 0; i < CORES; i++)
        cores[i].link = &launch.links[i];

    mapping = map((size_t)A5_CLUSTERS * CLUSTER_WINDOW_SIZE);
    struct a5_aicpu_arguments arguments = {&launch, .log = log_line,
                                           .launched_threads = LAUNCHED_THREADS};
    for (size_t cluster = 0; cluster < A5_CLUSTERS; cluster++)
        arguments.cluster_windows[cluster] = (uintptr_t)(mapping + cluster * CLUSTER_WINDOW_SIZE);
    require(a5_aicpu_init(&arguments) == 0, "a5_aicpu_init");
    for (uint32_t round = 0; round < ROUNDS; round++)
        run_round(&arguments, round);
    puts("passed");
    return 0;
}
