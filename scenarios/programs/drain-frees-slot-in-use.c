/* A host thread waits until no task is active and then frees every task's slot, while the scheduler
 * thread, still handling the last completion, reads that slot's list of producers.
 *
 *   drain-frees-slot-in-use [fixed=1]
 */
#define _GNU_SOURCE 1
#include "support.h"

#include <pthread.h>
#include <stdatomic.h>

enum { TASKS = 4 };

struct slot {
    atomic_int claims; /* its own run, its consumer, and the scope */
    struct slot *producer;
};

static struct slot *slots[TASKS];
static atomic_int submitted, active_tasks;
static atomic_bool stopping;
static bool fixed;

static pthread_mutex_t loop_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t drain_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t drained = PTHREAD_COND_INITIALIZER;

static void release(struct slot *slot)
{
    if (atomic_fetch_sub(&slot->claims, 1) == 1 && atomic_fetch_sub(&active_tasks, 1) == 1) {
        pthread_mutex_lock(&drain_lock);
        pthread_cond_signal(&drained);
        pthread_mutex_unlock(&drain_lock);
    }
}

static void complete(struct slot *slot)
{
    if (slot->producer)
        release(slot->producer);
    release(slot);
    /* The last release may have ended the drain. */
    if (slot->producer)
        slot->producer = NULL;
}

static void *schedule(void *unused)
{
    pthread_setname_np(pthread_self(), "scheduler");
    for (int next = 0; !atomic_load(&stopping); sched_yield()) {
        if (next == atomic_load(&submitted))
            continue;
        if (fixed)
            pthread_mutex_lock(&loop_lock);
        complete(slots[next++]);
        if (fixed)
            pthread_mutex_unlock(&loop_lock);
    }
    return unused;
}

static void submit_chain(void)
{
    for (int i = 0; i < TASKS; i++) {
        slots[i] = malloc(sizeof *slots[i]);
        require(slots[i] != NULL, "malloc");
        NAME_MEMORY(slots[i], sizeof *slots[i], "slot", "struct slot");
        atomic_init(&slots[i]->claims, i + 1 < TASKS ? 3 : 2);
        slots[i]->producer = i > 0 ? slots[i - 1] : NULL;
        atomic_fetch_add(&active_tasks, 1);
        atomic_fetch_add(&submitted, 1);
    }
    for (int i = 0; i < TASKS; i++)
        release(slots[i]);
}

static void drain(void)
{
    pthread_mutex_lock(&drain_lock);
    while (atomic_load(&active_tasks) > 0)
        pthread_cond_wait(&drained, &drain_lock);
    pthread_mutex_unlock(&drain_lock);

    if (fixed)
        pthread_mutex_lock(&loop_lock);
    for (int i = 0; i < TASKS; i++)
        free(slots[i]);
    if (fixed)
        pthread_mutex_unlock(&loop_lock);
}

int main(int argc, char **argv)
{
    (void)argc;
    fixed = option_is(argv, "fixed", "1");
    pthread_t scheduler;
    pthread_create(&scheduler, NULL, schedule, NULL);
    submit_chain();
    drain();
    atomic_store(&stopping, true);
    pthread_join(scheduler, NULL);
    return 0;
}
