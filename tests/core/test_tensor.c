/* Views and the overlap rules, against sets of elements. */
#include "core/tensor.h"
#include "testing.h"

enum { BUFFER = 0x1000, TRIALS = 20000 };
#define SHAPE(...) ((const uint32_t[]){__VA_ARGS__})

/* 60 elements, so that a set of them is one word. */
static struct rt_tensor whole(void)
{
    return rt_tensor_make(BUFFER, RT_FLOAT32, 3, SHAPE(3, 4, 5));
}

static uint64_t elements_of(const struct rt_tensor *tensor)
{
    uint64_t set = 0;
    for (uint64_t number = 0; number < rt_tensor_element_count(tensor); number++) {
        uint64_t rest = number;
        uint64_t element = tensor->offset;
        for (uint32_t axis = 0; axis < tensor->rank; axis++) {
            element += rest % tensor->shape[axis] * tensor->strides[axis];
            rest /= tensor->shape[axis];
        }
        assert_in_range(element, 0, 59);
        set |= (uint64_t)1 << element;
    }
    return set;
}

static struct rt_tensor random_window(const struct rt_tensor *tensor)
{
    uint32_t origin[RT_RANK_MAX];
    uint32_t shape[RT_RANK_MAX];
    for (uint32_t axis = 0; axis < tensor->rank; axis++) {
        origin[axis] = random_below(tensor->shape[axis]);
        shape[axis] = 1 + random_below(tensor->shape[axis] - origin[axis]);
    }
    return rt_tensor_window(tensor, origin, shape);
}

static struct rt_tensor random_view(void)
{
    struct rt_tensor view = whole();
    switch (random_below(6)) {
    case 0:
        view = rt_tensor_reshape(&view, 2, SHAPE(6, 10));
        break;
    case 1:
        view = rt_tensor_transpose(&view, random_below(3), random_below(3));
        break;
    case 2:
        view = rt_tensor_slice(&view, random_below(3), random_below(2), 3, 2);
        break;
    case 3: /* rows that run over the grid's edge */
        view = rt_tensor_window(&view, SHAPE(0, 0, 0), SHAPE(2, 4, 5));
        view.offset = random_below(20);
        break;
    default:
        break;
    }
    return random_window(&view);
}

static void overlap_never_misses_a_shared_element(void **state)
{
    (void)state;
    uint32_t answers[RT_COVERED + 1] = {0};
    for (int trial = 0; trial < TRIALS; trial++) {
        struct rt_tensor access = random_view();
        struct rt_tensor written = random_view();
        assert_true(rt_tensor_is_valid(&access));
        enum rt_overlap answer = rt_tensor_overlap(&access, &written);
        answers[answer]++;
        if (answer == RT_DISJOINT)
            assert_int_equal(elements_of(&access) & elements_of(&written), 0);
        if (answer == RT_COVERED)
            assert_int_equal(elements_of(&written) & ~elements_of(&access), 0);
    }
    for (int answer = 0; answer <= RT_COVERED; answer++)
        assert_true(answers[answer] > 50);
}

static void overlap_of_windows_is_exact(void **state)
{
    (void)state;
    struct rt_tensor tensor = whole();
    for (int trial = 0; trial < TRIALS; trial++) {
        struct rt_tensor access = random_window(&tensor);
        struct rt_tensor written = random_window(&tensor);
        uint64_t shared = elements_of(&access) & elements_of(&written);
        enum rt_overlap expected = shared == elements_of(&written) ? RT_COVERED : RT_OVERLAP;
        assert_int_equal(rt_tensor_overlap(&access, &written), shared ? expected : RT_DISJOINT);
    }
}

