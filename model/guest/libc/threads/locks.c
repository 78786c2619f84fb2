/* Mutexes, spin locks and pthread_once. */
#include "guest/libc/accesses.h"
#include "guest/libc/threads/lock_forms.h"
#include "guest/libc/threads/misuse.h"

/* A mutex's kind is glibc's, since static initialisers set it. */
enum {
    KIND_TYPE_MASK = 3,
    KIND_ROBUST = 16,
    KIND_INHERITS = 32,
    KIND_PROTECTS = 64,
    KIND_SHARED = 128,
    KIND_DESTROYED = -1
};
/* Kept in a robust mutex's __owner. */
enum { ROBUST_CONSISTENT, ROBUST_OWNER_DIED, ROBUST_UNRECOVERABLE };

struct robust_hold {
    struct robust_hold *next;
    pthread_mutex_t *mutex; /* NULL when the record is free */
    const struct thread *thread;
};

/* Besides, __lock has the holder, and __nusers the ceiling of priority. */
static struct deed *latest_deed(pthread_mutex_t *mutex)
{
    _Static_assert(sizeof(struct deed) <= sizeof mutex->__data.__list, "must fit");
    return (struct deed *)&mutex->__data.__list;
}

/* The step is not kept in the mutex: a loop that polls under it must leave memory as it was. */
static void note_locking(pthread_mutex_t *mutex)
{
    *latest_deed(mutex) = (struct deed){.pc = engine_caller(), .thread = engine_thread()};
}

static struct deed locking_of(pthread_mutex_t *mutex)
{
    struct deed locking = *latest_deed(mutex);
    locking.step_index = engine_lock_taken_at(mutex);
    return locking;
}

static bool exists(pthread_mutex_t *mutex)
{
    if (mutex->__data.__kind == KIND_DESTROYED)
        misuse_after(mutex, "uses a mutex that has been destroyed", "destroyed",
                     *latest_deed(mutex));
    return mutex->__data.__kind != KIND_DESTROYED;
}

static int give_up(pthread_mutex_t *mutex)
{
    /* glibc shares every robust mutex. */
    if (!(mutex->__data.__kind & (KIND_SHARED | KIND_ROBUST)))
        misuse_if_awaited_outside(mutex, "a mutex");
    lock_give_up(mutex);
    mutex->__data.__lock = 0;
    /* Or two loops that poll under the lock would each seem to change memory. */
    if (mutex->__data.__kind != KIND_DESTROYED)
        *latest_deed(mutex) = (struct deed){0};
    return 0;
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
        give_up(mutex);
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
    give_up(mutex);
    hold->mutex = NULL;
    return 0;
}

