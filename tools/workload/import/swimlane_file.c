/* The two files that upstream's --enable-chip-swimlane writes: core records and the name map. */
#include "workload/import/traces.h"

enum { ROW_CORE, ROW_TASK, ROW_TOKEN, ROW_START, ROW_END, ROW_COLUMNS };

static const char *const core_types[] = {"aiv", "aic", NULL};

struct submit_phase {
    uint64_t task;
    int64_t index;
};

struct reader {
    struct swimlane *swimlane;
    GArray *submit_phases;
    int64_t clock_hz, core_count;
    uint64_t first_start; /* a double would lose the low digits of a clock that has run for long */
    bool is_aic[RT_CORES_MAX];
};

static bool read_core_thread(void *context, const json_t *value, struct problem *problem)
{
    struct swimlane *swimlane = ((struct reader *)context)->swimlane;
    int64_t thread = 0;
    if (!json_take_within(value, "a thread", -1, INT16_MAX, &thread, problem))
        return false;
    swimlane->schedulers = MAX(swimlane->schedulers, (uint32_t)MIN(thread + 1, RT_SCHEDULERS_MAX));
    return true;
}

static bool read_metadata(void *context, const json_t *object, struct problem *problem)
{
    struct reader *reader = context;
    const json_t *types = json_object_get(object, "core_types");
    const json_t *threads = json_object_get(object, "core_to_thread");
    reader->core_count = (int64_t)MIN(json_array_size(types), RT_CORES_MAX);
    if (!json_take_optional(object, "clock_freq_hz", 1, INT64_MAX, &reader->clock_hz, problem) ||
        !json_take_optional(object, "num_cores", 0, RT_CORES_MAX, &reader->core_count, problem))
        return false;
    for (uint32_t core = 0; core < RT_CORES_MAX; core++)
        reader->is_aic[core] = core < json_array_size(types)
                                   ? json_keyword(json_array_get(types, core), core_types) == 1
                                   : core < reader->core_count / RT_LANES;
    for (size_t core = 0; core < json_array_size(threads); core++)
        if (!read_core_thread(reader, json_array_get(threads, core), problem))
            return false;
    return true;
}

static bool read_raw_row(void *context, const json_t *array, struct problem *problem)
{
    struct reader *reader = context;
    struct core_row row = {.kernel = RT_NO_KERNEL};
    int64_t core = 0;
    uint64_t start = 0, end = 0;
    if (json_array_size(array) < ROW_COLUMNS)
        return problem_set(problem, NOWHERE, "a row is an array of at least %d numbers",
                           ROW_COLUMNS);
    if (!json_take_within(json_array_get(array, ROW_CORE), "the core", 0, RT_CORES_MAX - 1, &core,
                          problem) ||
        !json_take_bits(json_array_get(array, ROW_TASK), "the task id", &row.task, problem) ||
        !json_take_bits(json_array_get(array, ROW_START), "the start", &start, problem) ||
        !json_take_bits(json_array_get(array, ROW_END), "the end", &end, problem))
        return false;
    row.core = (uint32_t)core;
    if (reader->swimlane->rows->len == 0)
        reader->first_start = start;
    row.start = (double)(int64_t)(start - reader->first_start);
    row.duration = end > start ? (double)(end - start) : 0;
    g_array_append_val(reader->swimlane->rows, row);
    return true;
}

static bool read_joined_row(void *context, const json_t *object, struct problem *problem)
{
    struct reader *reader = context;
    const json_t *duration = json_object_get(object, "duration_us");
    const json_t *end = json_object_get(object, "end_time_us");
    if (!json_is_number(duration) && !json_is_number(end)) {
        problem_set(problem, NOWHERE, "this is no swimlane file: its tasks have no times");
        return problem_remedy(problem, "give chip_swimlane_records.json");
    }
    struct core_row row = {.on_aic =
                               json_keyword(json_object_get(object, "core_type"), core_types) == 1};
    int64_t core = 0, kernel = RT_NO_KERNEL;
    if (!json_take_bits(json_object_get(object, "task_id"), "task_id", &row.task, problem) ||
        !json_take_optional(object, "core_id", 0, RT_CORES_MAX - 1, &core, problem) ||
        !json_take_optional(object, "func_id", RT_NO_KERNEL, RT_KERNELS_MAX - 1, &kernel, problem))
        return false;
    double start_us = json_number_value(json_object_get(object, "start_time_us"));
    row.start = 1000 * start_us;
    row.duration = 1000 * MAX(0, json_is_number(duration) ? json_number_value(duration)
                                                          : json_number_value(end) - start_us);
    row.core = (uint32_t)core;
    row.kernel = (int32_t)kernel;
    g_array_append_val(reader->swimlane->rows, row);
    return true;
}

static bool read_scheduler_phase(void *context, const json_t *object, struct problem *problem)
{
    struct swimlane *swimlane = ((struct reader *)context)->swimlane;
    uint64_t task = 0;
    swimlane->has_scheduler_phases = true;
    if (json_keyword(json_object_get(object, "kind"),
                     (const char *const[]){"predicated_skip", NULL}) < 0)
        return true;
    if (!json_take_bits(json_object_get(object, "task_id"), "task_id", &task, problem))
        return false;
    g_array_append_val(swimlane->skips, task);
    return true;
}

