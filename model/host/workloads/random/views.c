/* Checks views and the overlap test against plain lists of elements. The graph's own tasks would
 * show only the mistakes that lose an edge. */
#include "host/workloads/random/graph.h"

enum { LENGTH_MAX = 4, ELEMENTS_MAX = 64, BYTES_MAX = ELEMENTS_MAX * 8, PAIRS = 6 };
enum { BUFFER = 0x10000, CREATOR = 7, VERSION = 3 };

struct model {
    struct rt_tensor view;
    uint32_t rank, shape[RT_RANK_MAX];
    uint32_t count, elements[ELEMENTS_MAX]; /* of the buffer, in the view's row-major order */
    bool is_box;                            /* the whole tensor, or a window of it */
};

/* Index i on a new view's axis is index `origin + i * step` on axis `source` of the old one. */
struct mapping {
    uint32_t source[RT_RANK_MAX], origin[RT_RANK_MAX], step[RT_RANK_MAX], shape[RT_RANK_MAX];
};

static const uint32_t type_bytes[RT_TYPE_COUNT + 1] = {4, 2, 2, 1, 2, 4, 8, 1, 2, 4, 8, 1, 1, 1, 1};

static void require(bool holds, const char *claim)
{
    if (!holds)
        workload_fail("a tensor view is wrong: %s", claim);
}

static void require_refused(struct rt_tensor view)
{
    require(view.rank == 0 && !rt_tensor_is_valid(&view) && rt_tensor_element_count(&view) == 0,
            "a bad request should give the bad tensor");
}

static void unravel(const uint32_t *shape, uint32_t rank, uint32_t number, uint32_t *indices)
{
    for (uint32_t axis = rank; axis-- > 0; number /= shape[axis])
        indices[axis] = number % shape[axis];
}

static void check_view(struct random_graph *graph, const struct model *model, uint32_t bytes)
{
    const struct rt_tensor *view = &model->view;
    require(view->rank == model->rank && rt_tensor_element_count(view) == model->count,
            "its rank or its number of elements");
    for (uint32_t axis = 0; axis < model->rank; axis++)
        require(view->shape[axis] == model->shape[axis], "its shape");
    require(view->creator == CREATOR && view->version == VERSION && !view->manual_dep,
            "its creator, version or manual_dep");
    uint32_t indices[RT_RANK_MAX];
    uint32_t number =
        random_one_in(graph, 2) ? model->count - 1 : random_below(graph, model->count);
    unravel(model->shape, model->rank, number, indices);
    require(rt_tensor_element_address(view, indices) == BUFFER + model->elements[number] * bytes,
            "an element's address");
    uint32_t axis = random_below(graph, model->rank);
    indices[axis] = model->shape[axis];
    require(rt_tensor_element_address(view, indices) == 0,
            "an index past its end gives an address");
}

static void pick_shape(struct random_graph *graph, struct model *model)
{
    model->rank = 1 + random_below(graph, RT_RANK_MAX);
    model->count = 1;
    for (uint32_t axis = 0; axis < model->rank; axis++) {
        uint32_t length = 1 + random_below(graph, LENGTH_MAX);
        model->shape[axis] = model->count * length <= ELEMENTS_MAX ? length : 1;
        model->count *= model->shape[axis];
    }
}

static struct model make_whole(struct random_graph *graph)
{
    struct model model = {.is_box = true};
    pick_shape(graph, &model);
    for (uint32_t i = 0; i < model.count; i++)
        model.elements[i] = i;
    enum rt_type type = random_below(graph, RT_TYPE_COUNT);
    model.view = rt_tensor_make(BUFFER, type, model.rank, model.shape);
    require(model.view.buffer_size == (uint64_t)model.count * type_bytes[type] &&
                model.view.creator == RT_NO_TASK,
            "a new tensor's size or creator");
    model.view.creator = CREATOR;
    model.view.version = VERSION;
    return model;
}

static void remap(struct model *model, const struct mapping *mapping, struct rt_tensor view)
{
    const struct model old = *model;
    model->view = view;
    model->count = 1;
    for (uint32_t axis = 0; axis < old.rank; axis++)
        model->count *= model->shape[axis] = mapping->shape[axis];
    for (uint32_t i = 0; i < model->count; i++) {
        uint32_t indices[RT_RANK_MAX], old_indices[RT_RANK_MAX] = {0}, number = 0;
        unravel(model->shape, old.rank, i, indices);
        for (uint32_t axis = 0; axis < old.rank; axis++)
            old_indices[mapping->source[axis]] =
                mapping->origin[axis] + indices[axis] * mapping->step[axis];
        for (uint32_t axis = 0; axis < old.rank; axis++)
            number = number * old.shape[axis] + old_indices[axis];
        model->elements[i] = old.elements[number];
    }
}

