#include "host/recorder.h"

#include "host/settings.h"
#include "port/machine.h"

static enum records_wanted wanted;
static bool recording; /* this round */
static uint32_t initial_token;

static struct record_header header(enum record_kind kind, size_t size)
{
    return (struct record_header){kind, (uint32_t)size, machine_timestamp()};
}

/* Records are made whether or not they are wanted. What a call leaves on the stack can decide when
 * the simulator sees that a loop repeats, so any other way would make it another run. */
static void append(const void *data, size_t size)
{
    machine_artifact(RECORDS_ARTIFACT, data, recording ? size : 0);
}

void recorder_round(const struct rt_config *config, uint32_t round)
{
    size_t size = 0;
    const uint8_t *input = machine_input(RECORDS_INPUT, &size);
    wanted = size == 1 ? (enum records_wanted)input[0] : RECORDS_NONE;
    recording = wanted == RECORDS_OF_EVERY_ROUND ||
                (wanted == RECORDS_OF_LAST_ROUND && round + 1 == setting(HOST_OPTION_ROUNDS));
    initial_token = config->initial_token;
    struct record_round record = {.header = header(RECORD_ROUND, sizeof record),
                                  .round = round,
                                  .clusters = config->cluster_count,
                                  .schedulers = config->aicpu_thread_count - 1};
    append(&record, sizeof record);
}

void recorder_kernel(int32_t id, const char *name)
{
    struct record_kernel record = {.header = header(RECORD_KERNEL, sizeof record), .id = id};
    size_t length = 0;
    for (; name[length] && length < sizeof record.name - 1; length++)
        record.name[length] = name[length];
    /* Cut between UTF-8 characters. */
    for (; length > 0 && ((unsigned char)name[length] & 0xC0) == 0x80; length--)
        record.name[length - 1] = '\0';
    machine_artifact(RECORDS_ARTIFACT, &record, wanted == RECORDS_NONE ? 0 : sizeof record);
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
    size_t size = sizeof(struct record_task) + task->arg_count * sizeof(struct record_tensor) +
                  task->dependency_count * sizeof(struct record_dependency);
    struct record_task record = {
        .header = header(RECORD_TASK, size),
        .id = request->id,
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

/* Records count each core's subtasks from 1, wherever its tokens began. They wrap to 2. */
static uint32_t subtask_number(uint32_t token)
{
    return token > initial_token ? token - initial_token : RT_TOKEN_MAX - initial_token + token - 1;
}

void recorder_subtask(enum record_kind kind, const struct oracle_subtask *subtask, uint32_t token)
{
    struct record_subtask record = {.header = header(kind, sizeof record),
                                    .task = subtask->task,
                                    .core = subtask->core,
                                    .token = subtask_number(token),
                                    .slot = subtask->slot,
                                    .block = subtask->block};
    append(&record, sizeof record);
}

void recorder_completed(uint64_t task, bool skipped, uint32_t scheduler)
{
    struct record_completed record = {header(RECORD_COMPLETED, sizeof record), task, skipped,
                                      scheduler};
    append(&record, sizeof record);
}

void recorder_phase(struct record_phase phase)
{
    phase.header = header(RECORD_PHASE, sizeof phase);
    append(&phase, sizeof phase);
}

void recorder_measured(const struct workload_measured *measured)
{
    struct record_measured record = {header(RECORD_MEASURED, sizeof record), measured->makespan_ns,
                                     measured->kernel_ns, measured->clusters, measured->schedulers};
    append(&record, sizeof record);
}
