/* The guests' heap. Its records lie outside guest space, where no overrun reaches them. A freed
 * block waits in a bounded quarantine, so that a late access finds it still freed. */
#ifndef A5DES_GUEST_OS_HEAP_H
#define A5DES_GUEST_OS_HEAP_H

#include "engine/step.h"
#include "guest/loader/space.h"

enum { HEAP_SMALL_CLASSES = 36, HEAP_ALIGNMENT = 16 };
#define HEAP_BLOCK_BYTES_MAX (256 * GIB)

enum block_state {
    BLOCK_FREED,
    BLOCK_MALLOC,
    BLOCK_MAPPING,
    BLOCK_SHARED,
    BLOCK_INTERNAL, /* the guest may use it, but only we may free it */
};

/* Small blocks come from spans of one process, so that no two processes share a cache line. */
struct arena {
    uint32_t open_span[HEAP_SMALL_CLASSES]; /* its index plus 1, or 0 */
    uintptr_t reusable[HEAP_SMALL_CLASSES];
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

void heap_begin_run(void);

/* No step. NULL only for a size or an alignment, a power of two, above HEAP_BLOCK_BYTES_MAX. */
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
/* Adds the block's free and its allocation to the failure that is about to be reported. */
void heap_explain(uintptr_t address);

#endif
