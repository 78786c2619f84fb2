#include "core/heap.h"

uint64_t rt_heap_find(const struct rt_heap *heap, uint64_t size)
{
    uint64_t top = heap->top;
    uint64_t tail = heap->tail;
    if (top < tail)
        return size < tail - top ? top : RT_HEAP_FULL;
    if (size <= heap->size - top)
        return top;
    return size < tail ? 0 : RT_HEAP_FULL;
}

uint64_t rt_heap_allocate(struct rt_heap *heap, uint64_t size)
{
    uint64_t begin = rt_heap_find(heap, size);
    heap->top = begin + size;
    return begin;
}

void rt_heap_free(struct rt_heap *heap, uint64_t end)
{
    heap->tail = end;
    /* An empty heap starts again at 0, so that it can give all its bytes as one piece. */
    if (end == heap->top)
        heap->top = heap->tail = 0;
}

uint64_t rt_heap_used(const struct rt_heap *heap)
{
    uint64_t top = heap->top;
    uint64_t tail = heap->tail;
    return top >= tail ? top - tail : heap->size - tail + top;
}
