#include "report/runtime.h"

#include "support/lettering.h"
#include "support/table.h"
#include "support/values.h"
#include "workload/timing/timing.h"

#include <inttypes.h>

enum { PATH_LISTED_MAX = 1000, PATH_SHOWN_MAX = 10, KERNELS_SHOWN_MAX = 12 };

static void add_role(json_t *list, const struct timing *timing, const char *name,
                     const struct role_use *role)
{
    json_array_append_new(list,
                          json_pack("{ss si si sI sf}", "role", name, "cores", (int)role->cores,
                                    "cores_used", (int)role->cores_used, "busy_ns",
                                    (json_int_t)role->busy_ns, "share", timing_use(timing, role)));
}

static json_t *list_roles(const struct timing *timing)
{
    json_t *list = json_array();
    add_role(list, timing, "AIC", &timing->cores[CORE_AIC]);
    add_role(list, timing, "AIV", &timing->cores[CORE_AIV]);
    add_role(list, timing, "orchestrator", &timing->orchestrator);
    for (uint32_t i = 0; i < timing->recording->schedulers; i++) {
        g_autofree char *name = g_strdup_printf("scheduler %u", i);
        add_role(list, timing, name, &timing->schedulers[i]);
    }
    return list;
}

static json_t *list_kernels(const struct timing *timing)
{
    json_t *list = json_array();
    g_autoptr(GArray) kernels = timing_kernels(timing);
    for (guint i = 0; i < kernels->len; i++) {
        const struct kernel_use *use = &g_array_index(kernels, struct kernel_use, i);
        json_array_append_new(list, json_pack("{so so sI sI}", "name", json_text(use->name),
                                              "subtasks", json_count(use->subtasks), "total_ns",
                                              (json_int_t)use->total_ns, "longest_ns",
                                              (json_int_t)use->longest_ns));
    }
    return list;
}

static json_t *list_causes(const struct timing *timing)
{
    json_t *list = json_array();
    for (enum bottleneck cause = 0; cause < BOTTLENECK_COUNT; cause++) {
        size_t index = 0;
        JSON_FOR_EACH (other, list)
            index += json_get_integer(other, "time_ns") >= timing->path_ns[cause];
        if (timing->path_ns[cause] > 0)
            json_array_insert_new(list, index,
                                  json_pack("{ss ss sI}", "name", bottlenecks[cause].name,
                                            "meaning", bottlenecks[cause].meaning, "time_ns",
                                            (json_int_t)timing->path_ns[cause]));
    }
    return list;
}

static json_t *describe_path(const struct timing *timing)
{
    json_t *tasks = json_array();
    for (guint i = 0; i < MIN(timing->path_kernels->len, PATH_LISTED_MAX); i++) {
        struct path_kernel kernel = g_array_index(timing->path_kernels, struct path_kernel, i);
        const struct graph_task *task = &timing->graph->tasks[kernel.subtask->task];
        json_array_append_new(
            tasks,
            json_pack("{so so si sI sI}", "task",
                      json_sprintf("r%ut%u", RT_TASK_RING(task->id), RT_TASK_INDEX(task->id)),
                      "name", json_text(task->name), "core", (int)kernel.core, "started_ns",
                      (json_int_t)(kernel.subtask->started_ns - timing->began_ns), "ended_ns",
                      (json_int_t)(kernel.subtask->ended_ns - timing->began_ns)));
    }
    return json_pack("{so so so}", "causes", list_causes(timing), "task_count",
                     json_count(timing->path_kernels->len), "tasks", tasks);
}

static json_t *fullest_ring(const struct timing *timing)
{
    if (timing->bottleneck < BOTTLENECK_TASK_WINDOW || timing->bottleneck > BOTTLENECK_DEP_POOL)
        return NULL;
    uint32_t fullest = 0;
    for (uint32_t ring = 1; ring < RT_RINGS; ring++)
        if (timing->ring_wait_ns[ring] > timing->ring_wait_ns[fullest])
            fullest = ring;
    return json_count(fullest);
}

static json_t *describe_measured(const struct record_measured *measured)
{
    if (measured->header.size == 0)
        return NULL;
    json_t *object = json_pack("{sI sI}", "makespan_ns", (json_int_t)measured->makespan_ns,
                               "kernel_ns", (json_int_t)measured->kernel_ns);
    json_put(object, "clusters", measured->clusters ? json_count(measured->clusters) : NULL);
    json_put(object, "schedulers", measured->schedulers ? json_count(measured->schedulers) : NULL);
    return object;
}

