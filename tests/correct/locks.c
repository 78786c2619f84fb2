/* Locks and turns. In each program every thread adds one to `total` in every round. */
#include "styles.h"

#include <linux/futex.h>
#include <semaphore.h>
#include <sys/syscall.h>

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

static void exchanging_in_assembly(int self)
{
    static int taken;
    (void)self;
    /* NOLINTNEXTLINE(bugprone-infinite-loop): the assembly writes it. */
    for (int old = 1; old;) {
        __asm__ volatile("pause; xchgl %0, %1" : "+r"(old), "+m"(taken) : : "memory");
    }
    total++;
    __asm__ volatile("movl $0, %0" : "=m"(taken) : : "memory");
}

static void tickets_in_assembly(int self)
{
    static unsigned next, serving;
    unsigned ticket = 1, served;
    (void)self;
    __asm__ volatile("lock xaddl %0, %1" : "+r"(ticket), "+m"(next) : : "memory", "cc");
    /* NOLINTNEXTLINE(bugprone-infinite-loop): the assembly writes it. */
    do
        __asm__ volatile("movl %1, %0" : "=r"(served) : "m"(serving) : "memory");
    while (served != ticket);
    total++;
    __asm__ volatile("lock incl %0" : "+m"(serving) : : "memory", "cc");
}

static void loop_in_assembly(int self)
{
    static unsigned bits;
    (void)self;
    __asm__ volatile("1: lock btsl $0, %0; jnc 3f\n"
                     "2: pause; testl $1, %0; jnz 2b; jmp 1b\n"
                     "3:"
                     : "+m"(bits)
                     :
                     : "memory", "cc");
    total++;
    __asm__ volatile("lock btrl $0, %0" : "+m"(bits) : : "memory", "cc");
}

static void sync_builtins(int self)
{
    static volatile int taken;
    (void)self;
    while (__sync_lock_test_and_set(&taken, 1))
        while (taken)
            __builtin_ia32_pause();
    total++;
    __sync_lock_release(&taken);
}

static void volatile_turns(int self)
{
    static volatile int turn;
    while (turn != self)
        sched_yield();
    __asm__ volatile("" ::: "memory");
    total++;
    __asm__ volatile("" ::: "memory");
    turn = (self + 1) % THREADS;
}

static void doubling_pauses(int self)
{
    static atomic_int owner = -1;
    for (int pauses = 1, nobody = -1;
         !atomic_compare_exchange_weak_explicit(&owner, &nobody, self, ACQUIRE, RELAXED);
         nobody = -1, pauses = pauses < 64 ? 2 * pauses : pauses) {
        for (int i = 0; i < pauses; i++)
            __builtin_ia32_pause();
    }
    usleep(20);
    total++;
    atomic_store_explicit(&owner, -1, RELEASE);
}

static void random_back_off(int self)
{
    static atomic_bool taken;
    static _Thread_local unsigned seed;
    seed += (unsigned)self;
    while (atomic_exchange_explicit(&taken, true, ACQUIRE))
        usleep((unsigned)rand_r(&seed) % 100);
    usleep(200);
    total++;
    atomic_store_explicit(&taken, false, RELEASE);
}

static void spin_then_futex(int self)
{
    enum { FREE, HELD, CONTENDED };
    static atomic_int state;
    (void)self;
    bool taken = false;
    for (int tries = 0; tries < 100 && !taken; tries++)
        taken = atomic_compare_exchange_strong(&state, &(int){FREE}, HELD);
    while (!taken && atomic_exchange(&state, CONTENDED) != FREE)
        syscall(SYS_futex, &state, FUTEX_WAIT_PRIVATE, CONTENDED, NULL);
    usleep(10);
    total++;
    if (atomic_exchange(&state, FREE) == CONTENDED)
        syscall(SYS_futex, &state, FUTEX_WAKE_PRIVATE, 1);
}

static void predecessor_lock(int self)
{
    static atomic_bool nodes[THREADS + 1];
    static atomic_bool *_Atomic tail = &nodes[THREADS];
    static _Thread_local atomic_bool *own;
    own = own ? own : &nodes[self];
    atomic_store_explicit(own, true, RELAXED);
    atomic_bool *before = atomic_exchange(&tail, own);
    while (atomic_load_explicit(before, ACQUIRE)) {
    }
    total++;
    atomic_store_explicit(own, false, RELEASE);
    own = before;
}

static void timed_locking(int self)
{
    (void)self;
    for (struct timespec deadline;;) {
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline.tv_sec++;
        if (pthread_mutex_timedlock(&mutex, &deadline) == 0)
            break;
    }
    usleep(700000);
    total++;
    pthread_mutex_unlock(&mutex);
}

static void polling_under_a_spin_lock(int self)
{
    static atomic_flag taken = ATOMIC_FLAG_INIT;
    for (bool done = false; !done; sched_yield()) {
        while (atomic_flag_test_and_set_explicit(&taken, ACQUIRE)) {
        }
        done = whose_turn.thread == self;
        if (done) {
            total++;
            whose_turn.thread = (self + 1) % THREADS;
        }
        atomic_flag_clear_explicit(&taken, RELEASE);
    }
}

static void (*add_one)(int self);

static void work(int self)
{
    for (int round = 0; round < ROUNDS; round++)
        add_one(self);
}

static void count_with(void (*function)(int self))
{
    add_one = function;
    sem_init(&semaphore, 0, 1);
    run_together(work);
    assert(total == THREADS * ROUNDS);
}

#define STYLES(X)                                                                                  \
    X(ticket_lock, weak)                                                                           \
    X(queue_lock, weak)                                                                            \
    X(backing_off, weak)                                                                           \
    X(bakery, weak)                                                                                \
    X(sequence_lock, weak)                                                                         \
    X(barrier, weak)                                                                               \
    X(trying_a_mutex, weak)                                                                        \
    X(yielding_between_locks, weak)                                                                \
    X(reading_under_a_shared_lock, weak)                                                           \
    X(trying_a_semaphore, weak)                                                                    \
    X(scanning, weak)                                                                              \
    X(exchanging_in_assembly, weak)                                                                \
    X(tickets_in_assembly, weak)                                                                   \
    X(loop_in_assembly, weak)                                                                      \
    X(sync_builtins, weak)                                                                         \
    X(volatile_turns, tso)                                                                         \
    X(doubling_pauses, weak)                                                                       \
    X(random_back_off, weak)                                                                       \
    X(spin_then_futex, weak)                                                                       \
    X(predecessor_lock, weak)                                                                      \
    X(timed_locking, weak)                                                                         \
    X(polling_under_a_spin_lock, weak)

#define DEFINE(function, memory)                                                                   \
    static void count_with_##function(void)                                                        \
    {                                                                                              \
        count_with(function);                                                                      \
    }
STYLES(DEFINE)

#define LIST(function, memory) {#function, #memory, count_with_##function},

int main(int argc, char **argv)
{
    static const struct style styles[] = {STYLES(LIST)};
    return RUN_STYLE(argc, argv, styles);
}
