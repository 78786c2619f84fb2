/* pthread_cancel. unwinding.cpp has what concerns C++. */
#define _GNU_SOURCE 1
#include "cases.h"
#include "waiting.h"

#include <errno.h>
#include <semaphore.h>

static pthread_mutex_t mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static pthread_t joined_thread;
static char trail[8];
static atomic_bool ready, requested;

static void leave(void *letter)
{
    trail[strlen(trail)] = *(char *)letter;
}

/* At once, and after the thread has had time to block. */
static void cancel_early_and_late(void *(*function)(void *), void *argument, const char *expected)
{
    for (int late = 0; late < 2; late++) {
        void *result = NULL;
        memset(trail, 0, sizeof trail);
        ready = requested = false;
        pthread_t thread = start(function, argument);
        while (!ready)
            sched_yield();
        if (late)
            let_others_block();
        assert(pthread_cancel(thread) == 0);
        requested = true;
        assert(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
        assert(strcmp(trail, expected) == 0);
    }
}

enum way { SLEEPS, POLLS_ASLEEP, PAUSES, TAKES, JOINS, TESTS, AWAITS_SIGNAL, WAYS };

static void wait_once(enum way way)
{
    static sem_t empty;
    sigset_t set = only(SIGUSR2);
    switch (way) {
    case SLEEPS:
        sleep(1000);
        break;
    case POLLS_ASLEEP:
        usleep(10);
        break;
    case PAUSES:
        pause();
        break;
    case TAKES:
        sem_init(&empty, 0, 0);
        sem_wait(&empty);
        break;
    case JOINS:
        pthread_join(joined_thread, NULL);
        break;
    case TESTS:
        pthread_testcancel();
        break;
    default:
        sigwaitinfo(&set, NULL);
    }
}

static void *wait_for_ever(void *way)
{
    pthread_key_t key;
    pthread_key_create(&key, leave);
    pthread_setspecific(key, "k");
    pthread_cleanup_push(leave, "a");
    pthread_cleanup_push(leave, "b");
    for (ready = true;;)
        wait_once(*(enum way *)way);
    pthread_cleanup_pop(false);
    pthread_cleanup_pop(false);
    return NULL;
}

static void acts_at_cancellation_points(void)
{
    for (enum way way = 0; way < WAYS; way++)
        if (way != JOINS)
            cancel_early_and_late(wait_for_ever, &way, "bak");
}

static void *stay(void *unused)
{
    for (;;)
        pause();
    return unused;
}

static void a_cancelled_join_leaves_its_target(void)
{
    enum way way = JOINS;
    joined_thread = start(stay, NULL);
    cancel_early_and_late(wait_for_ever, &way, "bak");
    assert(pthread_cancel(joined_thread) == 0 && pthread_join(joined_thread, NULL) == 0);
}

static void unlock(void *letter)
{
    assert(pthread_mutex_unlock(&mutex) == 0);
    leave(letter);
}

static void *wait_on_condition(void *unused)
{
    pthread_mutex_lock(&mutex);
    pthread_cleanup_push(unlock, "u");
    for (ready = true;;)
        pthread_cond_wait(&condition, &mutex);
    pthread_cleanup_pop(false);
    return unused;
}

static void a_condition_wait_locks_again(void)
{
    cancel_early_and_late(wait_on_condition, NULL, "u");
}

static void *put_off(void *unused)
{
    int old = -1;
    assert(pthread_setcancelstate(7, &old) == EINVAL && pthread_setcanceltype(7, &old) == EINVAL);
    assert(pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &old) == 0 &&
           old == PTHREAD_CANCEL_ENABLE);
    for (ready = true; !requested;)
        usleep(100);
    assert(usleep(100) == 0);
    pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
    pthread_mutex_lock(&mutex);
    unlock("d");
    pthread_testcancel();
    return unused;
}

static void waits_while_disabled(void)
{
    cancel_early_and_late(put_off, NULL, "d");
}

static void *be_asynchronous(void *locks)
{
    static atomic_bool never;
    pthread_cleanup_push(leave, "c");
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    ready = true;
    if (locks)
        pthread_mutex_lock(&mutex);
    while (!never)
        continue;
    pthread_cleanup_pop(false);
    return NULL;
}

static void asynchronous_needs_no_point(void)
{
    cancel_early_and_late(be_asynchronous, NULL, "c");
    pthread_mutex_lock(&mutex);
    cancel_early_and_late(be_asynchronous, &mutex, "c");
    pthread_mutex_unlock(&mutex);
}

/* NOLINTBEGIN(bugprone-signal-handler): glibc allows it, and programs rely on that. */
static void wait_in_handler(int number)
{
    (void)number;
    pthread_cleanup_push(leave, "h");
    for (ready = true;;)
        pause();
    pthread_cleanup_pop(false);
}
/* NOLINTEND(bugprone-signal-handler) */

static void *raise_signal(void *unused)
{
    pthread_cleanup_push(leave, "t");
    raise(SIGUSR1);
    pthread_cleanup_pop(false);
    return unused;
}

static void unwinds_out_of_a_handler(void)
{
    signal(SIGUSR1, wait_in_handler);
    cancel_early_and_late(raise_signal, NULL, "ht");
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(acts_at_cancellation_points),  CASE(a_cancelled_join_leaves_its_target),
        CASE(a_condition_wait_locks_again), CASE(waits_while_disabled),
        CASE(asynchronous_needs_no_point),  CASE(unwinds_out_of_a_handler)};
    return RUN_CASES(argc, argv, cases);
}
