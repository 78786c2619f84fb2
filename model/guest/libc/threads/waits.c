/* Condition variables, semaphores, barriers and futexes. Their state lies in the guest's object,
 * so they work between processes too. */
#include "guest/libc/accesses.h"
#include "guest/libc/calls.h"
#include "guest/libc/threads/misuse.h"
#include "guest/os/signals/cancellation.h"

#include <limits.h>
#include <linux/futex.h>
#include <semaphore.h>

#define ALL_WAITERS UINT32_MAX

/* Our layouts of the guest's objects. All zero is a valid condition variable. The pc of a
 * destruction is 0 until then. */
struct condition {
    clockid_t clock;
    bool is_shared; /* between processes */
    struct deed destruction;
};

struct semaphore {
    uint32_t value;
    bool is_shared;
    struct deed destruction;
};

struct barrier {
    /* Rounds order by these in turn, so that a thread that wakes late gains nothing of the next. */
    uint8_t round_objects[2];
    bool is_shared;
    uint32_t count, arrived, round;
    struct deed destruction;
};

_Static_assert(CLOCK_REALTIME == 0, "the clock of a zeroed condition variable");
_Static_assert(sizeof(struct semaphore) <= sizeof(sem_t), "must fit");
_Static_assert(sizeof(struct barrier) <= sizeof(pthread_barrier_t), "must fit");

/* glibc does not destroy a condition or a barrier until its waiters have left. */
static void wait_for_waiters(const void *object, const char *action)
{
    this_process()->destroyers++;
    while (misuse_if_awaited(object, action))
        engine_wait((const char *)object + 1, "destruction", NO_THREAD, TIME_NEVER);
    this_process()->destroyers--;
}

static void wake_destroyers(const void *object)
{
    if (this_process()->destroyers)
        engine_wake((const char *)object + 1, ALL_WAITERS);
}

static void check_condition(const void *object)
{
    const struct condition *condition = object;
    if (condition->destruction.pc)
        misuse_after(condition, "uses a condition variable that has been destroyed", "destroyed",
                     condition->destruction);
}

int sim_pthread_cond_init(pthread_cond_t *condition, const pthread_condattr_t *attributes)
{
    clockid_t clock = CLOCK_REALTIME;
    int sharing = PTHREAD_PROCESS_PRIVATE;
    if (attributes) {
        observe_read(attributes, sizeof *attributes);
        pthread_condattr_getclock(attributes, &clock);
        pthread_condattr_getpshared(attributes, &sharing);
    }
    engine_step(STEP_SIGNAL, condition);
    misuse_if_awaited(condition, "initialises a condition variable that another thread waits on");
    *(struct condition *)condition =
        (struct condition){.clock = clock, .is_shared = sharing == PTHREAD_PROCESS_SHARED};
    return 0;
}

int sim_pthread_cond_destroy(pthread_cond_t *condition)
{
    engine_step(STEP_SIGNAL, condition);
    check_condition(condition);
    wait_for_waiters(condition, "destroys a condition variable that another thread waits on");
    ((struct condition *)condition)->destruction = deed_now();
    return 0;
}

int condition_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, int64_t deadline_ns)
{
    int error = mutex_unlock(mutex);
    if (error)
        return error;
    check_condition(condition);
    block_begin(BLOCK_CANCELLABLE);
    enum block_result result =
        block_end(engine_wakes_spuriously(deadline_ns) ||
                  engine_wait(condition, "condition variable", NO_THREAD, deadline_ns));
    wake_destroyers(condition);
    error = mutex_lock(mutex, TIME_NEVER);
    if (result == BLOCK_INTERRUPTED)
        cancellation_point();
    return error || result == BLOCK_WOKEN ? error : ETIMEDOUT;
}

static int sim_pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex)
{
    return condition_wait(condition, mutex, TIME_NEVER);
}

static int sim_pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                      clockid_t clock, const struct timespec *time)
{
    int64_t deadline_ns = 0;
    if (!deadline_at(clock, time, &deadline_ns))
        return EINVAL;
    return condition_wait(condition, mutex, deadline_ns);
}

static int sim_pthread_cond_timedwait(void *condition, pthread_mutex_t *mutex,
                                      const struct timespec *time)
{
    return sim_pthread_cond_clockwait(condition, mutex, ((struct condition *)condition)->clock,
                                      time);
}

static int condition_wake(const struct condition *condition, uint32_t count)
{
    engine_step(STEP_SIGNAL, condition);
    check_condition(condition);
    if (!condition->is_shared)
        misuse_if_awaited_outside(condition, "a condition variable");
    engine_wake(condition, count);
    return 0;
}

