/* POSIX and C11 threads. It passes natively too, which shows that it expects what glibc does. */
#include "cases.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

enum { CROWD = 3, MILLISECOND = 1000000 };

static void *run_one(void *(*function)(void *), void *argument)
{
    pthread_t thread;
    void *result = NULL;
    assert(pthread_create(&thread, NULL, function, argument) == 0);
    assert(pthread_join(thread, &result) == 0);
    return result;
}

static void run_crowd(void *(*function)(void *))
{
    pthread_t threads[CROWD];
    for (intptr_t i = 0; i < CROWD; i++)
        assert(pthread_create(&threads[i], NULL, function, (void *)i) == 0);
    for (int i = 0; i < CROWD; i++)
        assert(pthread_join(threads[i], NULL) == 0);
}

static struct timespec soon(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    time.tv_nsec += MILLISECOND;
    time.tv_sec += time.tv_nsec / 1000000000;
    time.tv_nsec %= 1000000000;
    return time;
}

static bool has_passed(clockid_t clock, struct timespec time)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec > time.tv_sec || (now.tv_sec == time.tv_sec && now.tv_nsec >= time.tv_nsec);
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_spinlock_t spin;
static int guarded[3];

static void *count_under_locks(void *unused)
{
    while (pthread_mutex_trylock(&mutex) == EBUSY)
        continue;
    guarded[0]++;
    pthread_mutex_unlock(&mutex);
    pthread_rwlock_rdlock(&rwlock);
    assert(guarded[1] < CROWD);
    pthread_rwlock_unlock(&rwlock);
    pthread_rwlock_wrlock(&rwlock);
    guarded[1]++;
    pthread_rwlock_unlock(&rwlock);
    pthread_spin_lock(&spin);
    guarded[2]++;
    pthread_spin_unlock(&spin);
    return unused;
}

static void locks_exclude(void)
{
    pthread_spin_init(&spin, PTHREAD_PROCESS_PRIVATE);
    run_crowd(count_under_locks);
    assert(guarded[0] == CROWD && guarded[1] == CROWD && guarded[2] == CROWD);
}

static void *try_held_locks(void *unused)
{
    struct timespec deadline = soon(CLOCK_REALTIME);
    assert(pthread_mutex_trylock(&mutex) == EBUSY && pthread_spin_trylock(&spin) == EBUSY);
    assert(pthread_mutex_timedlock(&mutex, &deadline) == ETIMEDOUT);
    assert(has_passed(CLOCK_REALTIME, deadline));
    assert(pthread_rwlock_trywrlock(&rwlock) == EBUSY);
    assert(pthread_rwlock_timedwrlock(&rwlock, &deadline) == ETIMEDOUT);
    assert(pthread_rwlock_timedrdlock(&rwlock, &deadline) == 0);
    pthread_rwlock_unlock(&rwlock);
    deadline.tv_nsec = -1;
    assert(pthread_mutex_timedlock(&mutex, &deadline) == EINVAL);
    return unused;
}

static void try_and_timed_locks(void)
{
    pthread_spin_init(&spin, PTHREAD_PROCESS_PRIVATE);
    pthread_mutex_lock(&mutex);
    pthread_rwlock_rdlock(&rwlock);
    pthread_spin_lock(&spin);
    run_one(try_held_locks, NULL);
    pthread_spin_unlock(&spin);
    pthread_rwlock_unlock(&rwlock);
    pthread_mutex_unlock(&mutex);
}

static void *lock_it(void *lock)
{
    return (void *)(intptr_t)pthread_mutex_trylock(lock);
}

static void *unlock_it(void *lock)
{
    return (void *)(intptr_t)pthread_mutex_unlock(lock);
}

