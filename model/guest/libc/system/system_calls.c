/* System calls by their names. */
#include "guest/libc/system/system.h"

#include <linux/membarrier.h>
#include <sys/syscall.h>

static const char *const names[] = {
#define SYSTEM_CALL(name) [__NR_##name] = #name,
#include "system_call_names.h"
};

/* Each takes what the C library's function of its name takes, and gives an int. */
static const char *const giving_int[] = {"getppid",
                                         "getuid",
                                         "geteuid",
                                         "getgid",
                                         "getegid",
                                         "getpgid",
                                         "getpgrp",
                                         "getsid",
                                         "setpgid",
                                         "setsid",
                                         "kill",
                                         "tgkill",
                                         "exit_group",
                                         "wait4",
                                         "alarm",
                                         "pause",
                                         "getitimer",
                                         "setitimer",
                                         "sigaltstack",
                                         "clock_getres",
                                         "gettimeofday",
                                         "getrusage",
                                         "getrlimit",
                                         "setrlimit",
                                         "prlimit64",
                                         "prctl",
                                         "uname",
                                         "sysinfo",
                                         "getcpu",
                                         "sched_setaffinity",
                                         "sched_getscheduler",
                                         "sched_getparam",
                                         "sched_get_priority_max",
                                         "sched_get_priority_min",
                                         "setpriority",
                                         "munmap",
                                         "mprotect",
                                         "madvise",
                                         "mlock",
                                         "munlock",
                                         NULL};

/* What a kernel can be built without, so that programs are ready to hear that it has been. */
static const char *const optional[] = {"rseq",
                                       "io_uring_setup",
                                       "io_setup",
                                       "perf_event_open",
                                       "userfaultfd",
                                       "bpf",
                                       "kcmp",
                                       "seccomp",
                                       "pkey_alloc",
                                       "memfd_secret",
                                       "landlock_create_ruleset",
                                       "get_mempolicy",
                                       "set_mempolicy",
                                       "mbind",
                                       "move_pages",
                                       "migrate_pages",
                                       "membarrier",
                                       NULL};

/* A program that goes on to the barrier itself relies on it. */
static bool is_memory_barrier(long number, uintptr_t command)
{
    return number == SYS_membarrier &&
           ((int)command & (MEMBARRIER_CMD_GLOBAL | MEMBARRIER_CMD_GLOBAL_EXPEDITED |
                            MEMBARRIER_CMD_PRIVATE_EXPEDITED));
}

long system_call_by_name(long number, const uintptr_t arguments[6])
{
    const char *name = (size_t)number < G_N_ELEMENTS(names) ? names[number] : NULL;
    if (!name || (g_strv_contains(optional, name) && !is_memory_barrier(number, arguments[0])))
        return fail_with(ENOSYS);
    engine_function function = g_strv_contains(giving_int, name)
                                   ? import_target(number == SYS_exit_group ? "_exit" : name)
                                   : NULL;
    if (function)
        return ((int (*)(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t))function)(
            arguments[0], arguments[1], arguments[2], arguments[3], arguments[4]);
    char text[64];
    (void)snprintf(text, sizeof text, "the system call %s", name);
    stop_unsupported(text);
}
