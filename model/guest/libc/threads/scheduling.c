/* Yielding, affinity and priorities. A guest is an ordinary user's process: it may lower its
 * priority, which is remembered and which the model's CPUs ignore, and may not raise it. */
#include "guest/libc/accesses.h"
#include "guest/libc/calls.h"
#include "guest/os/processes/task.h"

#include <sched.h>
#include <sys/resource.h>

enum { REAL_TIME_PRIORITY_MAX = 99, NICE_MIN = -20, NICE_MAX = 19 };

int sim_sched_yield(void)
{
    engine_yield();
    return 0;
}

static int as_system_call(int error)
{
    return error ? fail_with(error) : 0;
}

/* The thread that the kernel knows by this id, or 0. */
static pthread_t thread_of_id(pid_t id)
{
    if (id == 0 || id == sim_gettid())
        return sim_pthread_self();
    if (id == sim_getpid())
        return this_process()->main_thread;
    const struct thread *thread = task_find_thread(this_task(), id);
    if (thread)
        return thread->handle;
    if (task_find(id) || id == INIT_PID || id == RUNNER_PID ||
        (id > FIRST_THREAD_ID && process_find(1)))
        stop_unsupported("a question or a change to the scheduling of another process");
    return 0;
}

/* --- Affinity --- */

void cpu_mask_read(uint64_t words[CPU_WORDS], const void *mask, size_t size)
{
    observe_read(mask, size);
    memset(words, 0, CPU_WORDS * sizeof *words);
    memcpy(words, mask, MIN(size, CPU_WORDS * sizeof *words));
}

void cpu_mask_write(void *mask, size_t size, const uint64_t words[CPU_WORDS])
{
    engine_fill(mask, 0, size);
    memcpy(mask, words, MIN(size, CPU_WORDS * sizeof *words));
}

static int sim_pthread_setaffinity_np(pthread_t handle, size_t size, const void *mask)
{
    const struct thread *thread = thread_find(handle);
    if (!thread)
        return ESRCH;
    uint64_t words[CPU_WORDS];
    cpu_mask_read(words, mask, size);
    return engine_set_affinity(thread->number, words, CPU_WORDS) ? 0 : EINVAL;
}

static int sim_pthread_getaffinity_np(pthread_t handle, size_t size, void *mask)
{
    const struct thread *thread = thread_find(handle);
    if (!thread)
        return ESRCH;
    if (size * CHAR_BIT < engine_cpu_count() || size % sizeof(long))
        return EINVAL;
    uint64_t words[CPU_WORDS] = {0};
    engine_get_affinity(thread->number, words, CPU_WORDS);
    cpu_mask_write(mask, size, words);
    return 0;
}

int sim_sched_setaffinity(pid_t id, size_t size, const void *mask)
{
    return as_system_call(sim_pthread_setaffinity_np(thread_of_id(id), size, mask));
}

int sim_sched_getaffinity(pid_t id, size_t size, void *mask)
{
    return as_system_call(sim_pthread_getaffinity_np(thread_of_id(id), size, mask));
}

static void *allocate_mask(size_t count)
{
    return sim_malloc(CPU_ALLOC_SIZE(count));
}

static int count_cpus(size_t size, const cpu_set_t *mask)
{
    observe_read(mask, size);
    return CPU_COUNT_S(size, mask);
}

/* --- Policies --- */

static bool is_real_time(int policy)
{
    return policy == SCHED_FIFO || policy == SCHED_RR;
}

static bool is_policy(int policy)
{
    return is_real_time(policy) || policy == SCHED_OTHER || policy == SCHED_BATCH ||
           policy == SCHED_IDLE;
}

bool priority_is_valid(int policy, int priority)
{
    return is_real_time(policy) ? priority >= 1 && priority <= REAL_TIME_PRIORITY_MAX
                                : is_policy(policy) && priority == 0;
}

int policy_check(int policy, int priority)
{
    return !priority_is_valid(policy, priority) ? EINVAL : is_real_time(policy) ? EPERM : 0;
}

/* The kernel no longer knows a thread that has ended, joined or not. */
static struct thread *find_live(pthread_t handle)
{
    struct thread *thread = thread_find(handle);
    engine_progress(); /* a loop may wait for the end, which nothing here polls */
    return thread && !thread->ended ? thread : NULL;
}

static int set_policy(pthread_t handle, int policy, int priority)
{
    struct thread *thread = find_live(handle);
    if (!thread)
        return ESRCH;
    int error = policy_check(policy, priority);
    if (!error)
        thread->policy = policy;
    return error;
}

static int sim_pthread_setschedparam(pthread_t handle, int policy,
                                     const struct sched_param *parameters)
{
    if (!parameters)
        return EINVAL;
    observe_read(parameters, sizeof *parameters);
    return set_policy(handle, policy & ~SCHED_RESET_ON_FORK, parameters->sched_priority);
}