/* Each of these four also tries the nearest requests that must be refused. */

static void take_window(struct random_graph *graph, struct model *model, struct mapping *mapping)
{
    const struct rt_tensor old = model->view;
    for (uint32_t axis = 0; axis < model->rank; axis++) {
        mapping->origin[axis] = random_below(graph, model->shape[axis]);
        mapping->shape[axis] = 1 + random_below(graph, model->shape[axis] - mapping->origin[axis]);
    }
    remap(model, mapping, rt_tensor_window(&old, mapping->origin, mapping->shape));
    uint32_t axis = random_below(graph, model->rank);
    mapping->shape[axis] =
        random_one_in(graph, 2) ? 0 : old.shape[axis] - mapping->origin[axis] + 1;
    require_refused(rt_tensor_window(&old, mapping->origin, mapping->shape));
}

static void take_slice(struct random_graph *graph, struct model *model, struct mapping *mapping)
{
    const struct rt_tensor old = model->view;
    uint32_t axis = random_below(graph, model->rank), length = model->shape[axis];
    uint32_t begin = mapping->origin[axis] = random_below(graph, length);
    uint32_t end = begin + 1 + random_below(graph, length - begin);
    uint32_t step = mapping->step[axis] = 1 + random_below(graph, 3);
    mapping->shape[axis] = (end - begin + step - 1) / step;
    remap(model, mapping, rt_tensor_slice(&old, axis, begin, end, step));
    model->is_box &= step == 1;
    require_refused(rt_tensor_slice(&old, model->rank, 0, 1, 1));
    require_refused(rt_tensor_slice(&old, axis, begin, begin, step));
    require_refused(rt_tensor_slice(&old, axis, begin, length + 1, step));
    require_refused(rt_tensor_slice(&old, axis, begin, end, 0));
    if (old.strides[axis] > 1)
        require_refused(rt_tensor_slice(&old, axis, begin, end, UINT32_MAX));
}

static void swap_axes(struct random_graph *graph, struct model *model, struct mapping *mapping)
{
    const struct rt_tensor old = model->view;
    uint32_t first = random_below(graph, model->rank), second = random_below(graph, model->rank);
    mapping->source[first] = second;
    mapping->source[second] = first;
    mapping->shape[first] = model->shape[second];
    mapping->shape[second] = model->shape[first];
    remap(model, mapping, rt_tensor_transpose(&old, first, second));
    model->is_box &= first == second;
    require_refused(rt_tensor_transpose(&old, first, model->rank));
    require_refused(rt_tensor_transpose(&old, model->rank, second));
    mapping->source[first] = first == second ? model->rank : first;
    require_refused(rt_tensor_permute(&old, mapping->source));
}

static void flatten(struct model *model)
{
    const struct rt_tensor old = model->view;
    struct rt_tensor flat = rt_tensor_reshape(&old, 1, &model->count);
    require_refused(rt_tensor_reshape(&old, 1, (uint32_t[]){model->count + 1}));
    for (uint32_t i = 1; i < model->count; i++) {
        if (model->elements[i] != model->elements[0] + i) {
            require_refused(flat);
            return;
        }
    }
    model->view = flat;
    model->rank = 1;
    model->shape[0] = model->count;
    model->is_box = false;
}

/* Moves a window along the buffer, so that it may run over the edge of the grid. */
static void shift(struct model *model, const struct model *whole)
{
    for (uint32_t i = 0; i < model->count; i++)
        if (model->elements[i] + 1 == whole->count)
            return;
    for (uint32_t i = 0; i < model->count; i++)
        model->elements[i]++;
    model->view.offset++;
    model->is_box = false;
}

static struct model make_view(struct random_graph *graph, const struct model *whole)
{
    struct model model = *whole;
    for (uint32_t left = RANDOM_PICK(graph, uint32_t, 1, 1, 1, 2, 3); left > 0; left--) {
        struct mapping mapping = {.source = {0, 1, 2, 3, 4}, .step = {1, 1, 1, 1, 1}};
        for (uint32_t axis = 0; axis < model.rank; axis++)
            mapping.shape[axis] = model.shape[axis];
        uint32_t way = random_below(graph, 8);
        model.view.manual_dep = way < 6;
        if (way < 4)
            take_window(graph, &model, &mapping);
        else if (way == 4)
            take_slice(graph, &model, &mapping);
        else if (way == 5)
            swap_axes(graph, &model, &mapping);
        else if (way == 6)
            flatten(&model);
        if (random_one_in(graph, 6))
            shift(&model, whole);
        check_view(graph, &model, type_bytes[whole->view.type]);
    }
    return model;
}

