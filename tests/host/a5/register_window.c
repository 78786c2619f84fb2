/* Runs the AICPU side of the a5 port, under qemu-aarch64, against a mapped register window.
 * Threads stand in for the AICores and run the core's own loop. They find their registers by the
 * chip's figures, written out here again, so a wrong offset in the port ends in a timeout.
 *
 * Usage: register_window DEVICE-PROGRAM ORCHESTRATION-LIBRARY FOLDER */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "../upstream_kernel.h"
#include "core/launch.h"
#include "orchestration.h"
#include "port/a5/kernels.h"

enum { CORES = 3 * CLUSTERS, AICPU_THREADS = 3, LAUNCHED_THREADS = 4 };
enum { ROUNDS = 2, HEAP_SIZE = 64 << 10, CLUSTER_WINDOW_SIZE = 0x300000 };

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

static void *device_program;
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
    require(port_core_dispatch_read(core) != 0, "a core writes COND only once its window is open");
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

static _Thread_local struct port_core *running_core;

static void double_and_add(const struct rt_call *call)
{
    uint64_t *word = (uint64_t *)(uintptr_t)rt_call_tensor(call, 0)->buffer;
    *word = 2 * *word + call->arguments->scalars[0];
}

static void count(const struct rt_call *call)
{
    (void)call;
    subtasks_on[running_core - cores]++;
}

void port_core_run(struct port_core *core, const struct rt_call *call)
{
    static void (*const own[])(const struct rt_call *) = {
        [DOUBLE_AND_ADD] = double_and_add, [COUNT] = count};
    static rt_upstream_kernel *const upstream[] = {
        [UPSTREAM_CUBE] = upstream_cube_kernel, [UPSTREAM_VECTOR] = upstream_vector_kernel};
    static struct rt_adapter adapters[CORES];
    struct a5_aicore_arguments arguments = {.kernels = (uintptr_t)own,
                                            .upstream_kernels = (uintptr_t)upstream,
                                            .adapters = (uintptr_t)adapters};
    running_core = core;
    a5_run_kernel(&arguments, (uint64_t)(core - cores), call);
}

/* As CANN does: by name, and with a copy of the arguments that does not outlast the launch. */
static int launch_entry(const char *name, const void *arguments, size_t size)
{
    int (*entry)(void *) = (int (*)(void *))dlsym(device_program, name);
    void *copy = malloc(size);
    require(entry && copy, name);
    int status = entry(memcpy(copy, arguments, size));
    explicit_bzero(copy, size);
    free(copy);
    return status;
}

static void *run_core(void *argument)
{
    struct port_core *core = argument;
    rt_aicore_main(core, core->link);
    return NULL;
}

static void *run_aicpu(void *arguments)
{
    require(launch_entry("a5_aicpu_exec", arguments, sizeof(struct a5_aicpu_arguments)) == 0,
            "an AICPU thread returns 0");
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
    int64_t began_ns = port_now_ns();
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
    struct rt_span span = rt_result_span(&arguments->launch->result, TIMING_TAG);
    require(span.begun && began_ns <= span.begin_ns && span.begin_ns <= span.end_ns &&
                span.end_ns <= port_now_ns(),
            "the tagged task was timed");
}

static void check_counter(void)
{
    int64_t before_ns = port_now_ns();
    nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    require(port_time_reached(before_ns + 19000000), "the counter is scaled to nanoseconds");
    require(!port_time_reached(before_ns + 3600 * INT64_C(1000000000)), "an hour has not passed");
}

static struct a5_load_arguments read_library(const char *path, const char *folder)
{
    static struct a5_orchestration loaded;
    int file = open(path, O_RDONLY);
    require(file >= 0, path);
    size_t size = (size_t)lseek(file, 0, SEEK_END);
    struct a5_load_arguments load = {mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0), size,
                                     .loaded = &loaded};
    snprintf(load.folder, sizeof load.folder, "%s", folder);
    close(file);
    return load;
}

static void check_bad_loads(const struct a5_load_arguments *good)
{
    struct a5_load_arguments bad[] = {*good, *good, *good};
    bad[0].image_size = 16;
    snprintf(bad[1].symbol, A5_NAME_SIZE, "absent");
    snprintf(bad[2].folder, A5_NAME_SIZE, "absent");
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        require(launch_entry("a5_aicpu_load", &bad[i], sizeof *bad) == -1, "a bad load fails");
    require(launch_entry("a5_aicpu_unload", good, sizeof *good) == -1, "nothing was loaded");
}

int main(int argc, char **argv)
{
    require(argc == 4, "three arguments");
    device_program = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    require(device_program, argv[1]);
    check_counter();
    struct rt_tensor tensor = rt_tensor_make((uintptr_t)&number, RT_UINT64, 1, (uint32_t[]){1});
    uint64_t lines = (uintptr_t)map(UPSTREAM_TEST_BYTES);
    struct rt_launch launch = {.config = rt_config_default(), .inputs = {&tensor, &lines, 1, 1}};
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
    require(launch_entry("a5_aicpu_init", &arguments, sizeof arguments) == 0, "a5_aicpu_init");
    struct a5_load_arguments load = read_library(argv[2], argv[3]);
    check_bad_loads(&load);
    for (uint32_t round = 0; round < ROUNDS; round++) {
        require(launch_entry("a5_aicpu_load", &load, sizeof load) == 0, "a5_aicpu_load");
        launch.orchestration = (rt_orchestration *)(uintptr_t)load.loaded->function;
        run_round(&arguments, round);
        require(launch_entry("a5_aicpu_unload", &load, sizeof load) == 0, "a5_aicpu_unload");
    }
    puts("passed");
    return 0;
}
