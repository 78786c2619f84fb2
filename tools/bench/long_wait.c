/* One thread sleeps for so many seconds. A second polls its flag, and a third the clock. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static atomic_bool awake;
static time_t deadline;

static time_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec;
}

static void *poll_flag(void *unused)
{
    while (!awake)
        continue;
    return unused;
}

static void *poll_clock(void *unused)
{
    while (now() < deadline)
        continue;
    return unused;
}

int main(int argc, char **argv)
{
    unsigned seconds = argc > 1 ? (unsigned)strtoul(argv[1], NULL, 10) : 1;
    pthread_t threads[2];
    deadline = now() + seconds;
    pthread_create(&threads[0], NULL, poll_flag, NULL);
    pthread_create(&threads[1], NULL, poll_clock, NULL);
    sleep(seconds);
    awake = 1;
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
    return 0;
}
