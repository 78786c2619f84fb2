/* `generated NUMBER` makes up a small program from that number, runs it, and prints its outcome: a
 * base-4 digit for each thing that a thread saw. The operations are drawn in an order in which they
 * could run, with every wait after its signal, so the program always ends. */
#include "library.h"
#include "styles.h"

#include <semaphore.h>

enum { OPERATIONS = 9, VARIABLES = 2, OBSERVATIONS_MAX = 4 };

/* A signal is given in the way that its wait looks for. */
struct signal {
    atomic_int flag, closed;
    volatile int volatile_flag;
    int guarded, unseen;
    sem_t semaphore;
};

enum wait_style {
    BARE,
    YIELDING,
    SLEEPING,
    VOLATILE,
    SWAPPING,
    LOCKING,
    TRYING,
    COUNTING,
    ON_CLOCK,
    UNSEEN_WRITE,
    UNSEEN_READ,
    WAIT_STYLES,
};

struct operation {
    enum { SIGNAL, WAIT, WAIT_BRIEFLY, STORE, LOAD } kind;
    enum wait_style style;
    int thread, object, seen;
};

static struct operation operations[OPERATIONS];
static struct signal signals[OPERATIONS];
static atomic_int variables[VARIABLES];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void give(struct signal *signal, enum wait_style style)
{
    if (style == VOLATILE) {
        signal->volatile_flag = 1;
    } else if (style == SWAPPING) {
        signal->closed = 0;
    } else if (style == LOCKING) {
        pthread_mutex_lock(&mutex);
        signal->guarded = 1;
        pthread_mutex_unlock(&mutex);
    } else if (style == TRYING) {
        sem_post(&signal->semaphore);
    } else if (style == UNSEEN_WRITE || style == UNSEEN_READ) {
        signal->flag = 1; /* a step, without which nobody could run just before the write */
        library_put(&signal->unseen, 1);
    } else {
        signal->flag = 1;
    }
}

static bool is_given_under_lock(const struct signal *signal)
{
    pthread_mutex_lock(&mutex);
    bool given = signal->guarded;
    pthread_mutex_unlock(&mutex);
    return given;
}

static bool is_given(struct signal *signal, enum wait_style style)
{
    switch (style) {
    case VOLATILE:
        return signal->volatile_flag;
    case SWAPPING:
        return !atomic_exchange(&signal->closed, 1);
    case LOCKING:
        return is_given_under_lock(signal);
    case TRYING:
        return sem_trywait(&signal->semaphore) == 0;
    case UNSEEN_WRITE:
        return *(volatile int *)&signal->unseen;
    case UNSEEN_READ:
        return library_get(&signal->unseen);
    default:
        return signal->flag;
    }
}

static void wait_for(struct signal *signal, enum wait_style style)
{
    static _Thread_local uint64_t turns;
    int64_t end_ns = style == ON_CLOCK ? now() + 1000 * SECONDS : 0;
    while (!is_given(signal, style)) {
        if (style == YIELDING || style == UNSEEN_READ)
            sched_yield();
        else if (style == SLEEPING)
            nanosleep(&(struct timespec){0, 2}, NULL);
        else if (style == COUNTING)
            *(uint64_t *volatile){&turns} += 1;
        else if (style == ON_CLOCK)
            assert(now() < end_ns);
    }
}

static int wait_briefly(const atomic_int *variable)
{
    int seen = 0;
    for (int tries = 0; tries < 100 && !seen; tries++)
        seen = *variable;
    return seen;
}

static void run_thread(int self)
{
    for (struct operation *next = operations; next < operations + OPERATIONS; next++) {
        if (next->thread != self)
            continue;
        if (next->kind == SIGNAL)
            give(&signals[next->object], next->style);
        else if (next->kind == WAIT)
            wait_for(&signals[next->object], next->style);
        else if (next->kind == STORE)
            variables[next->object] = self + 1;
        else if (next->kind == LOAD)
            next->seen = variables[next->object];
        else
            next->seen = wait_briefly(&variables[next->object]);
    }
}

static int draw(unsigned *seed, int bound)
{
    return rand_r(seed) / 8 % bound;
}

static void generate(unsigned seed)
{
    int observations = 0;
    for (int i = 0; i < OPERATIONS; i++) {
        int thread = draw(&seed, THREADS), kind = draw(&seed, 8), variable = draw(&seed, VARIABLES);
        if (kind < 3 && i + 1 < OPERATIONS) {
            enum wait_style style = (enum wait_style)draw(&seed, WAIT_STYLES);
            int waiter = (thread + 1 + draw(&seed, THREADS - 1)) % THREADS;
            signals[i].closed = 1;
            sem_init(&signals[i].semaphore, 0, 0);
            operations[i] = (struct operation){SIGNAL, style, thread, i, 0};
            operations[i + 1] = (struct operation){WAIT, style, waiter, i, 0};
            i++;
        } else if (kind < 5 || observations++ >= OBSERVATIONS_MAX) {
            operations[i] = (struct operation){STORE, BARE, thread, variable, 0};
        } else {
            operations[i] =
                (struct operation){kind == 5 ? WAIT_BRIEFLY : LOAD, BARE, thread, variable, 0};
        }
    }
}

int main(int argc, char **argv)
{
    generate((unsigned)strtoul(argv[argc - 1], NULL, 10) * 2654435761U);
    run_together(run_thread);
    int outcome = 0;
    for (int i = 0; i < OPERATIONS; i++)
        if (operations[i].kind == LOAD || operations[i].kind == WAIT_BRIEFLY)
            outcome = outcome * (THREADS + 1) + operations[i].seen;
    printf("%d\n", outcome);
    return 0;
}
