/* The heap is a row of spans, each cut into blocks of one size class. A large block has a span to
 * itself. Spans are never split or joined, so they stay sorted by address. */
#include "guest/os/heap.h"

#include "guest/os/process.h"
#include "guest/os/stacks.h"

#include <assert.h>
#include <string.h>

#define SMALL_BYTES_MAX (16 * KIB)
#define SMALL_SPAN_BYTES (64 * KIB)
#define MAPPING_STEP_BYTES MIB
#define RELEASED_BYTES_MIN MIB
/* A short overrun of a span's last block must not outlive its seed. */
#define OVERRUN_BYTES ((size_t)64)
enum { CLASSES = 132 };

struct event {
    uint32_t thread, stack;
    uint64_t step_index;
};

struct block {
    size_t size;
    uintptr_t next; /* in the quarantine, or among the reusable blocks */
    struct event allocated, freed;
    uint32_t number; /* among the guests' allocations, from 1 */
    enum block_state state;
};

struct span {
    uintptr_t begin;
    size_t size, block_size, used_size;
    uintptr_t *reusable; /* where its blocks go after the quarantine */
    uint32_t block_count;
    uint32_t block_capacity; /* with `blocks`, kept for the next run */
    struct block *blocks;
};

struct quarantine {
    uintptr_t oldest, newest;
    size_t size, size_max;
};

struct location {
    struct span *span;
    struct block *block; /* NULL for none; both move when anything is allocated */
    uintptr_t begin;
};

static struct {
    struct span *spans;
    uint32_t span_count, span_capacity;
    uint32_t allocations;
    uintptr_t end, mapped_end;
    uintptr_t reusable_large[CLASSES];
    /* Apart, so that one large block does not push out every small one. */
    struct quarantine small, large;
} heap = {.mapped_end = SPACE_HEAP};

void heap_begin_run(void)
{
    for (const struct span *span = heap.spans; span < heap.spans + heap.span_count; span++) {
        pages_zero(span->begin, MIN(span->used_size + OVERRUN_BYTES, span->size));
        if (span->block_size > SMALL_BYTES_MAX)
            *span->reusable = 0;
    }
    heap.span_count = 0;
    heap.allocations = 0;
    heap.end = SPACE_HEAP;
    heap.small = (struct quarantine){.size_max = 2 * MIB};
    heap.large = (struct quarantine){.size_max = 64 * MIB};
    stacks_begin_run();
}

/* Steps of 16 bytes up to 128, then four classes to each doubling. A size that is a multiple of a
 * power of two stays one. */
static uint32_t classify(size_t size, size_t *block_size)
{
    if (size <= 128) {
        *block_size = round_up(size, 16);
        return (uint32_t)(*block_size / 16 - 1);
    }
    uint32_t top_bit = 63 - (uint32_t)__builtin_clzl(size - 1);
    *block_size = round_up(size, (size_t)1 << (top_bit - 2));
    return 8 + (top_bit - 7) * 4 + (uint32_t)(*block_size >> (top_bit - 2)) - 5;
}

static struct location locate(uintptr_t address)
{
    uint32_t after = 0;
    for (uint32_t end = heap.span_count; after < end;) {
        uint32_t middle = (after + end) / 2;
        if (heap.spans[middle].begin <= address)
            after = middle + 1;
        else
            end = middle;
    }
    if (after == 0)
        return (struct location){0};
    struct span *span = &heap.spans[after - 1];
    size_t index = (address - span->begin) / span->block_size;
    if (index >= span->block_count)
        return (struct location){0};
    return (struct location){span, &span->blocks[index], span->begin + index * span->block_size};
}

static struct location locate_known(uintptr_t begin)
{
    struct location found = locate(begin);
    assert(found.block && found.begin == begin);
    return found;
}

static void *grow(void *items, uint32_t *capacity, size_t item_size)
{
    uint32_t more = MAX(*capacity, 4);
    char *grown = g_try_realloc_n(items, *capacity + more, item_size);
    if (!grown)
        pages_exhausted(more * item_size);
    memset(grown + *capacity * item_size, 0, more * item_size);
    *capacity += more;
    return grown;
}

static struct span *add_span(size_t block_size, size_t alignment, uintptr_t *reusable)
{
    size_t size = block_size <= SMALL_BYTES_MAX ? SMALL_SPAN_BYTES : block_size;
    uintptr_t begin = round_up(heap.end, alignment);
    if (begin + size > ENGINE_GUEST_SPACE_END)
        engine_fail(VERDICT_LIMIT, 1, "the guests' heap is full, at %zu GiB",
                    (heap.end - SPACE_HEAP) / GIB);
    if (begin + size > heap.mapped_end) {
        size_t more = round_up(begin + size - heap.mapped_end, MAPPING_STEP_BYTES);
        pages_map(heap.mapped_end, more);
        heap.mapped_end += more;
    }
    if (heap.span_count == heap.span_capacity)
        heap.spans = grow(heap.spans, &heap.span_capacity, sizeof *heap.spans);
    heap.end = begin + size;
    struct span *span = &heap.spans[heap.span_count++];
    *span =
        (struct span){begin, size, block_size, 0, reusable, 0, span->block_capacity, span->blocks};
    return span;
}

