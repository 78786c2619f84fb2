#include "guest/os/descriptors/queue.h"

#include "guest/os/files/storage.h"

#include <glib.h>

size_t queue_room_in_last(const struct queue *queue)
{
    return queue->last ? PAGE_BYTES - queue->last->end : 0;
}

size_t queue_extend(struct queue *queue, struct transfer *transfer, size_t size)
{
    struct piece *last = queue->last;
    size = transfer_get(transfer, last->page + last->end, MIN(size, queue_room_in_last(queue)));
    last->end += size;
    queue->size += size;
    return size;
}

size_t queue_add_piece(struct queue *queue, struct transfer *transfer, size_t size)
{
    struct piece *piece = queue->spare ? queue->spare : engine_allocate(sizeof *piece);
    queue->spare = piece->next;
    *piece = (struct piece){.page = storage_page_take()};
    if (queue->last)
        queue->last->next = piece;
    else
        queue->first = piece;
    queue->last = piece;
    queue->piece_count++;
    return queue_extend(queue, transfer, size);
}

void queue_append(struct queue *queue, struct transfer *transfer, size_t size)
{
    while (size > 0)
        size -= queue_room_in_last(queue) ? queue_extend(queue, transfer, size)
                                          : queue_add_piece(queue, transfer, size);
}

size_t queue_peek(const struct queue *queue, struct transfer *transfer, size_t size)
{
    size_t done = 0;
    size = MIN(size, transfer_left(transfer));
    for (const struct piece *piece = queue->first; piece && done < size; piece = piece->next)
        done += transfer_put(transfer, piece->page + piece->begin,
                             MIN(size - done, piece->end - piece->begin));
    return done;
}

void queue_drop(struct queue *queue, size_t size)
{
    queue->size -= size;
    for (struct piece *piece; (piece = queue->first);) {
        size_t taken = MIN(size, piece->end - piece->begin);
        piece->begin += taken;
        size -= taken;
        if (piece->begin < piece->end)
            return;
        storage_page_give_back(piece->page);
        queue->first = piece->next;
        if (--queue->piece_count == 0)
            queue->last = NULL;
        piece->next = queue->spare;
        queue->spare = piece;
        if (size == 0)
            return;
    }
}
