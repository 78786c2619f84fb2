/* The malloc family. Allocating is no step; freeing is one. */
#include "guest/abi.h"
#include "guest/libc/calls.h"

#include <malloc.h>

static void *allocate(size_t size, size_t alignment, bool zeroed)
{
    void *memory = heap_allocate(size, MAX(alignment, HEAP_ALIGNMENT), BLOCK_MALLOC, zeroed);
    if (!memory)
        fail_with(ENOMEM);
    return memory;
}

static size_t product(size_t count, size_t size)
{
    size_t total = 0;
    return __builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total;
}

void *sim_malloc(size_t size)
{
    return allocate(size, HEAP_ALIGNMENT, false);
}

static void *sim_calloc(size_t count, size_t size)
{
    return allocate(product(count, size), HEAP_ALIGNMENT, true);
}

static bool is_power_of_two(size_t number)
{
    return number && (number & (number - 1)) == 0;
}

static void *sim_aligned_alloc(size_t alignment, size_t size)
{
    if (is_power_of_two(alignment))
        return allocate(size, alignment, false);
    fail_with(EINVAL);
    return NULL;
}

static int sim_posix_memalign(void **result, size_t alignment, size_t size)
{
    if (!is_power_of_two(alignment) || alignment < sizeof(void *))
        return EINVAL;
    void *memory = heap_allocate(size, MAX(alignment, HEAP_ALIGNMENT), BLOCK_MALLOC, false);
    if (memory)
        *result = memory;
    return memory ? 0 : ENOMEM;
}

static void *sim_valloc(size_t size)
{
    return allocate(size, PAGE_BYTES, false);
}

/* Ends the run, as glibc would, unless this is a live block of malloc's. */
static struct block_info check_live(const void *memory, const char *call)
{
    struct block_info block;
    bool is_block = heap_find((uintptr_t)memory, &block) && block.begin == (uintptr_t)memory;
    if (is_block && block.state == BLOCK_MALLOC)
        return block;
    heap_explain((uintptr_t)memory);
    if (is_block && block.state == BLOCK_FREED)
        engine_fail(VERDICT_USE_AFTER_FREE, -SIGABRT,
                    "double free: %s of a block of %zu bytes that is already freed", call,
                    block.size);
    engine_fail(VERDICT_CRASH, -SIGABRT, "%s of a pointer that malloc did not give", call);
}

static void sim_free(void *memory)
{
    if (!memory)
        return;
    struct block_info block = check_live(memory, "free");
    /* libstdc++ counts the owners of exceptions, their messages and locales with atomics that have
     * no hooks, so its frees would seem to race. A later use is still a use after free. */
    if (called_by_library())
        engine_memory_renew(memory, block.capacity);
    heap_free(block.begin);
}

static void free_unobserved(void *memory)
{
    if (memory)
        heap_recycle(check_live(memory, "free").begin);
}

static void *reallocate(void *memory, size_t size, bool observed)
{
    if (!memory)
        return sim_malloc(size);
    struct block_info block = check_live(memory, "realloc");
    if (size && size <= block.capacity && size > block.capacity / 2) {
        heap_resize(block.begin, size);
        return memory;
    }
    void *moved = size ? sim_malloc(size) : NULL;
    if (size && !moved)
        return NULL;
    size_t kept = MIN(size, block.size);
    if (kept && observed)
        engine_copy(moved, memory, kept);
    else if (kept)
        memcpy(moved, memory, kept);
    (observed ? sim_free : free_unobserved)(memory);
    return moved;
}

void *sim_realloc(void *memory, size_t size)
{
    return reallocate(memory, size, true);
}

static void *realloc_unobserved(void *memory, size_t size)
{
    return reallocate(memory, size, false);
}

static void *sim_reallocarray(void *memory, size_t count, size_t size)
{
    return sim_realloc(memory, product(count, size));
}

static size_t sim_malloc_usable_size(const void *memory)
{
    return memory ? check_live(memory, "malloc_usable_size").size : 0;
}

/* The other options only tune glibc's speed and size. */
static int sim_mallopt(int option, int value)
{
    if (option == M_PERTURB && value)
        stop_unsupported("mallopt of M_PERTURB");
    return 1;
}

const struct import malloc_imports[] = {
    IMPORT(malloc),
    IMPORT(calloc),
    IMPORT_AS("aligned_alloc memalign", sim_aligned_alloc, GATE_VALUE),
    IMPORT(posix_memalign),
    IMPORT(valloc),
    IMPORT_AS("free __sched_cpufree", sim_free, GATE_VOID),
    IMPORT(realloc),
    IMPORT(reallocarray),
    IMPORT(malloc_usable_size),
    IMPORT(mallopt),
    IMPORT_AS(GUEST_UNOBSERVED_PREFIX "free", free_unobserved, GATE_VOID),
    IMPORT_AS(GUEST_UNOBSERVED_PREFIX "realloc", realloc_unobserved, GATE_VALUE),
    IMPORT_SUCCEEDING("malloc_trim"),
    {0},
};
