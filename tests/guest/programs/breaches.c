/* Each case breaks one rule of memory or of locks. rules.c has the correct twins. */
#include "cases.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static pthread_barrier_t barrier;
static sem_t semaphore;
static volatile char *volatile block;

/* Gives the thread time to get as far as it can. */
static pthread_t start(void *(*function)(void *))
{
    pthread_t thread;
    pthread_create(&thread, NULL, function, NULL);
    sleep(10);
    return thread;
}

#define THREAD(name, ...)                                                                          \
    static void *name(void *unused)                                                                \
    {                                                                                              \
        __VA_ARGS__;                                                                               \
        return unused;                                                                             \
    }

THREAD(idle, sched_yield())
THREAD(unlock, pthread_mutex_unlock(&mutex))
THREAD(hold, pthread_mutex_lock(&mutex), pause())
THREAD(await_signal, pthread_mutex_lock(&mutex), pthread_cond_wait(&condition, &mutex))
THREAD(await_post, sem_wait(&semaphore))
THREAD(await_all, pthread_barrier_wait(&barrier))
THREAD(read_lock, pthread_rwlock_rdlock(&rwlock))
THREAD(write_lock, pthread_rwlock_wrlock(&rwlock))
/* NOLINTBEGIN(clang-analyzer-core.*): these are the faults to find. */
THREAD(publish_local, char local = 0; block = &local; sched_yield())
THREAD(overflow, block = __builtin_alloca(100 << 10); *block = 1)

#define FAULT(name, ...)                                                                           \
    static void name(void)                                                                         \
    {                                                                                              \
        __VA_ARGS__;                                                                               \
    }

FAULT(one_byte_past, block = malloc(13), block[12] = 1, block[13] = 1)
FAULT(one_byte_before, block = malloc(8), block = malloc(8), (void)block[-1])
FAULT(long_fill, block = malloc(100000), *block = 1, memset((void *)block, 0, 100001))
FAULT(shrunk, block = malloc(200), block[190] = 1, block = realloc((void *)block, 180),
      block[190] = 1)
FAULT(fresh_block, block = malloc(8), assert(*block == 0))
/* NOLINTEND(clang-analyzer-core.*) */
FAULT(dead_stack, pthread_join(start(publish_local), NULL), *block = 1)
FAULT(destroyed_mutex, pthread_mutex_destroy(&mutex), pthread_mutex_lock(&mutex))
FAULT(destroys_held, start(hold), pthread_mutex_destroy(&mutex))
FAULT(initialises_held, start(hold), pthread_mutex_init(&mutex, NULL))
FAULT(stranger_unlocks, pthread_mutex_lock(&mutex), start(unlock))
FAULT(waits_unlocked, pthread_cond_wait(&condition, &mutex))
FAULT(awaited_condition, start(await_signal), pthread_cond_destroy(&condition))
FAULT(destroyed_condition, pthread_cond_destroy(&condition), pthread_cond_signal(&condition))
FAULT(awaited_semaphore, sem_init(&semaphore, 0, 0), start(await_post), sem_destroy(&semaphore))
FAULT(destroyed_semaphore, sem_init(&semaphore, 0, 0), sem_destroy(&semaphore),
      sem_post(&semaphore))
FAULT(awaited_barrier, pthread_barrier_init(&barrier, NULL, 2), start(await_all),
      pthread_barrier_init(&barrier, NULL, 2))
FAULT(fresh_barrier, pthread_barrier_wait(&barrier))
FAULT(others_read_lock, start(read_lock), pthread_rwlock_unlock(&rwlock))
FAULT(destroyed_rwlock, pthread_rwlock_destroy(&rwlock), pthread_rwlock_rdlock(&rwlock))
FAULT(reads_behind_writer, read_lock(NULL), start(write_lock), read_lock(NULL))
FAULT(joins_twice, pthread_t thread = start(idle); pthread_join(thread, NULL);
      pthread_join(thread, NULL))

static void small_stack(void)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 64 << 10);
    pthread_create(&thread, &attributes, overflow, NULL);
    pthread_join(thread, NULL);
}

/* These accesses lie far below the stack pointer of any step. */
static void leaves_dirt(void)
{
    volatile char *deep = (char *)__builtin_frame_address(0) - 30000;
    assert(*deep == 0);
    *deep = 1;
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(one_byte_past),       CASE(one_byte_before),
        CASE(long_fill),           CASE(shrunk),
        CASE(fresh_block),         CASE(dead_stack),
        CASE(small_stack),         CASE(destroyed_mutex),
        CASE(destroys_held),       CASE(initialises_held),
        CASE(stranger_unlocks),    CASE(waits_unlocked),
        CASE(awaited_condition),   CASE(destroyed_condition),
        CASE(awaited_semaphore),   CASE(destroyed_semaphore),
        CASE(awaited_barrier),     CASE(fresh_barrier),
        CASE(others_read_lock),    CASE(destroyed_rwlock),
        CASE(reads_behind_writer), CASE(joins_twice),
        CASE(leaves_dirt),
    };
    return RUN_CASES(argc, argv, cases);
}
