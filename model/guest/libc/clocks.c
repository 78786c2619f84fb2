/* Clocks and the calendar. All time is virtual, and the time zone is UTC. */
#include "guest/libc/accesses.h"
#include "guest/libc/signals/calls.h"

#include <sys/time.h>

/* A wait of more than a century is a wait for ever, and sums of shorter ones cannot overflow. */
#define FOREVER_S (INT64_C(100) * 365 * 24 * 3600)

/* The clock's reading at the start of a run; false for a clock that does not follow time. */
static bool clock_start(clockid_t clock, int64_t *start_s)
{
    switch (clock) {
    case CLOCK_REALTIME:
    case CLOCK_REALTIME_COARSE:
    case CLOCK_TAI:
        *start_s = REALTIME_START_S;
        return true;
    case CLOCK_MONOTONIC:
    case CLOCK_MONOTONIC_RAW:
    case CLOCK_MONOTONIC_COARSE:
    case CLOCK_BOOTTIME:
        *start_s = 0;
        return true;
    default:
        return false;
    }
}

bool clock_has_timers(clockid_t clock)
{
    return clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC || clock == CLOCK_BOOTTIME ||
           clock == CLOCK_TAI;
}

/* Nearly every time lies on its caller's stack, where a step would only slow loops on the clock. */
static bool is_local(const void *address)
{
    uintptr_t begin = 0, end = 0;
    engine_thread_stack(engine_thread(), &begin, &end);
    return (uintptr_t)address - begin < end - begin;
}

static void observe_result(void *address, size_t size)
{
    if (!is_local(address))
        observe_write(address, size);
}

static bool is_valid(const struct timespec *time)
{
    if (!is_local(time))
        observe_read(time, sizeof *time);
    return time->tv_nsec >= 0 && time->tv_nsec < SECOND_NS;
}

bool deadline_at(clockid_t clock, const struct timespec *time, int64_t *deadline_ns)
{
    int64_t start_s = 0;
    if (!is_valid(time) || !clock_start(clock, &start_s))
        return false;
    if (time->tv_sec > start_s + FOREVER_S)
        *deadline_ns = TIME_NEVER;
    else if (time->tv_sec < start_s)
        *deadline_ns = TRY_ONLY + 1;
    else
        *deadline_ns = MAX((time->tv_sec - start_s) * SECOND_NS + time->tv_nsec, TRY_ONLY + 1);
    return true;
}

bool deadline_after(const struct timespec *duration, int64_t *deadline_ns)
{
    if (!is_valid(duration) || duration->tv_sec < 0)
        return false;
    if (duration->tv_sec > FOREVER_S)
        *deadline_ns = TIME_NEVER;
    else
        *deadline_ns =
            MAX(engine_now() + duration->tv_sec * SECOND_NS + duration->tv_nsec, TRY_ONLY + 1);
    return true;
}

int sim_clock_gettime(clockid_t clock, struct timespec *time)
{
    int64_t start_s = 0;
    int64_t now_ns = 0;
    if (clock_start(clock, &start_s))
        now_ns = engine_clock();
    else if (clock_measures_cpu_time(clock))
        now_ns = cpu_clock_read(clock);
    else
        return fail_with(EINVAL);
    observe_result(time, sizeof *time);
    *time = (struct timespec){start_s + now_ns / SECOND_NS, now_ns % SECOND_NS};
    return 0;
}

static int sim_clock_getres(clockid_t clock, struct timespec *resolution)
{
    int64_t start_s = 0;
    if (!clock_start(clock, &start_s) && !clock_measures_cpu_time(clock))
        return fail_with(EINVAL);
    if (resolution)
        OBSERVED_STORE(resolution, ((struct timespec){0, 1}));
    return 0;
}

/* A guest is an ordinary user's process. */
static int sim_clock_settime(clockid_t clock, const struct timespec *time)
{
    bool settable = clock == CLOCK_REALTIME || (clock < 0 && clock_measures_cpu_time(clock));
    return fail_with(settable && is_valid(time) && time->tv_sec >= 0 ? EPERM : EINVAL);
}

