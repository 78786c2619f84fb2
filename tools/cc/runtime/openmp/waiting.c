#include "openmp.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

uint64_t __tsan_atomic64_fetch_add(uint64_t *address, uint64_t operand, int order);

void *allocate(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        abort();
    return memory;
}

/* The simulator supplies this. */
__attribute__((weak)) void __a5des_unsupported(const char *what);

void refuse(const char *what)
{
    if (__a5des_unsupported)
        __a5des_unsupported(what);
    (void)fprintf(stderr, "a5des cc does not support %s\n", what);
    abort();
}

void team_lock(struct team *team)
{
    while (__atomic_test_and_set(&team->locked, __ATOMIC_ACQUIRE))
        sched_yield();
}

void team_unlock(struct team *team)
{
    __atomic_clear(&team->locked, __ATOMIC_RELEASE);
}

void team_announce(struct team *team)
{
    bool awaited = team->sleepers;
    team->changes++;
    team_unlock(team);
    if (awaited)
        syscall(SYS_futex, &team->changes, FUTEX_WAKE_PRIVATE, INT_MAX);
}

void team_wait(struct team *team)
{
    uint32_t seen = team->changes;
    team->sleepers++;
    team_unlock(team);
    syscall(SYS_futex, &team->changes, FUTEX_WAIT_PRIVATE, seen, NULL);
    team_lock(team);
    team->sleepers--;
}

void compete(void)
{
    static uint64_t turns;
    __tsan_atomic64_fetch_add(&turns, 1, __ATOMIC_RELAXED);
}
