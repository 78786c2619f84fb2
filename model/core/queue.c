#include "core/queue.h"

void rt_queue_push(struct rt_queue *queue, uint32_t entry)
{
    /* Stays: with the take's order, it puts this store after the reading of the cell's last lap.
     * Only a queue that is nearly full depends on that. */
    uint32_t position = atomic_fetch_add_explicit(&queue->tail, 1, memory_order_acq_rel);
    uint64_t cell = (uint64_t)(position + 1) << 32 | entry;
    /* Pairs with the peek: the taker sees all that the entry stands for. */
    atomic_store_explicit(&queue->cells[position & queue->mask], cell, memory_order_release);
}

struct rt_queue_head rt_queue_peek(struct rt_queue *queue)
{
    uint32_t position = atomic_load_explicit(&queue->head, memory_order_relaxed);
    /* Pairs with the push. */
    uint64_t cell =
        atomic_load_explicit(&queue->cells[position & queue->mask], memory_order_acquire);
    /* In zeroed memory this matches only at the last position, when every cell has been written. */
    bool exists = cell >> 32 == (uint32_t)(position + 1);
    return (struct rt_queue_head){position, (uint32_t)cell, exists};
}

bool rt_queue_take(struct rt_queue *queue, struct rt_queue_head head)
{
    uint32_t expected = head.position;
    /* Stays: see the push. */
    return atomic_compare_exchange_strong_explicit(&queue->head, &expected, head.position + 1,
                                                   memory_order_acq_rel, memory_order_relaxed);
}

void rt_queue_clear(struct rt_queue *queue)
{
    uint32_t tail = atomic_load_explicit(&queue->tail, memory_order_relaxed);
    atomic_store_explicit(&queue->head, tail, memory_order_relaxed);
}
