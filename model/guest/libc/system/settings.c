/* A process's resource limits, and what prctl sets. */
#include "guest/libc/accesses.h"
#include "guest/libc/system/system.h"
#include "guest/os/descriptors/description.h"
#include "guest/os/processes/task.h"

#include <sys/prctl.h>

enum { TIMER_SLACK_NS = 50000 };

/* Linux's usual limits. Runtimes size their stacks and tables by them. */
static struct rlimit usual_limit(int resource)
{
    switch (resource) {
    case RLIMIT_STACK:
        return (struct rlimit){8 * MIB, RLIM_INFINITY};
    case RLIMIT_CORE:
        return (struct rlimit){0, RLIM_INFINITY};
    case RLIMIT_NOFILE:
        return (struct rlimit){DESCRIPTORS_USUAL, DESCRIPTORS_MAX};
    case RLIMIT_NICE:
    case RLIMIT_RTPRIO:
        return (struct rlimit){0, 0};
    default:
        return (struct rlimit){RLIM_INFINITY, RLIM_INFINITY};
    }
}

static struct process_settings *settings(void)
{
    return &this_process()->settings;
}

struct rlimit resource_limit(int resource)
{
    return settings()->limits ? settings()->limits[resource] : usual_limit(resource);
}

bool stack_limit_is_raised(void)
{
    return this_thread() && !this_thread()->function &&
           resource_limit(RLIMIT_STACK).rlim_cur > usual_limit(RLIMIT_STACK).rlim_cur;
}

void stop_at_option(const char *call, long option)
{
    char text[64];
    (void)snprintf(text, sizeof text, "%s(%ld)", call, option);
    stop_unsupported(text);
}

/* The model enforces only the limits on descriptors and on the size of files. It dumps no core,
 * but a guest could run into any other limit that it lowers. */
static void check_lowering(int resource, rlim_t wanted)
{
    static const char *const names[RLIM_NLIMITS] = {
        [RLIMIT_CPU] = "setrlimit of RLIMIT_CPU",
        [RLIMIT_DATA] = "setrlimit of RLIMIT_DATA",
        [RLIMIT_STACK] = "setrlimit of RLIMIT_STACK below 8 MiB",
        [RLIMIT_AS] = "setrlimit of RLIMIT_AS",
        [RLIMIT_NPROC] = "setrlimit of RLIMIT_NPROC",
        [RLIMIT_MEMLOCK] = "setrlimit of RLIMIT_MEMLOCK",
        [RLIMIT_SIGPENDING] = "setrlimit of RLIMIT_SIGPENDING"};
    if (names[resource] && wanted < usual_limit(resource).rlim_cur)
        stop_unsupported(names[resource]);
}

static int set_limit(int resource, struct rlimit wanted)
{
    if (wanted.rlim_cur > wanted.rlim_max)
        return fail_with(EINVAL);
    if (wanted.rlim_max > resource_limit(resource).rlim_max)
        return fail_with(EPERM);
    check_lowering(resource, wanted.rlim_cur);
    struct rlimit *limits = engine_allocate(RLIM_NLIMITS * sizeof *limits);
    for (int i = 0; i < RLIM_NLIMITS; i++)
        limits[i] = i == resource ? wanted : resource_limit(i);
    settings()->limits = limits;
    engine_progress();
    return 0;
}

static int sim_prlimit(pid_t process, int resource, const struct rlimit *wanted,
                       struct rlimit *before)
{
    if (process && process != sim_getpid())
        stop_unsupported("prlimit of another process");
    if (resource < 0 || resource >= RLIM_NLIMITS)
        return fail_with(EINVAL);
    if (wanted)
        observe_read(wanted, sizeof *wanted);
    struct rlimit limit = resource_limit(resource);
    if (wanted && set_limit(resource, *wanted) != 0)
        return -1;
    if (before)
        OBSERVED_STORE(before, limit);
    return 0;
}

static int sim_getrlimit(int resource, struct rlimit *limit)
{
    return sim_prlimit(0, resource, NULL, limit);
}

static int sim_setrlimit(int resource, const struct rlimit *limit)
{
    return sim_prlimit(0, resource, limit, NULL);
}

static int set_thread_name(const char *given)
{
    char name[sizeof this_thread()->name] = {0};
    observe_read(given, strnlen(given, sizeof name - 1));
    memcpy(name, given, strnlen(given, sizeof name - 1));
    return sim_pthread_setname_np(sim_pthread_self(), name);
}

static int get_thread_name(char *name)
{
    const struct thread *thread = this_thread();
    observe_write(name, sizeof thread->name);
    memset(name, 0, sizeof thread->name);
    g_strlcpy(name, *thread->name ? thread->name : thread->process->globals->program_name,
              sizeof thread->name);
    return 0;
}

static int set_flag(bool *flag, bool value, bool is_valid)
{
    if (!is_valid)
        return fail_with(EINVAL);
    *flag = value;
    engine_progress();
    return 0;
}

static int sim_prctl(int option, uintptr_t argument)
{
    switch (option) {
    case PR_SET_NAME:
        return set_thread_name((const char *)argument);
    case PR_GET_NAME:
        return get_thread_name((char *)argument);
    case PR_SET_DUMPABLE:
        return set_flag(&settings()->is_undumpable, argument == 0, argument <= 1);
    case PR_GET_DUMPABLE:
        return !settings()->is_undumpable;
    case PR_SET_NO_NEW_PRIVS:
        return set_flag(&settings()->gains_no_privileges, true, argument == 1);
    case PR_GET_NO_NEW_PRIVS:
        return settings()->gains_no_privileges;
    case PR_SET_THP_DISABLE:
        return set_flag(&settings()->has_no_huge_pages, argument != 0, true);
    case PR_GET_THP_DISABLE:
        return settings()->has_no_huge_pages;
    case PR_SET_TIMERSLACK: /* the most by which a timer may be late; ours never are */
        settings()->timer_slack_ns = argument;
        engine_progress();
        return 0;
    case PR_GET_TIMERSLACK:
        return settings()->timer_slack_ns ? (int)settings()->timer_slack_ns : TIMER_SLACK_NS;
    case PR_SET_PDEATHSIG:
        if (argument >= NSIG)
            return fail_with(EINVAL);
        engine_step(STEP_CALL, NULL);
        this_task()->parent_death_signal = (int)argument;
        return 0;
    case PR_GET_PDEATHSIG:
        OBSERVED_STORE((int *)argument, this_task()->parent_death_signal);
        return 0;
    case PR_GET_SECCOMP:
        return 0;
    case PR_SET_VMA:     /* as in a kernel that is built without names for mappings */
    case PR_SET_PTRACER: /* and without Yama */
        return fail_with(EINVAL);
    default:
        stop_at_option("prctl", option);
    }
}

const struct import setting_imports[] = {
    IMPORT_AS("getrlimit getrlimit64", sim_getrlimit, GATE_VALUE),
    IMPORT_AS("setrlimit setrlimit64", sim_setrlimit, GATE_VALUE),
    IMPORT_AS("prlimit prlimit64", sim_prlimit, GATE_VALUE),
    IMPORT(prctl),
    {0},
};
