/* Tensors, their views and their elements in a written workload. */
#include "workload/compile/compiler.h"
#include "workload/record/submits.h"

#include <inttypes.h>
#include <string.h>

static uint32_t *generation_of(struct compiler *compiler, uint32_t slot)
{
    return &g_array_index(compiler->generations, uint32_t, slot);
}

static void take_slot(struct compiler *compiler, struct named_tensor *tensor)
{
    GArray *free_slots = compiler->free_slots;
    if (free_slots->len > 0) {
        tensor->slot = g_array_index(free_slots, uint32_t, free_slots->len - 1);
        g_array_set_size(free_slots, free_slots->len - 1);
    } else {
        tensor->slot = compiler->generations->len;
        g_array_set_size(compiler->generations, tensor->slot + 1);
    }
    tensor->generation = *generation_of(compiler, tensor->slot);
}

void release_slots(struct compiler *compiler, uint32_t kept_count)
{
    for (guint i = kept_count; i < compiler->held_slots->len; i++) {
        uint32_t slot = g_array_index(compiler->held_slots, uint32_t, i);
        ++*generation_of(compiler, slot);
        g_array_append_val(compiler->free_slots, slot);
    }
    g_array_set_size(compiler->held_slots, kept_count);
}

static void give_name(struct compiler *compiler, GHashTable *table,
                      const struct named_tensor *tensor)
{
    g_hash_table_insert(table, g_strdup(compiler->word->str), g_memdup2(tensor, sizeof *tensor));
}

static bool read_list(struct compiler *compiler, const struct xml_element *element,
                      const char *attribute, struct range allowed, uint32_t *list, uint8_t *count)
{
    struct scanner scanner = scan_attribute(compiler, element, attribute);
    *count = 0;
    do {
        int64_t value = 0;
        if (*count == RT_RANK_MAX) {
            problem_set(compiler->problem, NOWHERE, "a tensor has at most %d axes", RT_RANK_MAX);
            return xml_blame(element, attribute, compiler->problem);
        }
        if (!scan_bounded(&scanner, "an entry", allowed.min, allowed.max, &value))
            return xml_blame(element, attribute, compiler->problem);
        list[(*count)++] = (uint32_t)value;
    } while (scan_accept(&scanner, ","));
    return *scanner.next == '\0' || scan_expected(&scanner, "\",\"") ||
           xml_blame(element, attribute, compiler->problem);
}

/* The same for a list with an entry for each axis of the view. */
static bool read_axes(struct compiler *compiler, const struct xml_element *element,
                      const char *attribute, struct range allowed, uint8_t rank, uint32_t *list)
{
    uint8_t count;
    if (!read_list(compiler, element, attribute, allowed, list, &count))
        return false;
    if (count == rank)
        return true;
    problem_set(compiler->problem, NOWHERE, "needs one entry for each axis, %u in all", rank);
    return xml_blame(element, attribute, compiler->problem);
}

static bool read_type(struct compiler *compiler, const struct xml_element *element,
                      struct rt_tensor *tensor)
{
    int64_t type = tensor->type;
    if (!xml_keyword(element, "type", element_type_names, &type, compiler->problem))
        return false;
    tensor->type = (uint8_t)type;
    return true;
}

/* Gives the tensor the element's shape, and the strides of a dense row-major tensor. */
static bool read_shape(struct compiler *compiler, const struct xml_element *element,
                       struct rt_tensor *tensor, uint64_t *element_count)
{
    if (!read_list(compiler, element, "shape", RANGE(1, UINT32_MAX), tensor->shape, &tensor->rank))
        return false;
    *element_count = 1;
    for (uint32_t axis = tensor->rank; axis-- > 0;) {
        bool stride_fits = *element_count <= UINT32_MAX;
        tensor->strides[axis] = (uint32_t)*element_count;
        *element_count *= tensor->shape[axis];
        if (!stride_fits || *element_count > TENSOR_BYTES_MAX / rt_type_size(tensor->type)) {
            problem_set(compiler->problem, NOWHERE,
                        "a tensor holds at most %s, and a stride has 32 bits",
                        format_size(TENSOR_BYTES_MAX).text);
            return xml_blame(element, "shape", compiler->problem);
        }
    }
    return true;
}

