/* The first of each group takes a shared lock for the group, while it holds the counters' lock,
 * which the other group needs in order to let go. */
#include "threads.h"

#include <semaphore.h>

static bool fixed;
static pthread_mutex_t counter_locks[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
static sem_t room;
static int inside[2];

static void visit(int group)
{
    pthread_mutex_t *counter_lock = &counter_locks[fixed ? group : 0];
    pthread_mutex_lock(counter_lock);
    if (++inside[group] == 1)
        sem_wait(&room);
    pthread_mutex_unlock(counter_lock);

    pthread_mutex_lock(counter_lock);
    if (--inside[group] == 0)
        sem_post(&room);
    pthread_mutex_unlock(counter_lock);
}

static void *reader(void *unused)
{
    visit(0);
    return unused;
}

static void *writer(void *unused)
{
    visit(1);
    return unused;
}

int main(int argc, char **argv)
{
    fixed = is_fixed(argc, argv);
    sem_init(&room, 0, 1);
    start(1, reader);
    start(1, writer);
    return join_all();
}
