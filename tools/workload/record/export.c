/* Upstream's trace files. The two large ones hold only numbers and fixed words, and can run to
 * hundreds of megabytes, so they are printed as they are worked out. */
#include "support/files.h"
#include "support/json.h"
#include "workload/record/recording.h"

#include <inttypes.h>
#include <string.h>

struct writer {
    FILE *out;
    const struct submits *submits;
    const struct recording *recording; /* for the swimlane only */
    bool in_list;                      /* the open array has an element already */
};

static void begin_list(struct writer *writer, const char *opening)
{
    fputs(opening, writer->out);
    writer->in_list = false;
}

static FILE *next_element(struct writer *writer)
{
    if (writer->in_list)
        fputc(',', writer->out);
    writer->in_list = true;
    return writer->out;
}

/* Upstream's: FNV-1a over the address and then the version, little-endian. */
static uint64_t tensor_id(const struct rt_tensor *tensor)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (unsigned byte = 0; byte < 12; byte++) {
        uint64_t digit = byte < 8 ? tensor->buffer >> 8 * byte : tensor->version >> 8 * (byte - 8);
        hash = (hash ^ (digit & UINT8_MAX)) * UINT64_C(0x100000001b3);
    }
    return hash;
}

static void write_type(FILE *out, const char *prefix, const struct rt_tensor *tensor)
{
    fprintf(out, ",\"%sdtype\":\"", prefix);
    for (const char *letter = element_type_names[tensor->type]; *letter; letter++)
        fputc(g_ascii_toupper(*letter), out);
    fputc('"', out);
}

static void write_axes(FILE *out, const char *prefix, const char *key, const uint32_t *values,
                       uint32_t rank)
{
    fprintf(out, ",\"%s%s\":", prefix, key);
    for (uint32_t axis = 0; axis < rank; axis++)
        fprintf(out, "%c%u", axis == 0 ? '[' : ',', values[axis]);
    fputc(']', out);
}

static void write_geometry(FILE *out, const char *prefix, const struct rt_tensor *tensor)
{
    write_axes(out, prefix, "shape", tensor->shape, tensor->rank);
    fprintf(out, ",\"%sstart_offset\":\"%" PRIu64 "\"", prefix, tensor->offset);
    write_axes(out, prefix, "strides", tensor->strides, tensor->rank);
}

static void write_view(FILE *out, const char *prefix, const struct rt_tensor *tensor)
{
    fprintf(out, ",\"tensor_id\":\"%" PRIu64 "\"", tensor_id(tensor));
    write_type(out, prefix, tensor);
    write_geometry(out, prefix, tensor);
}

static void write_task(FILE *out, const struct submits *submits, uint32_t index)
{
    const struct submit *task = submit_at(submits, index);
    fprintf(out,
            "{\"task_id\":\"%" PRIu64 "\",\"scope\":\"%s\",\"early_dispatch\":%s,"
            "\"kernel_ids\":[%d,%d,%d],\"block_num\":%u,\"args\":[",
            task->id, task->manual ? "manual" : "auto", task->early_dispatch ? "true" : "false",
            task->kernels[0], task->kernels[1], task->kernels[2], task->blocks);
    for (uint32_t i = 0; i < task->arg_count; i++) {
        const struct submit_arg *arg = submit_arg_at(submits, index, i);
        fprintf(out, "%s{\"idx\":%u,\"type\":\"%s\"", i > 0 ? "," : "", i,
                upstream_argument_names[arg->kind]);
        if (arg->kind != RT_OUTPUT)
            write_view(out, "", &arg->tensor);
        fputc('}', out);
    }
    fputs("]}", out);
}

static void write_tensors(struct writer *writer)
{
    const GArray *args = writer->submits->args;
    g_autofree uint64_t *ids = g_new(uint64_t, args->len);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < args->len; i++) {
        const struct submit_arg *arg = &g_array_index(args, struct submit_arg, i);
        const struct rt_tensor *tensor = &arg->tensor;
        ids[i] = tensor_id(tensor);
        if (arg->kind == RT_OUTPUT || !g_hash_table_add(seen, &ids[i]))
            continue;
        uint64_t bytes =
            tensor->creator == RT_NO_TASK ? tensor->buffer_size : heap_rounded(tensor->buffer_size);
        fprintf(next_element(writer),
                "{\"tensor_id\":\"%" PRIu64 "\",\"buffer_addr\":\"%" PRIu64 "\",\"version\":%u",
                ids[i], tensor->buffer, tensor->version);
        write_type(writer->out, "", tensor);
        fprintf(writer->out, ",\"buffer_numel\":\"%" PRIu64 "\"}",
                bytes / rt_type_size(tensor->type));
    }
}

