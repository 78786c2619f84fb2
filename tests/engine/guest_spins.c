/* Loops that wait for `flag`. A second thread sets it after AMOUNT, or never if that is 0. */
#include "programs.h"

static atomic_int flag;
static volatile int volatile_flag;
static int guarded_flag;
static atomic_int others[40];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t held = PTHREAD_MUTEX_INITIALIZER;
static atomic_int test_and_set = 1;

static void signal_later(void)
{
    nap(amount);
    pthread_mutex_lock(&mutex);
    guarded_flag = 1;
    pthread_mutex_unlock(&mutex);
    volatile_flag = 1;
    test_and_set = 0;
    flag = 1;
}

static void bare(void)
{
    while (!flag) {
    }
}

static void on_volatile(void)
{
    while (!volatile_flag) {
    }
}

static void yielding(void)
{
    while (!flag)
        sched_yield();
}

static void yielding_with_lock_held(void)
{
    pthread_mutex_lock(&held);
    yielding();
    pthread_mutex_unlock(&held);
}

static void sleeping(void)
{
    while (!flag)
        nap(MS / 20);
}

static void swapping(void)
{
    while (atomic_exchange(&test_and_set, 1)) {
    }
}

static void under_mutex(void)
{
    for (int seen = 0; !seen;) {
        pthread_mutex_lock(&mutex);
        seen = guarded_flag;
        pthread_mutex_unlock(&mutex);
    }
}

static void scanning(void)
{
    for (;;)
        for (size_t i = 0; i < sizeof others / sizeof *others; i++)
            if (others[i] || flag)
                return;
}

static void with_far_deadline(void)
{
    int64_t end_ns = now() + 1000 * SECONDS;
    while (!flag && now() < end_ns) {
    }
}

static void counting_in_register(void)
{
    int64_t polls = 0;
    while (!flag)
        polls++;
    print(polls);
}

static void counting_in_memory(void)
{
    static int64_t polls;
    while (!flag)
        polls++;
    print(polls);
}

/* These end by themselves after AMOUNT, in nanoseconds or in polls. */

static void on_clock(void)
{
    for (int64_t end_ns = now() + amount; now() < end_ns && !flag;) {
    }
}

static void on_clock_yielding(void)
{
    for (int64_t end_ns = now() + amount; !flag && now() < end_ns;)
        sched_yield();
}

static void on_clock_now_and_then(void)
{
    int64_t end_ns = now() + amount;
    for (uint64_t polls = 1; !flag && (polls % 1024 || now() < end_ns); polls++) {
    }
}

static void on_deadline(void)
{
    for (int64_t end_ns = now() + amount; !flag && !a5des_time_reached(end_ns);) {
    }
}

static void long_then_short(void)
{
    on_clock();
    amount /= 100000;
    int64_t begin_ns = now();
    on_clock();
    print(now() - begin_ns);
}

static void counted(void)
{
    for (int64_t polls = 0; polls < amount && !flag; polls++) {
    }
}

static void counted_with_clock(void)
{
    int64_t sum_ns = 0;
    for (int64_t polls = 0; polls < amount; polls++)
        sum_ns += now();
    print(sum_ns);
}

int main(int argc, char **argv)
{
    static const struct program programs[] = {
        {"bare", bare},
        {"volatile", on_volatile},
        {"yielding", yielding},
        {"yielding-with-lock-held", yielding_with_lock_held},
        {"sleeping", sleeping},
        {"swapping", swapping},
        {"under-mutex", under_mutex},
        {"scanning", scanning},
        {"far-deadline", with_far_deadline},
        {"counting-in-register", counting_in_register},
        {"counting-in-memory", counting_in_memory},
        {"self-clock", on_clock},
        {"self-clock-yielding", on_clock_yielding},
        {"self-clock-now-and-then", on_clock_now_and_then},
        {"self-deadline", on_deadline},
        {"self-long-then-short", long_then_short},
        {"self-counted", counted},
        {"self-counted-with-clock", counted_with_clock},
    };
    if (argc != 3)
        return 2;
    if (amount && strncmp(argv[1], "self-", 5) != 0)
        start(signal_later);
    return run_named(programs, argv);
}
