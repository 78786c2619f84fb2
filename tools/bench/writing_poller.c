/* One thread counts its polls in a shared variable, so it cannot be parked, until another has done
 * a little work. */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

enum { ROUNDS = 8 };

static atomic_long polls;
static atomic_int rounds;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int total;

static void *poll_until_done(void *unused)
{
    while (atomic_load(&rounds) < ROUNDS)
        atomic_fetch_add(&polls, 1);
    return unused;
}

static void *work(void *unused)
{
    for (int round = 0; round < ROUNDS; round++) {
        pthread_mutex_lock(&lock);
        total += round;
        pthread_mutex_unlock(&lock);
        atomic_fetch_add(&rounds, 1);
    }
    return unused;
}

int main(void)
{
    pthread_t poller, worker;
    pthread_create(&poller, NULL, poll_until_done, NULL);
    pthread_create(&worker, NULL, work, NULL);
    pthread_join(poller, NULL);
    pthread_join(worker, NULL);
    assert(total == ROUNDS * (ROUNDS - 1) / 2);
}
