/* Graphs that go wrong, one for each fatal error and for each hole in upstream's watchdog. */
#include "host/settings.h"
#include "host/workloads/stock.h"
#include "port/machine.h"

enum { QUICK, CULPRIT };
enum { QUICK_NS = 2000, SMALL_RING = 4 };

static uint64_t submit_kernel(struct rt_orchestrator *rt, int32_t kernel)
{
    return rt_submit(rt, &(struct rt_task){.kernels = RT_AIV(kernel)});
}

static void submit_dummies(struct rt_orchestrator *rt, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        rt_submit(rt, &(struct rt_task){.kernels = RT_DUMMY});
}

static void submit_culprit(struct rt_orchestrator *rt)
{
    rt_submit(rt, &(struct rt_task){.kernels = RT_AIC(CULPRIT)});
}

static void fill_one_scope(struct rt_orchestrator *rt)
{
    rt_scope_begin(rt, RT_SCOPE_AUTO);
    submit_dummies(rt, 8);
    rt_scope_end(rt);
}

static void exceed_heap(struct rt_orchestrator *rt)
{
    struct rt_tensor output = stock_output(RT_UINT8, 32, 1024);
    rt_submit(rt, &(struct rt_task){RT_AIV(QUICK), ARGS(rt_output(&output))});
}

static void nest_scopes(struct rt_orchestrator *rt)
{
    enum { DEPTH = 8 };
    for (uint32_t i = 0; i < DEPTH; i++) {
        rt_scope_begin(rt, RT_SCOPE_AUTO);
        submit_dummies(rt, SMALL_RING - 1);
    }
    for (uint32_t i = 0; i < DEPTH; i++)
        rt_scope_end(rt);
}

static void exceed_pool(struct rt_orchestrator *rt)
{
    struct rt_dependency producers[128];
    for (uint32_t i = 0; i < COUNT_OF(producers); i++)
        producers[i] = (struct rt_dependency){.task = submit_kernel(rt, CULPRIT)};
    rt_submit(rt, &(struct rt_task){RT_AIV(QUICK), .dependencies = producers,
                                    .dependency_count = COUNT_OF(producers)});
}

static void pass_null_list(struct rt_orchestrator *rt)
{
    rt_submit(rt, &(struct rt_task){RT_AIV(QUICK), .dependency_count = 4});
}

/* A chain of tasks comes first, which the schedulers should drop. */
static void ask_too_many_blocks(struct rt_orchestrator *rt)
{
    struct rt_tensor total = stock_external("total", RT_FLOAT32, 1, 16);
    for (uint32_t i = 0; i < 8; i++)
        rt_submit(rt, &(struct rt_task){RT_AIV(QUICK), ARGS(rt_inout(&total))});
    rt_submit(rt, &(struct rt_task){RT_AIV(QUICK), .block_count = 1000, .sync_start = true});
}

static struct rt_tensor produce_slowly(struct rt_orchestrator *rt)
{
    struct rt_tensor output = stock_output(RT_INT32, 1, 1);
    rt_submit(rt, &(struct rt_task){RT_AIC(CULPRIT), ARGS(rt_output(&output))});
    return output;
}

static void read_slow_tensor(struct rt_orchestrator *rt)
{
    struct rt_tensor tensor = produce_slowly(rt);
    rt_get_tensor_data(rt, &tensor, (uint32_t[]){0, 0});
}

static void write_slow_tensor(struct rt_orchestrator *rt)
{
    struct rt_tensor tensor = produce_slowly(rt);
    rt_set_tensor_data(rt, &tensor, (uint32_t[]){0, 0}, 1);
}

static void report_fatal(struct rt_orchestrator *rt)
{
    rt_report_fatal(rt, RT_ERROR_EXPLICIT_ORCH_FATAL, "the workload gives up");
}

static void exceed_tensormap(struct rt_orchestrator *rt)
{
    struct rt_tensor matrix = stock_external("matrix", RT_FLOAT32, 2 * SMALL_RING, 16);
    for (uint32_t i = 0; i < matrix.shape[0]; i++) {
        struct rt_tensor row = stock_rows(&matrix, i, 1);
        rt_submit(rt, &(struct rt_task){RT_AIV(QUICK), ARGS(rt_inout(&row))});
    }
}

static void allocate_an_input(struct rt_orchestrator *rt)
{
    struct rt_tensor tensor = stock_external("input", RT_FLOAT32, 1, 16);
    rt_alloc_tensors(rt, (struct rt_arg[]){rt_input(&tensor)}, 1);
}

static void allocate_after_fatal(struct rt_orchestrator *rt)
{
    report_fatal(rt);
    struct rt_tensor tensor = stock_output(RT_FLOAT32, 1, 16);
    if (rt_alloc_tensors(rt, (struct rt_arg[]){rt_output(&tensor)}, 1) != RT_NO_TASK)
        workload_fail("rt_alloc_tensors made a task after a fatal error");
}

