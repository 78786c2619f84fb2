#include "core/tensor.h"

static const struct rt_tensor bad_tensor = {.creator = RT_NO_TASK};

uint32_t rt_type_size(enum rt_type type)
{
    switch (type) {
    case RT_INT64:
    case RT_UINT64:
        return 8;
    case RT_FLOAT32:
    case RT_INT32:
    case RT_UINT32:
        return 4;
    case RT_FLOAT16:
    case RT_BFLOAT16:
    case RT_INT16:
    case RT_UINT16:
        return 2;
    default:
        return (unsigned)type < RT_TYPE_COUNT ? 1 : 0;
    }
}

static bool is_rank(uint32_t rank)
{
    return rank >= 1 && rank <= RT_RANK_MAX;
}

struct rt_tensor rt_tensor_make(uint64_t buffer, enum rt_type type, uint32_t rank,
                                const uint32_t *shape)
{
    if (!is_rank(rank) || !shape || rt_type_size(type) == 0)
        return bad_tensor;
    struct rt_tensor tensor = {
        .buffer = buffer, .creator = RT_NO_TASK, .type = (uint8_t)type, .rank = (uint8_t)rank};
    uint64_t elements = 1;
    for (uint32_t axis = rank; axis-- > 0;) {
        uint32_t length = shape[axis];
        if (length == 0 || elements > UINT32_MAX)
            return bad_tensor;
        tensor.shape[axis] = length;
        tensor.strides[axis] = (uint32_t)elements;
        elements *= length;
    }
    if (__builtin_mul_overflow(elements, rt_type_size(type), &tensor.buffer_size))
        return bad_tensor;
    return tensor;
}

static struct rt_tensor view_of(const struct rt_tensor *tensor)
{
    if (!tensor)
        return bad_tensor;
    struct rt_tensor view = *tensor;
    view.manual_dep = false;
    return is_rank(view.rank) ? view : bad_tensor;
}

struct rt_tensor rt_tensor_window(const struct rt_tensor *tensor, const uint32_t *origin,
                                  const uint32_t *shape)
{
    if (!origin || !shape)
        return bad_tensor;
    struct rt_tensor view = view_of(tensor);
    for (uint32_t axis = 0; axis < view.rank; axis++) {
        if (shape[axis] == 0 || (uint64_t)origin[axis] + shape[axis] > view.shape[axis])
            return bad_tensor;
        view.offset += (uint64_t)origin[axis] * view.strides[axis];
        view.shape[axis] = shape[axis];
    }
    return view;
}

struct rt_tensor rt_tensor_slice(const struct rt_tensor *tensor, uint32_t axis, uint32_t begin,
                                 uint32_t end, uint32_t step)
{
    struct rt_tensor view = view_of(tensor);
    if (axis >= view.rank || begin >= end || end > view.shape[axis] || step == 0)
        return bad_tensor;
    view.offset += (uint64_t)begin * view.strides[axis];
    view.shape[axis] = (end - begin - 1) / step + 1;
    if (__builtin_mul_overflow(view.strides[axis], step, &view.strides[axis]))
        return bad_tensor;
    return view;
}

struct rt_tensor rt_tensor_transpose(const struct rt_tensor *tensor, uint32_t first_axis,
                                     uint32_t second_axis)
{
    if (!tensor || first_axis >= RT_RANK_MAX || second_axis >= RT_RANK_MAX ||
        first_axis >= tensor->rank || second_axis >= tensor->rank)
        return bad_tensor;
    uint32_t axes[RT_RANK_MAX] = {0, 1, 2, 3, 4};
    axes[first_axis] = second_axis;
    axes[second_axis] = first_axis;
    return rt_tensor_permute(tensor, axes);
}

struct rt_tensor rt_tensor_permute(const struct rt_tensor *tensor, const uint32_t *axes)
{
    if (!axes)
        return bad_tensor;
    struct rt_tensor view = view_of(tensor);
    uint32_t taken = 0;
    for (uint32_t axis = 0; axis < view.rank; axis++) {
        uint32_t source = axes[axis];
        if (source >= view.rank || (taken >> source & 1))
            return bad_tensor;
        taken |= 1U << source;
        view.shape[axis] = tensor->shape[source];
        view.strides[axis] = tensor->strides[source];
    }
    return view;
}

static bool is_dense(const struct rt_tensor *tensor)
{
    uint64_t expected = 1;
    for (uint32_t axis = tensor->rank; axis-- > 0;) {
        if (tensor->shape[axis] != 1 && tensor->strides[axis] != expected)
            return false;
        expected *= tensor->shape[axis];
    }
    return true;
}

