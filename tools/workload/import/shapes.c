/* Gives each buffer a shape, so that most of its views can be written as slices. The length of a
 * buffer takes part in the overlap rules, so it is kept wherever it could matter. */
#include "workload/import/graph.h"

#include <assert.h>

/* What the views of one buffer have in common. */
struct usage {
    const struct rt_tensor *first;
    uint64_t reach;
    bool mixed;
};

static bool same_grid(const struct rt_tensor *left, const struct rt_tensor *right)
{
    bool same = left->type == right->type && left->rank == right->rank;
    for (uint32_t axis = 0; axis < left->rank; axis++)
        same &= left->strides[axis] == right->strides[axis];
    return same;
}

/* The dense tensor of that many elements which has the view's strides; of rank 0 if none has. */
static struct rt_tensor grid_of(const struct rt_tensor *view, uint64_t elements)
{
    uint32_t shape[RT_RANK_MAX];
    for (uint32_t axis = 0; axis < view->rank; axis++) {
        uint32_t stride = view->strides[axis];
        if (stride == 0 || elements % stride != 0 || elements / stride > UINT32_MAX)
            return (struct rt_tensor){0};
        shape[axis] = (uint32_t)(elements / stride);
        elements = stride;
    }
    return elements == 1 ? rt_tensor_make(0, view->type, view->rank, shape) : (struct rt_tensor){0};
}

static struct rt_tensor flat(enum rt_type type, uint64_t elements)
{
    enum { ROW = 1024 };
    if (elements <= UINT32_MAX)
        return rt_tensor_make(0, type, 1, (uint32_t[]){(uint32_t)elements});
    return rt_tensor_make(0, type, 2, (uint32_t[]){(uint32_t)((elements + ROW - 1) / ROW), ROW});
}

static struct rt_tensor shape_of(const struct buffer *buffer, const struct usage *usage)
{
    const struct rt_tensor *view = usage->first;
    assert(view); /* buffers are found through their views */
    uint64_t element_size = rt_type_size(view->type);
    uint64_t elements = (buffer->size + element_size - 1) / element_size;
    struct rt_tensor whole = grid_of(view, elements);
    if (whole.rank == 0)
        return flat(view->type, elements);

    /* Leave out an output's padding. */
    uint64_t row_size = whole.strides[0] * element_size;
    uint64_t rows = (usage->reach + row_size - 1) / row_size;
    if (buffer->creator != NO_INDEX && !usage->mixed &&
        heap_rounded(rows * row_size) == buffer->size)
        return grid_of(view, rows * whole.strides[0]);
    return whole;
}

void shape_buffers(struct graph *graph)
{
    g_autofree struct usage *usages = g_new0(struct usage, graph->buffers->len + 1);
    uint32_t external_count = 0;
    for (guint i = 0; i < graph->deps.args->len; i++) {
        if (graph->arg_buffers[i] == NO_INDEX)
            continue;
        struct usage *usage = &usages[graph->arg_buffers[i]];
        const struct rt_tensor *view = &deps_arg_at(graph, i)->view;
        if (!usage->first)
            usage->first = view;
        usage->mixed |= !same_grid(usage->first, view);
        usage->reach = MAX(usage->reach, tensor_reach_bytes(view));
    }
    for (guint i = 0; i < graph->buffers->len; i++) {
        struct buffer *buffer = buffer_at(graph, i);
        if (buffer->creator == NO_INDEX)
            buffer->number = external_count++;
        else
            buffer->size = heap_rounded(buffer->size);
        buffer->whole = shape_of(buffer, &usages[i]);
    }
}
