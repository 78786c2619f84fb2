/* A consumer trusts a flag that says that something was once pushed, and pops an empty stack. */
#include "threads.h"

static bool fixed;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int rounds, depth;
static bool pushed;

static void *push(void *unused)
{
    for (int i = 0; i < rounds; i++) {
        pthread_mutex_lock(&lock);
        depth++;
        pushed = true;
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

static void *pop(void *unused)
{
    for (int i = 0; i < rounds; i++) {
        pthread_mutex_lock(&lock);
        if (fixed ? depth > 0 : pushed)
            depth--;
        assert(depth >= 0);
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

int main(int argc, char **argv)
{
    fixed = is_fixed(argc, argv);
    rounds = size_argument(argc, argv, 10);
    start(1, push);
    start(1, pop);
    return join_all();
}
