/* upstream_kernel.c as a workload of the sim and threads ports. */
#include "host/workload.h"
#include "upstream_kernel.h"

void aicpu_orchestration_entry(struct rt_orchestrator *rt, const struct rt_inputs *inputs)
{
    (void)inputs;
    workload_declare_kernel(
        UPSTREAM_CUBE, &(struct workload_kernel){"cube", .upstream_body = upstream_cube_kernel});
    workload_declare_kernel(
        UPSTREAM_VECTOR,
        &(struct workload_kernel){"vector", .upstream_body = upstream_vector_kernel});
    upstream_test_orchestrate(rt, workload_buffer("lines", UPSTREAM_TEST_BYTES));
}
