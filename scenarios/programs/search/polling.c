/* Threads wait for each other in every way but sleeping: bare, with a yield, under a lock, and on
 * a spin lock. No strategy may starve the thread that they wait for. The fault is an update of the
 * total outside the spin lock. */
#include "threads.h"

#include <sched.h>
#include <stdatomic.h>

static bool fixed;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_flag spin_lock = ATOMIC_FLAG_INIT;
static atomic_int stage, polls, total;
static bool open_under_lock;

static void add_one(void)
{
    while (atomic_flag_test_and_set(&spin_lock))
        continue;
    int seen = total;
    if (fixed)
        total = seen + 1;
    atomic_flag_clear(&spin_lock);
    if (!fixed)
        total = seen + 1;
}

static void *wait_bare(void *unused)
{
    while (stage < 1)
        continue;
    stage = 2;
    add_one();
    return unused;
}

static void *wait_yielding(void *unused)
{
    while (stage < 2) {
        polls++;
        sched_yield();
    }
    pthread_mutex_lock(&lock);
    open_under_lock = true;
    pthread_mutex_unlock(&lock);
    add_one();
    return unused;
}

static void *wait_under_lock(void *unused)
{
    for (bool open = false; !open; polls++) {
        pthread_mutex_lock(&lock);
        open = open_under_lock;
        pthread_mutex_unlock(&lock);
    }
    add_one();
    return unused;
}

int main(int argc, char **argv)
{
    fixed = is_fixed(argc, argv);
    start(1, wait_under_lock);
    start(1, wait_yielding);
    start(1, wait_bare);
    stage = 1;
    join_all();
    assert(total == 3);
    return 0;
}
