#include "host/transfer.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#include "host/data.h"
#include "host/failure.h"
#include "host/options.h"
#include "port/machine.h"

struct transfer {
    struct transfer *next;
    struct oracle_task *task;
    int64_t due_ns;
};

static pthread_t engine;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed;
static struct transfer *queue; /* the earliest first */
static bool stopping;

bool transfer_is_counted(const struct oracle_task *task)
{
    return oracle_request_of(task)->id % 2 == 0;
}

static void deliver(struct oracle_task *task)
{
    void *counter = oracle_transfer_counter(task);
    uint32_t value = transfer_is_counted(task) ? TRANSFER_COUNT : 1;
    oracle_write_outputs(task);
    oracle_end_transfer(task);
    data_store_counter(counter, value);
}

static void *run_engine(void *unused)
{
    machine_name_thread("host", "DMA engine");
    pthread_mutex_lock(&mutex);
    while (!stopping) {
        struct transfer *first = queue;
        if (!first) {
            pthread_cond_wait(&changed, &mutex);
        } else if (port_now_ns() < first->due_ns) {
            struct timespec due = {first->due_ns / HOST_SECOND, first->due_ns % HOST_SECOND};
            pthread_cond_timedwait(&changed, &mutex, &due);
        } else {
            queue = first->next;
            deliver(first->task);
            free(first);
        }
    }
    pthread_mutex_unlock(&mutex);
    return unused;
}

void transfer_engine_start(void)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&changed, &attributes);
    pthread_condattr_destroy(&attributes);
    stopping = false;
    if (pthread_create(&engine, NULL, run_engine, NULL) != 0)
        failure_of_host("could not start a thread for the DMA engine");
}

void transfer_engine_stop(void)
{
    pthread_mutex_lock(&mutex);
    stopping = true;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&mutex);
    pthread_join(engine, NULL);
    pthread_cond_destroy(&changed);
    /* A round that failed leaves some. */
    while (queue) {
        struct transfer *first = queue;
        queue = first->next;
        free(first);
    }
}

void transfer_begin(struct oracle_task *task, int64_t duration_ns)
{
    struct transfer *transfer = malloc(sizeof *transfer);
    if (!transfer)
        failure_of_host("the host is out of memory");
    if (transfer_is_counted(task))
        data_store_counter(oracle_transfer_counter(task), TRANSFER_COUNT - 1);
    int64_t due_ns = port_now_ns() + duration_ns;
    pthread_mutex_lock(&mutex);
    struct transfer **place = &queue;
    while (*place && (*place)->due_ns <= due_ns)
        place = &(*place)->next;
    *transfer = (struct transfer){*place, task, due_ns};
    *place = transfer;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&mutex);
}
