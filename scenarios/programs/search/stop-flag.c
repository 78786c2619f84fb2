/* A request checks that the device is not stopping, and only then counts itself as a user. */
#include "threads.h"

static bool fixed;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int users = 1;
static bool stopping, idle, stopped;

static bool enter(void)
{
    if (!fixed && stopping)
        return false;
    pthread_mutex_lock(&lock);
    bool admitted = !fixed || !stopping;
    users += admitted;
    pthread_mutex_unlock(&lock);
    return admitted;
}

static void leave(void)
{
    pthread_mutex_lock(&lock);
    int left = --users;
    pthread_mutex_unlock(&lock);
    if (left == 0)
        idle = true;
}

static void *stop(void *unused)
{
    stopping = true;
    leave();
    if (idle)
        stopped = true;
    return unused;
}

int main(int argc, char **argv)
{
    fixed = is_fixed(argc, argv);
    start(1, stop);
    if (enter()) {
        assert(!stopped);
        leave();
    }
    return join_all();
}
