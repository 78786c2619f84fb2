/* Questions about the machine, and the system calls that programs make by number. */
#include "guest/libc/calls.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { USER_ID = 1000, CACHE_LINE_BYTES = 64, CLOCK_TICKS = 100, OPEN_FILES_MAX = 1024 };
#define MEMORY_BYTES (16 * GIB)

_Noreturn static void stop_numbered(const char *call, long number)
{
    char text[64];
    (void)snprintf(text, sizeof text, "%s(%ld)", call, number);
    stop_unsupported(text);
}

static long sim_sysconf(int name)
{
    switch (name) {
    case _SC_NPROCESSORS_ONLN:
    case _SC_NPROCESSORS_CONF:
        return engine_cpu_count();
    case _SC_PAGESIZE:
        return PAGE_BYTES;
    case _SC_PHYS_PAGES:
    case _SC_AVPHYS_PAGES:
        return MEMORY_BYTES / PAGE_BYTES;
    case _SC_LEVEL1_DCACHE_LINESIZE:
        return CACHE_LINE_BYTES;
    case _SC_CLK_TCK:
        return CLOCK_TICKS;
    case _SC_THREAD_STACK_MIN:
    case _SC_SIGSTKSZ:
    case _SC_MINSIGSTKSZ:
        return 16 * KIB;
    default:
        stop_numbered("sysconf", name);
    }
}

static int sim_getpagesize(void)
{
    return PAGE_BYTES;
}

static uid_t user_id(void)
{
    return USER_ID;
}

static int sim_gethostname(char *name, size_t size)
{
    return g_strlcpy(name, "a5des", size) < size ? 0 : fail_with(ENAMETOOLONG);
}

static int sim_uname(struct utsname *names)
{
    *names = (struct utsname){.sysname = "Linux",
                              .nodename = "a5des",
                              .release = "6.1.0",
                              .version = "#1",
                              .machine = "x86_64"};
    return 0;
}

/* Linux's usual limits. Runtimes size their stacks and tables by them. */
static int sim_getrlimit(int resource, struct rlimit *limit)
{
    if (resource < 0 || resource >= RLIM_NLIMITS)
        return fail_with(EINVAL);
    *limit = (struct rlimit){RLIM_INFINITY, RLIM_INFINITY};
    if (resource == RLIMIT_STACK)
        limit->rlim_cur = 8 * MIB;
    else if (resource == RLIMIT_NOFILE)
        limit->rlim_cur = limit->rlim_max = OPEN_FILES_MAX;
    return 0;
}

static char *sim_getcwd(char *path, size_t size)
{
    if (path && size < sizeof "/") {
        fail_with(ERANGE);
        return NULL;
    }
    return memcpy(path ? path : sim_malloc(MAX(size, sizeof "/")), "/", sizeof "/");
}

static int sim_prctl(int option, const char *argument)
{
    if (option != PR_SET_NAME)
        stop_numbered("prctl", option);
    char name[sizeof this_thread()->name] = {0};
    memcpy(name, argument, strnlen(argument, sizeof name - 1));
    return sim_pthread_setname_np(sim_pthread_self(), name);
}

long sim_syscall(long number, uintptr_t first, uintptr_t second, uintptr_t third, uintptr_t fourth,
                 uintptr_t fifth, uintptr_t sixth)
{
    (void)fifth;
    switch (number) {
    case SYS_futex:
        return futex((uint32_t *)first, (int)second, (uint32_t)third,
                     (const struct timespec *)fourth, (uint32_t)sixth);
    case SYS_gettid:
        return sim_gettid();
    case SYS_getpid:
        return sim_getpid();
    case SYS_sched_yield:
        return sim_sched_yield();
    case SYS_getrandom:
        return sim_getrandom((void *)first, second);
    case SYS_clock_gettime:
        return sim_clock_gettime((clockid_t)first, (struct timespec *)second);
    case SYS_nanosleep:
        return sim_nanosleep((const struct timespec *)first, NULL);
    default:
        stop_numbered("syscall", number);
    }
}

const struct import system_imports[] = {
    IMPORT_AS("sysconf __sysconf", sim_sysconf, GATE_VALUE),
    IMPORT(getpagesize),
    IMPORT_AS("getuid geteuid getgid getegid", user_id, GATE_VALUE),
    IMPORT(gethostname),
    IMPORT_AS("getcwd __getcwd_chk", sim_getcwd, GATE_VALUE),
    IMPORT(uname),
    IMPORT_AS("getrlimit getrlimit64", sim_getrlimit, GATE_VALUE),
    IMPORT(prctl),
    IMPORT_VARIADIC(syscall),
    {0},
};
