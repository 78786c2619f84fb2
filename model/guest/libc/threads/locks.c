/* Mutexes, read-write locks, spin locks and pthread_once. The engine knows who holds each. */
#include "guest/libc/calls.h"

/* A mutex's kind is glibc's, since static initialisers set it. */
enum { KIND_TYPE_MASK = 3, KIND_ROBUST = 16, KIND_DESTROYED = -1 };
/* Kept in a robust mutex's __owner. */
enum { ROBUST_CONSISTENT, ROBUST_OWNER_DIED, ROBUST_UNRECOVERABLE };

struct robust_hold {
    struct robust_hold *next;
    pthread_mutex_t *mutex; /* NULL when the record is free */
    const struct thread *thread;
};

static int lock(const void *object, struct lock_request request)
{
    if (engine_lock(object, &request))
        return 0;
    return request.deadline_ns == TRY_ONLY ? EBUSY : ETIMEDOUT;
}

static bool is_mine(const void *object)
{
    return engine_lock_owner(object) == engine_thread();
}

/* As in glibc, unlocking what nobody holds does nothing. */
static int unlock(const void *object)
{
    if (engine_lock_is_held(object))
        engine_unlock(object);
    else
        engine_step(STEP_UNLOCK, object);
    return 0;
}

/* The step shows a use after free, where the mutex was destroyed and then freed. */
static int refuse(const void *object, int error)
{
    engine_step(STEP_CALL, object);
    return error;
}

static struct robust_hold *find_hold(const pthread_mutex_t *mutex)
{
    struct robust_hold **link = &this_process()->robust_holds;
    while (*link && (*link)->mutex != mutex)
        link = &(*link)->next;
    if (!*link)
        *link = engine_allocate(sizeof **link);
    return *link;
}

static int take_robust(pthread_mutex_t *mutex)
{
    if (mutex->__data.__owner == ROBUST_UNRECOVERABLE) {
        engine_unlock(mutex);
        return ENOTRECOVERABLE;
    }
    struct robust_hold *hold = find_hold(NULL);
    hold->mutex = mutex;
    hold->thread = this_thread();
    return mutex->__data.__owner == ROBUST_OWNER_DIED ? EOWNERDEAD : 0;
}

static int unlock_robust(pthread_mutex_t *mutex)
{
    struct robust_hold *hold = find_hold(mutex);
    if (mutex->__data.__owner == ROBUST_OWNER_DIED)
        mutex->__data.__owner = ROBUST_UNRECOVERABLE;
    engine_unlock(mutex);
    hold->mutex = NULL;
    return 0;
}

void robust_mutexes_abandon(struct process *process, const struct thread *thread)
{
    for (struct robust_hold *hold = process->robust_holds; hold; hold = hold->next) {
        if (hold->mutex && (!thread || hold->thread == thread)) {
            hold->mutex->__data.__owner = ROBUST_OWNER_DIED;
            engine_lock_abandon(hold->mutex);
            hold->mutex = NULL;
        }
    }
}

static int sim_pthread_mutex_consistent(pthread_mutex_t *mutex)
{
    if (!(mutex->__data.__kind & KIND_ROBUST) || mutex->__data.__owner != ROBUST_OWNER_DIED)
        return EINVAL;
    mutex->__data.__owner = ROBUST_CONSISTENT;
    return 0;
}

int mutex_lock(pthread_mutex_t *mutex, int64_t deadline_ns)
{
    int kind = mutex->__data.__kind;
    int type = kind & KIND_TYPE_MASK;
    if (kind == KIND_DESTROYED)
        return refuse(mutex, EINVAL);
    if (type == PTHREAD_MUTEX_RECURSIVE && is_mine(mutex)) {
        mutex->__data.__count++;
        return 0;
    }
    if (type == PTHREAD_MUTEX_ERRORCHECK && is_mine(mutex))
        return refuse(mutex, deadline_ns == TRY_ONLY ? EBUSY : EDEADLK);
    int error = lock(mutex, (struct lock_request){.what = "mutex", .deadline_ns = deadline_ns});
    if (error || !(kind & KIND_ROBUST))
        return error;
    mutex->__data.__count = 0;
    return take_robust(mutex);
}

int mutex_unlock(pthread_mutex_t *mutex)
{
    int kind = mutex->__data.__kind;
    int type = kind & KIND_TYPE_MASK;
    if (kind == KIND_DESTROYED)
        return refuse(mutex, EINVAL);
    if (kind == PTHREAD_MUTEX_NORMAL || kind == PTHREAD_MUTEX_ADAPTIVE_NP)
        return unlock(mutex);
    if (!is_mine(mutex))
        return refuse(mutex, EPERM);
    if (type == PTHREAD_MUTEX_RECURSIVE && mutex->__data.__count > 0) {
        mutex->__data.__count--;
        return 0;
    }
    return kind & KIND_ROBUST ? unlock_robust(mutex) : unlock(mutex);
}

