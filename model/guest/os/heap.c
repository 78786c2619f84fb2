/* A heap is a list of spans, each cut into blocks of one size class. A large block has a span to
 * itself. Each process has a heap, so that no two share a cache line, and one more holds shared
 * memory. Spans are never split or joined, and no address is in two except by fork. */
#include "guest/os/heap.h"

#include "guest/os/process.h"
#include "guest/os/stacks.h"

#include <assert.h>
#include <string.h>

#define SMALL_BYTES_MAX (16 * KIB)
#define SMALL_SPAN_BYTES (64 * KIB)
#define SPACE_LARGE_BLOCKS (SPACE_HEAP + 64 * GIB)
#define MAPPING_STEP_BYTES MIB
#define RELEASED_BYTES_MIN MIB

enum { SMALL_CLASSES = 36, CLASSES = 136 };
/* Neither a small number nor a valid pointer, and the same as AddressSanitizer's. */
enum { FRESH_BYTE = 0xBE };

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
    size_t block_size;
    uint32_t class, block_count, block_capacity;
    struct block *blocks;
};

struct quarantine {
    uintptr_t oldest, newest;
    size_t size;
};

struct heap {
    struct span *spans;
    uint32_t span_count, span_capacity;
    uint32_t open_span[SMALL_CLASSES]; /* its index plus 1, or 0 */
    uintptr_t reusable[CLASSES];
    /* Apart, so that one large block does not push out every small one. */
    struct quarantine small, large;
};

/* Which heap made a span, and its index there and in every copy of that heap. */
struct span_place {
    uintptr_t begin;
    struct heap *heap;
    uint32_t index;
};

struct region {
    uintptr_t begin, limit, end, mapped_end;
    GArray *places; /* in order of address */
};

struct location {
    struct heap *heap;
    struct span *span;
    struct block *block; /* NULL for none; both move when anything is allocated */
    uintptr_t begin;
};

/* A small block is filled when it is given out, so only large ones need clearing between seeds. */
static struct region small_region = {SPACE_HEAP, SPACE_LARGE_BLOCKS, SPACE_HEAP, SPACE_HEAP, NULL};
static struct region large_region = {SPACE_LARGE_BLOCKS, ENGINE_GUEST_SPACE_END, SPACE_LARGE_BLOCKS,
                                     SPACE_LARGE_BLOCKS, NULL};
static struct heap *shared_heap;
static uint32_t allocations;
static bool has_forked;

static void empty_region(struct region *region)
{
    if (!region->places)
        region->places = g_array_new(FALSE, FALSE, sizeof(struct span_place));
    g_array_set_size(region->places, 0);
    region->end = region->begin;
}

