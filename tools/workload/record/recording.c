#include "workload/record/recording.h"

#include "engine/result.h"

#include <string.h>

#define HEAP_BASE (UINT64_C(0x70) << 40)
#define HEAP_SPAN (UINT64_C(1) << 40)

struct reader {
    struct recording *recording;
    GArray *displacements; /* by task: what to add to the address of one of its outputs */
    uint64_t heap_tops[RT_RINGS];
};

static const struct artifact *records_of(const struct run_result *run, uint32_t process)
{
    for (uint32_t i = 0; i < run->artifact_count; i++)
        if (strcmp(run->artifacts[i].name, RECORDS_ARTIFACT) == 0 &&
            run->artifacts[i].process == process)
            return &run->artifacts[i];
    return NULL;
}

static const struct artifact *choose_records(const struct run_result *run)
{
    const struct artifact *records = NULL;
    if (run->failed_thread < run->thread_count)
        records = records_of(run, run->threads[run->failed_thread].process);
    for (uint32_t process = 0; !records && process < run->process_count; process++) {
        const struct process_info *info = &run->processes[process];
        if (info->status != 0 || info->ended_ns == TIME_NEVER)
            records = records_of(run, process);
    }
    for (uint32_t process = 0; !records && process < run->process_count; process++)
        records = records_of(run, process);
    return records;
}

static void begin_round(struct reader *reader, const struct record_round *round)
{
    struct recording *recording = reader->recording;
    recording->round = round->round;
    recording->measured = (struct record_measured){0};
    g_array_set_size(recording->phases, 0);
    recording->clusters = MIN(round->clusters, RT_CLUSTERS_MAX);
    recording->schedulers = CLAMP(round->schedulers, 1, RT_SCHEDULERS_MAX);
    submits_clear(&recording->submits);
    submits_init(&recording->submits);
    g_array_set_size(recording->times, 0);
    for (uint32_t core = 0; core < RT_CORES_MAX; core++)
        g_array_set_size(recording->subtasks[core], 0);
    g_array_set_size(reader->displacements, 0);
    memset(reader->heap_tops, 0, sizeof reader->heap_tops);
}

static struct submit_arg argument_of(const struct record_tensor *record)
{
    struct submit_arg arg = {.kind = MIN(record->kind, RT_NO_DEP),
                             .tensor = {.buffer = record->address,
                                        .buffer_size = record->buffer_bytes,
                                        .creator = record->creator,
                                        .offset = record->offset,
                                        .version = record->version,
                                        .type = MIN(record->type, RT_TYPE_COUNT - 1),
                                        .rank = CLAMP(record->rank, 1, RT_RANK_MAX),
                                        .manual_dep = record->manual_dep}};
    for (uint32_t axis = 0; axis < arg.tensor.rank; axis++) {
        arg.tensor.shape[axis] = (uint32_t)record->shape[axis];
        arg.tensor.strides[axis] = (uint32_t)record->strides[axis];
    }
    return arg;
}

static void add_arguments(struct reader *reader, const struct record_task *record)
{
    struct submits *submits = &reader->recording->submits;
    const struct record_tensor *tensors = (const struct record_tensor *)(record + 1);
    uint32_t ring = RT_TASK_RING(record->id);
    g_array_set_size(reader->displacements, submits->tasks->len);
    uint64_t *displacements = &g_array_index(reader->displacements, uint64_t, 0);
    for (uint32_t i = 0; i < record->tensor_count; i++) {
        struct submit_arg arg = argument_of(&tensors[i]);
        if (arg.kind == RT_OUTPUT) {
            arg.tensor.creator = record->id;
            displacements[submits->tasks->len - 1] =
                HEAP_BASE + ring * HEAP_SPAN + reader->heap_tops[ring] - arg.tensor.buffer;
            reader->heap_tops[ring] += heap_rounded(arg.tensor.buffer_size);
        }
        uint32_t creator = submits_find(submits, arg.tensor.creator);
        if (creator != NO_INDEX)
            arg.tensor.buffer += displacements[creator];
        submits_add_arg(submits, arg);
    }
    const struct record_dependency *dependencies =
        (const struct record_dependency *)(tensors + record->tensor_count);
    for (uint32_t i = 0; i < record->dependency_count; i++)
        submits_add_dependency(
            submits, (struct rt_dependency){dependencies[i].producer, !dependencies[i].retains});
}

