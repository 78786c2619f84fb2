/* Yielding, affinity, and what a guest may ask about its CPUs. */
#include "guest/libc/calls.h"

#include <sched.h>

int sim_sched_yield(void)
{
    engine_yield();
    return 0;
}

static void widen_mask(uint64_t words[CPU_WORDS], const void *mask, size_t size)
{
    memset(words, 0, CPU_WORDS * sizeof *words);
    memcpy(words, mask, MIN(size, CPU_WORDS * sizeof *words));
}

static int sim_pthread_setaffinity_np(pthread_t handle, size_t size, const void *mask)
{
    const struct thread *thread = thread_find(handle);
    if (!thread)
        return ESRCH;
    uint64_t words[CPU_WORDS];
    widen_mask(words, mask, size);
    return engine_set_affinity(thread->number, words, CPU_WORDS) ? 0 : EINVAL;
}

static int sim_pthread_getaffinity_np(pthread_t handle, size_t size, void *mask)
{
    const struct thread *thread = thread_find(handle);
    if (!thread)
        return ESRCH;
    uint64_t words[CPU_WORDS] = {0};
    engine_get_affinity(thread->number, words, CPU_WORDS);
    memset(mask, 0, size);
    memcpy(mask, words, MIN(size, sizeof words));
    return 0;
}

static pthread_t thread_of_id(pid_t id, const char *call)
{
    if (id == 0 || id == sim_gettid())
        return sim_pthread_self();
    if (id == sim_getpid())
        return this_process()->main_thread;
    stop_unsupported(call);
}

static int sim_sched_setaffinity(pid_t id, size_t size, const void *mask)
{
    pthread_t handle = thread_of_id(id, "sched_setaffinity for another thread");
    int error = sim_pthread_setaffinity_np(handle, size, mask);
    return error ? fail_with(error) : 0;
}

static int sim_sched_getaffinity(pid_t id, size_t size, void *mask)
{
    pthread_t handle = thread_of_id(id, "sched_getaffinity for another thread");
    int error = sim_pthread_getaffinity_np(handle, size, mask);
    return error ? fail_with(error) : 0;
}

static int sim_pthread_attr_setaffinity_np(struct thread_attributes *attributes, size_t size,
                                           const void *mask)
{
    if (!attributes->affinity)
        attributes->affinity =
            heap_allocate(CPU_WORDS * sizeof(uint64_t), HEAP_ALIGNMENT, BLOCK_INTERNAL, false);
    widen_mask(attributes->affinity, mask, size);
    return 0;
}

static void *allocate_mask(size_t count)
{
    return sim_malloc(CPU_ALLOC_SIZE(count));
}

static int sim_pthread_getschedparam(pthread_t handle, int *policy, struct sched_param *parameters)
{
    *policy = SCHED_OTHER;
    *parameters = (struct sched_param){0};
    return thread_find(handle) ? 0 : ESRCH;
}

/* A guest is an ordinary user's process: it may not ask for real-time scheduling. */
static int sim_pthread_setschedparam(pthread_t handle, int policy)
{
    if (!thread_find(handle))
        return ESRCH;
    return policy == SCHED_FIFO || policy == SCHED_RR ? EPERM : 0;
}

static int sim_sched_setscheduler(pid_t id, int policy)
{
    (void)id;
    return policy == SCHED_FIFO || policy == SCHED_RR ? fail_with(EPERM) : 0;
}

static int sim_sched_get_priority_max(int policy)
{
    return policy == SCHED_FIFO || policy == SCHED_RR ? 99 : 0;
}

static int sim_sched_get_priority_min(int policy)
{
    return policy == SCHED_FIFO || policy == SCHED_RR ? 1 : 0;
}

const struct import scheduling_imports[] = {
    IMPORT_AS("sched_yield pthread_yield thrd_yield", sim_sched_yield, GATE_VALUE),
    IMPORT(pthread_setaffinity_np),
    IMPORT(pthread_getaffinity_np),
    IMPORT(sched_setaffinity),
    IMPORT(sched_getaffinity),
    IMPORT(pthread_attr_setaffinity_np),
    IMPORT_AS("__sched_cpualloc", allocate_mask, GATE_VALUE),
    IMPORT_AS("__sched_cpucount", NULL, GATE_VALUE),
    IMPORT_AS("sched_getcpu", engine_cpu, GATE_VALUE),
    IMPORT_AS("get_nprocs get_nprocs_conf", engine_cpu_count, GATE_VALUE),
    IMPORT(pthread_getschedparam),
    IMPORT(pthread_setschedparam),
    IMPORT(sched_setscheduler),
    IMPORT(sched_get_priority_max),
    IMPORT(sched_get_priority_min),
    /* The model has no priorities. */
    IMPORT_SUCCEEDING("sched_getscheduler nice setpriority getpriority pthread_setschedprio "
                      "pthread_attr_setschedpolicy pthread_attr_setschedparam "
                      "pthread_attr_setinheritsched"),
    {0},
};
