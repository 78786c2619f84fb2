/* The system calls that programs make by number. */
#include "guest/libc/system/system.h"

#include <sys/syscall.h>

long sim_syscall(long number, uintptr_t first, uintptr_t second, uintptr_t third, uintptr_t fourth,
                 uintptr_t fifth, uintptr_t sixth)
{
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
        return sim_nanosleep((const struct timespec *)first, (struct timespec *)second);
    default:
        return system_call_by_name(number,
                                   (const uintptr_t[]){first, second, third, fourth, fifth, sixth});
    }
}

const struct import system_imports[] = {
    IMPORT_VARIADIC(syscall),
    {0},
};
