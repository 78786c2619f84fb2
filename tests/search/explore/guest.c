/* Runs the program that is its input. It hands back where its outcome lies, since it may hang. */
#include "program.h"

#include <a5des.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdbool.h>
#include <time.h>
#include <unistd.h>

static const struct program *program;
static struct outcome outcome;
static int variables[VARIABLES];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static sem_t semaphore;

static int load(unsigned variable)
{
    return __atomic_load_n(&variables[variable], __ATOMIC_RELAXED);
}

static int load_under_lock(unsigned variable)
{
    pthread_mutex_lock(&mutex);
    int value = load(variable);
    pthread_mutex_unlock(&mutex);
    return value;
}

static int spin(struct operation operation)
{
    for (;;) {
        int value = operation.kind == SPIN_UNDER_LOCK ? load_under_lock(operation.object)
                                                      : load(operation.object);
        if (!value && operation.kind == SPIN_ON_EITHER)
            value = load(!operation.object);
        if (value)
            return value;
        if (operation.kind == SPIN_YIELDING)
            sched_yield();
        else if (operation.kind == SPIN_SLEEPING)
            usleep(100);
    }
}

static int wait_briefly(void)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_nsec += 1000000;
    return pthread_cond_timedwait(&condition, &mutex, &deadline) != 0;
}

static int synchronise(struct operation operation)
{
    bool is_mutex = operation.object == 0;
    switch (operation.kind) {
    case POST:
        return sem_post(&semaphore);
    case TAKE:
        return sem_wait(&semaphore);
    case TRY_TAKE:
        return sem_trywait(&semaphore) != 0;
    case SIGNAL:
        return pthread_cond_signal(&condition);
    case BROADCAST:
        return pthread_cond_broadcast(&condition);
    case LOCK:
        return is_mutex ? pthread_mutex_lock(&mutex) : pthread_rwlock_wrlock(&rwlock);
    case LOCK_SHARED:
        return pthread_rwlock_rdlock(&rwlock);
    case TRY_LOCK:
        return (is_mutex ? pthread_mutex_trylock(&mutex) : pthread_rwlock_trywrlock(&rwlock)) != 0;
    case UNLOCK:
        return is_mutex ? pthread_mutex_unlock(&mutex) : pthread_rwlock_unlock(&rwlock);
    case WAIT:
        return pthread_cond_wait(&condition, &mutex);
    default:
        return wait_briefly();
    }
}

static int perform(struct operation operation)
{
    int *variable = &variables[operation.object];
    int found = 0;
    switch (operation.kind) {
    case LOAD:
    case SKIP_IF_ZERO:
        return load(operation.object);
    case STORE:
        __atomic_store_n(variable, operation.value, __ATOMIC_RELAXED);
        return 0;
    case ADD:
        return __atomic_fetch_add(variable, operation.value, __ATOMIC_RELAXED);
    case COMPARE_EXCHANGE:
        __atomic_compare_exchange_n(variable, &found, operation.value, false, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED);
        return found;
    case FENCE:
        __atomic_thread_fence(__ATOMIC_SEQ_CST);
        return 0;
    case SLEEP:
        return usleep(1000U * operation.value);
    case SPIN_SWAPPING:
        do
            found = __atomic_exchange_n(variable, operation.value, __ATOMIC_RELAXED);
        while (found == operation.value);
        return found;
    default:
        return operation.kind < SPIN_SWAPPING ? spin(operation) : synchronise(operation);
    }
}

static void *run_thread(void *argument)
{
    size_t thread = (size_t)argument;
    for (size_t i = 0; i < program->counts[thread]; i++) {
        struct operation operation = program->operations[thread][i];
        int result = perform(operation);
        outcome.results[thread][i] = (uint8_t)(result + 1);
        if (operation.kind == TRY_LOCK && result)
            i += operation.value;
        else if (operation.kind == SKIP_IF_ZERO && !result)
            i++;
    }
    return NULL;
}

int main(void)
{
    size_t size;
    const struct outcome *place = &outcome;
    program = a5des_input(PROGRAM_INPUT, &size);
    a5des_artifact("outcome", (const void *)&place, sizeof(void *));
    sem_init(&semaphore, 0, 0);
    pthread_t threads[THREADS_MAX] = {0};
    for (size_t i = 1; i < program->threads; i++)
        pthread_create(&threads[i], NULL, run_thread, (void *)i);
    run_thread(NULL);
    for (size_t i = 1; i < program->threads; i++)
        pthread_join(threads[i], NULL);
    for (unsigned i = 0; i < VARIABLES; i++)
        outcome.left[i] = (uint8_t)load(i);
    outcome.has_ended = true;
    return 0;
}
