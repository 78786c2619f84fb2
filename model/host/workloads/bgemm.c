/* C += A * B for each batch, on tiles. Each tile of C is a chain of MIX tasks in its own scope. */
#include "host/settings.h"
#include "host/workloads/stock.h"

enum { GEMM, TILE_ADD };
enum { GRID = 4, TILE = 64, SIDE = GRID * TILE };
enum { GEMM_NS = 3000, TILE_ADD_NS = 2000 }; /* estimates */

static struct rt_tensor tile_of(const struct rt_tensor *matrices, uint32_t batch, uint32_t row,
                                uint32_t column)
{
    return rt_tensor_window(matrices, (uint32_t[]){batch * SIDE + row * TILE, column * TILE},
                            (uint32_t[]){TILE, TILE});
}

static void orchestrate(struct rt_orchestrator *rt, const struct rt_inputs *inputs)
{
    (void)inputs;
    stock_kernel(GEMM, "gemm", GEMM_NS);
    stock_kernel(TILE_ADD, "tile_add", TILE_ADD_NS);
    uint32_t batches = (uint32_t)setting(HOST_OPTION_BATCHES);
    struct rt_tensor a = stock_external("A", RT_FLOAT32, batches * SIDE, SIDE);
    struct rt_tensor b = stock_external("B", RT_FLOAT32, batches * SIDE, SIDE);
    struct rt_tensor c = stock_external("C", RT_FLOAT32, batches * SIDE, SIDE);

    for (uint32_t chain = 0; chain < batches * GRID * GRID; chain++) {
        uint32_t batch = chain / (GRID * GRID);
        uint32_t row = chain / GRID % GRID;
        uint32_t column = chain % GRID;
        struct rt_tensor sum = tile_of(&c, batch, row, column);
        rt_scope_begin(rt, RT_SCOPE_AUTO);
        for (uint32_t k = 0; k < GRID; k++) {
            struct rt_tensor left = tile_of(&a, batch, row, k);
            struct rt_tensor right = tile_of(&b, batch, k, column);
            rt_submit(rt,
                      &(struct rt_task){RT_MIX(GEMM, TILE_ADD, TILE_ADD),
                                        ARGS(rt_input(&left), rt_input(&right), rt_inout(&sum))});
        }
        rt_scope_end(rt);
    }
}

const struct workload bgemm_workload = {"bgemm", .orchestrate = orchestrate};
