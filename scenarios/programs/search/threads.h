/* What the programs of this folder share. Each takes `fixed` or `faulty` and then its sizes. */
#ifndef SEARCH_THREADS_H
#define SEARCH_THREADS_H

#undef NDEBUG
#include <assert.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { THREADS_MAX = 256 };

static pthread_t threads[THREADS_MAX];
static int thread_count;

static inline bool is_fixed(int argc, char **argv)
{
    return argc > 1 && strcmp(argv[1], "fixed") == 0;
}

static inline int size_argument(int argc, char **argv, int fallback)
{
    return argc > 2 ? (int)strtol(argv[2], NULL, 10) : fallback;
}

static inline void start(int count, void *(*body)(void *))
{
    assert(thread_count + count <= THREADS_MAX);
    for (int i = 0; i < count; i++)
        pthread_create(&threads[thread_count++], NULL, body, NULL);
}

static inline int join_all(void)
{
    for (int i = 0; i < thread_count; i++)
        pthread_join(threads[i], NULL);
    return 0;
}

#endif
