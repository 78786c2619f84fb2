/* One thread guards a counter with one lock, and all the others with another. */
#include "threads.h"

static pthread_mutex_t counter_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t other_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t *adders_lock;
static int counter;

static void *add_and_check(void *unused)
{
    pthread_mutex_lock(&counter_lock);
    int before = counter;
    counter++;
    assert(counter == before + 1);
    pthread_mutex_unlock(&counter_lock);
    return unused;
}

static void *add(void *unused)
{
    pthread_mutex_lock(adders_lock);
    counter++;
    pthread_mutex_unlock(adders_lock);
    return unused;
}

int main(int argc, char **argv)
{
    adders_lock = is_fixed(argc, argv) ? &counter_lock : &other_lock;
    start(1, add_and_check);
    start(size_argument(argc, argv, 8) - 1, add);
    return join_all();
}