static int sim_settimeofday(void)
{
    return fail_with(EPERM);
}

static struct timeval timeval_of(int64_t start_s, int64_t time_ns)
{
    return (struct timeval){start_s + time_ns / SECOND_NS, time_ns % SECOND_NS / MICROSECOND_NS};
}

static int sim_gettimeofday(struct timeval *time, struct timezone *zone)
{
    struct timeval now = timeval_of(REALTIME_START_S, engine_clock());
    if (time) {
        observe_result(time, sizeof *time);
        *time = now;
    }
    if (zone)
        OBSERVED_STORE(zone, (struct timezone){0});
    return 0;
}

static time_t sim_time(time_t *result)
{
    time_t now = REALTIME_START_S + engine_clock() / SECOND_NS;
    if (result) {
        observe_result(result, sizeof *result);
        *result = now;
    }
    return now;
}

static int sim_timespec_get(struct timespec *time, int base)
{
    return base == TIME_UTC && sim_clock_gettime(CLOCK_REALTIME, time) == 0 ? base : 0;
}

static struct tm *sim_gmtime_r(const time_t *time, struct tm *parts)
{
    observe_read(time, sizeof *time);
    observe_write(parts, sizeof *parts);
    if (!gmtime_r(time, parts)) {
        fail_with(EOVERFLOW);
        return NULL;
    }
    parts->tm_zone = time_zone_name();
    return parts;
}

static struct tm *sim_gmtime(const time_t *time)
{
    return sim_gmtime_r(time, &libc_locals()->time_parts);
}

static time_t sim_timegm(struct tm *parts)
{
    observe_write(parts, sizeof *parts);
    time_t time = timegm(parts);
    parts->tm_zone = time_zone_name();
    return time;
}

/* Local time is UTC, which a guest that asks for another zone could tell. */
static void sim_tzset(void)
{
    static const char *const same[] = {"",    "UTC",  "UTC0",    "UTC+0", "UTC-0",
                                       "GMT", "GMT0", "Etc/UTC", NULL};
    const char *zone = sim_getenv("TZ");
    if (zone && !g_strv_contains(same, zone + (*zone == ':')))
        stop_unsupported("local time with a TZ other than UTC");
}

static struct tm *sim_localtime_r(const time_t *time, struct tm *parts)
{
    sim_tzset();
    return sim_gmtime_r(time, parts);
}

static struct tm *sim_localtime(const time_t *time)
{
    return sim_localtime_r(time, &libc_locals()->time_parts);
}

static time_t sim_mktime(struct tm *parts)
{
    sim_tzset();
    return sim_timegm(parts);
}

static char *sim_asctime_r(const struct tm *parts, char *text)
{
    observe_read(parts, sizeof *parts);
    observe_write(text, sizeof "Wed Jan  1 00:00:00 2025\n");
    return asctime_r(parts, text);
}

static char *sim_asctime(const struct tm *parts)
{
    return sim_asctime_r(parts, libc_locals()->text);
}

static char *sim_ctime_r(const time_t *time, char *text)
{
    struct tm parts;
    return sim_localtime_r(time, &parts) ? sim_asctime_r(&parts, text) : NULL;
}

static char *sim_ctime(const time_t *time)
{
    return sim_ctime_r(time, libc_locals()->text);
}

const struct import clock_imports[] = {
    IMPORT(clock_gettime),
    IMPORT(clock_getres),
    IMPORT(gettimeofday),
    IMPORT(time),
    IMPORT(timespec_get),
    IMPORT(clock_settime),
    IMPORT(settimeofday),
    IMPORT(gmtime_r),
    IMPORT(gmtime),
    IMPORT(localtime_r),
    IMPORT(localtime),
    IMPORT(timegm),
    IMPORT(mktime),
    IMPORT(asctime_r),
    IMPORT(asctime),
    IMPORT(ctime),
    IMPORT(ctime_r),
    IMPORT_VOID(tzset),
    {0},
};