json_t *runtime_of_run(const struct run_result *run)
{
    g_autoptr(timing_t) timing = timing_of_run(run);
    if (!timing)
        return NULL;
    const struct recording *recording = timing->recording;
    const struct process_info *process = &run->processes[recording->process];
    bool is_timed = run->physical && timing_makespan(timing) > 0;
    json_t *object = json_object();
    json_put(object, "case", json_text(run->cases[process->case_index].name));
    json_put(object, "process", json_text(process->name));
    json_put(object, "devices", json_count(recording->devices));
    json_put(object, "round", json_count(recording->round));
    json_put(object, "clusters", json_count(recording->clusters));
    json_put(object, "schedulers", json_count(recording->schedulers));
    json_put(object, "tasks", json_count(recording->submits.tasks->len));
    json_put(object, "subtasks", json_count(timing->subtasks));
    json_put(object, "started_ns", json_integer(timing->began_ns));
    json_put(object, "makespan_ns", json_integer(timing_makespan(timing)));
    json_put(object, "kernel_ns", json_integer(timing->kernel_ns));
    json_put(object, "longest_chain_ns", json_integer(timing->longest_chain_ns));
    json_put(object, "bottleneck",
             is_timed ? json_text(bottlenecks[timing->bottleneck].name) : NULL);
    json_put(object, "bottleneck_ring", is_timed ? fullest_ring(timing) : NULL);
    json_put(object, "use", is_timed ? list_roles(timing) : NULL);
    json_put(object, "critical_path", is_timed ? describe_path(timing) : NULL);
    json_put(object, "kernels", list_kernels(timing));
    json_put(object, "measured", describe_measured(&recording->measured));
    return object;
}

static struct value_text duration_of(const json_t *object, const char *key)
{
    return format_duration(json_get_integer(object, key));
}

static struct share_text use_of(const json_t *role)
{
    return lettering_share(json_number_value(json_object_get(role, "share")));
}

static struct share_text part_of(const json_t *object, const char *key, const json_t *runtime,
                                 const char *whole)
{
    return lettering_share((double)json_get_integer(object, key) /
                           (double)MAX(json_get_integer(runtime, whole), 1));
}

static const json_t *causes_of(const json_t *runtime)
{
    return json_object_get(json_object_get(runtime, "critical_path"), "causes");
}

static void add_beside_measured(struct text *text, const json_t *runtime, const char *label,
                                const char *key)
{
    const json_t *measured = json_object_get(runtime, "measured");
    text_add(text, "%s %s", label, duration_of(runtime, key).text);
    if (json_is_object(measured))
        text_add(text, " (measured %s)", duration_of(measured, key).text);
}

static void add_device(struct text *text, const json_t *runtime)
{
    const json_t *measured = json_object_get(runtime, "measured");
    for (const char *const *key = (const char *const[]){"clusters", "schedulers", NULL}; *key;
         key++)
        if (json_has(measured, *key) &&
            json_get_count(measured, *key) != json_get_count(runtime, *key))
            text_line(text, "  %s: %" PRIu64 " here, %" PRIu64 " in the measured run", *key,
                      json_get_count(runtime, *key), json_get_count(measured, *key));
}

static void add_bottleneck(struct text *text, const json_t *runtime)
{
    const json_t *cause = json_array_get(causes_of(runtime), 0);
    text_add(text, "  bottleneck: ");
    text_styled(text, STYLE_STRONG, "%s", json_get_text(runtime, "bottleneck"));
    if (json_has(runtime, "bottleneck_ring"))
        text_add(text, " of ring %" PRIu64, json_get_count(runtime, "bottleneck_ring"));
    text_line(text, ", for %s of the critical path (%s)",
              part_of(cause, "time_ns", runtime, "makespan_ns").text,
              json_get_text(cause, "meaning"));
}

void runtime_as_text(const json_t *runtime, struct text *text)
{
    enum { FIRST_SCHEDULER = 3 };
    if (!json_has(runtime, "bottleneck"))
        return;
    add_beside_measured(text, runtime, "  makespan", "makespan_ns");
    add_beside_measured(text, runtime, ", kernel time", "kernel_ns");
    if (json_get_count(runtime, "round") > 0)
        text_add(text, ", in the last round");
    if (json_get_count(runtime, "devices") > 1)
        text_add(text, ", on %s of %s", json_get_text(runtime, "process"),
                 json_get_text(runtime, "case"));
    text_end(text);
    add_device(text, runtime);
    add_bottleneck(text, runtime);
    JSON_FOR_EACH (role, json_object_get(runtime, "use")) {
        text_add(text, role_index == 0 ? "  use: " : ", ");
        if (role_index < FIRST_SCHEDULER)
            text_add(text, "%s ", json_get_text(role, "role"));
        else if (role_index == FIRST_SCHEDULER)
            text_add(text, "scheduler%s ", plural(role_count - FIRST_SCHEDULER));
        text_add(text, "%s", use_of(role).text);
    }
    text_end(text);
}