static bool read_submit_phase(void *context, const json_t *object, struct problem *problem)
{
    GArray *phases = ((struct reader *)context)->submit_phases;
    const json_t *task = json_object_get(object, "task_id");
    struct submit_phase phase = {.index = phases->len};
    if (!task)
        return true;
    if (!json_take_bits(task, "task_id", &phase.task, problem) ||
        !json_take_optional(object, "submit_idx", 0, INT64_MAX, &phase.index, problem))
        return false;
    if (phase.task != RT_NO_TASK)
        g_array_append_val(phases, phase);
    return true;
}

static bool refuse_merged(void *context, const json_t *value, struct problem *problem)
{
    (void)context;
    (void)value;
    problem_set(problem, NOWHERE, "this is a trace for Perfetto, which upstream derives");
    return problem_remedy(problem, "give the chip_swimlane_records.json beside it");
}

static gint compare_phases(gconstpointer left, gconstpointer right)
{
    const struct submit_phase *first = left, *second = right;
    return (first->index > second->index) - (first->index < second->index);
}

static bool convert_raw_rows(struct reader *reader, const char *path, struct problem *problem)
{
    if (reader->clock_hz == 0)
        return problem_set(problem, IN_FILE(path), "metadata.clock_freq_hz is missing");
    for (guint i = 0; i < reader->swimlane->rows->len; i++) {
        struct core_row *row = &g_array_index(reader->swimlane->rows, struct core_row, i);
        row->start *= 1e9 / (double)reader->clock_hz;
        row->duration *= 1e9 / (double)reader->clock_hz;
        row->on_aic = reader->is_aic[row->core];
    }
    return true;
}

bool swimlane_read(const struct trace_file *file, struct swimlane *swimlane,
                   struct problem *problem)
{
    enum { IS_RAW = 1, IS_JOINED = 2 };
    static const struct json_member members[] = {
        {"aicore_tasks", read_raw_row},
        {"tasks", read_joined_row},
        {"metadata", read_metadata},
        {"core_to_thread", read_core_thread},
        {"aicpu_scheduler_phases", read_scheduler_phase},
        {"aicpu_orchestrator_phases", read_submit_phase},
        {"traceEvents", refuse_merged},
        {0},
    };
    *swimlane = (struct swimlane){.rows = g_array_new(false, false, sizeof(struct core_row)),
                                  .submits = g_array_new(false, false, sizeof(uint64_t)),
                                  .skips = g_array_new(false, false, sizeof(uint64_t))};
    g_autoptr(GArray) phases = g_array_new(false, false, sizeof(struct submit_phase));
    struct reader reader = {.swimlane = swimlane, .submit_phases = phases};
    uint32_t found;
    if (!json_stream(file, members, &reader, &found, problem))
        return false;
    if (!(found & (IS_RAW | IS_JOINED))) {
        problem_set(problem, IN_FILE(file->path),
                    "this is no swimlane file: it has no \"aicore_tasks\"");
        return problem_remedy(problem, "upstream writes that file under --enable-chip-swimlane");
    }
    swimlane->clusters = (uint32_t)reader.core_count / RT_LANES;
    if (!(found & IS_RAW))
        return true;
    g_array_sort(phases, compare_phases);
    for (guint i = 0; i < phases->len; i++)
        g_array_append_val(swimlane->submits, g_array_index(phases, struct submit_phase, i).task);
    return convert_raw_rows(&reader, file->path, problem);
}

void swimlane_clear(struct swimlane *swimlane)
{
    g_clear_pointer(&swimlane->rows, g_array_unref);
    g_clear_pointer(&swimlane->submits, g_array_unref);
    g_clear_pointer(&swimlane->skips, g_array_unref);
}

static bool read_level(void *context, const json_t *value, struct problem *problem)
{
    int64_t level = NAME_MAP_KERNEL_LEVEL;
    if (!json_is_null(value) &&
        !json_take_within(value, "the value", 0, INT32_MAX, &level, problem))
        return false;
    ((struct name_map *)context)->names_kernels = level == NAME_MAP_KERNEL_LEVEL;
    return true;
}

static bool read_names(void *context, const json_t *object, struct problem *problem)
{
    struct name_map *map = context;
    const char *key;
    json_t *name;
    json_object_foreach ((json_t *)object, key, name) {
        guint64 id;
        if (!g_ascii_string_to_unsigned(key, 10, 0, RT_KERNELS_MAX - 1, &id, NULL) ||
            json_is_null(name))
            continue;
        if (!json_is_string(name))
            return problem_set(problem, NOWHERE, "the name of kernel %s is no string", key);
        g_free(map->kernels[id]);
        map->kernels[id] = g_strdup(json_string_value(name));
    }
    return true;
}

bool name_map_read(const struct trace_file *file, struct name_map *map, struct problem *problem)
{
    static const struct json_member members[] = {
        {"level", read_level}, {"callable_id_to_name", read_names}, {0}};
    uint32_t found;
    *map = (struct name_map){.names_kernels = true};
    return json_stream(file, members, map, &found, problem) &&
           (found != 0 || problem_set(problem, IN_FILE(file->path),
                                      "this is no name map: it has no \"callable_id_to_name\""));
}

void name_map_clear(struct name_map *map)
{
    for (uint32_t id = 0; id < RT_KERNELS_MAX; id++)
        g_clear_pointer(&map->kernels[id], g_free);
}