static void mutex_types(void)
{
    pthread_mutex_t recursive = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    assert(pthread_mutex_lock(&recursive) == 0 && pthread_mutex_trylock(&recursive) == 0);
    assert(pthread_mutex_unlock(&recursive) == 0 && run_one(lock_it, &recursive) == (void *)EBUSY);
    assert(pthread_mutex_unlock(&recursive) == 0);
    assert(pthread_mutex_unlock(&recursive) == EPERM);

    pthread_mutexattr_t attributes;
    pthread_mutex_t checked;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_ERRORCHECK);
    pthread_mutex_init(&checked, &attributes);
    assert(pthread_mutex_lock(&checked) == 0);
    assert(pthread_mutex_lock(&checked) == EDEADLK);
    assert(run_one(unlock_it, &checked) == (void *)EPERM &&
           pthread_mutex_destroy(&checked) == EBUSY);
    assert(pthread_mutex_unlock(&checked) == 0 && pthread_mutex_destroy(&checked) == 0);

    pthread_mutex_t robust;
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&robust, &attributes);
    assert(run_one(lock_it, &robust) == NULL && pthread_mutex_lock(&robust) == EOWNERDEAD);
    assert(pthread_mutex_consistent(&robust) == 0 && pthread_mutex_unlock(&robust) == 0);
    assert(run_one(lock_it, &robust) == NULL && pthread_mutex_lock(&robust) == EOWNERDEAD);
    assert(pthread_mutex_unlock(&robust) == 0 && pthread_mutex_lock(&robust) == ENOTRECOVERABLE);
}

static pthread_cond_t turned = PTHREAD_COND_INITIALIZER;
static intptr_t turn;

static void *take_turn(void *rank)
{
    pthread_mutex_lock(&mutex);
    while (turn != (intptr_t)rank)
        pthread_cond_wait(&turned, &mutex);
    turn++;
    pthread_cond_broadcast(&turned);
    pthread_mutex_unlock(&mutex);
    return NULL;
}

static void conditions(void)
{
    run_crowd(take_turn);
    assert(turn == CROWD);

    pthread_condattr_t attributes;
    pthread_cond_t monotonic;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&monotonic, &attributes);
    struct timespec deadline = soon(CLOCK_MONOTONIC);
    pthread_mutex_lock(&mutex);
    assert(pthread_cond_timedwait(&monotonic, &mutex, &deadline) == ETIMEDOUT);
    assert(has_passed(CLOCK_MONOTONIC, deadline) && pthread_mutex_trylock(&mutex) == EBUSY);
    assert(pthread_cond_timedwait(&turned, &mutex, &deadline) == ETIMEDOUT);
    pthread_mutex_unlock(&mutex);
}

static sem_t semaphore;
static pthread_barrier_t barrier;
static int passed[CROWD], admitted;
static atomic_int serial_threads;

static void *meet(void *rank)
{
    for (int round = 1; round <= 2; round++) {
        passed[(intptr_t)rank] = round;
        serial_threads += pthread_barrier_wait(&barrier) != 0;
        assert(passed[((intptr_t)rank + 1) % CROWD] == round);
        serial_threads += pthread_barrier_wait(&barrier) != 0;
    }
    while (rank ? sem_wait(&semaphore) : sem_trywait(&semaphore))
        assert(errno == EAGAIN);
    admitted++;
    sem_post(&semaphore);
    return NULL;
}

static void barriers_and_semaphores(void)
{
    sem_init(&semaphore, 0, 1);
    pthread_barrier_init(&barrier, NULL, CROWD);
    run_crowd(meet);
    int value = 0;
    sem_getvalue(&semaphore, &value);
    assert(serial_threads == 4 && admitted == CROWD && value == 1);
    struct timespec deadline = soon(CLOCK_REALTIME);
    assert(sem_timedwait(&semaphore, &deadline) == 0);
    assert(sem_timedwait(&semaphore, &deadline) == -1 && errno == ETIMEDOUT);
}

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_key_t key;
static int times_initialised;
static atomic_int values_destroyed;
static _Thread_local int own = 7;