/* Memory that is used again, on a stack for one, may hold a lock that was never unlocked. */
static int forget_owner(const void *object)
{
    engine_lock_abandon(object);
    return 0;
}

static int sim_pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes)
{
    int type = PTHREAD_MUTEX_NORMAL;
    int robustness = PTHREAD_MUTEX_STALLED;
    if (attributes) {
        pthread_mutexattr_gettype(attributes, &type);
        pthread_mutexattr_getrobust(attributes, &robustness);
    }
    memset(mutex, 0, sizeof(pthread_mutex_t));
    mutex->__data.__kind = type | (robustness == PTHREAD_MUTEX_ROBUST ? KIND_ROBUST : 0);
    return forget_owner(mutex);
}

int sim_pthread_mutex_destroy(pthread_mutex_t *mutex)
{
    if (engine_lock_is_held(mutex))
        return refuse(mutex, EBUSY);
    mutex->__data.__kind = KIND_DESTROYED;
    return 0;
}

static int read_lock(const void *object, int64_t deadline_ns)
{
    if (deadline_ns != TRY_ONLY && is_mine(object))
        return refuse(object, EDEADLK);
    return lock(object, (struct lock_request){"read lock", true, false, deadline_ns});
}

static int write_lock(const void *object, int64_t deadline_ns)
{
    if (deadline_ns != TRY_ONLY && is_mine(object))
        return refuse(object, EDEADLK);
    return lock(object, (struct lock_request){"write lock", false, false, deadline_ns});
}

/* The four forms of one way to lock. */
#define LOCK_FORMS(family, verb, take)                                                             \
    static int sim_##family##_##verb(void *object)                                                 \
    {                                                                                              \
        return take(object, TIME_NEVER);                                                           \
    }                                                                                              \
    static int sim_##family##_try##verb(void *object)                                              \
    {                                                                                              \
        return take(object, TRY_ONLY);                                                             \
    }                                                                                              \
    static int sim_##family##_clock##verb(void *object, clockid_t clock,                           \
                                          const struct timespec *time)                             \
    {                                                                                              \
        int64_t deadline_ns = 0;                                                                   \
        return deadline_at(clock, time, &deadline_ns) ? take(object, deadline_ns) : EINVAL;        \
    }                                                                                              \
    static int sim_##family##_timed##verb(void *object, const struct timespec *time)               \
    {                                                                                              \
        return sim_##family##_clock##verb(object, CLOCK_REALTIME, time);                           \
    }
#define LOCK_IMPORTS(family, verb)                                                                 \
    IMPORT(family##_##verb), IMPORT(family##_try##verb), IMPORT(family##_clock##verb),             \
        IMPORT(family##_timed##verb)

LOCK_FORMS(pthread_mutex, lock, mutex_lock)
LOCK_FORMS(pthread_rwlock, rdlock, read_lock)
LOCK_FORMS(pthread_rwlock, wrlock, write_lock)

static int sim_pthread_spin_lock(const void *object)
{
    return lock(object, (struct lock_request){"spin lock", false, true, TIME_NEVER});
}

static int sim_pthread_spin_trylock(const void *object)
{
    return lock(object, (struct lock_request){"spin lock", false, true, TRY_ONLY});
}

/* --- pthread_once, with tools/cc/runtime/start.c --- */

enum { ONCE_DONE = 2 };

/* Gives whether the caller is to run the function. Once it is done, calls need be no steps. */
static bool once_begin(pthread_once_t *once)
{
    if (*once == ONCE_DONE) {
        engine_acquire(once);
        return false;
    }
    lock(once, (struct lock_request){.what = "once", .deadline_ns = TIME_NEVER});
    if (*once != ONCE_DONE)
        return true;
    engine_unlock(once);
    return false;
}

static void once_end(pthread_once_t *once, bool done)
{
    engine_unlock(once);
    if (done) {
        engine_release(once);
        *once = ONCE_DONE;
    }
}

const struct import lock_imports[] = {
    IMPORT(pthread_mutex_init),
    IMPORT(pthread_mutex_destroy),
    LOCK_IMPORTS(pthread_mutex, lock),
    IMPORT_AS("pthread_mutex_unlock", mutex_unlock, GATE_VALUE),
    IMPORT(pthread_mutex_consistent),
    LOCK_IMPORTS(pthread_rwlock, rdlock),
    LOCK_IMPORTS(pthread_rwlock, wrlock),
    IMPORT(pthread_spin_lock),
    IMPORT(pthread_spin_trylock),
    IMPORT_AS("pthread_rwlock_unlock pthread_spin_unlock", unlock, GATE_VALUE),
    IMPORT_AS("pthread_rwlock_init pthread_spin_init", forget_owner, GATE_VALUE),
    IMPORT_SUCCEEDING("pthread_rwlock_destroy pthread_spin_destroy"),
    IMPORT_AS("__a5des_once_begin", once_begin, GATE_VALUE),
    IMPORT_AS("__a5des_once_end", once_end, GATE_VOID),
    {0},
};
