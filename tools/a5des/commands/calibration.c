#include "a5des/commands/calibration.h"

#include "support/problem.h"

#include <errno.h>
#include <glib.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define MICROSECOND INT64_C(1000)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)
#define CGROUP_ROOT "/sys/fs/cgroup"

enum { SAMPLES_MAX = 256, BATCH = 200, CACHE_LINE = 64, THOUSANDTHS = 1000 };
/* About as many threads as a device has, since a yield costs more in a longer run queue. */
enum { YIELDERS = 24 };

struct samples {
    int64_t values[SAMPLES_MAX];
    size_t count;
};

/* Helper threads beside the measuring one, which stays on the first CPU. */
struct crew {
    _Alignas(CACHE_LINE) _Atomic int64_t signal;
    _Alignas(CACHE_LINE) atomic_bool stop;
    sem_t wake, woken;
    pthread_t threads[YIELDERS];
    uint32_t count;
    size_t cpus[2];
    int error;
};

static int64_t clock_ns(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

static int64_t now(void)
{
    return clock_ns(CLOCK_MONOTONIC);
}

static int64_t timed_sleep(int64_t duration_ns)
{
    int64_t start = now();
    nanosleep(&(struct timespec){.tv_nsec = duration_ns}, NULL);
    return now() - start;
}

static void add(struct samples *samples, int64_t value)
{
    samples->values[samples->count++] = value;
}

static bool wants_more(const struct samples *samples, int64_t deadline_ns)
{
    return samples->count < SAMPLES_MAX && now() < deadline_ns;
}

static int compare_samples(const void *left, const void *right)
{
    int64_t first = *(const int64_t *)left, second = *(const int64_t *)right;
    return (first > second) - (first < second);
}

static int64_t percentile(struct samples *samples, size_t percent)
{
    qsort(samples->values, samples->count, sizeof *samples->values, compare_samples);
    return samples->values[samples->count * percent / 100];
}

static void set(struct calibration *calibration, enum host_property which, int64_t value)
{
    calibration->property[which] =
        CLAMP(value, host_properties[which].min, host_properties[which].max);
    calibration->measured[which] = true;
}

static void set_median(struct calibration *calibration, enum host_property which,
                       struct samples *samples)
{
    if (samples->count > 0)
        set(calibration, which, percentile(samples, 50));
}

static cpu_set_t only_cpu(size_t cpu)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(cpu, &cpus);
    return cpus;
}

static bool hire(struct crew *crew, size_t cpu, void *(*work)(void *))
{
    cpu_set_t cpus = only_cpu(cpu);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setaffinity_np(&attributes, sizeof cpus, &cpus);
    int error = pthread_create(&crew->threads[crew->count], &attributes, work, crew);
    pthread_attr_destroy(&attributes);
    crew->count += error == 0;
    crew->error = error ? error : crew->error;
    return error == 0;
}

static void dismiss(struct crew *crew)
{
    crew->stop = true;
    sem_post(&crew->wake);
    while (crew->count > 0)
        pthread_join(crew->threads[--crew->count], NULL);
    while (sem_trywait(&crew->wake) == 0)
        continue;
    crew->stop = false;
    crew->signal = 0;
}

static void *spin(void *argument)
{
    const struct crew *crew = argument;
    while (!crew->stop)
        continue;
    return NULL;
}

static void *count_yields(void *argument)
{
    struct crew *crew = argument;
    for (; !crew->stop; crew->signal++)
        sched_yield();
    return NULL;
}

static void *echo(void *argument)
{
    struct crew *crew = argument;
    while (!crew->stop)
        if (crew->signal == 1)
            crew->signal = 0;
    return NULL;
}

static void *stamp_wakes(void *argument)
{
    struct crew *crew = argument;
    while (!crew->stop) {
        if (sem_wait(&crew->wake) != 0 || crew->stop)
            continue;
        crew->signal = now();
        sem_post(&crew->woken);
    }
    return NULL;
}

static void *do_nothing(void *argument)
{
    return argument;
}

