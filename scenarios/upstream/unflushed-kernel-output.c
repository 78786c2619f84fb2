/* One kernel counts rows with a scalar store, and the next one, on another core, processes them. */
#include <host/workload.h>

enum { COUNT_ROWS, PROCESS_ROWS };
enum { ROWS = 128 };

static uint32_t *row_count(const struct rt_call *call)
{
    return (uint32_t *)(uintptr_t)call->arguments->scalars[0];
}

static void count_rows(const struct rt_call *call)
{
    *row_count(call) = ROWS;
#if WRITE_BACK
    port_core_write_back(row_count(call), sizeof(uint32_t));
#endif
}

static void process_rows(const struct rt_call *call)
{
    uint32_t rows = *row_count(call);
    if (rows != ROWS)
        workload_fail("the kernel processed %u rows of %d", rows, ROWS);
}

void aicpu_orchestration_entry(struct rt_orchestrator *rt, const struct rt_inputs *inputs)
{
    (void)inputs;
    workload_declare_kernel(COUNT_ROWS, &(struct workload_kernel){"count", .body = count_rows});
    workload_declare_kernel(PROCESS_ROWS,
                            &(struct workload_kernel){"process", .body = process_rows});
    uint64_t count = (uintptr_t)workload_buffer("row_count", PORT_CACHE_LINE);

    struct rt_dependency counted = {
        .task = rt_submit(
            rt, &(struct rt_task){RT_AIV(COUNT_ROWS), .scalars = &count, .scalar_count = 1})};
    rt_submit(rt, &(struct rt_task){RT_AIC(PROCESS_ROWS), .scalars = &count, .scalar_count = 1,
                                    .dependencies = &counted, .dependency_count = 1});
}