struct rt_tensor rt_tensor_reshape(const struct rt_tensor *tensor, uint32_t rank,
                                   const uint32_t *shape)
{
    if (!rt_tensor_is_valid(tensor) || !is_dense(tensor))
        return bad_tensor;
    struct rt_tensor view = rt_tensor_make(tensor->buffer, tensor->type, rank, shape);
    if (view.rank == 0 || rt_tensor_element_count(&view) != rt_tensor_element_count(tensor))
        return bad_tensor;
    view.buffer_size = tensor->buffer_size;
    view.creator = tensor->creator;
    view.offset = tensor->offset;
    view.version = tensor->version;
    return view;
}

/* UINT64_MAX if an axis is empty or the sum overflows. */
static inline uint64_t last_element(const struct rt_tensor *tensor)
{
    uint64_t last = tensor->offset;
    for (uint32_t axis = 0, rank = tensor->rank; axis < rank; axis++) {
        uint64_t length = tensor->shape[axis];
        if (length == 0 ||
            __builtin_add_overflow(last, (length - 1) * tensor->strides[axis], &last))
            return UINT64_MAX;
    }
    return last;
}

bool rt_tensor_is_valid(const struct rt_tensor *tensor)
{
    if (!tensor)
        return false;
    const struct rt_tensor copy = *tensor; /* one read of the caller's memory */
    uint32_t size = rt_type_size(copy.type);
    return is_rank(copy.rank) && size != 0 && last_element(&copy) < copy.buffer_size / size;
}

uint64_t rt_tensor_element_count(const struct rt_tensor *tensor)
{
    if (!tensor || !is_rank(tensor->rank))
        return 0;
    uint64_t count = 1;
    for (uint32_t axis = 0; axis < tensor->rank; axis++)
        count *= tensor->shape[axis];
    return count;
}

uint64_t rt_tensor_element_address(const struct rt_tensor *tensor, const uint32_t *indices)
{
    if (!rt_tensor_is_valid(tensor) || tensor->buffer == 0 || !indices)
        return 0;
    uint64_t element = tensor->offset;
    for (uint32_t axis = 0; axis < tensor->rank; axis++) {
        if (indices[axis] >= tensor->shape[axis])
            return 0;
        element += (uint64_t)indices[axis] * tensor->strides[axis];
    }
    return tensor->buffer + element * rt_type_size(tensor->type);
}

/* Whether both views step through one row-major grid that tiles the buffer. */
static bool share_grid(const struct rt_tensor *a, const struct rt_tensor *b, uint64_t elements)
{
    uint32_t rank = a->rank;
    if (a->type != b->type || rank != b->rank || a->strides[rank - 1] != 1)
        return false;
    uint64_t outer = elements;
    for (uint32_t axis = 0; axis < rank; axis++) {
        uint32_t stride = a->strides[axis];
        if (stride != b->strides[axis] || stride == 0 || outer % stride != 0)
            return false;
        outer = stride;
    }
    return true;
}

static enum rt_overlap compare_boxes(const struct rt_tensor *access,
                                     const struct rt_tensor *written, uint64_t elements)
{
    bool disjoint = false;
    bool covered = true;
    uint64_t access_rest = access->offset;
    uint64_t written_rest = written->offset;
    uint64_t outer = elements;
    for (uint32_t axis = 0, rank = access->rank; axis < rank; axis++) {
        uint32_t stride = access->strides[axis];
        uint64_t access_begin = access_rest / stride;
        uint64_t access_end = access_begin + access->shape[axis];
        uint64_t written_begin = written_rest / stride;
        uint64_t written_end = written_begin + written->shape[axis];
        /* A view that runs over the grid's edge wraps into the next row, and is no box. */
        if (access_end > outer / stride || written_end > outer / stride)
            return RT_OVERLAP;
        disjoint |= access_end <= written_begin || written_end <= access_begin;
        covered &= access_begin <= written_begin && written_end <= access_end;
        access_rest %= stride;
        written_rest %= stride;
        outer = stride;
    }
    if (disjoint)
        return RT_DISJOINT;
    return covered ? RT_COVERED : RT_OVERLAP;
}

/* Counted in bytes, so that views of different types compare rightly. */
static inline bool lies_before(const struct rt_tensor *a, const struct rt_tensor *b)
{
    return (last_element(a) + 1) * rt_type_size(a->type) <= b->offset * rt_type_size(b->type);
}

enum rt_overlap rt_tensor_overlap(const struct rt_tensor *access, const struct rt_tensor *written)
{
    if (access->buffer != written->buffer)
        return RT_DISJOINT;
    const struct rt_tensor a = *access, w = *written;
    uint32_t size = rt_type_size(w.type);
    if (a.version > w.version || !is_rank(a.rank) || !is_rank(w.rank) || size == 0)
        return RT_OVERLAP;
    if (lies_before(&w, &a) || lies_before(&a, &w))
        return RT_DISJOINT;
    uint64_t elements = w.buffer_size / size;
    return share_grid(&a, &w, elements) ? compare_boxes(&a, &w, elements) : RT_OVERLAP;
}