/* Each addition waits for the one before it, and so takes one cycle. */
static void measure_speed(struct calibration *calibration)
{
    enum { TURNS = 100000, ADDITIONS = 4 };
    struct samples samples = {0};
    int64_t began = now(), cpu_began = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    while (now() < began + 200 * MILLISECOND) {
        int64_t start = now();
        for (uint64_t turn = 0, sum = 0; turn < TURNS; turn++)
            __asm__ volatile("add %1, %0; add %1, %0; add %1, %0; add %1, %0"
                             : "+&r"(sum)
                             : "r"(turn));
        int64_t taken_ns = now() - start;
        if (samples.count < SAMPLES_MAX)
            add(&samples, SECOND * TURNS * ADDITIONS / MAX(taken_ns, 1));
    }
    calibration->cycles_per_second = percentile(&samples, 50);
    calibration->lone_share =
        (double)(clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_began) / (double)(now() - began);
}

static void measure_calls(struct calibration *calibration)
{
    struct samples samples = {0};
    while (samples.count < SAMPLES_MAX) {
        int64_t start = now();
        for (int call = 1; call < BATCH; call++)
            now();
        add(&samples, (now() - start) / BATCH);
    }
    set_median(calibration, HOST_CALL_COST, &samples);
}

/* Beside another spinner, the clock jumps whenever we lose the CPU. A slice lies between jumps. */
static void measure_slice(struct calibration *calibration, struct crew *crew)
{
    struct samples samples = {0};
    if (!hire(crew, crew->cpus[0], spin))
        return;
    int64_t last = now(), slice_began = last;
    for (int64_t deadline = last + 800 * MILLISECOND; wants_more(&samples, deadline);) {
        int64_t time = now();
        if (time - last > 300 * MICROSECOND) {
            add(&samples, last - slice_began);
            slice_began = time;
        }
        last = time;
    }
    dismiss(crew);
    set_median(calibration, HOST_TIME_SLICE, &samples);
}

/* By CPU time, which other programs' turns do not add to. */
static void measure_yields(struct calibration *calibration, struct crew *crew)
{
    struct samples samples = {0};
    while (crew->count < YIELDERS && hire(crew, crew->cpus[0], count_yields))
        continue;
    for (int64_t deadline = now() + 400 * MILLISECOND; wants_more(&samples, deadline);) {
        int64_t start = clock_ns(CLOCK_PROCESS_CPUTIME_ID), yields = -crew->signal;
        timed_sleep(10 * MILLISECOND);
        yields += crew->signal;
        if (yields > 0)
            add(&samples, (clock_ns(CLOCK_PROCESS_CPUTIME_ID) - start) / yields);
    }
    dismiss(crew);
    set_median(calibration, HOST_YIELD_COST, &samples);
}

static void measure_memory(struct calibration *calibration, struct crew *crew)
{
    struct samples samples = {0};
    if (calibration->cpus < 2 || !hire(crew, crew->cpus[1], echo))
        return;
    for (int64_t deadline = now() + 300 * MILLISECOND; wants_more(&samples, deadline);) {
        int64_t start = now();
        for (int trip = 0; trip < BATCH; trip++)
            for (crew->signal = 1; crew->signal == 1;)
                continue;
        add(&samples, (now() - start) / BATCH / 2);
    }
    dismiss(crew);
    set_median(calibration, HOST_MEMORY_LATENCY, &samples);
}

static void measure_wakes(struct calibration *calibration, struct crew *crew)
{
    struct samples samples = {0};
    if (!hire(crew, crew->cpus[1], stamp_wakes))
        return;
    for (int64_t deadline = now() + 300 * MILLISECOND; wants_more(&samples, deadline);) {
        timed_sleep(500 * MICROSECOND);
        int64_t start = now();
        sem_post(&crew->wake);
        while (sem_wait(&crew->woken) != 0)
            continue;
        add(&samples, crew->signal - start);
    }
    dismiss(crew);
    set_median(calibration, HOST_WAKE_LATENCY, &samples);
}

/* In batches, as a runtime starts them: a lone thread would get the last one's stack for free. */
static void measure_thread_starts(struct calibration *calibration, struct crew *crew)
{
    struct samples samples = {0};
    for (int64_t deadline = now() + 200 * MILLISECOND; wants_more(&samples, deadline);) {
        int64_t start = clock_ns(CLOCK_THREAD_CPUTIME_ID);
        while (crew->count < YIELDERS && hire(crew, crew->cpus[1], do_nothing))
            continue;
        add(&samples, (clock_ns(CLOCK_THREAD_CPUTIME_ID) - start) / YIELDERS);
        dismiss(crew);
    }
    set_median(calibration, HOST_THREAD_START_COST, &samples);
}

