/* The bytes that wait in a pipe or a socket, in pieces of at most a page, as Linux keeps them. */
#ifndef A5DES_GUEST_OS_DESCRIPTORS_QUEUE_H
#define A5DES_GUEST_OS_DESCRIPTORS_QUEUE_H

#include "guest/os/descriptors/transfer.h"

struct piece {
    struct piece *next;
    char *page;
    size_t begin, end;
};

struct queue {
    struct piece *first, *last, *spare;
    size_t size, piece_count;
};

/* Both take up to `size` bytes, and give how many: one into a new piece, and the other into what
 * is left of the last piece's page. */
size_t queue_add_piece(struct queue *queue, struct transfer *transfer, size_t size);
size_t queue_extend(struct queue *queue, struct transfer *transfer, size_t size);
size_t queue_room_in_last(const struct queue *queue);
/* Takes just `size` bytes, into as few pieces as can be. */
void queue_append(struct queue *queue, struct transfer *transfer, size_t size);

/* Copies out up to `size` bytes, which stay. */
size_t queue_peek(const struct queue *queue, struct transfer *transfer, size_t size);
/* Removes the first `size` bytes, and the first piece if it is empty. */
void queue_drop(struct queue *queue, size_t size);

#endif
