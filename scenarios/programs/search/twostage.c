/* Many threads update two values, each under its own lock. One reads between the two stages. */
#include "threads.h"

static bool fixed;
static pthread_mutex_t first_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t second_lock = PTHREAD_MUTEX_INITIALIZER;
static int first, second;

static void *update(void *unused)
{
    pthread_mutex_lock(&first_lock);
    first = 1;
    if (!fixed)
        pthread_mutex_unlock(&first_lock);
    pthread_mutex_lock(&second_lock);
    second = first + 1;
    pthread_mutex_unlock(&second_lock);
    if (fixed)
        pthread_mutex_unlock(&first_lock);
    return unused;
}

static void *check(void *unused)
{
    pthread_mutex_lock(&first_lock);
    int seen_first = first;
    pthread_mutex_unlock(&first_lock);
    if (seen_first == 0)
        return unused;
    pthread_mutex_lock(&second_lock);
    int seen_second = second;
    pthread_mutex_unlock(&second_lock);
    assert(seen_second == seen_first + 1);
    return unused;
}

int main(int argc, char **argv)
{
    fixed = is_fixed(argc, argv);
    start(size_argument(argc, argv, 10) - 1, update);
    start(1, check);
    return join_all();
}
