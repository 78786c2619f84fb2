#include "host/recorder.h"

#include "port/machine.h"

static bool recording;
static int64_t submit_began_ns;

static struct record_header header(enum record_kind kind, size_t size)
{
    return (struct record_header){kind, (uint32_t)size, machine_timestamp()};
}

static void append(const void *data, size_t size)
{
    machine_artifact(RECORDS_ARTIFACT, data, size);
}

void recorder_round(const struct rt_config *config, uint32_t round)
{
    size_t size = 0;
    recording = machine_input(RECORDS_INPUT, &size) != NULL;
    if (!recording)
        return;
    struct record_round record = {.header = header(RECORD_ROUND, sizeof record),
                                  .round = round,
                                  .clusters = config->cluster_count,
                                  .schedulers = config->aicpu_thread_count - 1};
    append(&record, sizeof record);
}

void recorder_kernel(int32_t id, const char *name)
{
    if (!recording)
        return;
    struct record_kernel record = {.header = header(RECORD_KERNEL, sizeof record), .id = id};
    size_t length = 0;
    for (; name[length] && length < sizeof record.name - 1; length++)
        record.name[length] = name[length];
    /* Cut between UTF-8 characters. */
    for (; length > 0 && ((unsigned char)name[length] & 0xC0) == 0x80; length--)
        record.name[length - 1] = '\0';
    append(&record, sizeof record);
}

void recorder_begin_submit(void)
{
    if (recording)
        submit_began_ns = machine_timestamp();
}

static void append_tensor(const struct rt_arg *argument)
{
    const struct rt_tensor *tensor = argument->tensor;
    struct record_tensor record = {.address = tensor->buffer,
                                   .buffer_bytes = tensor->buffer_size,
                                   .creator = tensor->creator,
                                   .offset = tensor->offset,
                                   .version = tensor->version,
                                   .kind = (uint8_t)argument->kind,
                                   .type = tensor->type,
                                   .rank = tensor->rank,
                                   .manual_dep = tensor->manual_dep};
    for (uint32_t axis = 0; axis < tensor->rank; axis++) {
        record.shape[axis] = tensor->shape[axis];
        record.strides[axis] = tensor->strides[axis];
    }
    append(&record, sizeof record);
}

void recorder_task(const struct oracle_request *request, const struct rt_task *task)
{
    if (!recording)
        return;
    size_t size = sizeof(struct record_task) + task->arg_count * sizeof(struct record_tensor) +
                  task->dependency_count * sizeof(struct record_dependency);
    struct record_task record = {
        .header = header(RECORD_TASK, size),
        .id = request->id,
        .submit_began_ns = submit_began_ns,
        .kernels = {request->kernels[0], request->kernels[1], request->kernels[2]},
        .blocks = request->blocks,
        .flags = (request->allocation ? RECORD_TASK_ALLOCATION : 0U) |
                 (request->manual_scope ? RECORD_TASK_MANUAL_SCOPE : 0U) |
                 (task->allow_early_resolve ? RECORD_TASK_EARLY_RESOLVE : 0U) |
                 (request->sync_start ? RECORD_TASK_SYNC_START : 0U) |
                 (request->predicated ? RECORD_TASK_PREDICATED : 0U),
        .tensor_count = task->arg_count,
        .dependency_count = task->dependency_count,
    };
    append(&record, sizeof record);
    for (uint32_t i = 0; i < task->arg_count; i++)
        append_tensor(&task->args[i]);
    for (uint32_t i = 0; i < task->dependency_count; i++) {
        struct record_dependency dependency = {.producer = task->dependencies[i].task,
                                               .retains = !task->dependencies[i].wait_only};
        append(&dependency, sizeof dependency);
    }
}

void recorder_subtask(enum record_kind kind, const struct oracle_subtask *subtask, uint32_t token)
{
    if (!recording)
        return;
    struct record_subtask record = {.header = header(kind, sizeof record),
                                    .task = subtask->task,
                                    .core = subtask->core,
                                    .token = token,
                                    .slot = subtask->slot,
                                    .block = subtask->block};
    append(&record, sizeof record);
}

void recorder_completed(uint64_t task, bool skipped)
{
    if (!recording)
        return;
    struct record_completed record = {
        .header = header(RECORD_COMPLETED, sizeof record), .task = task, .skipped = skipped};
    append(&record, sizeof record);
}
