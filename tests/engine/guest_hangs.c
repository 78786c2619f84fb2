/* Hangs that other threads' activity could hide, and programs that only seem to be such. */
#include "programs.h"

#include <semaphore.h>

static atomic_int flags[2];
static pthread_mutex_t mutexes[] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static sem_t semaphore;

/* Every AMOUNT milliseconds. */
static void beat(void)
{
    static atomic_long beats;
    for (; !flags[0]; beats++)
        nap(amount * MS);
}

static void wait_for_post(void)
{
    sem_wait(&semaphore);
}

static void joined_waiter(void)
{
    start(beat);
    pthread_join(start(wait_for_post), NULL);
}

static void timed_waits(void)
{
    start(beat);
    pthread_mutex_lock(&mutexes[0]);
    while (!flags[0]) {
        struct timespec deadline;
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline.tv_sec++;
        pthread_cond_timedwait(&condition, &mutexes[0], &deadline);
    }
}

static void post_after_ten_minutes(void)
{
    for (int i = 0; i < 600000 && !flags[0]; i++)
        nap(MS);
    sem_post(&semaphore);
}

static void post_after_two_hours(void)
{
    nap(7200 * SECONDS);
    sem_post(&semaphore);
}

static void ten_minutes(void)
{
    start(beat);
    together(wait_for_post, post_after_ten_minutes);
}

static void two_hours(void)
{
    start(beat);
    together(wait_for_post, post_after_two_hours);
}

static void relock(void)
{
    start(beat);
    pthread_mutex_lock(&mutexes[0]);
    pthread_mutex_lock(&mutexes[0]);
}

static void lock_from(int first)
{
    pthread_mutex_lock(&mutexes[first]);
    nap(MS);
    pthread_mutex_lock(&mutexes[!first]);
}

static void lock_forwards(void)
{
    lock_from(0);
}

static void lock_backwards(void)
{
    lock_from(1);
}

static void unjoined_cycle(void)
{
    start(lock_forwards);
    start(lock_backwards);
    nap(SECONDS);
}

static void idle_until_other_is_done(int self)
{
    static struct {
        int64_t turns, idle_ns;
    } statistics[2];
    for (int64_t last_ns = now(); !flags[!self]; statistics[self].turns++) {
        sched_yield();
        int64_t now_ns = now();
        statistics[self].idle_ns += now_ns - last_ns;
        last_ns = now_ns;
    }
    flags[self] = 1;
    print(statistics[self].turns + statistics[self].idle_ns);
}

static void first_idler(void)
{
    idle_until_other_is_done(0);
}

static void second_idler(void)
{
    idle_until_other_is_done(1);
}

static void idlers(void)
{
    together(first_idler, second_idler);
}

static void idle_and_count_atomically(void)
{
    static atomic_int started;
    static atomic_long turns[2];
    for (int self = started++; !flags[self]; turns[self]++)
        sched_yield();
}

static void atomic_idlers(void)
{
    together(idle_and_count_atomically, idle_and_count_atomically);
}

int main(int argc, char **argv)
{
    static const struct program programs[] = {
        {"joined-waiter", joined_waiter},
        {"timed-waits", timed_waits},
        {"ten-minutes", ten_minutes},
        {"two-hours", two_hours},
        {"relock", relock},
        {"unjoined-cycle", unjoined_cycle},
        {"idlers", idlers},
        {"atomic-idlers", atomic_idlers},
    };
    sem_init(&semaphore, 0, 0);
    return argc == 3 ? run_named(programs, argv) : 2;
}