static void call_after_fatal(struct rt_orchestrator *rt)
{
    const uint32_t origin[] = {0, 0};
    struct rt_tensor tensor = stock_external("word", RT_INT32, 1, 1);
    rt_set_tensor_data(rt, &tensor, origin, 1);
    report_fatal(rt);

    rt_scope_begin(rt, RT_SCOPE_AUTO);
    if (submit_kernel(rt, QUICK) != RT_NO_TASK)
        workload_fail("rt_submit made a task after a fatal error");
    rt_scope_end(rt);
    rt_set_tensor_data(rt, &tensor, origin, 2);
    if (*(const int32_t *)(uintptr_t)tensor.buffer != 1)
        workload_fail("rt_set_tensor_data wrote after a fatal error");
    if (rt_get_tensor_data(rt, &tensor, origin) != 0)
        workload_fail("rt_get_tensor_data read after a fatal error");
    rt_report_fatal(rt, RT_ERROR_INVALID_ARGS, "a second error must not replace the first");
}

static void never_return(struct rt_orchestrator *rt)
{
    submit_kernel(rt, QUICK);
    machine_hang();
}

/* The sync-start task needs every AIC. It comes when the hung kernel has surely taken one. */
static void drain_behind_hung_kernel(struct rt_orchestrator *rt)
{
    submit_culprit(rt);
    workload_compute(100 * HOST_MILLISECOND);
    rt_submit(rt, &(struct rt_task){RT_AIC(QUICK), .block_count = rt_available_cluster_count(rt),
                                    .sync_start = true});
}

static void submit_nothing(struct rt_orchestrator *rt)
{
    (void)rt;
}

struct trigger {
    void (*pull)(struct rt_orchestrator *rt);
    struct workload_kernel culprit;
    enum host_option_id option; /* needs `value`, unless that is 0 */
    int64_t value;
};

#define SCHEDULER_TIMEOUT(seconds)                                                                 \
    .option = HOST_OPTION_SCHEDULER_TIMEOUT, .value = (seconds)*HOST_SECOND

static const struct trigger triggers[HOST_TRIGGER_COUNT] = {
    [HOST_TRIGGER_SCOPE_DEADLOCK] = {fill_one_scope, .option = HOST_OPTION_TASK_WINDOW, SMALL_RING},
    [HOST_TRIGGER_HEAP_DEADLOCK] = {exceed_heap, .option = HOST_OPTION_HEAP, 1024},
    [HOST_TRIGGER_FLOW_CONTROL] = {nest_scopes, .option = HOST_OPTION_TASK_WINDOW, SMALL_RING},
    [HOST_TRIGGER_DEP_POOL] = {exceed_pool,
                               {.duration_ns = HOST_MILLISECOND},
                               .option = HOST_OPTION_DEP_POOL,
                               SMALL_RING},
    [HOST_TRIGGER_INVALID_ARGS] = {.pull = pass_null_list},
    [HOST_TRIGGER_SYNC_START] = {.pull = ask_too_many_blocks},
    [HOST_TRIGGER_TENSOR_READ] = {read_slow_tensor,
                                  {.duration_ns = 17 * HOST_SECOND},
                                  SCHEDULER_TIMEOUT(30)},
    [HOST_TRIGGER_TENSOR_WRITE] = {write_slow_tensor,
                                   {.duration_ns = 17 * HOST_SECOND},
                                   SCHEDULER_TIMEOUT(30)},
    [HOST_TRIGGER_EXPLICIT] = {.pull = report_fatal},
    [HOST_TRIGGER_TENSORMAP] = {exceed_tensormap, .option = HOST_OPTION_TENSORMAP, SMALL_RING},
    [HOST_TRIGGER_SLOW_KERNEL] = {submit_culprit,
                                  {.duration_ns = 4 * HOST_SECOND},
                                  SCHEDULER_TIMEOUT(2)},
    [HOST_TRIGGER_ENDLESS_KERNEL] = {submit_culprit, {.hangs = true}, SCHEDULER_TIMEOUT(2)},
    [HOST_TRIGGER_INVALID_COMPLETION] = {submit_culprit, .culprit.invalid_completion = true},
    [HOST_TRIGGER_TOO_MANY_CONDITIONS] = {submit_culprit,
                                          .culprit.conditions = RT_CONDITIONS_MAX + 1},
    [HOST_TRIGGER_BAD_ALLOC] = {.pull = allocate_an_input},
    [HOST_TRIGGER_ALLOC_AFTER_FATAL] = {.pull = allocate_after_fatal},
    [HOST_TRIGGER_CALLS_AFTER_FATAL] = {.pull = call_after_fatal},
    [HOST_TRIGGER_STUCK_ORCHESTRATOR] = {never_return, SCHEDULER_TIMEOUT(2)},
    [HOST_TRIGGER_HANG_IN_DRAIN] = {drain_behind_hung_kernel,
                                    {.hangs = true},
                                    SCHEDULER_TIMEOUT(2)},
    [HOST_TRIGGER_NO_TASKS] = {.pull = submit_nothing},
};

static void prepare(void)
{
    const struct trigger *trigger = &triggers[setting(HOST_OPTION_TRIGGER)];
    if (trigger->value != 0)
        setting_suggest(trigger->option, trigger->value);
}

static void orchestrate(struct rt_orchestrator *rt, const struct rt_inputs *inputs)
{
    (void)inputs;
    const struct trigger *trigger = &triggers[setting(HOST_OPTION_TRIGGER)];
    struct workload_kernel culprit = trigger->culprit;
    culprit.name = host_trigger_words[setting(HOST_OPTION_TRIGGER)];
    workload_declare_kernel(CULPRIT, &culprit);
    stock_kernel(QUICK, "quick", QUICK_NS);
    trigger->pull(rt);
}

const struct workload fatal_workload = {"fatal", prepare, orchestrate, .transfers = true};
