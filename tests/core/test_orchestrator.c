/* The orchestrator by itself, with no scheduler: what it refuses, and where it puts tasks. */
#include <sys/mman.h>

#include "core/cores.h"
#include "core/orchestrator.h"
#include "testing.h"

#define ARGS(...)                                                                                  \
    .args = (struct rt_arg[]){__VA_ARGS__},                                                        \
    .arg_count = sizeof((struct rt_arg[]){__VA_ARGS__}) / sizeof(struct rt_arg)

static _Alignas(RT_HEAP_ALIGNMENT) char heaps[RT_RINGS][4 * RT_HEAP_ALIGNMENT];
static int32_t words[4];
static struct rt_tensor tensor, output;
static const uint32_t origin[] = {0};

/* Gives the orchestrator's error code. */
static int32_t run(rt_orchestration *orchestration, uint64_t scalar)
{
    struct rt_launch launch = {.config = rt_config_default(),
                               .orchestration = orchestration,
                               .inputs = {.scalars = &scalar, .scalar_count = 1}};
    for (uint32_t ring = 0; ring < RT_RINGS; ring++) {
        launch.config.rings[ring] = (struct rt_ring_config){8, 4, sizeof heaps[ring]};
        launch.heaps[ring] = (uintptr_t)heaps[ring];
    }
    assert_null(rt_config_problem(&launch.config));
    size_t size = rt_memory_size(&launch.config);
    struct rt_runtime *runtime =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(runtime, MAP_FAILED);
    tensor = rt_tensor_make((uintptr_t)words, RT_INT32, 1, (uint32_t[]){4});
    output = rt_tensor_make(0, RT_INT32, 1, (uint32_t[]){4});
    rt_lay_out(runtime, &launch);
    rt_orchestrate(runtime->orchestrator);
    munmap(runtime, size);
    return launch.result.orch_error_code;
}

static void assert_harmless(struct rt_orchestrator *rt)
{
    assert_true(rt_is_fatal(rt));
    output.buffer = 1;
    words[0] = 1;
    rt_scope_end(rt);
    rt_scope_begin(rt, RT_SCOPE_AUTO);
    assert_int_equal(rt_submit(rt, &(struct rt_task){RT_AIC(0), ARGS(rt_output(&output))}),
                     RT_NO_TASK);
    assert_int_equal(output.buffer, 0);
    assert_int_equal(rt_alloc_tensors(rt, (struct rt_arg[]){rt_output(&output)}, 1), RT_NO_TASK);
    rt_set_tensor_data(rt, &tensor, origin, 2);
    assert_int_equal(words[0], 1);
    assert_int_equal(rt_get_tensor_data(rt, &tensor, origin), 0);
    rt_report_fatal(rt, 77, NULL);
}

enum { BAD_TASKS = 15 };

static void submit_bad_task(struct rt_orchestrator *rt, const struct rt_inputs *inputs)
{
    struct rt_tensor orphan = tensor;
    orphan.creator = 0;
    const struct rt_task tasks[BAD_TASKS] = {
        {.kernels = RT_AIC(-2)},
        {.kernels = RT_AIV(RT_KERNELS_MAX)},
        {RT_AIC(0), .block_count = RT_BLOCKS_MAX + 1},
        {RT_AIC(0), .timing_tag = RT_TIMING_TAGS},
        {RT_AIC(0), .arg_count = 1},
        {RT_AIC(0), .args = (struct rt_arg[]){rt_input(&tensor)}, .arg_count = RT_TENSORS_MAX + 1},
        {RT_AIC(0), .scalar_count = 1},
        {RT_AIC(0), .scalars = inputs->scalars, .scalar_count = RT_SCALARS_MAX + 1},
        {RT_AIC(0), ARGS(rt_output(NULL))},
        {RT_AIC(0), ARGS(rt_argument(RT_NO_DEP + 1, &tensor))},
        {RT_AIC(0), ARGS(rt_input(&orphan))},
        {RT_AIC(0), .dependency_count = 1},
        {RT_AIC(0), .dependencies = &(struct rt_dependency){.task = RT_NO_TASK},
         .dependency_count = 1},
        {RT_AIC(0), .dependencies = &(struct rt_dependency){.task = 0}, .dependency_count = 1},
        {RT_AIC(0), .predicate = &(struct rt_predicate){&tensor, .indices = {4}}},
    };
    uint64_t which = inputs->scalars[0];
    assert_int_equal(rt_submit(rt, which < BAD_TASKS ? &tasks[which] : NULL), RT_NO_TASK);
    assert_harmless(rt);
}

enum { BAD_CALLS = 8 };

