/* Each file of this folder is a list of correct programs, in styles that a spin or race detector
 * could mistake for faulty ones. `FILE NAME` runs one, and `FILE` lists them, each with the weakest
 * memory model under which it is correct. */
#ifndef A5DES_TESTS_CORRECT_STYLES_H
#define A5DES_TESTS_CORRECT_STYLES_H

#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { THREADS = 3, ROUNDS = 3 };
#define MS INT64_C(1000000)
#define SECONDS (1000 * MS)

struct style {
    const char *name, *memory;
    void (*run)(void);
};

static inline int run_style(int argc, char **argv, const struct style *styles, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (argc < 2) {
            printf("%s %s\n", styles[i].name, styles[i].memory);
        } else if (strcmp(argv[1], styles[i].name) == 0) {
            styles[i].run();
            return 0;
        }
    }
    return argc < 2 ? 0 : 2;
}

#define STYLE(function, memory)                                                                    \
    {                                                                                              \
#function, #memory, function                                                               \
    }
#define RUN_STYLE(argc, argv, styles)                                                              \
    run_style(argc, argv, styles, sizeof(styles) / sizeof *(styles))

static inline int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * SECONDS + time.tv_nsec;
}

#ifndef __cplusplus
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

#define RELAXED memory_order_relaxed
#define ACQUIRE memory_order_acquire
#define RELEASE memory_order_release

struct job {
    void (*run)(int self);
    int self;
};

static inline void *do_job(void *argument)
{
    struct job job = *(struct job *)argument;
    free(argument);
    job.run(job.self);
    return NULL;
}

static inline pthread_t start(void (*run)(int self), int self)
{
    struct job *job = malloc(sizeof *job);
    *job = (struct job){run, self};
    pthread_t thread;
    pthread_create(&thread, NULL, do_job, job);
    return thread;
}

static inline void run_together(void (*run)(int self))
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        threads[i] = start(run, i);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}
#endif

#endif
