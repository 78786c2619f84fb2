/* A lock-free FIFO of 32-bit entries, for any number of threads. It starts in zeroed memory.
 *
 * It has no test for being full: its user keeps the entries below the capacity. A reader can look
 * at the head without writing, so a thread that cannot use an entry leaves it where it is. */
#ifndef A5DES_CORE_QUEUE_H
#define A5DES_CORE_QUEUE_H

#include "core/aicore.h"

#include <stdatomic.h>

struct rt_queue {
    /* A cell holds its entry, and above that its position plus 1, which tells the laps apart. */
    _Atomic uint64_t *cells;
    uint32_t mask; /* the capacity, a power of two, less 1 */
    RT_OWN_LINE _Atomic uint32_t head;
    RT_OWN_LINE _Atomic uint32_t tail;
};

struct rt_queue_head {
    uint32_t position;
    uint32_t entry;
    bool exists;
};

void rt_queue_push(struct rt_queue *queue, uint32_t entry);
/* May miss an entry while another thread is in the middle of a push or a take. */
struct rt_queue_head rt_queue_peek(struct rt_queue *queue);
/* Gives false if another thread has taken it. */
bool rt_queue_take(struct rt_queue *queue, struct rt_queue_head head);
/* Only while no other thread uses the queue. */
void rt_queue_clear(struct rt_queue *queue);

#endif