static struct location add_block(struct span *span)
{
    if (span->block_count == span->block_capacity)
        span->blocks = grow(span->blocks, &span->block_capacity, sizeof *span->blocks);
    uint32_t index = span->block_count++;
    return (struct location){span, &span->blocks[index], span->begin + index * span->block_size};
}

static struct location add_small_block(struct arena *arena, uint32_t class, size_t block_size)
{
    struct span *span = arena->open_span[class] ? &heap.spans[arena->open_span[class] - 1] : NULL;
    if (!span || (span->block_count + 1) * block_size > span->size) {
        span = add_span(block_size, PAGE_BYTES, &arena->reusable[class]);
        arena->open_span[class] = heap.span_count;
    }
    return add_block(span);
}

static struct event this_event(void)
{
    return (struct event){engine_thread(), stacks_capture(), engine_step_index()};
}

void *heap_allocate(size_t size, size_t alignment, enum block_state state, bool zeroed)
{
    if (size > HEAP_BLOCK_BYTES_MAX || alignment > HEAP_BLOCK_BYTES_MAX)
        return NULL;
    /* Only a span's first block can be aligned beyond a page. */
    size_t least = alignment > PAGE_BYTES ? SMALL_BYTES_MAX + 1 : 1;
    size_t block_size = 0;
    uint32_t class = classify(round_up(MAX(size, least), alignment), &block_size);
    struct arena *arena = class < HEAP_SMALL_CLASSES ? &this_process()->arena : NULL;
    uintptr_t *reusable = arena ? &arena->reusable[class] : &heap.reusable_large[class];

    struct location found;
    if (*reusable && *reusable % alignment == 0) {
        found = locate_known(*reusable);
        *reusable = found.block->next;
        engine_memory_renew((void *)found.begin, block_size);
        if (zeroed)
            pages_zero(found.begin, size);
    } else if (arena) {
        found = add_small_block(arena, class, block_size);
    } else {
        found = add_block(add_span(block_size, alignment, reusable));
    }
    *found.block = (struct block){.size = size, .state = state};
    if (state != BLOCK_INTERNAL) {
        found.block->allocated = this_event();
        found.block->number = ++heap.allocations;
    }
    found.span->used_size = MAX(found.span->used_size, found.begin + size - found.span->begin);
    return (void *)found.begin;
}

void *heap_copy(const void *data, size_t size)
{
    void *copy = heap_allocate(size, HEAP_ALIGNMENT, BLOCK_INTERNAL, false);
    assert(copy);
    return size ? memcpy(copy, data, size) : copy;
}

bool heap_find(uintptr_t address, struct block_info *info)
{
    struct location found = locate(address);
    if (found.block)
        *info = (struct block_info){found.begin, found.block->size, found.span->block_size,
                                    found.block->state};
    return found.block != NULL;
}

void heap_resize(uintptr_t begin, size_t size)
{
    struct location found = locate_known(begin);
    found.block->size = size;
    found.span->used_size = MAX(found.span->used_size, begin + size - found.span->begin);
}

void heap_recycle(uintptr_t begin)
{
    struct location found = locate_known(begin);
    if (found.span->block_size >= RELEASED_BYTES_MIN)
        pages_release(begin, found.span->block_size);
    found.block->state = BLOCK_FREED;
    found.block->next = *found.span->reusable;
    *found.span->reusable = begin;
}

static void quarantine_add(struct quarantine *quarantine, struct location added)
{
    if (quarantine->newest)
        locate_known(quarantine->newest).block->next = added.begin;
    else
        quarantine->oldest = added.begin;
    quarantine->newest = added.begin;
    quarantine->size += added.span->block_size;
    while (quarantine->size > quarantine->size_max && quarantine->oldest != quarantine->newest) {
        struct location oldest = locate_known(quarantine->oldest);
        quarantine->oldest = oldest.block->next;
        quarantine->size -= oldest.span->block_size;
        heap_recycle(oldest.begin);
    }
}

void heap_free(uintptr_t begin)
{
    size_t size = locate_known(begin).block->size;
    engine_memory_free((void *)begin, round_up(MAX(size, 1), sizeof(uint64_t)));
    struct location found = locate_known(begin);
    if (found.block->state == BLOCK_FREED) {
        heap_explain(begin);
        engine_fail(VERDICT_USE_AFTER_FREE, -SIGABRT, "double free of a block of %zu bytes", size);
    }
    found.block->state = BLOCK_FREED;
    found.block->freed = this_event();
    quarantine_add(found.span->block_size <= SMALL_BYTES_MAX ? &heap.small : &heap.large, found);
}

bool heap_find_origin(uintptr_t address, struct block_origin *origin)
{
    struct location found = locate(address);
    if (!found.block || found.block->allocated.stack == NO_STACK)
        return false;
    const struct event *allocated = &found.block->allocated;
    *origin = (struct block_origin){found.begin, found.block->number, allocated->thread,
                                    stacks_get(allocated->stack)};
    return true;
}

static void explain_event(const char *role, struct location found, const struct event *event)
{
    if (event->stack != NO_STACK)
        engine_add_evidence(&(struct evidence){role, event->thread, event->step_index, found.begin,
                                               found.block->size, stacks_get(event->stack)});
}

void heap_explain(uintptr_t address)
{
    struct location found = locate(address);
    if (found.block) {
        explain_event("freed", found, &found.block->freed);
        explain_event("allocated", found, &found.block->allocated);
    }
}
