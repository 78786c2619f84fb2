/* One way to fail for each part of a report. The first argument picks it. */
#include <a5des.h>
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { THREADS_MAX = 4096 };
#define SECOND_NS INT64_C(1000000000)

static int counter;
static atomic_int ready;
static pthread_mutex_t locks[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
static int *volatile block;
static const char *operand;

static void run_threads(int count, void *(*start)(void *))
{
    static pthread_t threads[THREADS_MAX];
    for (intptr_t i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, start, (void *)i);
    a5des_milestone("start-up");
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void *count(void *unused)
{
    counter++;
    return unused;
}

static void *lock_both(void *index)
{
    pthread_mutex_lock(&locks[index != NULL]);
    usleep(1000);
    pthread_mutex_lock(&locks[index == NULL]);
    return NULL;
}

static void *poll_ready(void *unused)
{
    while (!atomic_load(&ready))
        continue;
    return unused;
}

static void *use_or_free(void *index)
{
    if (index) {
        usleep(1000);
        *block = 1;
    } else {
        free(block);
    }
    return NULL;
}

/* The first thread answers after some work; the others wait for that. */
static void *answer_or_poll(void *index)
{
    if (index)
        return poll_ready(NULL);
    atomic_store(&ready, 0);
    usleep(1000);
    a5des_compute(SECOND_NS * atoi(operand));
    atomic_store(&ready, 1);
    return NULL;
}

static void *answer_or_count_polls(void *index)
{
    if (!index)
        return answer_or_poll(NULL);
    long polls = 0;
    while (!atomic_load(&ready))
        polls++;
    printf("%ld polls\n", polls);
    return NULL;
}

static void *answer_or_give_up(void *index)
{
    if (!index)
        return answer_or_poll(NULL);
    while (!atomic_load(&ready))
        if (a5des_time_reached(SECOND_NS))
            a5des_fail(A5DES_RUNTIME_ERROR, -1, "no answer in 1 s");
    return NULL;
}

static void *take_odd_name(void *unused)
{
    a5des_name_thread(operand, operand);
    a5des_milestone(operand);
    printf("%s\n", operand);
    a5des_fail(A5DES_ASSERTION, -6, operand);
    return unused;
}

/* Fails for one cause in a tenth of the runs, and for another in a fiftieth. */
static void roll_dice(void)
{
    run_threads(1, count);
    unsigned roll = (unsigned)a5des_random(100);
    if (roll < 10) {
        char message[32];
        snprintf(message, sizeof message, "core %u timed out", roll);
        a5des_fail(A5DES_RUNTIME_ERROR, -1, message);
    }
    assert(roll < 98);
}

static void chatter(void)
{
    for (int i = 0; i < 100; i++)
        printf("core %d is up\n", i);
    for (int i = 0; i < 26; i++)
        printf("phase %c\n", 'a' + i);
    exit(3);
}

static void *beat(void *unused)
{
    while (++counter > 0)
        usleep(100000);
    return unused;
}

static bool is(const char *mode, const char *name)
{
    return strcmp(mode, name) == 0;
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    operand = argc > 2 ? argv[2] : "1";
    if (is(mode, "race")) {
        run_threads(2, count);
        assert(counter == 2);
    } else if (is(mode, "deadlock")) {
        run_threads(2, lock_both);
    } else if (is(mode, "deadlock-beside-heartbeat")) {
        pthread_t heart;
        pthread_create(&heart, NULL, beat, NULL);
        run_threads(2, lock_both);
    } else if (is(mode, "livelock")) {
        run_threads(1, poll_ready);
    } else if (is(mode, "use-after-free")) {
        block = malloc(sizeof *block);
        run_threads(2, use_or_free);
    } else if (is(mode, "crash")) {
        *block = 1;
    } else if (is(mode, "wait")) {
        run_threads(argc > 3 ? atoi(argv[3]) : 2, answer_or_poll);
    } else if (is(mode, "count-polls")) {
        run_threads(2, answer_or_count_polls);
    } else if (is(mode, "give-up")) {
        run_threads(argc > 3 ? atoi(argv[3]) : 2, answer_or_give_up);
    } else if (is(mode, "name")) {
        run_threads(1, take_odd_name);
    } else if (is(mode, "raw-name")) {
        operand = "\033[2J \xff";
        run_threads(1, take_odd_name);
    } else if (is(mode, "dice")) {
        roll_dice();
    } else if (is(mode, "complain")) {
        printf("%s %u is wrong\n\n", a5des_random(4) ? "sum" : "order", (unsigned)a5des_random(50));
        return 1;
    } else if (is(mode, "chatter")) {
        chatter();
    } else if (is(mode, "lone-barrier")) {
        static pthread_barrier_t meeting;
        pthread_barrier_init(&meeting, NULL, 2);
        pthread_barrier_wait(&meeting);
    } else if (is(mode, "unsupported")) {
        return chroot(".");
    } else if (is(mode, "stepless")) {
        /* The assembly keeps it from being a jump to itself, which would be ended at once. */
        for (;;)
            __asm__ volatile("nop");
    }
    puts("done");
}