static void version_buffer_and_type_come_before_boxes(void **state)
{
    (void)state;
    struct rt_tensor tensor = whole();
    struct rt_tensor first = rt_tensor_slice(&tensor, 0, 0, 1, 1);
    struct rt_tensor last = rt_tensor_slice(&tensor, 0, 2, 3, 1);
    last.version = 1;
    assert_int_equal(rt_tensor_overlap(&last, &first), RT_OVERLAP);
    assert_int_equal(rt_tensor_overlap(&first, &last), RT_DISJOINT);

    struct rt_tensor bytes = rt_tensor_make(BUFFER, RT_UINT8, 1, SHAPE(240));
    struct rt_tensor last_byte = rt_tensor_slice(&bytes, 0, 79, 80, 1);
    struct rt_tensor next_byte = rt_tensor_slice(&bytes, 0, 80, 81, 1);
    assert_int_equal(rt_tensor_overlap(&last_byte, &first), RT_OVERLAP);
    assert_int_equal(rt_tensor_overlap(&next_byte, &first), RT_DISJOINT);

    first.buffer += 4;
    assert_int_equal(rt_tensor_overlap(&tensor, &first), RT_DISJOINT);
}

static void views_address_the_right_element(void **state)
{
    (void)state;
    struct rt_tensor tensor = whole();
    tensor.creator = 7;
    tensor.manual_dep = true;
    const uint64_t element = BUFFER + 4 * (2 * 20 + 1 * 5 + 3);
    struct rt_tensor window = rt_tensor_window(&tensor, SHAPE(1, 1, 1), SHAPE(2, 2, 3));
    struct rt_tensor slice = rt_tensor_slice(&tensor, 2, 1, 5, 2);
    struct rt_tensor permuted = rt_tensor_permute(&tensor, SHAPE(2, 0, 1));
    struct rt_tensor flat = rt_tensor_reshape(&tensor, 1, SHAPE(60));
    assert_int_equal(rt_tensor_element_address(&window, SHAPE(1, 0, 2)), element);
    assert_int_equal(rt_tensor_element_address(&slice, SHAPE(2, 1, 1)), element);
    assert_int_equal(rt_tensor_element_address(&permuted, SHAPE(3, 2, 1)), element);
    assert_int_equal(rt_tensor_element_address(&flat, SHAPE(48)), element);
    assert_int_equal(rt_tensor_element_address(&slice, SHAPE(2, 1, 2)), 0);
    assert_int_equal(window.creator, 7);
    assert_int_equal(flat.creator, 7);
    assert_false(window.manual_dep);
}

static void bad_requests_give_invalid_tensors(void **state)
{
    (void)state;
    struct rt_tensor tensor = whole();
    struct rt_tensor transposed = rt_tensor_transpose(&tensor, 0, 1);
    struct rt_tensor beyond = tensor;
    beyond.offset = 1;
    struct rt_tensor wrapping = tensor;
    wrapping.offset = UINT64_MAX - 10;
    const struct rt_tensor bad[] = {
        beyond,
        wrapping,
        rt_tensor_make(BUFFER, RT_FLOAT32, 6, SHAPE(1, 1, 1, 1, 1, 1)),
        rt_tensor_make(BUFFER, RT_FLOAT32, 2, SHAPE(1, 0)),
        rt_tensor_make(BUFFER, RT_TYPE_COUNT, 1, SHAPE(1)),
        rt_tensor_make(BUFFER, RT_INT64, 2, SHAPE(UINT32_MAX, UINT32_MAX)),
        rt_tensor_window(&tensor, SHAPE(1, 0, 0), SHAPE(UINT32_MAX, 1, 1)),
        rt_tensor_window(NULL, SHAPE(0), SHAPE(1)),
        rt_tensor_slice(&tensor, 3, 0, 1, 1),
        rt_tensor_slice(&tensor, 0, 0, 1, 0),
        rt_tensor_transpose(&tensor, 0, 3),
        rt_tensor_permute(&tensor, SHAPE(0, 0, 1)),
        rt_tensor_reshape(&tensor, 1, SHAPE(59)),
        rt_tensor_reshape(&transposed, 1, SHAPE(60)),
    };
    for (size_t i = 0; i < sizeof bad / sizeof bad[0]; i++)
        assert_false(rt_tensor_is_valid(&bad[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overlap_never_misses_a_shared_element),
        cmocka_unit_test(overlap_of_windows_is_exact),
        cmocka_unit_test(version_buffer_and_type_come_before_boxes),
        cmocka_unit_test(views_address_the_right_element),
        cmocka_unit_test(bad_requests_give_invalid_tensors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