void heap_begin_run(void)
{
    /* Gaps too, and a page more: code without hooks may have overrun a block. */
    uintptr_t end = MIN(large_region.end + PAGE_BYTES, large_region.mapped_end);
    if (large_region.end > large_region.begin)
        pages_zero(large_region.begin, end - large_region.begin);
    empty_region(&small_region);
    empty_region(&large_region);
    shared_heap = NULL;
    allocations = 0;
    has_forked = false;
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

/* The least gap after a block of malloc's, so that an overrun does not reach the next. */
static size_t gap_after(size_t size)
{
    return CLAMP(size / 8, 16, 2 * KIB);
}

static const struct span_place *find_place(uintptr_t address)
{
    if (!small_region.places)
        return NULL;
    if (address < SPACE_LARGE_BLOCKS) {
        size_t index = (address - SPACE_HEAP) / SMALL_SPAN_BYTES;
        GArray *places = small_region.places;
        return index < places->len ? &g_array_index(places, struct span_place, index) : NULL;
    }
    const struct span_place *places = (const struct span_place *)large_region.places->data;
    uint32_t after = 0;
    for (uint32_t end = large_region.places->len; after < end;) {
        uint32_t middle = (after + end) / 2;
        if (places[middle].begin <= address)
            after = middle + 1;
        else
            end = middle;
    }
    return after ? &places[after - 1] : NULL;
}

/* The running process's copy of the span if it has one, or else the first. */
static struct heap *heap_with(const struct span_place *place)
{
    struct heap *own = has_forked && engine_on_thread() ? this_process()->heap : NULL;
    bool has_copy =
        own && place->index < own->span_count && own->spans[place->index].begin == place->begin;
    return has_copy ? own : place->heap;
}

static struct location locate(uintptr_t address)
{
    const struct span_place *place = find_place(address);
    if (!place)
        return (struct location){0};
    struct heap *heap = heap_with(place);
    struct span *span = &heap->spans[place->index];
    size_t index = (address - span->begin) / span->block_size;
    if (index >= span->block_count)
        return (struct location){0};
    return (struct location){heap, span, &span->blocks[index],
                             span->begin + index * span->block_size};
}

static struct location locate_known(uintptr_t begin)
{
    struct location found = locate(begin);
    assert(found.block && found.begin == begin);
    return found;
}

static void *copy_items(const void *items, size_t size, size_t room)
{
    void *copy = engine_allocate(room);
    return size ? memcpy(copy, items, size) : copy;
}

static void *grow(const void *items, uint32_t *capacity, size_t item_size)
{
    size_t size = *capacity * item_size;
    *capacity = MAX(2 * *capacity, 4);
    return copy_items(items, size, *capacity * item_size);
}

static uintptr_t take_room(struct region *region, size_t size, size_t alignment)
{
    uintptr_t begin = round_up(region->end, alignment);
    if (begin + size > region->limit)
        engine_fail(VERDICT_LIMIT, 1, "the guests' heap is full, at %zu GiB",
                    (region->end - region->begin) / GIB);
    if (begin + size > region->mapped_end) {
        size_t more = round_up(begin + size - region->mapped_end, MAPPING_STEP_BYTES);
        pages_map(region->mapped_end, more);
        region->mapped_end += more;
    }
    region->end = begin + size;
    return begin;
}

static struct span *add_span(struct heap *heap, uint32_t class, size_t block_size, size_t alignment)
{
    struct region *region = class < SMALL_CLASSES ? &small_region : &large_region;
    uintptr_t begin = take_room(region, class < SMALL_CLASSES ? SMALL_SPAN_BYTES : block_size,
                                MAX(alignment, PAGE_BYTES));
    if (heap->span_count == heap->span_capacity)
        heap->spans = grow(heap->spans, &heap->span_capacity, sizeof *heap->spans);
    struct span_place place = {begin, heap, heap->span_count++};
    g_array_append_val(region->places, place);
    heap->spans[place.index] =
        (struct span){.begin = begin, .block_size = block_size, .class = class};
    return &heap->spans[place.index];
}

static struct location add_block(struct heap *heap, uint32_t class, size_t block_size,
                                 size_t alignment)
{
    uint32_t open = class < SMALL_CLASSES ? heap->open_span[class] : 0;
    struct span *span = open ? &heap->spans[open - 1] : NULL;
    if (!span || (span->block_count + 1) * block_size > SMALL_SPAN_BYTES) {
        span = add_span(heap, class, block_size, alignment);
        if (class < SMALL_CLASSES)
            heap->open_span[class] = heap->span_count;
    }
    if (span->block_count == span->block_capacity)
        span->blocks = grow(span->blocks, &span->block_capacity, sizeof *span->blocks);
    uint32_t index = span->block_count++;
    return (struct location){heap, span, &span->blocks[index], span->begin + index * block_size};
}

static struct event this_event(void)
{
    return (struct event){engine_thread(), stacks_capture(), engine_step_index()};
}

static void guard_gap(struct location found)
{
    if (found.block->state == BLOCK_MALLOC)
        engine_memory_guard((char *)found.begin + found.block->size,
                            found.span->block_size - found.block->size);
}

void *heap_allocate(size_t size, size_t alignment, enum block_state state, bool zeroed)
{
    if (size > HEAP_BLOCK_BYTES_MAX || alignment > HEAP_BLOCK_BYTES_MAX)
        return NULL;
    /* Only a span's first block can be aligned beyond a page. */
    size_t least = alignment > PAGE_BYTES ? SMALL_BYTES_MAX + 1 : 1;
    size_t room = state == BLOCK_MALLOC ? size + gap_after(size) : size;
    size_t block_size = 0;
    uint32_t class = classify(round_up(MAX(room, least), alignment), &block_size);
    struct heap **link = state == BLOCK_SHARED ? &shared_heap : &this_process()->heap;
    struct heap *heap = *link = *link ? *link : engine_allocate(sizeof *heap);

    uintptr_t reusable = heap->reusable[class];
    bool reuses = reusable && reusable % alignment == 0;
    struct location found =
        reuses ? locate_known(reusable) : add_block(heap, class, block_size, alignment);
    if (reuses) {
        heap->reusable[class] = found.block->next;
        engine_memory_renew((void *)found.begin, block_size);
    }
    if (class < SMALL_CLASSES)
        memset((void *)found.begin, zeroed || state != BLOCK_MALLOC ? 0 : FRESH_BYTE, block_size);
    else if (reuses && zeroed)
        pages_zero(found.begin, size);

    *found.block = (struct block){.size = size, .state = state};
    if (state != BLOCK_INTERNAL) {
        found.block->allocated = this_event();
        found.block->number = ++allocations;
    }
    if (reuses)
        guard_gap(found);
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
    if (!found.block)
        return false;
    size_t capacity = found.span->block_size;
    if (found.block->state == BLOCK_MALLOC)
        capacity = MAX(found.block->size, capacity - gap_after(capacity));
    *info = (struct block_info){found.begin, found.block->size, capacity, found.block->state};
    return true;
}

bool heap_find_bounds(uintptr_t address, struct extent *block)
{
    if (address < SPACE_HEAP)
        return false;
    struct location found = locate(address);
    *block = (struct extent){found.begin, found.block ? found.block->size : 0};
    if (found.block && found.block->state != BLOCK_MALLOC &&
        (found.block->state != BLOCK_FREED ||
         address - found.begin < round_up(MAX(block->size, 1), sizeof(uint64_t))))
        return false;
    if (address - block->begin < block->size)
        return true;

    /* In a gap. The next block is meant if it is the nearer. */
    enum { UNDERRUN_BYTES_MAX = 8 };
    struct location next = locate(address + UNDERRUN_BYTES_MAX);
    if (next.block && next.block != found.block && next.block->state == BLOCK_MALLOC)
        *block = (struct extent){next.begin, next.block->size};
    return true;
}

void heap_resize(uintptr_t begin, size_t size)
{
    struct location found = locate_known(begin);
    found.block->size = size;
    guard_gap(found);
}

void heap_recycle(uintptr_t begin)
{
    struct location found = locate_known(begin);
    if (found.span->block_size >= RELEASED_BYTES_MIN)
        pages_release(begin, found.span->block_size);
    found.block->state = BLOCK_FREED;
    found.block->next = found.heap->reusable[found.span->class];
    found.heap->reusable[found.span->class] = begin;
}

static void quarantine_add(struct quarantine *quarantine, size_t size_max, struct location added)
{
    if (quarantine->newest)
        locate_known(quarantine->newest).block->next = added.begin;
    else
        quarantine->oldest = added.begin;
    quarantine->newest = added.begin;
    quarantine->size += added.span->block_size;
    while (quarantine->size > size_max && quarantine->oldest != quarantine->newest) {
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
    if (found.span->class < SMALL_CLASSES)
        quarantine_add(&found.heap->small, 2 * MIB, found);
    else
        quarantine_add(&found.heap->large, 64 * MIB, found);
}

struct heap *heap_fork(const struct heap *parent)
{
    has_forked = true;
    pages_note_fork();
    if (!parent)
        return NULL;
    struct heap *child = copy_items(parent, sizeof *parent, sizeof *parent);
    child->spans = copy_items(parent->spans, parent->span_count * sizeof *parent->spans,
                              parent->span_capacity * sizeof *parent->spans);
    for (struct span *span = child->spans; span < child->spans + child->span_count; span++)
        span->blocks = copy_items(span->blocks, span->block_count * sizeof *span->blocks,
                                  span->block_capacity * sizeof *span->blocks);
    /* Only the parent goes on filling those spans, so that new blocks have addresses of their own.
     */
    memset(child->open_span, 0, sizeof child->open_span);
    return child;
}

const struct heap *heap_of_shared_blocks(void)
{
    return shared_heap;
}

void heap_visit_pages(const struct heap *heap, void (*visit)(void *context, struct extent pages),
                      void *context)
{
    for (uint32_t i = 0; heap && i < heap->span_count; i++) {
        const struct span *span = &heap->spans[i];
        size_t size = round_up(span->block_count * span->block_size, PAGE_BYTES);
        visit(context, (struct extent){span->begin, size});
    }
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
