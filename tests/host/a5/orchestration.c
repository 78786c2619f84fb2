/* The library that register_window.c has the device load. */
#include "orchestration.h"

#include "../upstream_kernel.h"

/* Each link of the chain may be staged early, which rings the doorbell in the register's high half.
 * The sync-start task at the end needs every core. */
void aicpu_orchestration_entry(struct rt_orchestrator *rt, const struct rt_inputs *inputs)
{
    struct rt_arg update = rt_inout(&inputs->tensors[0]);
    for (uint64_t i = 1; i <= LINKS_OF_CHAIN; i++) {
        struct rt_task task = {RT_DUMMY,      .args = &update,   .arg_count = 1,
                               .scalars = &i, .scalar_count = 1, .allow_early_resolve = true};
        task.kernels[i % 2] = DOUBLE_AND_ADD;
        rt_submit(rt, &task);
    }
    rt_submit(rt, &(struct rt_task){RT_MIX(COUNT, COUNT, COUNT), .block_count = CLUSTERS,
                                    .args = &update, .arg_count = 1, .sync_start = true,
                                    .timing_tag = TIMING_TAG});
    upstream_test_orchestrate(rt, (void *)(uintptr_t)inputs->scalars[0]);
}