int sim_pthread_cond_signal(pthread_cond_t *condition)
{
    return condition_wake((struct condition *)condition, 1);
}

int sim_pthread_cond_broadcast(pthread_cond_t *condition)
{
    return condition_wake((struct condition *)condition, ALL_WAITERS);
}

void semaphore_set_up(struct semaphore *semaphore, unsigned value)
{
    *semaphore = (struct semaphore){.value = value, .is_shared = true};
}

static int sim_sem_init(struct semaphore *semaphore, int shared, unsigned value)
{
    if (value > INT_MAX)
        return fail_with(EINVAL);
    engine_step(STEP_SIGNAL, semaphore);
    misuse_if_awaited(semaphore, "initialises a semaphore that another thread waits on");
    semaphore_set_up(semaphore, value);
    semaphore->is_shared = shared;
    return 0;
}

static void check_semaphore(const struct semaphore *semaphore)
{
    if (semaphore->destruction.pc)
        misuse_after(semaphore, "uses a semaphore that has been destroyed", "destroyed",
                     semaphore->destruction);
}

static int sim_sem_destroy(struct semaphore *semaphore)
{
    engine_step(STEP_SIGNAL, semaphore);
    check_semaphore(semaphore);
    misuse_if_awaited(semaphore, "destroys a semaphore that another thread waits on");
    semaphore->destruction = deed_now();
    return 0;
}

static int semaphore_take(struct semaphore *semaphore, int64_t deadline_ns)
{
    engine_step(STEP_WAIT, semaphore);
    check_semaphore(semaphore);
    while (semaphore->value == 0) {
        if (deadline_ns == TRY_ONLY)
            return fail_with(EAGAIN);
        enum block_result result =
            block_on(semaphore, "semaphore", deadline_ns, deadline_ns == TIME_NEVER);
        if (result != BLOCK_WOKEN)
            return fail_with(result == BLOCK_TIMED_OUT ? ETIMEDOUT : EINTR);
    }
    semaphore->value--;
    engine_progress();
    engine_acquire(semaphore);
    /* For those who poll sem_getvalue. */
    engine_wake(semaphore, 0);
    return 0;
}

static int sim_sem_wait(struct semaphore *semaphore)
{
    return semaphore_take(semaphore, TIME_NEVER);
}

static int sim_sem_trywait(struct semaphore *semaphore)
{
    return semaphore_take(semaphore, TRY_ONLY);
}

static int sim_sem_clockwait(struct semaphore *semaphore, clockid_t clock,
                             const struct timespec *time)
{
    int64_t deadline_ns = 0;
    if (!deadline_at(clock, time, &deadline_ns))
        return fail_with(EINVAL);
    return semaphore_take(semaphore, deadline_ns);
}

static int sim_sem_timedwait(struct semaphore *semaphore, const struct timespec *time)
{
    return sim_sem_clockwait(semaphore, CLOCK_REALTIME, time);
}

static int sim_sem_post(struct semaphore *semaphore)
{
    engine_step(STEP_SIGNAL, semaphore);
    check_semaphore(semaphore);
    if (semaphore->value == INT_MAX)
        return fail_with(EOVERFLOW);
    if (!semaphore->is_shared)
        misuse_if_awaited_outside(semaphore, "a semaphore");
    semaphore->value++;
    engine_release(semaphore);
    engine_wake(semaphore, 1);
    return 0;
}

static int sim_sem_getvalue(const struct semaphore *semaphore, int *value)
{
    engine_step(STEP_WAIT, semaphore);
    check_semaphore(semaphore);
    engine_acquire(semaphore);
    int seen = (int)semaphore->value;
    OBSERVED_STORE(value, seen);
    return 0;
}

static int sim_pthread_barrier_init(struct barrier *barrier,
                                    const pthread_barrierattr_t *attributes, unsigned count)
{
    int sharing = PTHREAD_PROCESS_PRIVATE;
    if (attributes) {
        observe_read(attributes, sizeof *attributes);
        pthread_barrierattr_getpshared(attributes, &sharing);
    }
    if (count == 0 || count >= UINT_MAX / 2)
        return EINVAL;
    engine_step(STEP_SIGNAL, barrier);
    misuse_if_awaited(barrier, "initialises a barrier that another thread waits at");
    *barrier = (struct barrier){.count = count, .is_shared = sharing == PTHREAD_PROCESS_SHARED};
    return 0;
}

