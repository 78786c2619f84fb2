/* A ring of bytes: contiguous pieces, freed in the order of their allocation. It only counts
 * offsets. `top` never catches up with `tail`, so the two are equal only when it is empty. */
#ifndef A5DES_CORE_HEAP_H
#define A5DES_CORE_HEAP_H

#include <stdbool.h>
#include <stdint.h>

struct rt_heap {
    uint64_t size;
    uint64_t top;  /* the end of the newest piece */
    uint64_t tail; /* the end of the newest piece that has been freed */
};

#define RT_HEAP_FULL UINT64_MAX

/* Where a piece of that size, which is not 0, would begin; or RT_HEAP_FULL. */
uint64_t rt_heap_find(const struct rt_heap *heap, uint64_t size);
/* The piece must fit. Gives its beginning. */
uint64_t rt_heap_allocate(struct rt_heap *heap, uint64_t size);
/* Frees the oldest piece, which ends there. */
void rt_heap_free(struct rt_heap *heap, uint64_t end);
/* Counts the bytes that a wrap has skipped too. */
uint64_t rt_heap_used(const struct rt_heap *heap);

#endif
