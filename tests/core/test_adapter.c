/* The adapter's types and conditions. tests/host/upstream_kernel.c checks its tensors. */
#include "core/adapter.h"
#include "testing.h"

#define FIELD(type, address, offset) (*(type *)((uintptr_t)(address) + (offset)))

enum { ADDRESS = 0x1000, VALUE = 5, TASK = 42 };

static struct {
    uint32_t kind, count, error;
    uint64_t post;
} wanted;
static struct rt_conditions conditions;

void port_core_write_back(const volatile void *address, size_t size)
{
    (void)address, (void)size;
}

void port_core_barrier(void)
{
}

static void register_conditions(int64_t *args)
{
    assert_int_equal(FIELD(uint64_t, args[49], 8), 11);
    assert_int_equal(FIELD(uint64_t, args[49], 16), 12);
    assert_int_equal(FIELD(uint32_t, args[48], 32), 64);
    assert_int_equal(FIELD(uint64_t, args[48], 40), TASK);
    assert_int_equal(*FIELD(uint32_t *, args[48], 8), 0);
    for (size_t i = 0; i < 64; i++) {
        char *entry = FIELD(char *, args[48], 24) + 32 * i;
        FIELD(uint64_t, entry, 0) = ADDRESS + 4 * i;
        FIELD(uint64_t, entry, 8) = wanted.post;
        FIELD(uint32_t, entry, 16) = VALUE;
        FIELD(uint32_t, entry, 24) = wanted.kind;
    }
    *FIELD(uint32_t *, args[48], 8) = wanted.count;
    *FIELD(uint32_t *, args[48], 16) = wanted.error;
}

/* Gives the call's error. */
static uint32_t call(uint32_t kind, uint32_t count, uint64_t post)
{
    static struct rt_adapter adapter;
    wanted.kind = kind, wanted.count = count, wanted.post = post;
    conditions = (struct rt_conditions){0};
    rt_adapter_call(
        &adapter,
        &(struct rt_call){&(struct rt_arguments){.task = TASK}, .conditions = &conditions},
        register_conditions, (uint64_t[]){11, 12});
    return conditions.error;
}

static void counters_and_sdma_posts_become_conditions(void **state)
{
    (void)state;
    assert_int_equal(call(0, 64, 0), RT_OK);
    assert_int_equal(conditions.count, 64);
    assert_int_equal(conditions.list[63].address, ADDRESS + 4 * 63);
    assert_int_equal(conditions.list[63].value, VALUE);
    assert_int_equal(call(1, 1, 9), RT_OK);
    assert_int_equal(conditions.list[0].kind, RT_CONDITION_COUNTER);
    assert_int_equal(conditions.list[0].value, 9);
}

static void what_cannot_be_awaited_is_an_error(void **state)
{
    (void)state;
    assert_int_equal(call(1, 1, 0), RT_ERROR_ASYNC_COMPLETION_INVALID);
    assert_int_equal(call(1, 1, UINT64_C(1) << 32), RT_ERROR_ASYNC_COMPLETION_INVALID);
    assert_int_equal(call(2, 1, 9), RT_ERROR_ASYNC_COMPLETION_INVALID);
    assert_int_equal(call(0, 65, 0), RT_ERROR_ASYNC_WAIT_OVERFLOW);
    wanted.error = RT_ERROR_ASYNC_REGISTRATION_FAILED;
    assert_int_equal(call(0, 0, 0), RT_ERROR_ASYNC_REGISTRATION_FAILED);
    wanted.error = RT_OK;
}

static void types_get_upstreams_numbers(void **state)
{
    (void)state;
    static const uint8_t in_upstreams_order[RT_TYPE_COUNT] = {
        RT_FLOAT32, RT_FLOAT16,  RT_INT32,     RT_INT16,   RT_INT8,
        RT_UINT8,   RT_BFLOAT16, RT_INT64,     RT_UINT64,  RT_UINT16,
        RT_UINT32,  RT_BOOL,     RT_FP8E4M3FN, RT_FP8E8M0, RT_FP4E2M1};
    for (size_t number = 0; number < RT_TYPE_COUNT; number++)
        assert_int_equal(rt_upstream_type(in_upstreams_order[number]), number);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counters_and_sdma_posts_become_conditions),
        cmocka_unit_test(what_cannot_be_awaited_is_an_error),
        cmocka_unit_test(types_get_upstreams_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
