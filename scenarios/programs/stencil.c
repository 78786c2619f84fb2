/* An orchestration function: steps of a one-dimensional stencil over the tiles of two arrays.
 *
 * Each step reads one array, with one element more on each side, and writes the other. With
 * -DMANUAL_SCOPES=1 the runtime derives no edges, and the function forgets to give any. */
#include <host/workload.h>

#ifndef MANUAL_SCOPES
#define MANUAL_SCOPES 0
#endif

enum { SMOOTH };
enum { TILES = 4, TILE_LENGTH = 256, LENGTH = TILES * TILE_LENGTH, STEPS = 3 };

static struct rt_tensor make_array(const char *name)
{
    void *buffer = workload_buffer(name, LENGTH * sizeof(float));
    return rt_tensor_make((uintptr_t)buffer, RT_FLOAT32, 1, (uint32_t[]){LENGTH});
}

static void submit_tile(struct rt_orchestrator *rt, const struct rt_tensor *from,
                        const struct rt_tensor *to, uint32_t tile)
{
    uint32_t begin = tile * TILE_LENGTH;
    uint32_t end = begin + TILE_LENGTH;
    struct rt_tensor input = rt_tensor_slice(from, 0, begin - (begin > 0), end + (end < LENGTH), 1);
    struct rt_tensor output = rt_tensor_slice(to, 0, begin, end, 1);
    struct rt_arg args[] = {rt_input(&input), rt_inout(&output)};
    rt_submit(rt, &(struct rt_task){.kernels = RT_AIV(SMOOTH), .args = args, .arg_count = 2});
}

void aicpu_orchestration_entry(struct rt_orchestrator *rt, const struct rt_inputs *inputs)
{
    (void)inputs;
    workload_declare_kernel(
        SMOOTH, &(struct workload_kernel){"smooth", .duration_ns = 20000, .spread_ns = 15000});
    struct rt_tensor arrays[] = {make_array("even"), make_array("odd")};
    for (uint32_t step = 0; step < STEPS; step++) {
        rt_scope_begin(rt, MANUAL_SCOPES ? RT_SCOPE_MANUAL : RT_SCOPE_AUTO);
        for (uint32_t tile = 0; tile < TILES; tile++)
            submit_tile(rt, &arrays[step % 2], &arrays[(step + 1) % 2], tile);
        rt_scope_end(rt);
    }
}
