/* f = (a + b + 1) * (a + b + 2) + (a + b), in five tasks. */
#include "host/workloads/stock.h"

enum { ADD, ADD_SCALAR, MULTIPLY };
enum { LENGTH = 16384, KERNEL_NS = 1700 /* as upstream measured on a2a3 */ };

static void orchestrate(struct rt_orchestrator *rt, const struct rt_inputs *inputs)
{
    (void)inputs;
    stock_kernel(ADD, "add", KERNEL_NS);
    stock_kernel(ADD_SCALAR, "add_scalar", KERNEL_NS);
    stock_kernel(MULTIPLY, "multiply", KERNEL_NS);
    struct rt_tensor a = stock_external("a", RT_FLOAT32, 1, LENGTH);
    struct rt_tensor b = stock_external("b", RT_FLOAT32, 1, LENGTH);
    struct rt_tensor f = stock_external("f", RT_FLOAT32, 1, LENGTH);
    struct rt_tensor sum = stock_output(RT_FLOAT32, 1, LENGTH);
    struct rt_tensor factors[] = {sum, sum};
    struct rt_tensor product = sum;

    rt_submit(rt,
              &(struct rt_task){RT_AIV(ADD), ARGS(rt_input(&a), rt_input(&b), rt_output(&sum))});
    rt_scope_begin(rt, RT_SCOPE_AUTO);
    for (uint32_t i = 0; i < COUNT_OF(factors); i++) {
        rt_submit(rt, &(struct rt_task){RT_AIV(ADD_SCALAR),
                                        ARGS(rt_input(&sum), rt_output(&factors[i])),
                                        .scalars = &(uint64_t){i + 1}, .scalar_count = 1});
    }
    rt_submit(rt,
              &(struct rt_task){RT_AIV(MULTIPLY), ARGS(rt_input(&factors[0]), rt_input(&factors[1]),
                                                       rt_output(&product))});
    rt_submit(rt, &(struct rt_task){RT_AIV(ADD), ARGS(rt_input(&product), rt_input(&sum),
                                                      rt_output_existing(&f))});
    rt_scope_end(rt);
}

const struct workload vector_workload = {"vector", .orchestrate = orchestrate};