static void check_barrier(const struct barrier *barrier)
{
    if (barrier->destruction.pc)
        misuse_after(barrier, "uses a barrier that has been destroyed", "destroyed",
                     barrier->destruction);
    else if (!barrier->count)
        misuse(barrier, "uses a barrier that has not been initialised");
}

static int sim_pthread_barrier_destroy(struct barrier *barrier)
{
    engine_step(STEP_SIGNAL, barrier);
    check_barrier(barrier);
    wait_for_waiters(barrier, "destroys a barrier that another thread waits at");
    barrier->destruction = deed_now();
    return 0;
}

static int sim_pthread_barrier_wait(struct barrier *barrier)
{
    engine_step(STEP_SIGNAL, barrier);
    check_barrier(barrier);
    const uint8_t *round = &barrier->round_objects[barrier->round % 2];
    engine_release(round);
    bool last = ++barrier->arrived >= barrier->count;
    if (last) {
        if (!barrier->is_shared)
            misuse_if_awaited_outside(barrier, "a barrier");
        barrier->arrived = 0;
        barrier->round++;
        engine_wake(barrier, ALL_WAITERS);
    } else {
        engine_wait(barrier, "barrier", NO_THREAD, TIME_NEVER);
        wake_destroyers(barrier);
    }
    engine_acquire(round);
    return last ? PTHREAD_BARRIER_SERIAL_THREAD : 0;
}

static long futex_wait(const uint32_t *word, uint32_t value, int64_t deadline_ns)
{
    engine_step(STEP_WAIT, word);
    if (engine_peek(word) != value)
        return fail_with(EAGAIN);
    block_begin(BLOCK_FAILS | (deadline_ns == TIME_NEVER ? BLOCK_RESTARTS : 0));
    enum block_result result = block_end(engine_wakes_spuriously(deadline_ns) ||
                                         engine_wait(word, "futex", NO_THREAD, deadline_ns));
    return result == BLOCK_WOKEN ? 0 : fail_with(result == BLOCK_TIMED_OUT ? ETIMEDOUT : EINTR);
}

static long futex_wake(const uint32_t *word, int operation, uint32_t count)
{
    /* The kernel does not touch the word, so a waiter may rightly have freed it by now. */
    engine_step(STEP_SIGNAL, NULL);
    if (operation & FUTEX_PRIVATE_FLAG)
        misuse_if_awaited_outside(word, "a futex");
    return engine_wake(word, count);
}

/* Callers must bear spurious wake-ups, so we may wake all where the kernel would choose or move. */
long futex(uint32_t *word, int operation, uint32_t value, const struct timespec *timeout,
           uint32_t last)
{
    int64_t deadline_ns = TIME_NEVER;
    clockid_t clock = operation & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    switch (operation & FUTEX_CMD_MASK) {
    case FUTEX_WAIT:
        if (timeout && !deadline_after(timeout, &deadline_ns))
            return fail_with(EINVAL);
        return futex_wait(word, value, deadline_ns);
    case FUTEX_WAIT_BITSET:
        if (timeout && !deadline_at(clock, timeout, &deadline_ns))
            return fail_with(EINVAL);
        return futex_wait(word, value, deadline_ns);
    case FUTEX_WAKE:
        return futex_wake(word, operation, value);
    case FUTEX_WAKE_BITSET:
        return futex_wake(word, operation, last == FUTEX_BITSET_MATCH_ANY ? value : ALL_WAITERS);
    case FUTEX_CMP_REQUEUE:
        return *word == last ? futex_wake(word, operation, ALL_WAITERS) : fail_with(EAGAIN);
    case FUTEX_REQUEUE:
        return futex_wake(word, operation, ALL_WAITERS);
    default:
        stop_unsupported("futex, other than to wait, wake or requeue");
    }
}

const struct import wait_imports[] = {
    IMPORT(pthread_cond_init),
    IMPORT(pthread_cond_wait),
    IMPORT(pthread_cond_timedwait),
    IMPORT(pthread_cond_clockwait),
    IMPORT(pthread_cond_signal),
    IMPORT(pthread_cond_broadcast),
    IMPORT(sem_init),
    IMPORT(sem_wait),
    IMPORT(sem_trywait),
    IMPORT(sem_timedwait),
    IMPORT(sem_clockwait),
    IMPORT(sem_post),
    IMPORT(sem_getvalue),
    IMPORT(pthread_barrier_init),
    IMPORT(pthread_barrier_wait),
    IMPORT(pthread_cond_destroy),
    IMPORT(sem_destroy),
    IMPORT(pthread_barrier_destroy),
    {0},
};
