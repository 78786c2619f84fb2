/* Chains of MIX tasks of many blocks, which all update one tensor. */
#include "host/workloads/stock.h"

enum { CUBE, VECTOR_0, VECTOR_1 };
enum { KERNEL_NS = 2000 /* an estimate */, ROWS = 282, COLUMNS = 16 };

static struct rt_tensor begin_chain(void)
{
    stock_kernel(CUBE, "spmd_aic", KERNEL_NS);
    stock_kernel(VECTOR_0, "spmd_aiv0", KERNEL_NS);
    stock_kernel(VECTOR_1, "spmd_aiv1", KERNEL_NS);
    return stock_external("output", RT_FLOAT32, ROWS, COLUMNS);
}

static void extend_chain(struct rt_orchestrator *rt, struct rt_tensor *output, uint32_t blocks,
                         bool sync_start)
{
    rt_submit(rt, &(struct rt_task){RT_MIX(CUBE, VECTOR_0, VECTOR_1), ARGS(rt_inout(output)),
                                    .block_count = blocks ? blocks : 1, .sync_start = sync_start});
}

static void orchestrate_multiblock(struct rt_orchestrator *rt, const struct rt_inputs *inputs)
{
    (void)inputs;
    static const uint32_t blocks[] = {2, 8, 12, 24, 48};
    struct rt_tensor output = begin_chain();
    for (uint32_t i = 0; i < COUNT_OF(blocks); i++)
        extend_chain(rt, &output, blocks[i], false);
}

static void orchestrate_sync_start(struct rt_orchestrator *rt, const struct rt_inputs *inputs)
{
    (void)inputs;
    uint32_t clusters = rt_available_cluster_count(rt);
    struct rt_tensor output = begin_chain();
    extend_chain(rt, &output, clusters / 12, true);
    extend_chain(rt, &output, clusters / 3, true);
    extend_chain(rt, &output, clusters / 12, false);
    extend_chain(rt, &output, clusters / 2, true);
}

const struct workload spmd_multiblock_mix_workload = {"spmd-multiblock-mix",
                                                      .orchestrate = orchestrate_multiblock};
const struct workload spmd_sync_start_workload = {"spmd-sync-start",
                                                  .orchestrate = orchestrate_sync_start};