static void write_edge(void *context, const struct derived_edge *edge)
{
    struct writer *writer = context;
    const struct submits *submits = writer->submits;
    if (!edge->first && edge->kind != EDGE_TENSORMAP)
        return;
    FILE *out = next_element(writer);
    fprintf(out,
            "{\"pred\":\"%" PRIu64 "\",\"succ\":\"%" PRIu64 "\",\"arg\":%d,\"source\":\"%s\","
            "\"flags\":[\"wait\"%s]",
            submit_at(submits, edge->producer)->id, submit_at(submits, edge->consumer)->id,
            edge->kind == EDGE_EXPLICIT ? -1 : (int)edge->arg, edge_kind_name(edge->kind),
            edge->retains ? ",\"retain\"" : "");
    if (edge->written)
        fprintf(out, ",\"overlap\":\"%s\"", edge->covered ? "covered" : "other");
    if (edge->kind != EDGE_EXPLICIT)
        write_view(out, "consumer_", &submit_arg_at(submits, edge->consumer, edge->arg)->tensor);
    if (edge->written)
        write_geometry(out, "producer_", edge->written);
    fputc('}', out);
}

static void write_deps(struct writer *writer)
{
    const struct submits *submits = writer->submits;
    begin_list(writer, "{\"tasks\":[");
    for (uint32_t i = 0; i < submits->tasks->len; i++)
        if (!submit_at(submits, i)->allocation)
            write_task(next_element(writer), submits, i);
    begin_list(writer, "],\"tensors\":[");
    write_tensors(writer);
    begin_list(writer, "],\"edges\":[");
    submits_derive(submits, write_edge, writer);
    fputs("]}\n", writer->out);
}

void submits_print(const struct submits *submits, FILE *out)
{
    write_deps(&(struct writer){.out = out, .submits = submits});
}

static void write_metadata(struct writer *writer)
{
    uint32_t clusters = writer->recording->clusters;
    fprintf(writer->out, "\"metadata\":{\"clock_freq_hz\":1000000000,\"num_cores\":%u,",
            clusters * RT_LANES);
    begin_list(writer, "\"core_types\":[");
    for (uint32_t core = 0; core < clusters * RT_LANES; core++)
        fputs(core < clusters ? "\"aic\"" : "\"aiv\"", next_element(writer));
    begin_list(writer, "],\"core_to_thread\":[");
    for (uint32_t core = 0; core < clusters * RT_LANES; core++)
        fprintf(next_element(writer), "%u", recording_owner(writer->recording, core));
    fputs("]},\n", writer->out);
}

static void write_rows(struct writer *writer, bool of_schedulers)
{
    const struct recording *recording = writer->recording;
    for (uint32_t core = 0; core < RT_CORES_MAX; core++)
        for (guint i = 0; i < recording->subtasks[core]->len; i++) {
            struct subtask row = g_array_index(recording->subtasks[core], struct subtask, i);
            if (row.task == NO_INDEX || row.ended_ns == TASK_NEVER)
                continue;
            if (!of_schedulers)
                fprintf(next_element(writer), "[%u,%" PRIu64 ",%u,%" PRId64 ",%" PRId64 ",0]", core,
                        submit_at(&recording->submits, row.task)->id, row.token, row.started_ns,
                        row.ended_ns);
            else if (row.dispatched_ns != TASK_NEVER && row.finished_ns != TASK_NEVER)
                fprintf(next_element(writer), "[%u,%u,%" PRId64 ",%" PRId64 "]", core, row.token,
                        row.dispatched_ns, row.finished_ns);
        }
}

/* The tasks that no core ran. */
static void write_retired_tasks(struct writer *writer, uint32_t scheduler)
{
    for (uint32_t i = 0; i < writer->submits->tasks->len; i++) {
        const struct submit *task = submit_at(writer->submits, i);
        const struct task_times *times = times_at(writer->recording, i);
        if (task->allocation || times->completed_ns == TASK_NEVER ||
            times->scheduler != scheduler || (!times->skipped && lanes_used(task->kernels) > 0))
            continue;
        fprintf(next_element(writer),
                "{\"kind\":\"%s\",\"start_cycles\":%" PRId64 ",\"end_cycles\":%" PRId64
                ",\"loop_iter\":0,\"tasks_processed\":1,\"task_id\":%" PRIu64 "}",
                times->skipped ? "predicated_skip" : "dummy_task", times->completed_ns,
                times->completed_ns, task->id);
    }
}