static void destroy_value(void *value)
{
    assert(value == &own && own == 8);
    values_destroyed++;
}

static void initialise(void)
{
    times_initialised++;
    pthread_key_create(&key, destroy_value);
}

static void *use_locals(void *rank)
{
    pthread_once(&once, initialise);
    assert(times_initialised == 1 && !pthread_getspecific(key) && own++ == 7);
    pthread_setspecific(key, &own);
    errno = (int)(intptr_t)rank + 1;
    sched_yield();
    assert(errno == (intptr_t)rank + 1 && pthread_getspecific(key) == &own);
    return NULL;
}

static void once_keys_and_locals(void)
{
    run_crowd(use_locals);
    run_crowd(use_locals);
    assert(values_destroyed == 2 * CROWD && own == 7);
}

static int cleanups;

static void note_cleanup(void *digit)
{
    cleanups = cleanups * 10 + (int)(intptr_t)digit;
}

__attribute__((noinline)) static void leave_thread(void)
{
    pthread_cleanup_push(note_cleanup, (void *)2);
    pthread_exit((void *)42);
    pthread_cleanup_pop(0);
}

static void *exit_with_cleanups(void *unused)
{
    pthread_cleanup_push(note_cleanup, (void *)3);
    pthread_cleanup_push(note_cleanup, (void *)1);
    pthread_cleanup_pop(1);
    leave_thread();
    pthread_cleanup_pop(0);
    return unused;
}

static void *wait_for_semaphore(void *gate)
{
    sem_wait(gate);
    return NULL;
}

static void *post_semaphore(void *gate)
{
    sem_post(gate);
    return NULL;
}

static void exit_join_and_detach(void)
{
    assert(run_one(exit_with_cleanups, NULL) == (void *)42 && cleanups == 123);

    static sem_t gate;
    pthread_t thread;
    sem_init(&gate, 0, 0);
    pthread_create(&thread, NULL, wait_for_semaphore, &gate);
    struct timespec deadline = soon(CLOCK_REALTIME);
    assert(pthread_tryjoin_np(thread, NULL) == EBUSY && !pthread_equal(thread, pthread_self()));
    assert(pthread_timedjoin_np(thread, NULL, &deadline) == ETIMEDOUT);
    sem_post(&gate);
    assert(pthread_join(thread, NULL) == 0 && pthread_join(pthread_self(), NULL) == EDEADLK);

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_create(&thread, &attributes, post_semaphore, &gate);
    pthread_attr_destroy(&attributes);
    sem_wait(&gate);
}

static void *pin_to_last_cpu(void *unused)
{
    cpu_set_t cpus;
    assert(sched_getaffinity(0, sizeof cpus, &cpus) == 0);
    assert(CPU_COUNT(&cpus) >= 1 && CPU_COUNT(&cpus) <= sysconf(_SC_NPROCESSORS_ONLN));
    size_t last = CPU_SETSIZE - 1;
    while (!CPU_ISSET(last, &cpus))
        last--;
    CPU_ZERO(&cpus);
    assert(pthread_setaffinity_np(pthread_self(), sizeof cpus, &cpus) == EINVAL);
    CPU_SET(last, &cpus);
    assert(pthread_setaffinity_np(pthread_self(), sizeof cpus, &cpus) == 0);
    assert(sched_getcpu() == (int)last);
    return unused;
}

static void affinity(void)
{
    run_one(pin_to_last_cpu, NULL);
}

static atomic_int futex_word;

static void *wake_futex(void *unused)
{
    futex_word = 1;
    syscall(SYS_futex, &futex_word, FUTEX_WAKE_PRIVATE, 1);
    return unused;
}

