/* Three stations each copy their neighbour's number. A fourth expects them to agree in the end,
 * which they do only if they ran in the order of the ring. */
#include "threads.h"

enum { STATIONS = 3 };

static bool fixed;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int numbers[STATIONS] = {1, 2, 1};
static int done;

static void pass_on(int station)
{
    pthread_mutex_lock(&lock);
    int neighbour = numbers[(station + STATIONS - 1) % STATIONS];
    numbers[station] = fixed ? 7 : station == 0 ? (neighbour + 1) % 4 : neighbour;
    done++;
    pthread_mutex_unlock(&lock);
}

static void *first(void *unused)
{
    pass_on(0);
    return unused;
}

static void *second(void *unused)
{
    pass_on(1);
    return unused;
}

static void *third(void *unused)
{
    pass_on(2);
    return unused;
}

static void *check(void *unused)
{
    pthread_mutex_lock(&lock);
    if (done == STATIONS)
        assert(numbers[0] == numbers[1] && numbers[1] == numbers[2]);
    pthread_mutex_unlock(&lock);
    return unused;
}

int main(int argc, char **argv)
{
    fixed = is_fixed(argc, argv);
    start(1, first);
    start(1, second);
    start(1, third);
    start(1, check);
    return 0;
}