static void make_bad_call(struct rt_orchestrator *rt, const struct rt_inputs *inputs)
{
    switch (inputs->scalars[0]) {
    case 0:
        rt_alloc_tensors(rt, NULL, 0);
        break;
    case 1:
        rt_alloc_tensors(rt, (struct rt_arg[]){rt_input(&tensor)}, 1);
        break;
    case 2:
        rt_scope_end(rt);
        break;
    case 3:
        rt_scope_begin(rt, RT_SCOPE_MANUAL);
        rt_scope_begin(rt, RT_SCOPE_AUTO);
        break;
    case 4:
        for (int depth = 1; depth < RT_SCOPE_DEPTH_MAX; depth++)
            rt_scope_begin(rt, RT_SCOPE_AUTO);
        assert_false(rt_is_fatal(rt));
        rt_scope_begin(rt, RT_SCOPE_AUTO);
        break;
    case 5:
        rt_get_tensor_data(rt, &tensor, (uint32_t[]){4});
        break;
    case 6:
        rt_get_tensor_data(rt, &tensor, NULL);
        break;
    default:
        rt_set_tensor_data(rt, NULL, origin, 0);
    }
    assert_harmless(rt);
}

static void bad_input_is_one_fatal_error(void **state)
{
    for (uint64_t which = 0; which <= BAD_TASKS; which++)
        assert_int_equal(run(submit_bad_task, which), RT_ERROR_INVALID_ARGS);
    for (uint64_t which = 0; which < BAD_CALLS; which++)
        assert_int_equal(run(make_bad_call, which), RT_ERROR_INVALID_ARGS);
}

static void report_code(struct rt_orchestrator *rt, const struct rt_inputs *inputs)
{
    rt_report_fatal(rt, (int32_t)inputs->scalars[0], "given up");
    assert_harmless(rt);
}

static void a_fatal_code_is_never_zero(void **state)
{
    assert_int_equal(run(report_code, 42), 42);
    assert_int_equal(run(report_code, 0), RT_ERROR_EXPLICIT_ORCH_FATAL);
}

static void allocate_in_scopes(struct rt_orchestrator *rt, const struct rt_inputs *inputs)
{
    assert_int_equal(rt_get_tensor_data(rt, &output, origin), 0); /* it has no buffer yet */
    const uint64_t ids[] = {0, 1ULL << 32, 2ULL << 32, 3ULL << 32, (3ULL << 32) + 1};
    for (uint32_t depth = 0; depth < 5; depth++) {
        struct rt_arg filled = {&output, RT_OUTPUT, .fill = true, .fill_value = 10 + depth};
        assert_int_equal(rt_alloc_tensors(rt, &filled, 1), ids[depth]);
        assert_int_equal(output.creator, ids[depth]);
        assert_int_equal(output.buffer_size, RT_HEAP_ALIGNMENT);
        assert_int_equal(output.buffer, (uintptr_t)heaps[RT_TASK_RING(ids[depth])] +
                                            RT_TASK_INDEX(ids[depth]) * RT_HEAP_ALIGNMENT);
        assert_int_equal(rt_get_tensor_data(rt, &output, (uint32_t[]){3}), 10 + depth);
        rt_scope_begin(rt, RT_SCOPE_AUTO);
    }
    /* An ended scope's slots and bytes come back, however often the ring wraps. */
    for (int depth = 5; depth > 0; depth--)
        rt_scope_end(rt);
    for (int turn = 0; turn < 100; turn++) {
        rt_scope_begin(rt, RT_SCOPE_AUTO);
        rt_alloc_tensors(rt, (struct rt_arg[]){rt_output(&output)}, 1);
        rt_scope_end(rt);
    }
}

static void scopes_choose_and_free_rings(void **state)
{
    assert_int_equal(run(allocate_in_scopes, 0), RT_OK);
}

static void places_are_lowest_first_and_fit_the_lanes(void **state)
{
    const struct rt_core_set busy = {{0x1, 0x2, 0x6}};
    struct rt_places aivs = rt_cores_find(0xF, busy, RT_LONE_AIV, 4);
    assert_int_equal(aivs.count, 4);
    assert_memory_equal(aivs.cores.lanes, ((uint64_t[]){0, 0xD, 0x1}), sizeof aivs.cores.lanes);
    struct rt_places pairs = rt_cores_find(0xF, busy, RT_LONE_AIC | RT_LONE_AIV, 4);
    assert_int_equal(pairs.count, 2);
    assert_memory_equal(pairs.cores.lanes, ((uint64_t[]){0xC, 0xC, 0}), sizeof pairs.cores.lanes);
    assert_int_equal(rt_cores_find(0x7, busy, 7, 1).count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_input_is_one_fatal_error),
        cmocka_unit_test(a_fatal_code_is_never_zero),
        cmocka_unit_test(scopes_choose_and_free_rings),
        cmocka_unit_test(places_are_lowest_first_and_fit_the_lanes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
