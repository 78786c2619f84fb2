/* The clocks that measure CPU time, and resource usage. All CPU time counts as the user's. */
#include "engine/processes.h"
#include "guest/libc/accesses.h"
#include "guest/libc/calls.h"
#include "guest/os/processes/task.h"

#include <sys/times.h>

/* Linux's numbers for the clocks of others: the complement of an id, above these bits. */
enum { CLOCK_ID_SHIFT = 3, CLOCK_OF_THREAD = 4, CLOCK_SCHEDULED_TIME = 2 };
enum { TICK_NS = 10000000 };

static clockid_t clock_of(pid_t id, int kind)
{
    return (clockid_t)(~(unsigned)id << CLOCK_ID_SHIFT) | kind | CLOCK_SCHEDULED_TIME;
}

/* Gives the clock's task, and its thread or NULL; or NULL if it has neither. */
static const struct task *find_owner(clockid_t clock, const struct thread **thread)
{
    *thread = clock == CLOCK_THREAD_CPUTIME_ID ? this_thread() : NULL;
    if (clock == CLOCK_THREAD_CPUTIME_ID || clock == CLOCK_PROCESS_CPUTIME_ID)
        return this_task();
    if (clock >= 0 || (clock & (CLOCK_OF_THREAD - 1)) > CLOCK_SCHEDULED_TIME)
        return NULL;
    pid_t id = ~clock >> CLOCK_ID_SHIFT;
    if (!(clock & CLOCK_OF_THREAD))
        return id ? task_find(id) : this_task();
    *thread = id ? task_find_thread(this_task(), id) : this_thread();
    return *thread ? this_task() : NULL;
}

/* Init and the runner exist, and use no time. */
static bool is_of_system(clockid_t clock)
{
    return clock == clock_of(INIT_PID, 0) || clock == clock_of(RUNNER_PID, 0);
}

bool clock_measures_cpu_time(clockid_t clock)
{
    const struct thread *thread = NULL;
    return find_owner(clock, &thread) != NULL || is_of_system(clock);
}

int64_t cpu_clock_read(clockid_t clock)
{
    const struct thread *thread = NULL;
    const struct task *task = find_owner(clock, &thread);
    if (thread == this_thread())
        return engine_cpu_time(false);
    if (!thread && task == this_task())
        return task->earlier_cpu_ns + engine_cpu_time(true);
    engine_clock();
    return thread ? engine_thread_cpu_time(thread->number) : task ? task_cpu_time(task) : 0;
}

static int sim_clock_getcpuclockid(pid_t pid, clockid_t *clock)
{
    if (!clock_measures_cpu_time(clock_of(pid, 0)))
        return ESRCH;
    OBSERVED_STORE(clock, clock_of(pid, 0));
    return 0;
}

static int sim_pthread_getcpuclockid(pthread_t handle, clockid_t *clock)
{
    const struct thread *thread = thread_find(handle);
    if (!thread || thread->ended)
        return ESRCH;
    OBSERVED_STORE(clock, clock_of(thread_id(thread), CLOCK_OF_THREAD));
    return 0;
}

static clock_t sim_clock(void)
{
    return cpu_clock_read(CLOCK_PROCESS_CPUTIME_ID) / (SECOND_NS / CLOCKS_PER_SEC);
}

struct rusage usage_of(int64_t cpu_ns)
{
    return (struct rusage){.ru_utime = {cpu_ns / SECOND_NS, cpu_ns % SECOND_NS / MICROSECOND_NS}};
}

static int sim_getrusage(int who, struct rusage *usage)
{
    if (who != RUSAGE_SELF && who != RUSAGE_THREAD && who != RUSAGE_CHILDREN)
        return fail_with(EINVAL);
    int64_t cpu_ns = who == RUSAGE_CHILDREN
                         ? this_task()->children_cpu_ns
                         : cpu_clock_read(who == RUSAGE_SELF ? CLOCK_PROCESS_CPUTIME_ID
                                                             : CLOCK_THREAD_CPUTIME_ID);
    OBSERVED_STORE(usage, usage_of(cpu_ns));
    return 0;
}

static clock_t sim_times(struct tms *times)
{
    struct tms used = {.tms_utime = cpu_clock_read(CLOCK_PROCESS_CPUTIME_ID) / TICK_NS,
                       .tms_cutime = this_task()->children_cpu_ns / TICK_NS};
    if (times)
        OBSERVED_STORE(times, used);
    return engine_clock() / TICK_NS;
}

const struct import cpu_time_imports[] = {
    IMPORT(clock_getcpuclockid),
    IMPORT(pthread_getcpuclockid),
    IMPORT(clock),
    IMPORT(getrusage),
    IMPORT(times),
    {0},
};
