/* What the test guests share. Each is run as `guest PROGRAM AMOUNT`. */
#ifndef A5DES_TESTS_ENGINE_PROGRAMS_H
#define A5DES_TESTS_ENGINE_PROGRAMS_H

#include <a5des.h>
#include <assert.h>
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define MS INT64_C(1000000)
#define SECONDS (1000 * MS)

struct program {
    const char *name;
    void (*run)(void);
};

static int64_t amount;

__attribute__((constructor)) static void read_amount(int argc, char **argv)
{
    amount = argc == 3 ? strtoll(argv[2], NULL, 10) : 0;
}

static inline void *call(void *function)
{
    ((const struct program *)function)->run();
    return NULL;
}

static inline pthread_t start(void (*function)(void))
{
    struct program *program = malloc(sizeof *program);
    program->run = function;
    pthread_t thread;
    pthread_create(&thread, NULL, call, program);
    return thread;
}

static inline void together(void (*first)(void), void (*second)(void))
{
    pthread_t threads[] = {start(first), start(second)};
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
}

static inline int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * SECONDS + time.tv_nsec;
}

static inline void nap(int64_t duration_ns)
{
    nanosleep(&(struct timespec){duration_ns / SECONDS, duration_ns % SECONDS}, NULL);
}

static inline void print(int64_t number)
{
    printf("%" PRId64 "\n", number);
}

static inline int run_named(const struct program *programs, char **argv)
{
    while (strcmp(programs->name, argv[1]) != 0)
        programs++;
    programs->run();
    return 0;
}

#endif
