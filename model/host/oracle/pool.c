#include "host/oracle/pool.h"

#include <stdlib.h>
#include <string.h>

#include "host/failure.h"

enum { BLOCK_BYTES_MIN = 16, CLASS_COUNT = 48, CHUNK_BYTES = 64 << 10 };

struct block {
    _Alignas(BLOCK_BYTES_MIN) struct block *next;
};

static struct block *free_blocks[CLASS_COUNT];
static struct block *chunks;
static char *unused;
static size_t unused_bytes;

static unsigned class_of(size_t size)
{
    unsigned size_class = 0;
    while ((size_t)BLOCK_BYTES_MIN << size_class < size)
        size_class++;
    return size_class;
}

static void add_chunk(size_t bytes)
{
    struct block *chunk = calloc(1, sizeof *chunk + bytes);
    if (!chunk)
        failure_of_host("the host is out of memory");
    chunk->next = chunks;
    chunks = chunk;
    unused = (char *)(chunk + 1);
    unused_bytes = bytes;
}

void *pool_take(size_t size)
{
    unsigned size_class = class_of(size);
    size_t bytes = (size_t)BLOCK_BYTES_MIN << size_class;
    struct block *block = free_blocks[size_class];
    if (block) {
        free_blocks[size_class] = block->next;
        return memset(block, 0, size);
    }
    if (unused_bytes < bytes)
        add_chunk(bytes > CHUNK_BYTES ? bytes : CHUNK_BYTES);
    void *fresh = unused;
    unused += bytes;
    unused_bytes -= bytes;
    return fresh;
}

void pool_give(void *block, size_t size)
{
    if (!block)
        return;
    struct block **list = &free_blocks[class_of(size)];
    ((struct block *)block)->next = *list;
    *list = block;
}

void *pool_grow(void *block, size_t size, size_t new_size)
{
    void *larger = pool_take(new_size);
    if (block)
        memcpy(larger, block, size);
    pool_give(block, size);
    return larger;
}

void pool_clear(void)
{
    while (chunks) {
        struct block *chunk = chunks;
        chunks = chunk->next;
        free(chunk);
    }
    for (unsigned size_class = 0; size_class < CLASS_COUNT; size_class++)
        free_blocks[size_class] = NULL;
    unused_bytes = 0;
}
