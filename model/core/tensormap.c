#include "core/tensormap.h"

/* Fibonacci hashing: buffers are aligned, so their low bits say nothing. */
static struct rt_record **bucket_of(struct rt_tensormap *map, uint64_t buffer)
{
    return &map->buckets[buffer * 0x9E3779B97F4A7C15U >> (64 - RT_TENSORMAP_BUCKET_BITS)];
}

static void forget(struct rt_tensormap *map, struct rt_record *record)
{
    uint32_t ring = RT_TASK_RING(record->task);
    struct rt_record *next = record->next;
    struct rt_record *older = record->older;
    struct rt_record *newer = record->newer;

    *record->link_to_it = next;
    if (next)
        next->link_to_it = record->link_to_it;
    *(older ? &older->newer : &map->oldest[ring]) = newer;
    *(newer ? &newer->older : &map->newest[ring]) = older;

    record->next = map->free;
    map->free = record;
    map->used--;
}

void rt_tensormap_derive(struct rt_tensormap *map, const struct rt_arg *arg, uint32_t index,
                         rt_edge_visitor *visit, void *context)
{
    enum rt_arg_kind kind = arg->kind;
    if (kind == RT_OUTPUT)
        return;
    const struct rt_tensor *tensor = arg->tensor;
    if (tensor->creator != RT_NO_TASK)
        visit(context, tensor->creator, PORT_EDGE_CREATOR, index, NULL);
    if ((kind != RT_INPUT && kind != RT_INOUT) || tensor->manual_dep)
        return;

    struct rt_record *next = NULL;
    for (struct rt_record *record = *bucket_of(map, tensor->buffer); record; record = next) {
        next = record->next;
        enum rt_overlap overlap = rt_tensor_overlap(tensor, &record->written);
        if (overlap == RT_DISJOINT)
            continue;
        enum port_edge source = overlap == RT_COVERED ? PORT_EDGE_COVERED : PORT_EDGE_OVERLAP;
        visit(context, record->task, source, index, &record->written);
        /* Later readers wait for this task, and so for the one that it replaces. */
        if (kind == RT_INOUT && overlap == RT_COVERED)
            forget(map, record);
    }
}

bool rt_tensormap_is_write(const struct rt_arg *arg)
{
    return (arg->kind == RT_INOUT || arg->kind == RT_OUTPUT_EXISTING) && !arg->tensor->manual_dep;
}

void rt_tensormap_record(struct rt_tensormap *map, uint64_t task, const struct rt_tensor *written)
{
    struct rt_record *record = map->free;
    if (record)
        map->free = record->next;
    else
        record = &map->records[map->ever_used++];
    map->used++;
    record->written = *written;
    record->task = task;

    struct rt_record **bucket = bucket_of(map, written->buffer);
    struct rt_record *next = *bucket;
    record->next = next;
    record->link_to_it = bucket;
    if (next)
        next->link_to_it = &record->next;
    *bucket = record;

    uint32_t ring = RT_TASK_RING(task);
    struct rt_record *older = map->newest[ring];
    record->older = older;
    record->newer = NULL;
    *(older ? &older->newer : &map->oldest[ring]) = record;
    map->newest[ring] = record;
}

void rt_tensormap_retire(struct rt_tensormap *map, uint32_t ring, uint32_t watermark)
{
    while (map->oldest[ring] && RT_TASK_INDEX(map->oldest[ring]->task) < watermark)
        forget(map, map->oldest[ring]);
}
