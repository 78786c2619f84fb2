/* Producers and consumers on the core's queue, small enough for `a5des explore`. Each entry must
 * come out once, with what it stands for, and in its producer's order.
 *
 *   explored_queue PRODUCERS ENTRIES_EACH CONSUMERS TRIES_EACH */
#include "core/queue.h"

#undef NDEBUG
#include <assert.h>
#include <pthread.h>
#include <stdlib.h>

/* The positions wrap around, both in the cells and in 32 bits. */
enum { CAPACITY = 4, THREADS_MAX = 4 };
#define FIRST_POSITION (UINT32_MAX - 1)

static _Atomic uint64_t cells[CAPACITY];
static struct rt_queue queue = {cells, CAPACITY - 1, FIRST_POSITION, FIRST_POSITION};
static uint32_t entries_each, tries_each;
static enum { UNMADE, QUEUED, TAKEN } payloads[CAPACITY];

static void *produce(void *argument)
{
    for (uint32_t i = 0; i < entries_each; i++) {
        uint32_t entry = (uint32_t)(uintptr_t)argument * entries_each + i;
        payloads[entry] = QUEUED;
        rt_queue_push(&queue, entry);
    }
    return NULL;
}

static void *consume(void *unused)
{
    uint32_t least[THREADS_MAX] = {0}; /* by producer */
    for (uint32_t i = 0; i < tries_each; i++) {
        struct rt_queue_head head = rt_queue_peek(&queue);
        if (!head.exists || !rt_queue_take(&queue, head))
            continue;
        assert(head.entry < CAPACITY && payloads[head.entry] == QUEUED);
        assert(head.entry >= least[head.entry / entries_each]);
        least[head.entry / entries_each] = head.entry + 1;
        payloads[head.entry] = TAKEN;
    }
    return unused;
}

static uint32_t number(const char *text)
{
    return (uint32_t)strtoul(text, NULL, 10);
}

int main(int argc, char **argv)
{
    assert(argc == 5);
    uint32_t producers = number(argv[1]), count = producers + number(argv[3]);
    entries_each = number(argv[2]);
    tries_each = number(argv[4]);
    assert(count <= THREADS_MAX && entries_each > 0 && producers * entries_each <= CAPACITY);
    /* As an earlier lap has left them. */
    for (uint32_t position = FIRST_POSITION - CAPACITY; position != FIRST_POSITION; position++)
        cells[position % CAPACITY] = (uint64_t)(position + 1) << 32 | CAPACITY;

    pthread_t threads[THREADS_MAX];
    for (uintptr_t i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, i < producers ? produce : consume, (void *)i);
    for (uint32_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    tries_each = CAPACITY;
    consume(NULL);
    for (uint32_t entry = 0; entry < producers * entries_each; entry++)
        assert(payloads[entry] == TAKEN);
    return 0;
}