/* The model makes a sleep late by an even draw up to the slack, so the median is half of that. */
static void measure_sleeps(struct calibration *calibration)
{
    const int64_t short_ns = 200 * MICROSECOND, long_ns = 20 * MILLISECOND;
    struct samples late = {0}, factors = {0};
    for (int64_t deadline = now() + 200 * MILLISECOND; !late.count || wants_more(&late, deadline);)
        add(&late, timed_sleep(short_ns) - short_ns);
    int64_t usual_ns = percentile(&late, 50);
    set(calibration, HOST_TIMER_SLACK, 2 * usual_ns);
    for (int sleep = 0; sleep < 20; sleep++)
        add(&factors, (timed_sleep(long_ns) - usual_ns) * THOUSANDTHS / long_ns);
    set(calibration, HOST_SLEEP_STRETCH_MIN, percentile(&factors, 10));
    set(calibration, HOST_SLEEP_STRETCH_MAX, percentile(&factors, 85));
}

/* The first two numbers of a file; 0 for what is missing or is a word, such as "max". */
static void read_numbers(const char *folder, const char *name, int64_t *first, int64_t *second)
{
    g_autofree char *path = g_build_filename(folder, name, NULL), *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return;
    char *rest;
    *first = g_ascii_strtoll(text, &rest, 10);
    if (second)
        *second = g_ascii_strtoll(rest, NULL, 10);
}

static void read_quota_of(struct calibration *calibration, const char *folder)
{
    int64_t quota_us = 0, period_us = 0;
    read_numbers(folder, "cpu.max", &quota_us, &period_us);
    read_numbers(folder, "cpu.cfs_quota_us", &quota_us, NULL);
    read_numbers(folder, "cpu.cfs_period_us", &period_us, NULL);
    const int64_t *known = calibration->property;
    if (quota_us <= 0 || period_us <= 0 ||
        (calibration->measured[HOST_QUOTA] &&
         (double)quota_us / (double)period_us >=
             (double)known[HOST_QUOTA] / (double)known[HOST_QUOTA_PERIOD]))
        return;
    set(calibration, HOST_QUOTA, MIN(quota_us, INT32_MAX) * MICROSECOND);
    set(calibration, HOST_QUOTA_PERIOD, MIN(period_us, INT32_MAX) * MICROSECOND);
}

/* The tightest among our control group and those above it, in either version of the interface. */
static void read_quota(struct calibration *calibration)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents("/proc/self/cgroup", &text, NULL, NULL))
        return;
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ":", 3);
        if (g_strv_length(fields) < 3)
            continue;
        g_autofree char *folder = g_build_filename(CGROUP_ROOT, fields[1], fields[2], NULL);
        for (; strlen(folder) >= strlen(CGROUP_ROOT); *strrchr(folder, '/') = '\0')
            read_quota_of(calibration, folder);
    }
}

static void measure(struct calibration *calibration, struct crew *crew)
{
    sem_init(&crew->wake, 0, 0);
    sem_init(&crew->woken, 0, 0);
    measure_speed(calibration);
    measure_calls(calibration);
    measure_slice(calibration, crew);
    measure_yields(calibration, crew);
    measure_memory(calibration, crew);
    measure_wakes(calibration, crew);
    measure_thread_starts(calibration, crew);
    measure_sleeps(calibration);
    sem_destroy(&crew->wake);
    sem_destroy(&crew->woken);
}

bool calibrate(struct calibration *calibration, struct problem *problem)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return problem_set(problem, NOWHERE, "cannot list the CPUs: %s", g_strerror(errno));
    *calibration = (struct calibration){0};
    struct crew crew = {0};
    /* The first and the last are the least likely to be two threads of one core. */
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, &allowed))
            continue;
        if (calibration->cpus++ == 0)
            crew.cpus[0] = cpu;
        crew.cpus[1] = cpu;
    }
    cpu_set_t first = only_cpu(crew.cpus[0]);
    if (sched_setaffinity(0, sizeof first, &first) != 0)
        return problem_set(problem, NOWHERE, "cannot pin a thread to a CPU: %s", g_strerror(errno));
    read_quota(calibration);
    measure(calibration, &crew);
    sched_setaffinity(0, sizeof allowed, &allowed);
    return crew.error == 0 ||
           problem_set(problem, NOWHERE, "cannot start a thread: %s", g_strerror(crew.error));
}
