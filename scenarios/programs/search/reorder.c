/* Many threads set two plain variables, and one expects to see both set or neither. */
#include "threads.h"

static bool fixed;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int width, height;

static void *set(void *unused)
{
    if (fixed)
        pthread_mutex_lock(&lock);
    width = 4;
    height = 3;
    if (fixed)
        pthread_mutex_unlock(&lock);
    return unused;
}

static void *check(void *unused)
{
    if (fixed)
        pthread_mutex_lock(&lock);
    assert((width == 0 && height == 0) || (width == 4 && height == 3));
    if (fixed)
        pthread_mutex_unlock(&lock);
    return unused;
}

int main(int argc, char **argv)
{
    fixed = is_fixed(argc, argv);
    start(size_argument(argc, argv, 10) - 1, set);
    start(1, check);
    return join_all();
}
