/* Threads that compute for long enough to be quiet. Where a program has a fault, AMOUNT 0 is its
 * fixed twin. */
#include "programs.h"

#include <signal.h>
#include <stdbool.h>
#include <sys/time.h>

enum { LONG = 20000, ITEMS = 256 };

void AnnotateIgnoreWritesBegin(const char *file, int line);
void AnnotateIgnoreWritesEnd(const char *file, int line);

static _Alignas(64) int data;
static _Alignas(64) unsigned char bytes[64];
static atomic_int phase;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Keeps the compiler from merging or dropping accesses. */
static void barrier(void)
{
    __asm__ volatile("" ::: "memory");
}

static void bump(int *number, int64_t times)
{
    for (; times > 0; times--, barrier())
        ++*number;
}

static void work(void)
{
    static _Thread_local int own;
    bump(&own, LONG);
}

/* Relaxed, so that it orders nothing. */
static void enter(int next)
{
    atomic_store_explicit(&phase, next, memory_order_relaxed);
}

static void await(int next)
{
    while (atomic_load_explicit(&phase, memory_order_relaxed) != next) {
    }
}

/* --- Speed and time --- */

static void compute(void)
{
    uint16_t *items = calloc(ITEMS, sizeof *items);
    uint32_t state = 1;
    for (int64_t i = 0; i < amount; i++, barrier())
        items[(state = state * 1664525 + 1013904223) >> 24]++;
    print(items[0]);
    free(items);
}

static atomic_int slots[ITEMS];

static void check_slots(void)
{
    for (int i = 0; i < ITEMS; i++)
        assert(atomic_load_explicit(&slots[i], memory_order_relaxed) == amount / ITEMS);
}

static void fill_slots(void)
{
    for (int turn = 1; turn <= amount / ITEMS; turn++)
        for (int i = 0; i < ITEMS; i++)
            atomic_store_explicit(&slots[i], turn, memory_order_relaxed);
    together(check_slots, check_slots);
}

static void compute_twice(void)
{
    together(compute, compute);
}

static void compute_in_time(void)
{
    pthread_t worker = start(compute);
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    assert(pthread_timedjoin_np(worker, NULL, &deadline) == 0);
}

/* --- Races --- */

static void bump_after_unlock(void)
{
    pthread_mutex_lock(&lock);
    bump(&data, LONG);
    pthread_mutex_unlock(&lock);
    work();
    bump(&data, amount);
    enter(1);
}

static void read_under_lock(void)
{
    await(1);
    pthread_mutex_lock(&lock);
    print(data);
    pthread_mutex_unlock(&lock);
}

static void released(void)
{
    together(bump_after_unlock, read_under_lock);
}

static void write_after_reads(void)
{
    work();
    for (int i = 0; i < LONG; i++, barrier())
        assert(data == 0);
    bump(&data, amount);
    enter(1);
}

static void read_only(void)
{
    await(1);
    print(data);
}

static void read_then_written(void)
{
    together(write_after_reads, read_only);
}

static void bump_after_ignoring(void)
{
    work();
    AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
    bump(&data, LONG);
    AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
    bump(&data, amount);
    enter(1);
}

static void ignored(void)
{
    together(bump_after_ignoring, read_only);
}

/* The shadow keeps four of these eight reads, and not the first. */
static void scan_bytes(void)
{
    work();
    for (int turn = 0; turn < 10 * LONG; turn++)
        for (int i = 0; i < 8; i++, barrier())
            assert(bytes[i] <= 1);
}

static void set_byte(void)
{
    nap(MS);
    bytes[amount ? 0 : 8] = 1;
}

static void forgotten(void)
{
    together(scan_bytes, set_byte);
}

static void set_data(void)
{
    data = 1;
}

static void alone_again(void)
{
    pthread_t thread = start(set_data);
    if (amount)
        nap(MS);
    else
        pthread_join(thread, NULL);
    work();
    print(data);
}

static void bump_after_start(void)
{
    bump(&data, LONG);
    pthread_t thread = start(read_only);
    work();
    bump(&data, amount);
    enter(1);
    pthread_join(thread, NULL);
}

static void check_result(void)
{
    pthread_join(start(set_data), NULL);
    work();
    assert(data == 0);
}

/* --- The heap --- */

static void misuse_block(void)
{
    enum { SIZE = 36, OVERRUN = 1, FREED, SHRUNK, STRADDLING };
    work();
    char *block = malloc(SIZE), *volatile stale = block;
    for (int i = 0; i < LONG; i++, barrier())
        block[i % SIZE] = 1;
    if (amount == FREED)
        free(block);
    if (amount == SHRUNK)
        stale = realloc(block, SIZE - 1);
    work();
    if (amount == STRADDLING)
        memset(stale + 1, 0, SIZE);
    else
        stale[amount == OVERRUN ? SIZE : SIZE - 1] = 0;
}

/* --- Waits --- */

static void wait_plainly(void)
{
    work();
    while (!data)
        barrier();
}

static void on_alarm(int number)
{
    (void)number;
    data = 1;
}

static void count_until_signal(void)
{
    static int turns;
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 2000}, NULL);
    while (!data)
        bump(&turns, 1);
    print(turns);
}

/* --- Random programs --- */

enum { REGIONS = 6, REGION_BYTES = 200, PHASES = 5 };
static _Alignas(64) unsigned char regions[REGIONS][REGION_BYTES];
static pthread_mutex_t locks[REGIONS];

static uint32_t draw(uint64_t *state, uint32_t bound)
{
    *state = *state * UINT64_C(6364136223846793005) + 1442695040888963407;
    return (uint32_t)(*state >> 33) % bound;
}

static void touch(uint64_t *state, unsigned char *region, bool writes)
{
    uint32_t at = draw(state, REGION_BYTES / 8 - 1) * 8, sum = 0;
    uint32_t *half = (uint32_t *)(region + at) + draw(state, 2);
    if (draw(state, 4) == 0)
        memcpy(&sum, region + at + 6, sizeof sum);
    else if (draw(state, 2))
        sum = *half;
    else
        sum = region[at + draw(state, 8)];
    if (writes && draw(state, 2))
        *half = sum + 1;
    __asm__ volatile("" ::"r"(sum) : "memory");
}

/* Each phase uses a region under its lock, and now and then goes on for a moment without it. */
static void *run_phases(void *number)
{
    static _Thread_local uint64_t state;
    state = (uint64_t)amount * 3 + (uintptr_t)number;
    for (int i = 0; i < PHASES; i++) {
        uint32_t region = draw(&state, REGIONS);
        pthread_mutex_lock(&locks[region]);
        for (uint32_t left = draw(&state, 4000); left > 0; left--)
            touch(&state, regions[region], true);
        pthread_mutex_unlock(&locks[region]);
        if (draw(&state, 6) != 0)
            continue;
        work();
        touch(&state, regions[region], draw(&state, 2));
    }
    return NULL;
}

static void random_program(void)
{
    pthread_t threads[3];
    for (uintptr_t i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, run_phases, (void *)i);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
    static const struct program programs[] = {
        {"compute", compute},
        {"fill-slots", fill_slots},
        {"compute-twice", compute_twice},
        {"compute-in-time", compute_in_time},
        {"released", released},
        {"read-then-written", read_then_written},
        {"ignored", ignored},
        {"forgotten", forgotten},
        {"alone-again", alone_again},
        {"after-start", bump_after_start},
        {"check", check_result},
        {"block", misuse_block},
        {"plain-wait", wait_plainly},
        {"signal", count_until_signal},
        {"random", random_program},
    };
    assert(argc == 3);
    return run_named(programs, argv);
}