static bool read_new_tensor(struct compiler *compiler, const struct xml_element *element,
                            struct named_tensor *tensor)
{
    *tensor = (struct named_tensor){.view.type = RT_FLOAT32, .line = element->place.line};
    uint64_t element_count;
    if (!read_type(compiler, element, &tensor->view) ||
        !read_shape(compiler, element, &tensor->view, &element_count))
        return false;
    tensor->view.buffer_size = element_count * rt_type_size(tensor->view.type);
    take_slot(compiler, tensor);
    return true;
}

static bool scan_tensor_name(struct compiler *compiler, struct scanner *scanner,
                             struct named_tensor *tensor)
{
    if (!scan_template(scanner, "[", compiler->word))
        return false;
    const struct named_tensor *found = g_hash_table_lookup(compiler->tensors, compiler->word->str);
    if (!found)
        return unknown_name(compiler, "tensor", compiler->tensors);
    if (found->generation != *generation_of(compiler, found->slot)) {
        problem_set(compiler->problem, NOWHERE, "the scope of \"%s\", made on line %u, has ended",
                    compiler->word->str, found->line);
        return problem_remedy(compiler->problem,
                              "make it in a scope that holds all its uses, such as by <allocate>");
    }
    *tensor = *found;
    return true;
}

/* INDEX, or BEGIN:END:STEP with any of the three left out. */
static bool scan_slice(struct scanner *scanner, struct rt_tensor *view, uint32_t axis)
{
    int64_t length = view->shape[axis], begin = 0, end = length, step = 1;
    if (!scan_peek(scanner, ":") && !scan_bounded(scanner, "an index", 0, length - 1, &begin))
        return false;
    if (!scan_accept(scanner, ":"))
        end = begin + 1;
    else if (!scan_peek(scanner, ":") && !scan_peek(scanner, ",") && !scan_peek(scanner, "]") &&
             !scan_bounded(scanner, "a slice's end", begin + 1, length, &end))
        return false;
    if (scan_accept(scanner, ":") && !scan_bounded(scanner, "a slice's step", 1,
                                                   UINT32_MAX / MAX(view->strides[axis], 1), &step))
        return false;
    view->offset += (uint64_t)begin * view->strides[axis];
    view->shape[axis] = (uint32_t)((end - begin + step - 1) / step);
    view->strides[axis] *= (uint32_t)step;
    return true;
}

static bool scan_slices(struct scanner *scanner, struct rt_tensor *view)
{
    if (!scan_accept(scanner, "["))
        return true;
    uint32_t axis = 0;
    do {
        if (axis == view->rank)
            return problem_set(scanner->problem, NOWHERE, "more indices than the tensor has axes");
        if (!scan_slice(scanner, view, axis++))
            return false;
    } while (scan_accept(scanner, ","));
    return scan_accept(scanner, "]") || scan_expected(scanner, "\"]\"");
}

static bool read_permutation(struct compiler *compiler, const struct xml_element *element,
                             struct rt_tensor *view)
{
    uint32_t axes[RT_RANK_MAX], seen = 0;
    if (!xml_string(element, "permute"))
        return true;
    if (!read_axes(compiler, element, "permute", RANGE(0, view->rank - 1), view->rank, axes))
        return false;
    struct rt_tensor before = *view;
    for (uint32_t axis = 0; axis < view->rank; axis++) {
        if (seen & 1U << axes[axis]) {
            problem_set(compiler->problem, NOWHERE, "names axis %u twice", axes[axis]);
            return xml_blame(element, "permute", compiler->problem);
        }
        seen |= 1U << axes[axis];
        view->shape[axis] = before.shape[axes[axis]];
        view->strides[axis] = before.strides[axes[axis]];
    }
    return true;
}