static int sim_pthread_getschedparam(pthread_t handle, int *policy, struct sched_param *parameters)
{
    const struct thread *thread = find_live(handle);
    if (!thread)
        return ESRCH;
    OBSERVED_STORE(policy, thread->policy);
    OBSERVED_STORE(&parameters->sched_priority, 0);
    return 0;
}

static int sim_pthread_setschedprio(pthread_t handle, int priority)
{
    const struct thread *thread = find_live(handle);
    return thread ? policy_check(thread->policy, priority) : ESRCH;
}

static int sim_sched_setscheduler(pid_t id, int policy, const struct sched_param *parameters)
{
    return as_system_call(id < 0 ? EINVAL
                                 : sim_pthread_setschedparam(thread_of_id(id), policy, parameters));
}

static int sim_sched_getscheduler(pid_t id)
{
    const struct thread *thread = id < 0 ? NULL : thread_find(thread_of_id(id));
    return thread ? thread->policy : fail_with(id < 0 ? EINVAL : ESRCH);
}

static int sim_sched_setparam(pid_t id, const struct sched_param *parameters)
{
    int policy = sim_sched_getscheduler(id);
    return policy < 0 ? -1 : sim_sched_setscheduler(id, policy, parameters);
}

static int sim_sched_getparam(pid_t id, struct sched_param *parameters)
{
    if (!parameters)
        return fail_with(EINVAL);
    if (sim_sched_getscheduler(id) < 0)
        return -1;
    OBSERVED_STORE(&parameters->sched_priority, 0);
    return 0;
}

static int sim_sched_get_priority_max(int policy)
{
    return is_real_time(policy) ? REAL_TIME_PRIORITY_MAX
           : is_policy(policy)  ? 0
                                : fail_with(EINVAL);
}

static int sim_sched_get_priority_min(int policy)
{
    return is_policy(policy) ? is_real_time(policy) : fail_with(EINVAL);
}

/* --- Nice values, which Linux keeps for each thread --- */

static struct thread *thread_to_renice(int which, pid_t id)
{
    if (which == PRIO_PGRP || which == PRIO_USER)
        stop_unsupported("the priority of a process group or of a user");
    struct thread *thread = which == PRIO_PROCESS ? thread_find(thread_of_id(id)) : NULL;
    if (!thread)
        fail_with(which == PRIO_PROCESS ? ESRCH : EINVAL);
    return thread;
}

static int sim_getpriority(int which, pid_t id)
{
    const struct thread *thread = thread_to_renice(which, id);
    return thread ? thread->nice : -1;
}

static int sim_setpriority(int which, pid_t id, int value)
{
    struct thread *thread = thread_to_renice(which, id);
    if (!thread)
        return -1;
    value = CLAMP(value, NICE_MIN, NICE_MAX);
    if (value < thread->nice)
        return fail_with(EACCES);
    thread->nice = value;
    engine_progress();
    return 0;
}

static int sim_nice(int change)
{
    if (change < 0)
        return fail_with(EPERM);
    sim_setpriority(PRIO_PROCESS, 0, this_thread()->nice + MIN(change, NICE_MAX));
    return this_thread()->nice;
}

static int sim_pthread_setconcurrency(int level)
{
    if (level < 0)
        return EINVAL;
    this_process()->concurrency = level;
    return 0;
}

static int sim_pthread_getconcurrency(void)
{
    return this_process()->concurrency;
}

const struct import scheduling_imports[] = {
    IMPORT_AS("sched_yield pthread_yield thrd_yield", sim_sched_yield, GATE_VALUE),
    IMPORT(pthread_setaffinity_np),
    IMPORT(pthread_getaffinity_np),
    IMPORT(sched_setaffinity),
    IMPORT(sched_getaffinity),
    IMPORT_AS("__sched_cpualloc", allocate_mask, GATE_VALUE),
    IMPORT_AS("__sched_cpucount", count_cpus, GATE_VALUE),
    IMPORT_AS("sched_getcpu", engine_cpu, GATE_VALUE),
    IMPORT_AS("get_nprocs get_nprocs_conf", engine_cpu_count, GATE_VALUE),
    IMPORT(pthread_getschedparam),
    IMPORT(pthread_setschedparam),
    IMPORT(pthread_setschedprio),
    IMPORT(sched_getscheduler),
    IMPORT(sched_setscheduler),
    IMPORT(sched_getparam),
    IMPORT(sched_setparam),
    IMPORT(sched_get_priority_max),
    IMPORT(sched_get_priority_min),
    IMPORT(getpriority),
    IMPORT(setpriority),
    IMPORT(nice),
    IMPORT(pthread_getconcurrency),
    IMPORT(pthread_setconcurrency),
    {0},
};
