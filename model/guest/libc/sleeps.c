/* Sleeps, which a signal's handler or a cancellation cuts short. */
#include "guest/libc/accesses.h"
#include "guest/libc/calls.h"
#include "guest/os/signals/cancellation.h"

/* Gives false if it was interrupted. */
static bool sleep_until(int64_t deadline_ns)
{
    enum block_result result = BLOCK_WOKEN;
    while (result == BLOCK_WOKEN) {
        block_begin(BLOCK_CANCELLABLE | BLOCK_FAILS);
        if (deadline_ns == TIME_NEVER)
            engine_wait(&this_process()->globals->paused, "endless sleep", NO_THREAD, TIME_NEVER);
        else
            engine_sleep(MAX(deadline_ns - engine_now(), 0));
        result = block_end(false);
    }
    if (result == BLOCK_INTERRUPTED)
        cancellation_point();
    return result != BLOCK_INTERRUPTED;
}

/* A loop of sleeps may have been parked in this one for many of its turns. */
static struct timespec time_left(struct timespec duration, int64_t began_ns, int64_t deadline_ns)
{
    if (deadline_ns == TIME_NEVER)
        return duration;
    int64_t duration_ns = MAX(deadline_ns - began_ns, 1);
    return timespec_of(duration_ns - (engine_now() - began_ns) % duration_ns);
}

static int sleep_for(const struct timespec *duration, struct timespec *left)
{
    int64_t deadline_ns = 0;
    if (!deadline_after(duration, &deadline_ns))
        return EINVAL;
    int64_t began_ns = engine_now();
    struct timespec asked = *duration;
    if (sleep_until(deadline_ns))
        return 0;
    if (left) {
        struct timespec rest = time_left(asked, began_ns, deadline_ns);
        OBSERVED_STORE(left, rest);
    }
    return EINTR;
}

int sim_clock_nanosleep(clockid_t clock, int flags, const struct timespec *time,
                        struct timespec *left)
{
    int64_t deadline_ns = 0;
    if (clock != CLOCK_THREAD_CPUTIME_ID && clock_measures_cpu_time(clock))
        stop_unsupported("clock_nanosleep on CPU time");
    if (!deadline_at(clock, time, &deadline_ns) || time->tv_sec < 0)
        return EINVAL;
    if (!clock_has_timers(clock))
        return ENOTSUP;
    if (flags & TIMER_ABSTIME)
        return sleep_until(deadline_ns) ? 0 : EINTR;
    return sleep_for(time, left);
}

int sim_nanosleep(const struct timespec *duration, struct timespec *left)
{
    int error = duration ? sleep_for(duration, left) : EFAULT;
    return error ? fail_with(error) : 0;
}

static int sim_usleep(unsigned microseconds)
{
    return sleep_until(engine_now() + microseconds * MICROSECOND_NS) ? 0 : fail_with(EINTR);
}

static unsigned sim_sleep(unsigned seconds)
{
    struct timespec time = {.tv_sec = seconds};
    return sim_nanosleep(&time, &time) == 0 ? 0 : (unsigned)time.tv_sec;
}

const struct import sleep_imports[] = {
    IMPORT(clock_nanosleep), IMPORT(nanosleep), IMPORT(usleep), IMPORT(sleep), {0},
};
