/* A consumer tests for work before it takes the lock, and sleeps through the only signal. */
#include "threads.h"

#include <stdatomic.h>

static bool fixed;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t arrived = PTHREAD_COND_INITIALIZER;
static atomic_int jobs;
static int rounds;

static void *produce(void *unused)
{
    for (int i = 0; i < rounds; i++) {
        pthread_mutex_lock(&lock);
        jobs++;
        pthread_cond_signal(&arrived);
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

static void *consume(void *unused)
{
    for (int i = 0; i < rounds; i++) {
        while (jobs == 0) {
            pthread_mutex_lock(&lock);
            if (!fixed || jobs == 0)
                pthread_cond_wait(&arrived, &lock);
            pthread_mutex_unlock(&lock);
        }
        jobs--;
    }
    return unused;
}

int main(int argc, char **argv)
{
    fixed = is_fixed(argc, argv);
    rounds = size_argument(argc, argv, 10);
    start(1, produce);
    start(1, consume);
    return join_all();
}
