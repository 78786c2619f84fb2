/* System calls by their names. */
#include "guest/libc/system/system.h"

#include <linux/membarrier.h>
#include <sys/syscall.h>

static const char *const names[] = {
#define SYSTEM_CALL(name) [__NR_##name] = #name,
#include "system_call_names.h"
};

/* Each takes what the C library's function of its name takes, and gives an int. */
static const char giving_int[] =
    " getppid getuid geteuid getgid getegid getpgid getpgrp getsid setpgid setsid kill tgkill "
    "exit_group wait4 alarm pause getitimer setitimer sigaltstack clock_getres gettimeofday "
    "getrusage getrlimit setrlimit prlimit64 prctl uname sysinfo getcpu sched_setaffinity "
    "sched_getscheduler sched_getparam sched_get_priority_max sched_get_priority_min setpriority ";

/* The same for those that give a long, as all of files/ and sockets/ do. */
static const char giving_long[] =
    " accept accept4 access bind chdir chmod chown close close_range connect copy_file_range creat"
    " dup dup2 dup3 epoll_create epoll_create1 epoll_ctl epoll_pwait epoll_pwait2 epoll_wait"
    " fallocate fchdir fchmod fchown fchownat fcntl fdatasync flock fstat fstatfs fsync ftruncate"
    " getdents64 getpeername getsockname getsockopt ioctl lchown link linkat listen lseek lstat"
    " madvise memfd_create mkdir mkdirat mknod mknodat mlock mmap mprotect mremap msync munlock"
    " munmap open openat pipe pipe2 poll ppoll pread64 preadv pwrite64 pwritev read readlink"
    " readlinkat readv recvfrom recvmmsg recvmsg rename renameat renameat2 rmdir select sendfile"
    " sendmmsg sendmsg sendto setsockopt shutdown socket socketpair stat statfs statx symlink"
    " symlinkat sync syncfs timerfd_create timerfd_gettime timerfd_settime truncate umask unlink"
    " unlinkat utime utimensat utimes write writev ";

/* And those whose function has another name, or flags that the system call lacks. */
static const struct {
    long number;
    const char *function;
    int argument_count;
} adapted[] = {{SYS_newfstatat, "fstatat", 4},   {SYS_eventfd, "eventfd", 1},
               {SYS_eventfd2, "eventfd", 2},     {SYS_faccessat, "faccessat", 3},
               {SYS_faccessat2, "faccessat", 4}, {SYS_fchmodat, "fchmodat", 3}};

/* Each name of a list stands between spaces. */
static bool lists(const char *list, const char *name)
{
    char spaced[64];
    (void)snprintf(spaced, sizeof spaced, " %s ", name);
    return strstr(list, spaced) != NULL;
}

typedef long long_call(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t);

static long call_long(const char *name, const uintptr_t given[6], int count)
{
    uintptr_t arguments[6] = {0};
    memcpy(arguments, given, (size_t)count * sizeof *given);
    return ((long_call *)import_target(name))(arguments[0], arguments[1], arguments[2],
                                              arguments[3], arguments[4], arguments[5]);
}

/* The kernel gives the size where the C library gives the text. */
static long get_working_folder(const uintptr_t arguments[6])
{
    if (!arguments[0] || !arguments[1])
        return fail_with(arguments[1] ? EFAULT : ERANGE);
    const char *path = (const char *)call_long("getcwd", arguments, 2);
    return path ? (long)strlen(path) + 1 : -1;
}

/* What a kernel can be built without, so that programs are ready to hear that it has been. */
static const char optional[] =
    " rseq io_uring_setup io_setup perf_event_open userfaultfd bpf kcmp seccomp pkey_alloc "
    "memfd_secret landlock_create_ruleset get_mempolicy set_mempolicy mbind move_pages "
    "migrate_pages membarrier ";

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
    if (!name || (lists(optional, name) && !is_memory_barrier(number, arguments[0])))
        return fail_with(ENOSYS);
    engine_function function =
        lists(giving_int, name) ? import_target(number == SYS_exit_group ? "_exit" : name) : NULL;
    if (function)
        return ((int (*)(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t))function)(
            arguments[0], arguments[1], arguments[2], arguments[3], arguments[4]);
    for (size_t i = 0; i < G_N_ELEMENTS(adapted); i++)
        if (adapted[i].number == number)
            return call_long(adapted[i].function, arguments, adapted[i].argument_count);
    if (number == SYS_getcwd)
        return get_working_folder(arguments);
    if (lists(giving_long, name))
        return call_long(name, arguments, 6);
    char text[64];
    (void)snprintf(text, sizeof text, "the system call %s", name);
    stop_unsupported(text);
}