/* Some bytes of the same buffer, as a tensor of another type. */
static struct model make_bytes(struct random_graph *graph, const struct model *whole)
{
    uint32_t size = (uint32_t)whole->view.buffer_size, first = random_below(graph, size);
    struct model model = {whole->view, 1, .count = 1 + (first + 1 < size)};
    model.elements[0] = first;
    model.elements[1] = first + 1;
    model.view.type = RT_UINT8;
    model.view.rank = 1;
    model.view.offset = first;
    model.view.shape[0] = model.count;
    model.view.strides[0] = 1;
    return model;
}

struct footprint {
    bool touches[BYTES_MAX];
    uint32_t first, last;
};

static struct footprint footprint_of(const struct model *model)
{
    struct footprint print = {.first = BYTES_MAX};
    uint32_t bytes = type_bytes[model->view.type];
    for (uint32_t i = 0; i < model->count * bytes; i++) {
        uint32_t byte = model->elements[i / bytes] * bytes + i % bytes;
        print.touches[byte] = true;
        print.first = byte < print.first ? byte : print.first;
        print.last = byte > print.last ? byte : print.last;
    }
    return print;
}

static void check_overlap(const struct model *access, const struct model *written)
{
    const struct footprint a = footprint_of(access), w = footprint_of(written);
    bool shares = false, covers = true;
    for (uint32_t byte = w.first; byte <= w.last; byte++) {
        shares |= w.touches[byte] && a.touches[byte];
        covers &= !w.touches[byte] || a.touches[byte];
    }
    enum rt_overlap truth = covers ? RT_COVERED : shares ? RT_OVERLAP : RT_DISJOINT;
    enum rt_overlap answer = rt_tensor_overlap(&access->view, &written->view);
    bool exact = (access->is_box && written->is_box) || a.last < w.first || w.last < a.first;
    require(answer == truth || (answer == RT_OVERLAP && !exact), "the overlap of two views");

    struct rt_tensor other = access->view;
    other.version++;
    require(rt_tensor_overlap(&other, &written->view) == RT_OVERLAP, "a newer version's overlap");
    other.buffer += BYTES_MAX;
    require(rt_tensor_overlap(&other, &written->view) == RT_DISJOINT, "two buffers' overlap");
}

static void check_bad_requests(const struct model *whole)
{
    const uint32_t ones[RT_RANK_MAX + 1] = {1, 1, 1, 1, 1, 1}, zeros[RT_RANK_MAX] = {0};
    const uint32_t most = UINT32_MAX;
    require_refused(rt_tensor_make(BUFFER, RT_INT8, 0, ones));
    require_refused(rt_tensor_make(BUFFER, RT_INT8, RT_RANK_MAX + 1, ones));
    require_refused(rt_tensor_make(BUFFER, RT_INT8, 1, NULL));
    require_refused(rt_tensor_make(BUFFER, RT_INT8, 1, zeros));
    require_refused(rt_tensor_make(BUFFER, RT_TYPE_COUNT, 1, ones));
    require_refused(rt_tensor_make(BUFFER, RT_INT8, 3, (uint32_t[]){1, 1 << 16, 1 << 16}));
    require_refused(rt_tensor_make(BUFFER, RT_INT64, 2, (uint32_t[]){most, most}));
    require(rt_tensor_make(BUFFER, RT_INT8, 2, (uint32_t[]){2, most}).rank == 2,
            "the longest stride is refused");
    require_refused(rt_tensor_window(NULL, zeros, ones));
    require_refused(rt_tensor_window(&whole->view, NULL, ones));
    require_refused(rt_tensor_window(&whole->view, zeros, NULL));
    require_refused(rt_tensor_transpose(NULL, 0, 0));
    require_refused(rt_tensor_permute(&whole->view, NULL));
    require_refused(rt_tensor_reshape(NULL, 1, ones));
    require(rt_tensor_element_count(NULL) == 0 && !rt_tensor_element_address(NULL, zeros) &&
                !rt_tensor_element_address(&whole->view, NULL),
            "a null pointer gives a count or an address");

    struct rt_tensor broken[] = {whole->view, whole->view, whole->view, whole->view};
    broken[0].offset = 1;
    broken[1].shape[0] = 0;
    broken[2].type = RT_TYPE_COUNT;
    broken[3].rank = RT_RANK_MAX + 1;
    for (uint32_t i = 0; i < COUNT_OF(broken); i++)
        require(!rt_tensor_is_valid(&broken[i]), "a malformed tensor is called valid");
}

void random_check_views(struct random_graph *graph)
{
    struct model whole;
    for (uint32_t pair = 0; pair < PAIRS; pair++) {
        workload_compute(RANDOM_STEP_NS);
        whole = make_whole(graph);
        struct model one = make_view(graph, &whole);
        struct model other = (random_one_in(graph, 6) ? make_bytes : make_view)(graph, &whole);
        check_overlap(&one, &other);
        check_overlap(&other, &one);
    }
    check_bad_requests(&whole);
}