static void add_task(struct reader *reader, const struct record_task *record)
{
    struct submits *submits = &reader->recording->submits;
    uint32_t ring = RT_TASK_RING(record->id);
    if (ring >= RT_RINGS || RT_TASK_INDEX(record->id) != submits->rings[ring]->len ||
        record->tensor_count > RT_TENSORS_MAX ||
        record->header.size < sizeof *record + record->tensor_count * sizeof(struct record_tensor) +
                                  record->dependency_count * sizeof(struct record_dependency))
        return;
    struct submit task = {.id = record->id,
                          .blocks = MAX(record->blocks, 1),
                          .allocation = record->flags & RECORD_TASK_ALLOCATION,
                          .manual = record->flags & RECORD_TASK_MANUAL_SCOPE,
                          .early_dispatch = record->flags & RECORD_TASK_EARLY_RESOLVE};
    for (uint32_t lane = 0; lane < RT_LANES; lane++) {
        int32_t kernel = record->kernels[lane];
        bool is_kernel = !task.allocation && kernel >= 0 && kernel < RT_KERNELS_MAX;
        task.kernels[lane] = is_kernel ? kernel : RT_NO_KERNEL;
    }
    submits_add(submits, task);
    add_arguments(reader, record);
    struct task_times times = {.submit_began_ns = record->header.time_ns,
                               .submitted_ns = record->header.time_ns,
                               .completed_ns =
                                   task.allocation ? record->header.time_ns : TASK_NEVER,
                               .sync_start = record->flags & RECORD_TASK_SYNC_START};
    g_array_append_val(reader->recording->times, times);
}

/* A core holds two subtasks at most, so the token is one of its last two or else new. */
static struct subtask *subtask_for(struct recording *recording, const struct record_subtask *record)
{
    GArray *subtasks = recording->subtasks[record->core];
    for (guint back = 1; back <= MIN(subtasks->len, 2); back++) {
        struct subtask *known = &g_array_index(subtasks, struct subtask, subtasks->len - back);
        if (known->token == record->token)
            return known;
    }
    struct subtask unseen = {.task = submits_find(&recording->submits, record->task),
                             .token = record->token,
                             .dispatched_ns = TASK_NEVER,
                             .started_ns = TASK_NEVER,
                             .ended_ns = TASK_NEVER,
                             .finished_ns = TASK_NEVER};
    g_array_append_val(subtasks, unseen);
    return &g_array_index(subtasks, struct subtask, subtasks->len - 1);
}

static void add_subtask_event(struct recording *recording, const struct record_subtask *record)
{
    if (record->core >= recording->clusters * RT_LANES)
        return;
    struct subtask *subtask = subtask_for(recording, record);
    if (record->header.kind == RECORD_START)
        subtask->slot = MIN(record->slot, RT_LANES - 1);
    int64_t *const times[] = {[RECORD_DISPATCH] = &subtask->dispatched_ns,
                              [RECORD_START] = &subtask->started_ns,
                              [RECORD_END] = &subtask->ended_ns,
                              [RECORD_FINISH] = &subtask->finished_ns};
    *times[record->header.kind] = record->header.time_ns;
}

static void complete_task(struct recording *recording, const struct record_completed *record)
{
    uint32_t task = submits_find(&recording->submits, record->task);
    if (task == NO_INDEX)
        return;
    struct task_times *times = &g_array_index(recording->times, struct task_times, task);
    times->completed_ns = record->header.time_ns;
    times->scheduler = record->scheduler;
    times->skipped |= record->skipped != 0;
}