static bool read_geometry(struct compiler *compiler, const struct xml_element *element,
                          struct rt_tensor *view)
{
    int64_t offset = 0, version = view->version;
    uint64_t element_count;
    bool strided = xml_string(element, "strides") != NULL;
    if (xml_string(element, "shape") && !strided && !tensor_is_dense(view)) {
        problem_set(compiler->problem, NOWHERE, "only a dense view can be reshaped");
        problem_remedy(compiler->problem, "give strides as well");
        return xml_blame(element, "shape", compiler->problem);
    }
    if (!read_type(compiler, element, view) ||
        (xml_string(element, "shape") &&
         !(strided ? read_list(compiler, element, "shape", RANGE(1, UINT32_MAX), view->shape,
                               &view->rank)
                   : read_shape(compiler, element, view, &element_count))) ||
        (strided && !read_axes(compiler, element, "strides", RANGE(0, UINT32_MAX), view->rank,
                               view->strides)) ||
        !read_integer(compiler, element, "offset", RANGE(0, TENSOR_BYTES_MAX), &offset) ||
        !read_integer(compiler, element, "version", RANGE(0, UINT32_MAX), &version) ||
        !xml_switch(element, "manual-dep", &view->manual_dep, compiler->problem))
        return false;
    view->offset += (uint64_t)offset;
    view->version = (uint32_t)version;
    return tensor_reach_bytes(view) <= view->buffer_size ||
           problem_set(compiler->problem, element->place,
                       "<%s>: the view reaches past the end of its tensor, which has %" PRIu64
                       " bytes",
                       element->name, view->buffer_size);
}

static bool read_view(struct compiler *compiler, const struct xml_element *element,
                      struct named_tensor *tensor)
{
    struct scanner scanner = scan_attribute(compiler, element, "tensor");
    if (!scan_tensor_name(compiler, &scanner, tensor) || !scan_slices(&scanner, &tensor->view) ||
        !scan_end(&scanner))
        return xml_blame(element, "tensor", compiler->problem);
    return read_permutation(compiler, element, &tensor->view) &&
           read_geometry(compiler, element, &tensor->view);
}

static void emit_layout(struct compiler *compiler, const struct rt_tensor *view)
{
    emit(compiler, view->type);
    emit(compiler, view->rank);
    for (uint32_t axis = 0; axis < view->rank; axis++) {
        emit(compiler, view->shape[axis]);
        emit(compiler, view->strides[axis]);
    }
}

static void emit_view(struct compiler *compiler, const struct named_tensor *tensor)
{
    emit(compiler, tensor->slot);
    emit_layout(compiler, &tensor->view);
    emit(compiler, tensor->view.offset);
    emit(compiler, tensor->view.version);
    emit(compiler, tensor->view.manual_dep);
}

bool compile_tensor(struct compiler *compiler, const struct xml_element *element)
{
    struct named_tensor tensor;
    if (!read_new_tensor(compiler, element, &tensor) || !read_name(compiler, element))
        return false;
    const struct named_tensor *earlier =
        g_hash_table_lookup(compiler->tensors, compiler->word->str);
    if (earlier) {
        problem_set(compiler->problem, NOWHERE, "\"%s\" was already named on line %u",
                    compiler->word->str, earlier->line);
        problem_remedy(compiler->problem, "in a loop, put the index in the name: x{i}");
        return xml_blame(element, "name", compiler->problem);
    }
    give_name(compiler, compiler->tensors, &tensor);
    emit(compiler, SCRIPT_TENSOR);
    emit(compiler, tensor.slot);
    emit_text(compiler, compiler->word->str);
    emit_layout(compiler, &tensor.view);
    return true;
}

bool compile_view(struct compiler *compiler, const struct xml_element *element)
{
    struct named_tensor tensor = {0};
    if (!read_view(compiler, element, &tensor) || !read_name(compiler, element))
        return false;
    give_name(compiler, compiler->tensors, &tensor);
    return true;
}

