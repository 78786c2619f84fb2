/* Another job on the same machine, which at some moment wakes many short tasks at once. They all
 * get a CPU before a thread that was already spinning or computing there has its next turn.
 */
#define _GNU_SOURCE 1
#include "support.h"

#include <pthread.h>

/* All fitted, for parallel-wall-time.xml: the burst's length to the totals that were reported,
 * and the span in which it falls to their rate. */
#define TASK_NS (10 * MILLISECOND)
#define BURST_WITHIN_NS (170 * MILLISECOND)
enum { TASKS_MIN = 98, TASKS_MAX = 103 };

static pthread_barrier_t burst;

static void *run_task(void *unused)
{
    pthread_barrier_wait(&burst);
    work(TASK_NS);
    return unused;
}

int main(void)
{
    static pthread_t threads[TASKS_MAX];
    unsigned count = (unsigned)random_between(TASKS_MIN, TASKS_MAX);
    pthread_barrier_init(&burst, NULL, count + 1);
    for (unsigned i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, run_task, NULL);
    sleep_ns(random_between(0, BURST_WITHIN_NS));
    pthread_barrier_wait(&burst);
    for (unsigned i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
