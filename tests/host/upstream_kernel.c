/* Kernels in upstream's calling convention, and their tasks, for all three ports. They find each
 * field by its offset, written out here again, and use none of the adapter's structures. */
#include "upstream_kernel.h"

#undef NDEBUG
#include <assert.h>

#define FIELD(type, address, offset) (*(type *)((uintptr_t)(address) + (offset)))

enum { BLOCKS = 3, INTS_PER_LINE = 16, LINES = BLOCKS * RT_LANES, MARK = 100 };

static void check_window(int64_t tensor)
{
    assert((uint64_t)tensor % 64 == 0);
    assert(FIELD(uint64_t, tensor, 8) == UPSTREAM_TEST_BYTES);
    assert(FIELD(uint64_t, tensor, 16) == UINT64_MAX);           /* no creator */
    assert(FIELD(uint64_t, tensor, 24) == INTS_PER_LINE + 2);    /* the offset */
    assert(FIELD(uint32_t, tensor, 32) == 7);                    /* the version */
    assert(FIELD(uint32_t, tensor, 36) == 2);                    /* the rank */
    assert(FIELD(uint8_t, tensor, 40) == 2);                     /* INT32 */
    assert(FIELD(bool, tensor, 41) && !FIELD(bool, tensor, 42)); /* manual_dep, and not dense */
    assert(FIELD(uint32_t, tensor, 44) == 3 && FIELD(uint32_t, tensor, 48) == 4);
    assert(FIELD(uint64_t, tensor, 64) == 2 * INTS_PER_LINE + 4); /* the extent */
    assert(FIELD(uint32_t, tensor, 72) == INTS_PER_LINE && FIELD(uint32_t, tensor, 76) == 1);
}

static void mark_line(const int64_t *args, int32_t lane)
{
    assert(FIELD(bool, args[0], 42));
    check_window(args[1]);
    assert(FIELD(int32_t, args[48], 4) == BLOCKS);
    int32_t line = FIELD(int32_t, args[48], 0) * RT_LANES + lane;
    int32_t *word = FIELD(int32_t *, args[0], 0) + (size_t)line * INTS_PER_LINE;
    *word = (int32_t)args[2] + line;
    port_core_write_back(word, sizeof *word);
}

void upstream_cube_kernel(int64_t *args)
{
    mark_line(args, 0);
}

void upstream_vector_kernel(int64_t *args)
{
    mark_line(args, 1 + FIELD(int32_t, args[49], 0));
}

void upstream_test_orchestrate(struct rt_orchestrator *rt, void *buffer)
{
    struct rt_tensor lines =
        rt_tensor_make((uintptr_t)buffer, RT_INT32, 2, (uint32_t[]){LINES, INTS_PER_LINE});
    struct rt_tensor window = rt_tensor_window(&lines, (uint32_t[]){1, 2}, (uint32_t[]){3, 4});
    window.version = 7;
    window.manual_dep = true;
    struct rt_arg args[] = {rt_inout(&lines), rt_no_dep(&window)};
    rt_submit(rt, &(struct rt_task){RT_MIX(UPSTREAM_CUBE, UPSTREAM_VECTOR, UPSTREAM_VECTOR),
                                    .block_count = BLOCKS, .args = args, .arg_count = 2,
                                    .scalars = (uint64_t[]){MARK}, .scalar_count = 1});
    for (uint32_t line = 0; line < LINES; line++)
        if (rt_get_tensor_data(rt, &lines, (uint32_t[]){line, 0}) != MARK + line)
            rt_report_fatal(rt, RT_ERROR_EXPLICIT_ORCH_FATAL, "a line has the wrong mark");
}
