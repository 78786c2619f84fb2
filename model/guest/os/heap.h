/* The guests' heap. Its records lie outside guest space, where no overrun reaches them. A freed
 * block waits in a bounded quarantine, so that a late access finds it still freed. */
#ifndef A5DES_GUEST_OS_HEAP_H
#define A5DES_GUEST_OS_HEAP_H

#include "engine/engine.h"
#include "guest/loader/space.h"

enum { HEAP_ALIGNMENT = 16 };
#define HEAP_BLOCK_BYTES_MAX (256 * GIB)

enum block_state {
    BLOCK_FREED,
    BLOCK_MALLOC,
    BLOCK_MAPPING,
    BLOCK_SHARED,   /* of no process: fork does not copy it */
    BLOCK_INTERNAL, /* the guest may use it, but only we may free it */
};

struct block_info {
    uintptr_t begin;
    size_t size, capacity;
    enum block_state state;
};

/* Who allocated a block, and where. */
struct block_origin {
    uintptr_t begin;
    uint32_t number; /* among the guests' allocations, from 1 */
    uint32_t thread;
    struct backtrace stack;
};

struct heap;

void heap_begin_run(void);
/* The records of a forked child's heap, whose blocks lie where the parent's do. Both may be NULL.
 */
struct heap *heap_fork(const struct heap *parent);
const struct heap *heap_of_shared_blocks(void);
/* Calls `visit` with whole pages that cover all its blocks. */
void heap_visit_pages(const struct heap *heap, void (*visit)(void *context, struct extent pages),
                      void *context);

/* No step. NULL only for a size or an alignment, a power of two, above HEAP_BLOCK_BYTES_MAX.
 * Unless it is zeroed, a small block of malloc's is filled with a pattern. */
void *heap_allocate(size_t size, size_t alignment, enum block_state state, bool zeroed);
void *heap_copy(const void *data, size_t size); /* as BLOCK_INTERNAL */
/* Finds the block that holds this address. */
bool heap_find(uintptr_t address, struct block_info *info);
void heap_resize(uintptr_t begin, size_t size); /* within its capacity */
/* A step, after which any access is a use after free. */
void heap_free(uintptr_t begin);
/* No step: the block is at once free for reuse. */
void heap_recycle(uintptr_t begin);

/* For naming an address, during a run or until the next. False for a block of our own. */
bool heap_find_origin(uintptr_t address, struct block_origin *origin);
bool heap_find_bounds(uintptr_t address, struct extent *block); /* as guest_layer.find_block */
/* Adds the block's free and its allocation to the failure that is about to be reported. */
void heap_explain(uintptr_t address);

#endif