/* Passes that find nothing are skipped by the simulator, so `loop_iter` counts only the others. */
static void write_phases(struct writer *writer, uint32_t scheduler)
{
    const GArray *phases = writer->recording->phases;
    const struct record_phase *last = NULL;
    uint32_t passes = 0;
    begin_list(writer, scheduler > 0 ? ",[" : "[");
    for (guint i = 0; i < phases->len; i++) {
        const struct record_phase *phase = &g_array_index(phases, struct record_phase, i);
        bool dispatches = phase->kind == RECORD_PHASE_DISPATCH;
        if (phase->thread != scheduler || phase->kind > RECORD_PHASE_DISPATCH)
            continue;
        passes += !(dispatches && last && last->kind == RECORD_PHASE_COMPLETE &&
                    last->header.time_ns == phase->began_ns);
        last = phase;
        fprintf(next_element(writer),
                "{\"kind\":\"%s\",\"start_cycles\":%" PRId64 ",\"end_cycles\":%" PRId64
                ",\"loop_iter\":%u,\"tasks_processed\":%u",
                dispatches ? "dispatch" : "complete", phase->began_ns, phase->header.time_ns,
                passes, phase->subtasks);
        if (dispatches)
            fprintf(writer->out, ",\"pop_hit\":%u,\"pop_miss\":0", phase->tasks);
        fputc('}', writer->out);
    }
    write_retired_tasks(writer, scheduler);
    fputc(']', writer->out);
}

static void write_swimlane(struct writer *writer)
{
    const struct recording *recording = writer->recording;
    fputs("{\"chip_swimlane_level\":4,\n", writer->out);
    write_metadata(writer);
    begin_list(writer, "\"aicore_tasks\":[");
    write_rows(writer, false);
    begin_list(writer, "],\n\"aicpu_tasks\":[");
    write_rows(writer, true);
    begin_list(writer, "],\n\"aicpu_scheduler_phases\":[");
    for (uint32_t scheduler = 0; scheduler < recording->schedulers; scheduler++)
        write_phases(writer, scheduler);
    begin_list(writer, "],\n\"aicpu_orchestrator_phases\":[[");
    for (guint i = 0; i < recording->times->len; i++) {
        struct task_times times = g_array_index(recording->times, struct task_times, i);
        fprintf(next_element(writer),
                "{\"submit_idx\":%u,\"task_id\":%" PRIu64 ",\"start_cycles\":%" PRId64
                ",\"end_cycles\":%" PRId64 "}",
                i, submit_at(&recording->submits, i)->id, times.submit_began_ns,
                times.submitted_ns);
    }
    fputs("]]}\n", writer->out);
}

static void write_name_map(struct writer *writer)
{
    json_t *names = json_object();
    for (uint32_t id = 0; id < RT_KERNELS_MAX; id++) {
        if (!writer->recording->kernel_names[id])
            continue;
        g_autofree char *key = g_strdup_printf("%u", id);
        json_put(names, key, json_text(writer->recording->kernel_names[id]));
    }
    json_auto_t *map = json_pack("{si sn so}", "level", NAME_MAP_KERNEL_LEVEL, "orchestrator_name",
                                 "callable_id_to_name", names);
    json_print(map, writer->out);
}

static struct recording *recording_for(const struct run_result *run, const char *path,
                                       struct problem *problem)
{
    struct recording *recording = recording_read(run);
    if (!recording) {
        problem_set(problem, IN_FILE(path), "the run has no task graph to write");
        problem_remedy(problem, "only a case with a <workload> or an <orchestration> has one, once "
                                "its first round has begun");
    }
    return recording;
}

static bool export(const struct recording *recording, const char *path,
                   void (*write)(struct writer *writer), struct problem *problem)
{
    struct output *output = output_open(path, problem);
    if (!output)
        return false;
    write(&(struct writer){output_stream(output), &recording->submits, recording, false});
    return output_commit(output, problem);
}

bool workload_write_deps(const struct run_result *run, const char *path, struct problem *problem)
{
    g_autoptr(recording_t) recording = recording_for(run, path, problem);
    return recording && export(recording, path, write_deps, problem);
}

char *workload_name_map_path(const char *swimlane_path)
{
    if (!g_str_has_suffix(swimlane_path, ".json"))
        return NULL;
    const char *slash = strrchr(swimlane_path, '/');
    const char *name = slash ? slash + 1 : swimlane_path;
    return g_strdup_printf("%.*sname_map_%s", (int)(name - swimlane_path), swimlane_path, name);
}

bool workload_write_swimlane(const struct run_result *run, const char *path,
                             struct problem *problem)
{
    g_autoptr(recording_t) recording = recording_for(run, path, problem);
    g_autofree char *names = workload_name_map_path(path);
    return recording && export(recording, path, write_swimlane, problem) &&
           (!names || export(recording, names, write_name_map, problem));
}
