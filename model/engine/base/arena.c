#include "engine/base/arena.h"

#include "engine/base/compiler.h"
#include "engine/kernel.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE_BYTES = 2 << 20,
    CHUNK_BYTES = HUGE_PAGE_BYTES - 16,
    ALIGNMENT = 16,
    FIRST_CAPACITY = 8
};

struct chunk {
    struct chunk *next;
    _Alignas(ALIGNMENT) char bytes[];
};

/* Standard chunks are kept for the next run; those for one large block each are not. */
static struct chunk *first_chunk, **next_chunk = &first_chunk, *large_chunks;
static char *cursor;
static size_t bytes_left;

static void (*exhaustion_handler)(void);

void arena_on_exhaustion(void (*handler)(void))
{
    exhaustion_handler = handler;
}

void arena_exhausted(void)
{
    enum { STATUS_BAD_INPUT = 2 };
    if (exhaustion_handler)
        exhaustion_handler();
    fputs("a5des: " OUT_OF_MEMORY_MESSAGE "\n", stderr);
    _Exit(STATUS_BAD_INPUT);
}

void *lasting_resize(void *block, size_t size)
{
    block = realloc(block, size ? size : 1);
    if (!block)
        arena_exhausted();
    return block;
}

void *lasting_allocate(size_t size)
{
    void *block = calloc(1, size);
    if (!block)
        arena_exhausted();
    return block;
}

void arena_reset(void)
{
    while (large_chunks) {
        struct chunk *chunk = large_chunks;
        large_chunks = chunk->next;
        free(chunk);
    }
    next_chunk = &first_chunk;
    bytes_left = 0;
}

/* Cells are visited all over the arena, and with small pages most visits would miss the TLB. */
static struct chunk *create_chunk(void)
{
    static char *spare;
    static size_t spare_count;
    enum { CHUNKS_AT_ONCE = 16 };
    if (!spare_count) {
        spare = aligned_alloc(HUGE_PAGE_BYTES, CHUNKS_AT_ONCE * HUGE_PAGE_BYTES);
        if (!spare)
            arena_exhausted();
        madvise(spare, CHUNKS_AT_ONCE * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
        spare_count = CHUNKS_AT_ONCE;
    }
    struct chunk *chunk = (struct chunk *)(spare + --spare_count * HUGE_PAGE_BYTES);
    chunk->next = NULL;
    return chunk;
}

static void *take_large(size_t size)
{
    struct chunk *chunk = lasting_resize(NULL, sizeof *chunk + size);
    chunk->next = large_chunks;
    large_chunks = chunk;
    return chunk->bytes;
}

void *arena_take(size_t size)
{
    size = size ? (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT : ALIGNMENT;
    if (unlikely(size > bytes_left)) {
        if (size > CHUNK_BYTES / 8)
            return take_large(size);
        if (!*next_chunk)
            *next_chunk = create_chunk();
        cursor = (*next_chunk)->bytes;
        bytes_left = CHUNK_BYTES;
        next_chunk = &(*next_chunk)->next;
    }
    void *block = cursor;
    cursor += size;
    bytes_left -= size;
    return block;
}

void *arena_grow(const void *items, uint32_t *capacity, size_t item_size)
{
    uint32_t grown = *capacity ? *capacity * 2 : FIRST_CAPACITY;
    void *larger = arena_take(grown * item_size);
    if (*capacity)
        memcpy(larger, items, *capacity * item_size);
    *capacity = grown;
    return larger;
}

void *engine_allocate(size_t size)
{
    return memset(arena_take(size), 0, size);
}

const char *engine_copy_text(const char *text)
{
    if (!text)
        return NULL;
    size_t size = strlen(text) + 1;
    return memcpy(arena_take(size), text, size);
}
