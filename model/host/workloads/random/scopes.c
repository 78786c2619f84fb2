/* The generator's scopes, and what they hold of the rings. */
#include "host/workloads/random/graph.h"

/* No task's outputs take more, but for one that takes a whole heap. Up to that much of a heap is
 * lost where it wraps. */
enum { PIECE_BYTES_MAX = 3 * RT_HEAP_ALIGNMENT };

uint32_t random_ring(const struct random_graph *graph)
{
    return graph->depth < RT_RINGS ? graph->depth : RT_RINGS - 1;
}

bool random_reserve(struct random_graph *graph, struct random_cost cost)
{
    uint32_t ring = random_ring(graph);
    const struct random_cost *held = &graph->held[ring];
    struct random_cost total = {held->tasks + cost.tasks, held->heap_bytes + cost.heap_bytes,
                                held->edges + cost.edges, held->records + cost.records};
    /* The rings share the tensormap. Each may take half of what the outer ones have left. */
    uint64_t records_left = (uint64_t)setting(HOST_OPTION_TENSORMAP);
    for (uint32_t outer = 0; outer < ring; outer++)
        records_left -= graph->held[outer].records;
    if (total.tasks >= (uint64_t)setting_of_ring(HOST_OPTION_TASK_WINDOW, ring) ||
        total.edges > (uint64_t)setting_of_ring(HOST_OPTION_DEP_POOL, ring) ||
        total.records > (records_left + 1) / 2)
        return false;
    if (cost.heap_bytes > 0 &&
        total.heap_bytes + PIECE_BYTES_MAX > (uint64_t)setting_of_ring(HOST_OPTION_HEAP, ring))
        return false;
    graph->held[ring] = total;
    return true;
}

void random_add_buffer(struct random_graph *graph, const struct rt_tensor *whole)
{
    if (graph->buffer_count == RANDOM_BUFFERS_MAX)
        return;
    struct random_buffer *buffer = &graph->buffers[graph->buffer_count++];
    buffer->whole = *whole;
    buffer->depth = graph->depth;
    buffer->history_count = buffer->recorded_writes = 0;
}

void random_begin_scope(struct random_graph *graph, bool manual)
{
    manual |= graph->manual[graph->depth];
    graph->manual[++graph->depth] = manual;
    if (graph->depth < RT_RINGS)
        graph->held[graph->depth] = (struct random_cost){0};
    rt_scope_begin(graph->rt, manual ? RT_SCOPE_MANUAL : RT_SCOPE_AUTO);
}

void random_end_scope(struct random_graph *graph)
{
    while (graph->buffers[graph->buffer_count - 1].depth == graph->depth)
        graph->buffer_count--;
    graph->depth--;
    rt_scope_end(graph->rt);
}

void random_renew_scope(struct random_graph *graph)
{
    if (graph->depth > 0)
        random_end_scope(graph);
    /* Depths from the last ring's on share that ring, so a new scope there frees nothing. */
    if (graph->depth < RT_RINGS - 1)
        random_begin_scope(graph, random_one_in(graph, 6));
}

void random_enter_depth(struct random_graph *graph, uint32_t depth)
{
    while (graph->depth > 0)
        random_end_scope(graph);
    while (graph->depth < depth)
        random_begin_scope(graph, false);
}