static void finish_table(struct table *table, uint64_t rows, uint64_t shown, struct text *text)
{
    table_finish(table, text);
    if (rows > shown)
        text_line(text, "  and %s more", format_count(rows - shown).text);
    text_end(text);
}

static void add_role_table(struct text *text, const json_t *runtime)
{
    struct table *table = table_with_titles((const char *const[]){
        "use within the makespan", "cores", "with work", "busy", "use", NULL});
    JSON_FOR_EACH (role, json_object_get(runtime, "use")) {
        table_row(table);
        table_cell(table, "%s", json_get_text(role, "role"));
        table_cell(table, "%" PRIu64, json_get_count(role, "cores"));
        table_cell(table, "%" PRIu64, json_get_count(role, "cores_used"));
        table_cell(table, "%s", duration_of(role, "busy_ns").text);
        table_cell(table, "%s", use_of(role).text);
    }
    table_finish(table, text);
    text_end(text);
}

static void add_kernel_table(struct text *text, const json_t *runtime)
{
    struct table *table = table_with_titles(
        (const char *const[]){"kernel", "subtasks", "mean", "longest", "total", "share", NULL});
    const json_t *kernels = json_object_get(runtime, "kernels");
    for (size_t i = 0; i < MIN(json_array_size(kernels), KERNELS_SHOWN_MAX); i++) {
        const json_t *kernel = json_array_get(kernels, i);
        table_row(table);
        table_cell(table, "%s", json_get_text(kernel, "name"));
        table_cell(table, "%s", format_count(json_get_count(kernel, "subtasks")).text);
        table_cell(table, "%s",
                   format_duration(json_get_integer(kernel, "total_ns") /
                                   json_get_integer(kernel, "subtasks"))
                       .text);
        table_cell(table, "%s", duration_of(kernel, "longest_ns").text);
        table_cell(table, "%s", duration_of(kernel, "total_ns").text);
        table_cell(table, "%s", part_of(kernel, "total_ns", runtime, "kernel_ns").text);
    }
    finish_table(table, json_array_size(kernels), KERNELS_SHOWN_MAX, text);
}

static void add_cause_table(struct text *text, const json_t *runtime)
{
    struct table *table = table_with_titles(
        (const char *const[]){"what the critical path waited for", "time", "share", NULL});
    JSON_FOR_EACH (cause, causes_of(runtime)) {
        table_row(table);
        table_cell(table, "%s: %s", json_get_text(cause, "name"), json_get_text(cause, "meaning"));
        table_cell(table, "%s", duration_of(cause, "time_ns").text);
        table_cell(table, "%s", part_of(cause, "time_ns", runtime, "makespan_ns").text);
    }
    table_finish(table, text);
    text_line(text, "  No device could beat the longest chain of kernels: %s.",
              duration_of(runtime, "longest_chain_ns").text);
    text_end(text);
}

static void add_path_table(struct text *text, const json_t *path)
{
    const json_t *tasks = json_object_get(path, "tasks");
    struct table *table = table_with_titles(
        (const char *const[]){"tasks on the critical path", "core", "start", "time", NULL});
    for (size_t i = 0; i < MIN(json_array_size(tasks), PATH_SHOWN_MAX); i++) {
        const json_t *task = json_array_get(tasks, i);
        int64_t time_ns = json_get_integer(task, "ended_ns") - json_get_integer(task, "started_ns");
        table_row(table);
        table_cell(table, "%s %s", json_get_text(task, "task"), json_get_text(task, "name"));
        table_cell(table, "%" PRIu64, json_get_count(task, "core"));
        table_cell(table, "%s", duration_of(task, "started_ns").text);
        table_cell(table, "%s", format_duration(time_ns).text);
    }
    finish_table(table, json_get_count(path, "task_count"), PATH_SHOWN_MAX, text);
}

void runtime_as_tables(const json_t *runtime, struct text *text)
{
    if (!json_has(runtime, "bottleneck"))
        return;
    add_role_table(text, runtime);
    add_kernel_table(text, runtime);
    add_cause_table(text, runtime);
    add_path_table(text, json_object_get(runtime, "critical_path"));
}
