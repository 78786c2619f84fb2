/* C11's threads.h. As in glibc, its objects are the POSIX ones under other names. */
#include "guest/libc/accesses.h"
#include "guest/libc/calls.h"

#include <threads.h>

static int outcome(int error)
{
    switch (error) {
    case 0:
        return thrd_success;
    case EBUSY:
        return thrd_busy;
    case ETIMEDOUT:
        return thrd_timedout;
    default:
        return thrd_error;
    }
}

static int sim_thrd_create(pthread_t *handle, uintptr_t function, uintptr_t argument)
{
    return outcome(posix_thread_create(handle, NULL, function, argument));
}

static int sim_thrd_join(pthread_t handle, int *result)
{
    void *value = NULL;
    int error = posix_thread_join(handle, &value, TIME_NEVER);
    if (!error && result)
        OBSERVED_STORE(result, (int)(intptr_t)value);
    return outcome(error);
}

static int sim_thrd_detach(pthread_t handle)
{
    return outcome(sim_pthread_detach(handle));
}

static int sim_thrd_sleep(const struct timespec *duration, struct timespec *left)
{
    return sim_nanosleep(duration, left) == 0 ? 0 : -2;
}

static int sim_mtx_init(pthread_mutex_t *mutex, int type)
{
    mutex_init(mutex, type & mtx_recursive ? PTHREAD_MUTEX_RECURSIVE : PTHREAD_MUTEX_NORMAL);
    return thrd_success;
}

static int sim_mtx_lock(pthread_mutex_t *mutex)
{
    return outcome(mutex_lock(mutex, TIME_NEVER));
}

static int sim_mtx_trylock(pthread_mutex_t *mutex)
{
    return outcome(mutex_lock(mutex, TRY_ONLY));
}

static int sim_mtx_timedlock(pthread_mutex_t *mutex, const struct timespec *time)
{
    int64_t deadline_ns = 0;
    if (!deadline_at(CLOCK_REALTIME, time, &deadline_ns))
        return thrd_error;
    return outcome(mutex_lock(mutex, deadline_ns));
}

static int sim_mtx_unlock(pthread_mutex_t *mutex)
{
    return outcome(mutex_unlock(mutex));
}

static int sim_cnd_init(pthread_cond_t *condition)
{
    return sim_pthread_cond_init(condition, NULL);
}

static int sim_cnd_wait(pthread_cond_t *condition, pthread_mutex_t *mutex)
{
    return outcome(condition_wait(condition, mutex, TIME_NEVER));
}

static int sim_cnd_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                             const struct timespec *time)
{
    int64_t deadline_ns = 0;
    if (!deadline_at(CLOCK_REALTIME, time, &deadline_ns))
        return thrd_error;
    return outcome(condition_wait(condition, mutex, deadline_ns));
}

static int sim_tss_set(pthread_key_t key, const void *value)
{
    return outcome(sim_pthread_setspecific(key, value));
}

_Static_assert(thrd_success == 0, "so that calls that cannot fail need no wrapper");

const struct import c11_imports[] = {
    IMPORT(thrd_create),
    IMPORT(thrd_join),
    IMPORT(thrd_detach),
    IMPORT(thrd_sleep),
    IMPORT_AS("thrd_current", sim_pthread_self, GATE_VALUE),
    IMPORT(mtx_init),
    IMPORT(mtx_lock),
    IMPORT(mtx_trylock),
    IMPORT(mtx_timedlock),
    IMPORT(mtx_unlock),
    IMPORT_AS("mtx_destroy", sim_pthread_mutex_destroy, GATE_VOID),
    IMPORT(cnd_init),
    IMPORT_AS("cnd_destroy", sim_pthread_cond_destroy, GATE_VOID),
    IMPORT(cnd_wait),
    IMPORT(cnd_timedwait),
    IMPORT_AS("cnd_signal", sim_pthread_cond_signal, GATE_VALUE),
    IMPORT_AS("cnd_broadcast", sim_pthread_cond_broadcast, GATE_VALUE),
    IMPORT_AS("tss_create", sim_pthread_key_create, GATE_VALUE),
    IMPORT_AS("tss_delete", sim_pthread_key_delete, GATE_VOID),
    IMPORT_AS("tss_get", sim_pthread_getspecific, GATE_VALUE),
    IMPORT(tss_set),
    {0},
};
