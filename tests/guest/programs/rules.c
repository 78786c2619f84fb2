/* Correct uses of stacks, heap blocks and locks that lie close to the faults of breaches.c. */
#include "cases.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>
#include <xmmintrin.h>

static void run_thread(const pthread_attr_t *attributes, void *(*function)(void *), void *argument)
{
    pthread_t thread;
    assert(pthread_create(&thread, attributes, function, argument) == 0);
    assert(pthread_join(thread, NULL) == 0);
}

static void *expect_rounding(void *mode)
{
    assert(_MM_GET_ROUNDING_MODE() == (uintptr_t)mode);
    _MM_SET_ROUNDING_MODE(_MM_ROUND_UP);
    sched_yield();
    assert(_MM_GET_ROUNDING_MODE() == _MM_ROUND_UP);
    return NULL;
}

/* It leaves its mode changed, for the next seed to find if it can. */
static void rounding_is_inherited_and_private(void)
{
    assert(_MM_GET_ROUNDING_MODE() == _MM_ROUND_NEAREST);
    _MM_SET_ROUNDING_MODE(_MM_ROUND_DOWN);
    run_thread(NULL, expect_rounding, (void *)_MM_ROUND_DOWN);
    assert(_MM_GET_ROUNDING_MODE() == _MM_ROUND_DOWN);
}

static void *use_stack(void *size)
{
    volatile char *frame = __builtin_alloca((size_t)size);
    frame[0] = frame[(size_t)size - 1] = 1;
    sched_yield();
    assert(frame[0] == 1);
    return NULL;
}

static void stacks_have_their_size(void)
{
    pthread_t threads[40];
    for (size_t i = 0; i < 40; i++)
        assert(pthread_create(&threads[i], NULL, use_stack, (void *)(7 << 20)) == 0);
    for (size_t i = 0; i < 40; i++)
        pthread_join(threads[i], NULL);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 64 << 20);
    run_thread(&attributes, use_stack, (void *)(60 << 20));
}

enum { OWN_STACK_BYTES = 256 << 10 };

static void *expect_stack_in(void *memory)
{
    assert((uintptr_t)__builtin_frame_address(0) - (uintptr_t)memory < OWN_STACK_BYTES);
    return NULL;
}

static void runs_on_a_given_stack(void)
{
    void *memory = aligned_alloc(4096, OWN_STACK_BYTES);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, memory, OWN_STACK_BYTES);
    run_thread(&attributes, expect_stack_in, memory);
    free(memory);
}

static void blocks_may_be_used_to_the_last_byte(void)
{
    volatile char *block = NULL;
    for (size_t size = 1; size < 100; size += 3) {
        block = realloc((void *)block, size);
        block[size - 1] = block[0] = 1;
    }
    free((void *)block);
    /* As hash functions do. */
    void *volatile key = calloc(1, 5);
    assert((*(const volatile uint64_t *)key & 0xFF) == 0);
    free(key);
}

static void *count(void *counter)
{
    ++*(int *)counter;
    return NULL;
}

static sem_t done;

static void *count_and_post(void *counter)
{
    count(counter);
    sem_post(&done);
    free(malloc(1));
    return NULL;
}

/* More than the race detector keeps apart. */
static void many_short_threads(void)
{
    static int counter;
    sem_init(&done, 0, 0);
    for (int i = 0; i < 300; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, count_and_post, &counter);
        pthread_detach(thread);
        sem_wait(&done);
        run_thread(NULL, count, &counter);
    }
    assert(counter == 600);
}

static void locks_start_afresh(void)
{
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&mutex);
    mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    assert(pthread_mutex_trylock(&mutex) == 0);
    pthread_mutex_init(&mutex, NULL);
    pthread_mutex_destroy(&mutex);
    mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    assert(pthread_mutex_timedlock(&mutex, &(struct timespec){.tv_nsec = -1}) == 0);
    pthread_mutex_unlock(&mutex);
}

static void *write_once(void *lock)
{
    pthread_rwlock_wrlock(lock);
    pthread_rwlock_unlock(lock);
    return NULL;
}

static void readers_follow_a_preferred_writer(void)
{
    static pthread_rwlock_t lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
    pthread_t writer;
    pthread_rwlock_rdlock(&lock);
    pthread_create(&writer, NULL, write_once, &lock);
    while (pthread_rwlock_tryrdlock(&lock) == 0) {
        pthread_rwlock_unlock(&lock);
        usleep(100);
    }
    pthread_rwlock_unlock(&lock);
    pthread_join(writer, NULL);
}

static void *lower_priority(void *unused)
{
    int policy = 0;
    struct sched_param parameters = {0};
    assert(pthread_setschedparam(pthread_self(), SCHED_BATCH, &parameters) == 0);
    assert(pthread_getschedparam(pthread_self(), &policy, &parameters) == 0);
    assert(policy == SCHED_BATCH && sched_getscheduler(gettid()) == SCHED_BATCH);
    assert(pthread_setschedparam(pthread_self(), SCHED_FIFO, &parameters) == EINVAL);
    assert(setpriority(PRIO_PROCESS, 0, 19) == 0 && getpriority(PRIO_PROCESS, 0) == 19);
    return unused;
}

static void attributes_are_remembered(void)
{
    pthread_attr_t attributes;
    size_t guard = 0;
    int value = 0;
    pthread_attr_init(&attributes);
    pthread_attr_setguardsize(&attributes, 8192);
    assert(pthread_attr_getguardsize(&attributes, &guard) == 0 && guard == 8192);
    assert(pthread_attr_setschedpolicy(&attributes, SCHED_RR) == 0);
    assert(pthread_attr_getschedpolicy(&attributes, &value) == 0 && value == SCHED_RR);
    assert(pthread_attr_setschedparam(&attributes, &(struct sched_param){100}) == EINVAL);
    assert(pthread_attr_setscope(&attributes, PTHREAD_SCOPE_PROCESS) == ENOTSUP);
    run_thread(&attributes, lower_priority, NULL);
    assert(sched_getscheduler(0) == SCHED_OTHER);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(stacks_have_their_size),
        CASE(runs_on_a_given_stack),
        CASE(blocks_may_be_used_to_the_last_byte),
        CASE(many_short_threads),
        CASE(locks_start_afresh),
        CASE(readers_follow_a_preferred_writer),
        CASE(attributes_are_remembered),
        CASE(rounding_is_inherited_and_private),
    };
    return RUN_CASES(argc, argv, cases);
}
