/* What the tests of signals, cancellation and fork share. */
#ifndef TESTS_GUEST_WAITING_H
#define TESTS_GUEST_WAITING_H

#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <unistd.h>
#ifndef __cplusplus
#include <stdatomic.h>
#endif

#define FAILS(call, error) ((call) == -1 && errno == (error))

static inline pthread_t start(void *(*function)(void *), void *argument)
{
    pthread_t thread;
    assert(pthread_create(&thread, NULL, function, argument) == 0);
    return thread;
}

/* It only makes the interesting order likely: no test may depend on it. */
static inline void let_others_block(void)
{
    usleep(2000);
}

static inline sigset_t only(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

static inline void mask(int how, int number)
{
    sigset_t set = only(number);
    assert(pthread_sigmask(how, &set, NULL) == 0);
}

#endif
