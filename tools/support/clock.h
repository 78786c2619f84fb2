/* The real machine's clocks, for budgets and progress. Both may be read in a signal handler. */
#ifndef A5DES_SUPPORT_CLOCK_H
#define A5DES_SUPPORT_CLOCK_H

#include <stdint.h>
#include <sys/resource.h>
#include <time.h>

#define MILLISECOND_NS INT64_C(1000000)

static inline int64_t clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000 * MILLISECOND_NS + now.tv_nsec;
}

/* Cheap, and good to a few milliseconds. */
static inline int64_t coarse_now_ns(void)
{
    return clock_ns(CLOCK_MONOTONIC_COARSE);
}

/* With that of the children that have ended, since runs from a snapshot are made in those. */
static inline int64_t cpu_time_ns(void)
{
    struct rusage children;
    getrusage(RUSAGE_CHILDREN, &children);
    return clock_ns(CLOCK_PROCESS_CPUTIME_ID) +
           (children.ru_utime.tv_sec + children.ru_stime.tv_sec) * 1000 * MILLISECOND_NS +
           (children.ru_utime.tv_usec + children.ru_stime.tv_usec) * 1000;
}

#endif
