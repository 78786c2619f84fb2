/* Read-write locks. */
#include "guest/libc/threads/lock_forms.h"
#include "guest/libc/threads/misuse.h"

enum { LISTED_READERS = 5 };

/* Our layout. All zero is a free lock, and static initialisers set `kind`. */
struct rwlock {
    struct deed destruction; /* its pc is 0 until then */
    uint32_t writer;
    uint32_t readers[LISTED_READERS], unlisted_readers;
    uint32_t holds;
    uint32_t kind;
    bool is_shared; /* between processes */
};

_Static_assert(offsetof(struct rwlock, kind) == offsetof(pthread_rwlock_t, __data.__flags), "");
_Static_assert(sizeof(struct rwlock) <= sizeof(pthread_rwlock_t), "must fit");

static uint32_t *find_reader(struct rwlock *lock, uint32_t holder)
{
    for (size_t i = 0; i < LISTED_READERS; i++)
        if (lock->readers[i] == holder)
            return &lock->readers[i];
    return NULL;
}

static void check_exists(struct rwlock *lock)
{
    if (lock->destruction.pc)
        misuse_after(lock, "uses a read-write lock that has been destroyed", "destroyed",
                     lock->destruction);
}

static int take(struct rwlock *lock, struct lock_request request)
{
    /* Memory that is used again may have held a lock that was never unlocked. */
    if (!lock->holds)
        engine_lock_forget(lock);
    if (request.deadline_ns != TRY_ONLY && lock_is_mine(lock))
        return lock_refuse(lock, EDEADLK);
    int error = lock_take(lock, request);
    check_exists(lock);
    if (error)
        return error;
    uint32_t *place = request.shared ? find_reader(lock, 0) : &lock->writer;
    if (place)
        *place = lock_holder();
    else
        lock->unlisted_readers++;
    lock->holds++;
    return 0;
}

static int read_lock(struct rwlock *lock, int64_t deadline_ns)
{
    bool prefers_writers = lock->kind == PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP;
    return take(lock, (struct lock_request){.what = "read lock",
                                            .shared = true,
                                            .follows_writers = prefers_writers,
                                            .deadline_ns = deadline_ns});
}

static int write_lock(struct rwlock *lock, int64_t deadline_ns)
{
    return take(lock, (struct lock_request){.what = "write lock", .deadline_ns = deadline_ns});
}

static int refuse_time(const struct rwlock *lock)
{
    (void)lock;
    return EINVAL;
}

LOCK_FORMS(pthread_rwlock, rdlock, read_lock, refuse_time)
LOCK_FORMS(pthread_rwlock, wrlock, write_lock, refuse_time)

static int sim_pthread_rwlock_unlock(struct rwlock *lock)
{
    uint32_t holder = lock_holder();
    check_exists(lock);
    if (lock->writer != holder && !find_reader(lock, holder) && !lock->unlisted_readers)
        misuse(lock, lock->holds ? "unlocks a read-write lock that others hold"
                                 : "unlocks a read-write lock that is free");
    if (!lock->is_shared && lock->holds == 1)
        misuse_if_awaited_outside(lock, "a read-write lock");
    lock_give_up(lock);
    uint32_t *place = lock->writer ? &lock->writer : find_reader(lock, holder);
    if (place)
        *place = 0;
    else if (lock->unlisted_readers)
        lock->unlisted_readers--;
    if (lock->holds && --lock->holds == 0)
        memset(lock->readers, 0, sizeof lock->readers);
    return 0;
}

/* The threads of a parent do not count in its forked child. */
static bool is_held_by_another(const struct rwlock *lock)
{
    bool held = thread_is_other_and_alive(lock->writer);
    for (size_t i = 0; i < LISTED_READERS; i++)
        held |= thread_is_other_and_alive(lock->readers[i]);
    return held && engine_lock_is_held(lock);
}

static int sim_pthread_rwlock_init(struct rwlock *lock, const pthread_rwlockattr_t *attributes)
{
    int kind = PTHREAD_RWLOCK_DEFAULT_NP, sharing = PTHREAD_PROCESS_PRIVATE;
    if (attributes) {
        observe_read(attributes, sizeof *attributes);
        pthread_rwlockattr_getkind_np(attributes, &kind);
        pthread_rwlockattr_getpshared(attributes, &sharing);
    }
    engine_step(STEP_SIGNAL, lock);
    if (is_held_by_another(lock))
        misuse(lock, "initialises a read-write lock that another thread holds");
    *lock = (struct rwlock){.kind = (uint32_t)kind, .is_shared = sharing == PTHREAD_PROCESS_SHARED};
    engine_lock_forget(lock);
    return 0;
}

static int sim_pthread_rwlock_destroy(struct rwlock *lock)
{
    engine_step(STEP_SIGNAL, lock);
    check_exists(lock);
    if (lock->holds)
        misuse(lock, "destroys a read-write lock that is held");
    lock->destruction = deed_now();
    return 0;
}

const struct import rwlock_imports[] = {
    IMPORT(pthread_rwlock_init),          IMPORT(pthread_rwlock_destroy),
    LOCK_IMPORTS(pthread_rwlock, rdlock), LOCK_IMPORTS(pthread_rwlock, wrlock),
    IMPORT(pthread_rwlock_unlock),        {0},
};