static void add_phase(struct recording *recording, const struct record_phase *record)
{
    if (record->kind >= RECORD_PHASE_KINDS || record->thread > recording->schedulers ||
        record->ring >= RT_RINGS || record->began_ns > record->header.time_ns)
        return;
    if (record->kind != RECORD_PHASE_SUBMIT) {
        g_array_append_vals(recording->phases, record, 1);
        return;
    }
    uint32_t task = submits_find(&recording->submits, record->task);
    if (task == NO_INDEX)
        return;
    struct task_times *times = &g_array_index(recording->times, struct task_times, task);
    times->submit_began_ns = record->began_ns;
    times->submitted_ns = record->header.time_ns;
}

static void name_kernel(struct recording *recording, const struct record_kernel *record)
{
    if (record->id >= 0 && record->id < RT_KERNELS_MAX &&
        memchr(record->name, '\0', sizeof record->name))
        recording->kernel_names[record->id] = record->name;
}

/* A faulty core or a user's orchestration can say anything, so records that make no sense are
 * passed over. */
static void read_record(struct reader *reader, const void *record)
{
    const struct record_header *header = record;
    if (header->kind == RECORD_ROUND && header->size >= sizeof(struct record_round))
        begin_round(reader, record);
    else if (header->kind == RECORD_KERNEL && header->size >= sizeof(struct record_kernel))
        name_kernel(reader->recording, record);
    else if (header->kind == RECORD_TASK && header->size >= sizeof(struct record_task))
        add_task(reader, record);
    else if (header->kind == RECORD_COMPLETED && header->size >= sizeof(struct record_completed))
        complete_task(reader->recording, record);
    else if (header->kind == RECORD_PHASE && header->size >= sizeof(struct record_phase))
        add_phase(reader->recording, record);
    else if (header->kind == RECORD_MEASURED && header->size >= sizeof(struct record_measured))
        reader->recording->measured = *(const struct record_measured *)record;
    else if (header->kind >= RECORD_DISPATCH && header->kind <= RECORD_FINISH &&
             header->size >= sizeof(struct record_subtask))
        add_subtask_event(reader->recording, record);
}

struct recording *recording_read(const struct run_result *run)
{
    const struct artifact *records = choose_records(run);
    if (!records)
        return NULL;
    struct recording *recording = g_new0(struct recording, 1);
    recording->process = records->process;
    for (uint32_t i = 0; i < run->artifact_count; i++)
        recording->devices += strcmp(run->artifacts[i].name, RECORDS_ARTIFACT) == 0;
    submits_init(&recording->submits);
    recording->times = g_array_new(false, false, sizeof(struct task_times));
    recording->phases = g_array_new(false, false, sizeof(struct record_phase));
    for (uint32_t core = 0; core < RT_CORES_MAX; core++)
        recording->subtasks[core] = g_array_new(false, false, sizeof(struct subtask));

    g_autoptr(GArray) displacements = g_array_new(false, true, sizeof(uint64_t));
    struct reader reader = {.recording = recording, .displacements = displacements};
    for (size_t offset = 0; records->size - offset >= sizeof(struct record_header);) {
        const struct record_header *header = (const void *)((const char *)records->data + offset);
        if (header->size < sizeof *header || header->size > records->size - offset ||
            header->size % sizeof(uint64_t) != 0)
            break;
        read_record(&reader, header);
        offset += header->size;
    }
    if (recording->clusters > 0)
        return recording;
    recording_free(recording);
    return NULL;
}

uint32_t recording_owner(const struct recording *recording, uint32_t core)
{
    uint32_t cluster = core < recording->clusters ? core : (core - recording->clusters) / 2;
    return cluster % recording->schedulers;
}

void recording_free(struct recording *recording)
{
    submits_clear(&recording->submits);
    g_array_unref(recording->times);
    g_array_unref(recording->phases);
    for (uint32_t core = 0; core < RT_CORES_MAX; core++)
        g_array_unref(recording->subtasks[core]);
    g_free(recording);
}