static bool begin_argument(struct compiler *compiler, const struct xml_element *element)
{
    if (++compiler->argument_count > RT_TENSORS_MAX)
        return problem_set(compiler->problem, element->place, "a task takes at most %d tensors",
                           RT_TENSORS_MAX);
    enum rt_arg_kind kind = RT_INPUT;
    while (!xml_is(element, argument_kind_names[kind]))
        kind++;
    compiler->writes |= kind != RT_INPUT && kind != RT_NO_DEP;
    emit(compiler, SCRIPT_ARGUMENT);
    emit(compiler, kind);
    return true;
}

bool compile_argument(struct compiler *compiler, const struct xml_element *element)
{
    struct named_tensor tensor = {0};
    if (!begin_argument(compiler, element) || !read_view(compiler, element, &tensor))
        return false;
    emit_view(compiler, &tensor);
    return true;
}

bool compile_output(struct compiler *compiler, const struct xml_element *element)
{
    struct named_tensor tensor;
    int64_t fill = 0;
    if (!begin_argument(compiler, element) || !read_new_tensor(compiler, element, &tensor) ||
        !read_integer(compiler, element, "fill", RANGE(INT64_MIN, INT64_MAX), &fill))
        return false;
    if (xml_string(element, "name")) {
        if (!read_name(compiler, element))
            return false;
        if (g_hash_table_contains(compiler->new_tensors, compiler->word->str))
            return problem_set(compiler->problem, element->place,
                               "the task has two outputs named \"%s\"", compiler->word->str);
        give_name(compiler, compiler->new_tensors, &tensor);
    }
    g_array_append_val(compiler->held_slots, tensor.slot);
    emit(compiler, tensor.slot);
    emit_layout(compiler, &tensor.view);
    emit(compiler, xml_string(element, "fill") != NULL);
    emit(compiler, (uint64_t)fill);
    return true;
}

bool compile_element(struct compiler *compiler, struct scanner *scanner)
{
    struct named_tensor tensor = {0};
    if (!scan_tensor_name(compiler, scanner, &tensor))
        return false;
    emit_view(compiler, &tensor);
    for (uint32_t axis = 0; axis < tensor.view.rank; axis++) {
        int64_t index = 0;
        if (!scan_accept(scanner, axis == 0 ? "[" : ","))
            return scan_expected(scanner, "an index for each axis, in brackets,");
        if (!scan_bounded(scanner, "an index", 0, (int64_t)tensor.view.shape[axis] - 1, &index))
            return false;
        emit(compiler, (uint64_t)index);
    }
    return scan_accept(scanner, "]") || scan_expected(scanner, "\"]\"");
}

static bool compile_access(struct compiler *compiler, const struct xml_element *element,
                           const char *value_attribute, int64_t *value)
{
    struct scanner scanner = scan_attribute(compiler, element, "tensor");
    if (!compile_element(compiler, &scanner) || !scan_end(&scanner))
        return xml_blame(element, "tensor", compiler->problem);
    return read_integer(compiler, element, value_attribute, RANGE(INT64_MIN, INT64_MAX), value);
}

bool compile_read(struct compiler *compiler, const struct xml_element *element)
{
    int64_t expected = 0;
    emit(compiler, SCRIPT_READ);
    if (!compile_access(compiler, element, "expect", &expected))
        return false;
    emit(compiler, xml_string(element, "expect") != NULL);
    emit(compiler, (uint64_t)expected);
    emit_text(compiler, xml_string(element, "tensor"));
    return true;
}

bool compile_write(struct compiler *compiler, const struct xml_element *element)
{
    int64_t value = 0;
    emit(compiler, SCRIPT_WRITE);
    if (!compile_access(compiler, element, "value", &value))
        return false;
    emit(compiler, (uint64_t)value);
    return true;
}
