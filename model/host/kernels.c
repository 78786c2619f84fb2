#include "host/kernels.h"

#include <stdio.h>

#include "host/arguments.h"
#include "host/data.h"
#include "host/oracle/oracle.h"
#include "host/recorder.h"
#include "host/settings.h"
#include "host/transfer.h"
#include "port/machine.h"

enum { DEFAULT_DURATION_NS = 2000, DEFAULT_SPREAD_SHARE = 10, NUMBERED_NAME_SIZE = 20 };

static struct workload_kernel kernels[WORKLOAD_KERNELS_MAX];

static const char *numbered_name(int32_t id)
{
    static char names[WORKLOAD_KERNELS_MAX][NUMBERED_NAME_SIZE];
    snprintf(names[id], sizeof names[id], "kernel %d", id);
    return names[id];
}

void workload_declare_kernel(int32_t id, const struct workload_kernel *kernel)
{
    if (id < 0 || id >= WORKLOAD_KERNELS_MAX)
        workload_fail("workload_declare_kernel: the id %d is not from 0 to %d", id,
                      WORKLOAD_KERNELS_MAX - 1);
    struct workload_kernel named = *kernel;
    if (!named.name)
        named.name = numbered_name(id);
    kernels[id] = named;
    recorder_kernel(id, named.name);
}

const struct workload_kernel *kernel_for_submit(int32_t id)
{
    if (!kernels[id].name)
        workload_declare_kernel(id, &(struct workload_kernel){
                                        .duration_ns = DEFAULT_DURATION_NS,
                                        .spread_ns = DEFAULT_DURATION_NS / DEFAULT_SPREAD_SHARE,
                                    });
    return &kernels[id];
}

static uint32_t subtask_number(const struct oracle_request *request,
                               const struct oracle_subtask *subtask)
{
    uint32_t earlier_slots = request->slots & ((1U << subtask->slot) - 1);
    return subtask->block * (uint32_t)__builtin_popcount(request->slots) +
           (uint32_t)__builtin_popcount(earlier_slots);
}

static int64_t scale_duration(int64_t duration_ns)
{
    int64_t scale = setting(HOST_OPTION_KERNEL_SCALE);
    int64_t scaled_ns = 0;
    if (scale == HOST_OPTION_UNSET || scale == HOST_RATIO_ONE || duration_ns <= 0)
        return duration_ns;
    int64_t rest_ns = (duration_ns % HOST_RATIO_ONE * scale + HOST_RATIO_ONE / 2) / HOST_RATIO_ONE;
    if (__builtin_mul_overflow(duration_ns / HOST_RATIO_ONE, scale, &scaled_ns) ||
        __builtin_add_overflow(scaled_ns, rest_ns, &scaled_ns))
        return INT64_MAX;
    return scaled_ns;
}

static int64_t draw_duration(const struct workload_kernel *kernel,
                             const struct oracle_request *request,
                             const struct oracle_subtask *subtask)
{
    const struct workload_task *task = &request->description;
    bool own = task->timed_slots >> subtask->slot & 1;
    int64_t duration_ns = own ? task->duration_ns[subtask->slot] : kernel->duration_ns;
    int64_t spread_ns = own ? task->spread_ns[subtask->slot] : kernel->spread_ns;
    if (task->subtask_ns) {
        duration_ns = task->subtask_ns[subtask_number(request, subtask)];
        spread_ns = 0;
    }
    if (setting(HOST_OPTION_KERNEL_TIME) != HOST_OPTION_UNSET) {
        duration_ns = setting(HOST_OPTION_KERNEL_TIME);
        spread_ns = duration_ns / DEFAULT_SPREAD_SHARE;
    }
    if (setting(HOST_OPTION_KERNEL_SPREAD) != HOST_OPTION_UNSET)
        spread_ns = setting(HOST_OPTION_KERNEL_SPREAD);
    if (spread_ns > 0)
        duration_ns += (int64_t)machine_random(2 * (uint64_t)spread_ns + 1) - spread_ns;
    return scale_duration(duration_ns);
}

static void run_subtask(struct port_core *core, const struct rt_call *call,
                        const struct rt_call *seen, const struct oracle_subtask *subtask)
{
    struct oracle_task *task = oracle_start_subtask(subtask);
    oracle_check_arguments(task, subtask, arguments_hash_of_call(seen));
    const struct workload_kernel *kernel = &kernels[subtask->kernel];
    machine_span_begin(kernel->name, subtask->task);

    machine_begin_bulk_access();
    oracle_read_inputs(task, subtask);
    if (kernel->hangs)
        machine_hang();
    int64_t duration_ns = draw_duration(kernel, oracle_request_of(task), subtask);
    if (duration_ns > 0)
        machine_compute(duration_ns);
    void *counter = oracle_transfer_counter(task);
    if (oracle_is_writer(task, subtask)) {
        if (counter)
            transfer_begin(task, oracle_request_of(task)->transfer_ns);
        else
            oracle_write_outputs(task);
    }
    machine_end_bulk_access(core);

    uint32_t kind = transfer_is_counted(task) ? RT_CONDITION_COUNTER : RT_CONDITION_EVENT;
    if (kernel->conditions > 0)
        data_await(call, (struct rt_condition){(uintptr_t)counter, TRANSFER_COUNT, kind},
                   kernel->conditions);
    if (kernel->invalid_completion)
        data_fail(call, RT_ERROR_ASYNC_COMPLETION_INVALID);
    if (kernel->body)
        kernel->body(call);
    if (kernel->upstream_body)
        data_call_upstream_kernel(call, kernel);
    machine_span_end();
    oracle_end_subtask(task, subtask);
}

void port_core_run(struct port_core *core, const struct rt_call *call)
{
    struct rt_call seen;
    uint64_t task = data_load_call(call, &seen);
    struct oracle_subtask subtask = {task, seen.block, seen.lane, core->index, seen.kernel};
    machine_enter_kernel(core);
    recorder_subtask(RECORD_START, &subtask, seen.token);
    run_subtask(core, call, &seen, &subtask);
    recorder_subtask(RECORD_END, &subtask, seen.token);
}