static void futexes(void)
{
    struct timespec brief = {0, MILLISECOND};
    assert(syscall(SYS_futex, &futex_word, FUTEX_WAIT_PRIVATE, 5, NULL) == -1 && errno == EAGAIN);
    while (syscall(SYS_futex, &futex_word, FUTEX_WAIT, 0, &brief) == 0)
        continue; /* futex(2) allows a spurious wake-up. */
    assert(errno == ETIMEDOUT);
    pthread_t thread;
    pthread_create(&thread, NULL, wake_futex, NULL);
    while (!futex_word)
        syscall(SYS_futex, &futex_word, FUTEX_WAIT_PRIVATE, 0, NULL);
    pthread_join(thread, NULL);
}

static mtx_t c11_mutex;
static cnd_t c11_condition;
static once_flag c11_once = ONCE_FLAG_INIT;
static tss_t c11_key;
static bool c11_ready;

static void create_c11_key(void)
{
    assert(tss_create(&c11_key, NULL) == thrd_success);
}

static int c11_worker(void *argument)
{
    call_once(&c11_once, create_c11_key);
    assert(tss_set(c11_key, argument) == thrd_success && tss_get(c11_key) == argument);
    mtx_lock(&c11_mutex);
    c11_ready = true;
    cnd_signal(&c11_condition);
    mtx_unlock(&c11_mutex);
    thrd_exit(-5);
}

static void c11_threads(void)
{
    thrd_t thread;
    int result = 0;
    mtx_init(&c11_mutex, mtx_timed);
    cnd_init(&c11_condition);
    assert(thrd_create(&thread, c11_worker, &result) == thrd_success);
    call_once(&c11_once, create_c11_key);
    mtx_lock(&c11_mutex);
    while (!c11_ready)
        cnd_wait(&c11_condition, &c11_mutex);
    struct timespec deadline = soon(CLOCK_REALTIME);
    assert(mtx_trylock(&c11_mutex) == thrd_busy && !tss_get(c11_key));
    int waited = thrd_success;
    while (waited == thrd_success)
        waited = cnd_timedwait(&c11_condition, &c11_mutex, &deadline);
    assert(waited == thrd_timedout);
    mtx_unlock(&c11_mutex);
    assert(thrd_join(thread, &result) == thrd_success && result == -5);
}

struct odd {
    long first, second, third;
};

static struct {
    atomic_uchar byte;
    atomic_ushort half;
    unsigned word;
    atomic_ullong wide;
    _Atomic __uint128_t widest;
    _Atomic struct odd odd;
} counters;

static void *count_atomically(void *rank)
{
    counters.byte++;
    counters.half |= (unsigned short)(1 << (intptr_t)rank);
    __sync_fetch_and_add(&counters.word, 1);
    counters.wide--;
    counters.widest += UINT64_MAX;
    struct odd seen = counters.odd;
    while (!atomic_compare_exchange_weak(&counters.odd, &seen,
                                         ((struct odd){seen.first + 1, 0, seen.third - 1})))
        continue;
    while (((struct odd)counters.odd).first < CROWD)
        continue;
    return NULL;
}

static void atomics_of_every_width(void)
{
    run_crowd(count_atomically);
    struct odd odd = atomic_exchange(&counters.odd, ((struct odd){0}));
    assert(counters.byte == CROWD && counters.half == 7 && counters.wide == 0ULL - CROWD);
    assert(counters.widest >> 64 == CROWD - 1 && odd.first == CROWD && odd.third == -CROWD);
    assert(__sync_val_compare_and_swap(&counters.word, CROWD, 6) == CROWD);
    assert(__atomic_nand_fetch(&counters.word, 3, __ATOMIC_ACQ_REL) == ~2U);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {CASE(locks_exclude),
                                             CASE(try_and_timed_locks),
                                             CASE(mutex_types),
                                             CASE(conditions),
                                             CASE(barriers_and_semaphores),
                                             CASE(once_keys_and_locals),
                                             CASE(exit_join_and_detach),
                                             CASE(affinity),
                                             CASE(futexes),
                                             CASE(c11_threads),
                                             CASE(atomics_of_every_width)};
    return RUN_CASES(argc, argv, cases);
}
