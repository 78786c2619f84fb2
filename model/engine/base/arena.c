#include "engine/base/arena.h"

#include "engine/base/compiler.h"
#include "engine/kernel.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { CHUNK_BYTES = 2 << 20 /* a huge page */, ALIGNMENT = 16, FIRST_CAPACITY = 8 };

struct chunk {
    struct chunk *next;
    char *bytes;
};

/* Its chunks are kept for the next run. */
struct zone {
    struct chunk *first_chunk, **next_chunk;
    char *cursor;
    size_t bytes_left;
};

/* These are not. */
struct large_block {
    struct large_block *next;
    _Alignas(ALIGNMENT) char bytes[];
};

static struct zone common = {.next_chunk = &common.first_chunk};
static struct zone for_shadow = {.next_chunk = &for_shadow.first_chunk};
static struct large_block *large_blocks;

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

static void zone_reset(struct zone *zone)
{
    zone->next_chunk = &zone->first_chunk;
    zone->bytes_left = 0;
}

void arena_reset(void)
{
    while (large_blocks) {
        struct large_block *block = large_blocks;
        large_blocks = block->next;
        free(block);
    }
    zone_reset(&common);
    zone_reset(&for_shadow);
}

/* Cells are visited all over the arena, and with small pages most visits would miss the TLB. */
static struct chunk *create_chunk(void)
{
    static char *spare;
    static size_t spare_count;
    enum { CHUNKS_AT_ONCE = 16 };
    if (!spare_count) {
        spare = aligned_alloc(CHUNK_BYTES, CHUNKS_AT_ONCE * CHUNK_BYTES);
        if (!spare)
            arena_exhausted();
        madvise(spare, CHUNKS_AT_ONCE * CHUNK_BYTES, MADV_HUGEPAGE);
        spare_count = CHUNKS_AT_ONCE;
    }
    struct chunk *chunk = lasting_allocate(sizeof *chunk);
    chunk->bytes = spare + --spare_count * CHUNK_BYTES;
    return chunk;
}

static void *take_large(size_t size)
{
    struct large_block *block = lasting_resize(NULL, sizeof *block + size);
    block->next = large_blocks;
    large_blocks = block;
    return block->bytes;
}

static inline void *zone_take(struct zone *zone, size_t size)
{
    size = size ? (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT : ALIGNMENT;
    if (unlikely(size > zone->bytes_left)) {
        if (size > CHUNK_BYTES / 8)
            return take_large(size);
        if (!*zone->next_chunk)
            *zone->next_chunk = create_chunk();
        zone->cursor = (*zone->next_chunk)->bytes;
        zone->bytes_left = CHUNK_BYTES;
        zone->next_chunk = &(*zone->next_chunk)->next;
    }
    void *block = zone->cursor;
    zone->cursor += size;
    zone->bytes_left -= size;
    return block;
}

void *arena_take(size_t size)
{
    return zone_take(&common, size);
}

void *arena_take_for_shadow(size_t size)
{
    return zone_take(&for_shadow, size);
}

void arena_discard_shadow(void)
{
    for (const struct chunk *chunk = for_shadow.first_chunk; chunk; chunk = chunk->next)
        madvise(chunk->bytes, CHUNK_BYTES, MADV_DONTNEED);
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