void robust_mutexes_abandon(struct process *process, const struct thread *thread)
{
    for (struct robust_hold *hold = process->robust_holds; hold; hold = hold->next) {
        if (hold->mutex && (!thread || hold->thread == thread)) {
            hold->mutex->__data.__owner = ROBUST_OWNER_DIED;
            hold->mutex->__data.__lock = 0;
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
    /* Memory that is used again may have held a lock that was never unlocked. */
    if (!mutex->__data.__lock)
        engine_lock_forget(mutex);
    if (type == PTHREAD_MUTEX_RECURSIVE && lock_is_mine(mutex)) {
        mutex->__data.__count++;
        return 0;
    }
    if (type == PTHREAD_MUTEX_ERRORCHECK && lock_is_mine(mutex))
        return lock_refuse(mutex, deadline_ns == TRY_ONLY ? EBUSY : EDEADLK);

    int error =
        lock_take(mutex, (struct lock_request){.what = "mutex", .deadline_ns = deadline_ns});
    if (!exists(mutex)) {
        engine_lock_forget(mutex);
        return EINVAL;
    }
    if (error)
        return error;
    mutex->__data.__lock = (int)lock_holder();
    mutex->__data.__count = 0;
    note_locking(mutex);
    return kind & KIND_ROBUST ? take_robust(mutex) : 0;
}

int mutex_unlock(pthread_mutex_t *mutex)
{
    int kind = mutex->__data.__kind;
    int type = kind & KIND_TYPE_MASK;
    if (kind == KIND_DESTROYED) {
        engine_step(STEP_UNLOCK, mutex);
        return exists(mutex) ? EPERM : EINVAL;
    }
    bool checks_owner = (kind & (KIND_ROBUST | KIND_INHERITS)) || type == PTHREAD_MUTEX_RECURSIVE ||
                        type == PTHREAD_MUTEX_ERRORCHECK;
    if (checks_owner && !lock_is_mine(mutex))
        return lock_refuse(mutex, EPERM);
    if (!checks_owner && mutex->__data.__lock != (int)lock_holder()) {
        engine_step(STEP_CALL, mutex);
        if (mutex->__data.__lock)
            misuse_after(mutex, "unlocks a mutex that another thread holds", "locked",
                         locking_of(mutex));
        else
            misuse(mutex, "unlocks a mutex that is free");
    }
    if (type == PTHREAD_MUTEX_RECURSIVE && mutex->__data.__count > 0) {
        mutex->__data.__count--;
        return 0;
    }
    return kind & KIND_ROBUST ? unlock_robust(mutex) : give_up(mutex);
}

void mutex_init(pthread_mutex_t *mutex, int kind)
{
    engine_step(STEP_SIGNAL, mutex);
    /* Its own hold does not count: a forked child, or a new frame, may start afresh. */
    if (thread_is_other_and_alive((uint32_t)mutex->__data.__lock) && engine_lock_is_held(mutex))
        misuse_after(mutex, "initialises a mutex that another thread holds", "locked",
                     locking_of(mutex));
    else if (engine_lock_is_held(mutex))
        misuse_if_awaited(mutex, "initialises a mutex that another thread waits for");
    memset(mutex, 0, sizeof(pthread_mutex_t));
    mutex->__data.__kind = kind;
    engine_lock_forget(mutex);
}

static int sim_pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes)
{
    int type = PTHREAD_MUTEX_NORMAL, robustness = PTHREAD_MUTEX_STALLED;
    int protocol = PTHREAD_PRIO_NONE, ceiling = 0, sharing = PTHREAD_PROCESS_PRIVATE;
    if (attributes) {
        observe_read(attributes, sizeof *attributes);
        pthread_mutexattr_gettype(attributes, &type);
        pthread_mutexattr_getrobust(attributes, &robustness);
        pthread_mutexattr_getprotocol(attributes, &protocol);
        pthread_mutexattr_getprioceiling(attributes, &ceiling);
        pthread_mutexattr_getpshared(attributes, &sharing);
    }
    mutex_init(mutex, type | (robustness == PTHREAD_MUTEX_ROBUST ? KIND_ROBUST : 0) |
                          (protocol == PTHREAD_PRIO_INHERIT ? KIND_INHERITS : 0) |
                          (protocol == PTHREAD_PRIO_PROTECT ? KIND_PROTECTS : 0) |
                          (sharing == PTHREAD_PROCESS_SHARED ? KIND_SHARED : 0));
    mutex->__data.__nusers = (unsigned)ceiling;
    return 0;
}

static int sim_pthread_mutex_getprioceiling(const pthread_mutex_t *mutex, int *ceiling)
{
    if (!(mutex->__data.__kind & KIND_PROTECTS))
        return EINVAL;
    OBSERVED_STORE(ceiling, (int)mutex->__data.__nusers);
    return 0;
}

static int sim_pthread_mutex_setprioceiling(pthread_mutex_t *mutex, int ceiling, int *earlier)
{
    if (!(mutex->__data.__kind & KIND_PROTECTS) || !priority_is_valid(SCHED_FIFO, ceiling))
        return EINVAL;
    if (earlier)
        OBSERVED_STORE(earlier, (int)mutex->__data.__nusers);
    mutex->__data.__nusers = (unsigned)ceiling;
    return 0;
}

int sim_pthread_mutex_destroy(pthread_mutex_t *mutex)
{
    engine_step(STEP_SIGNAL, mutex);
    if (!exists(mutex))
        return 0;
    if (mutex->__data.__lock) {
        /* Whoever asks for a mutex that checks errors expects to be told. */
        if ((mutex->__data.__kind & KIND_TYPE_MASK) != PTHREAD_MUTEX_ERRORCHECK)
            misuse_after(mutex, "destroys a mutex that is held", "locked", *latest_deed(mutex));
        return EBUSY;
    }
    mutex->__data.__kind = KIND_DESTROYED;
    *latest_deed(mutex) = deed_now();
    return 0;
}

/* glibc looks at the time only when it must wait. */
static int refuse_time(pthread_mutex_t *mutex)
{
    int error = mutex_lock(mutex, TRY_ONLY);
    return error == EBUSY ? EINVAL : error;
}

LOCK_FORMS(pthread_mutex, lock, mutex_lock, refuse_time)

/* --- Spin locks --- */

enum { SPIN_DESTROYED = -2 };

static int spin_take(uint32_t *lock, int64_t deadline_ns)
{
    int error = lock_take(
        lock,
        (struct lock_request){.what = "spin lock", .spins = true, .deadline_ns = deadline_ns});
    if (*lock == (uint32_t)SPIN_DESTROYED)
        misuse(lock, "uses a spin lock that has been destroyed");
    if (!error)
        *lock = lock_holder();
    return error;
}

static int sim_pthread_spin_lock(uint32_t *lock)
{
    return spin_take(lock, TIME_NEVER);
}

static int sim_pthread_spin_trylock(uint32_t *lock)
{
    return spin_take(lock, TRY_ONLY);
}

static int sim_pthread_spin_unlock(uint32_t *lock)
{
    if (*lock != lock_holder())
        misuse(lock, "unlocks a spin lock that it does not hold");
    lock_give_up(lock);
    *lock = 0;
    return 0;
}

static int sim_pthread_spin_init(uint32_t *lock)
{
    engine_step(STEP_SIGNAL, lock);
    if (thread_is_other_and_alive(*lock) && engine_lock_is_held(lock))
        misuse(lock, "initialises a spin lock that another thread holds");
    *lock = 0;
    engine_lock_forget(lock);
    return 0;
}

static int sim_pthread_spin_destroy(uint32_t *lock)
{
    engine_step(STEP_SIGNAL, lock);
    if (engine_lock_is_held(lock))
        misuse(lock, "destroys a spin lock that is held");
    *lock = (uint32_t)SPIN_DESTROYED;
    return 0;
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
    lock_take(once, (struct lock_request){.what = "once", .deadline_ns = TIME_NEVER});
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
    IMPORT(pthread_spin_lock),
    IMPORT(pthread_spin_trylock),
    IMPORT(pthread_spin_unlock),
    IMPORT(pthread_spin_init),
    IMPORT(pthread_spin_destroy),
    IMPORT(pthread_mutex_getprioceiling),
    IMPORT(pthread_mutex_setprioceiling),
    IMPORT_AS("__a5des_once_begin", once_begin, GATE_VALUE),
    IMPORT_AS("__a5des_once_end", once_end, GATE_VOID),
    {0},
};
