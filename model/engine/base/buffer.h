/* Bytes that grow outside the arena, where growing would leave every smaller copy behind. */
#ifndef A5DES_ENGINE_BASE_BUFFER_H
#define A5DES_ENGINE_BASE_BUFFER_H

#include "engine/base/arena.h"

#include <string.h>

struct buffer {
    char *bytes;
    size_t size, capacity;
};

/* Makes room for so many more bytes, and a NUL. */
static inline void buffer_reserve(struct buffer *buffer, size_t size)
{
    if (size >= buffer->capacity - buffer->size) {
        size_t capacity = 2 * (buffer->size + size) + 1;
        buffer->bytes = lasting_resize(buffer->bytes, capacity);
        buffer->capacity = capacity;
    }
}

static inline void buffer_append(struct buffer *buffer, const void *bytes, size_t size)
{
    buffer_reserve(buffer, size);
    if (size)
        memcpy(buffer->bytes + buffer->size, bytes, size);
    buffer->size += size;
}

#endif
