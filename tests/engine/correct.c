/* Correct programs in styles that a spin or race detector could mistake for faulty ones.
 * Usage: correct NAME */
#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { THREADS = 3, ROUNDS = 3 };
#define RELAXED memory_order_relaxed
#define ACQUIRE memory_order_acquire
#define RELEASE memory_order_release

static int total;

static void ticket_lock(int self)
{
    static atomic_int next, serving;
    (void)self;
    int ticket = atomic_fetch_add_explicit(&next, 1, RELAXED);
    while (atomic_load_explicit(&serving, ACQUIRE) != ticket)
        __builtin_ia32_pause();
    total++;
    atomic_store_explicit(&serving, ticket + 1, RELEASE);
}

/* Each waiter spins on its own stack, long after that has come to count as private. */
static void queue_lock(int self)
{
    static struct node {
        struct node *_Atomic next;
        atomic_bool waits;
    } * _Atomic tail;
    struct node node;
    (void)self;
    for (int i = 0; i < 300; i++)
        memset(&node, 0, sizeof node);
    atomic_store_explicit(&node.waits, true, RELAXED);
    struct node *before = atomic_exchange(&tail, &node), *own = &node;
    if (before) {
        atomic_store_explicit(&before->next, &node, RELEASE);
        while (atomic_load_explicit(&node.waits, ACQUIRE)) {
        }
    }
    total++;
    if (atomic_compare_exchange_strong(&tail, &own, NULL))
        return;
    while (!atomic_load_explicit(&node.next, ACQUIRE)) {
    }
    atomic_store_explicit(&node.next->waits, false, RELEASE);
}

static void backing_off(int self)
{
    static atomic_flag taken = ATOMIC_FLAG_INIT;
    for (unsigned tries = 0; atomic_flag_test_and_set_explicit(&taken, ACQUIRE); tries++) {
        if (tries > 200)
            usleep(tries < 210 ? 1U << (tries - 200) : 1000);
        else if (tries > 100)
            sched_yield();
    }
    usleep(300 * (unsigned)self);
    total++;
    atomic_flag_clear_explicit(&taken, RELEASE);
}

static void bakery(int self)
{
    static atomic_int choosing[THREADS], numbers[THREADS];
    int own = 0;
    choosing[self] = 1;
    for (int other = 0; other < THREADS; other++) {
        int number = numbers[other];
        own = number > own ? number : own;
    }
    numbers[self] = ++own;
    choosing[self] = 0;
    for (int other = 0; other < THREADS; other++) {
        while (choosing[other]) {
        }
        for (int number;
             (number = numbers[other]) && number * THREADS + other < own * THREADS + self;) {
        }
    }
    total++;
    numbers[self] = 0;
}

static void sequence_lock(int self)
{
    static atomic_int sequence, halves[2];
    if (self == 0) {
        int begin = atomic_load_explicit(&sequence, RELAXED);
        atomic_store_explicit(&sequence, begin + 1, RELAXED);
        atomic_thread_fence(RELEASE);
        atomic_store_explicit(&halves[0], begin, RELAXED);
        atomic_store_explicit(&halves[1], begin, RELAXED);
        atomic_store_explicit(&sequence, begin + 2, RELEASE);
        total += THREADS;
        return;
    }
    int begin, difference;
    do {
        begin = atomic_load_explicit(&sequence, ACQUIRE);
        difference =
            atomic_load_explicit(&halves[0], RELAXED) - atomic_load_explicit(&halves[1], RELAXED);
        atomic_thread_fence(ACQUIRE);
    } while (begin % 2 || begin != atomic_load_explicit(&sequence, RELAXED));
    assert(difference == 0);
}

static void meet(void)
{
    static atomic_int arrived, generation;
    int current = atomic_load_explicit(&generation, RELAXED);
    if (atomic_fetch_add_explicit(&arrived, 1, memory_order_acq_rel) == THREADS - 1) {
        atomic_store_explicit(&arrived, 0, RELAXED);
        atomic_store_explicit(&generation, current + 1, RELEASE);
    }
    while (atomic_load_explicit(&generation, ACQUIRE) == current)
        sched_yield();
}

static void barrier(int self)
{
    for (int turn = 0; turn < THREADS; turn++) {
        if (turn == self)
            total++;
        meet();
    }
}

struct turn {
    int thread;
    short padding[2];
};
static struct turn whose_turn;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void trying_a_mutex(int self)
{
    for (struct turn seen = {.thread = -1}; seen.thread != self;) {
        while (pthread_mutex_trylock(&mutex) != 0) {
        }
        seen = whose_turn;
        if (seen.thread == self) {
            total++;
            whose_turn = (struct turn){.thread = (self + 1) % THREADS};
        }
        pthread_mutex_unlock(&mutex);
    }
}

static void yielding_between_locks(int self)
{
    pthread_mutex_lock(&mutex);
    while (whose_turn.thread != self) {
        pthread_mutex_unlock(&mutex);
        sched_yield();
        pthread_mutex_lock(&mutex);
    }
    total++;
    whose_turn.thread = (self + 1) % THREADS;
    pthread_mutex_unlock(&mutex);
}

static void reading_under_a_shared_lock(int self)
{
    static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
    for (int seen = -1; seen != self;) {
        pthread_rwlock_rdlock(&lock);
        seen = whose_turn.thread;
        pthread_rwlock_unlock(&lock);
    }
    pthread_rwlock_wrlock(&lock);
    total++;
    whose_turn.thread = (self + 1) % THREADS;
    pthread_rwlock_unlock(&lock);
}

static sem_t semaphore;

static void trying_a_semaphore(int self)
{
    (void)self;
    while (sem_trywait(&semaphore) != 0) {
    }
    total++;
    sem_post(&semaphore);
}

/* No wait at all, although it polls a flag and writes nothing. */
static void scanning(int self)
{
    static atomic_bool stop;
    static int values[300], *volatile unknown = values;
    int sum = 0;
    for (size_t i = 0; i < sizeof values / sizeof *values && !stop; i++)
        sum += unknown[i] + (int)(i == 0);
    (void)self;
    pthread_mutex_lock(&mutex);
    total += sum;
    pthread_mutex_unlock(&mutex);
}

static const struct style {
    const char *name;
    void (*add_one)(int self);
} styles[] =
    {
        {"ticket-lock", ticket_lock},
        {"queue-lock", queue_lock},
        {"backing-off", backing_off},
        {"bakery", bakery},
        {"sequence-lock", sequence_lock},
        {"barrier", barrier},
        {"trying-a-mutex", trying_a_mutex},
        {"yielding-between-locks", yielding_between_locks},
        {"reading-under-a-shared-lock", reading_under_a_shared_lock},
        {"trying-a-semaphore", trying_a_semaphore},
        {"scanning", scanning},
},
  *style = styles;

static void *work(void *self)
{
    for (int round = 0; round < ROUNDS; round++)
        style->add_one((int)(intptr_t)self);
    return NULL;
}

int main(int argc, char **argv)
{
    assert(argc == 2);
    while (strcmp(style->name, argv[1]) != 0)
        style++;
    sem_init(&semaphore, 0, 1);
    pthread_t threads[THREADS];
    for (intptr_t i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work, (void *)i);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert(total == THREADS * ROUNDS);
    return 0;
}
