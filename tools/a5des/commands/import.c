#include "workload/import/import.h"
#include "support/files.h"
#include "support/options/command.h"
#include "support/values.h"
#include "workload/workload.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum { REPORT_VERSION = 1 };

/* Upstream's names, today's first. Any of them may be gzipped. */
static const char *const deps_names[] = {"deps.json", NULL};
static const char *const swimlane_names[] = {"chip_swimlane_records.json",
                                             "l2_swimlane_records.json", "l2_perf_records*.json",
                                             "perf_swimlane_*.json", NULL};
static const char *const name_map_names[] = {"name_map*.json", NULL};

struct paths {
    char *deps, *swimlane, *name_map;
};

static bool is_folder(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_DIR);
}

static gint compare_paths(gconstpointer left, gconstpointer right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

/* Sorted. A gzipped copy beside its original does not count. */
static GPtrArray *matches_in(const char *folder, const char *pattern)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        bool gzipped = g_str_has_suffix(name, ".gz");
        g_autofree char *plain = g_strndup(name, strlen(name) - (gzipped ? strlen(".gz") : 0));
        g_autofree char *original = g_build_filename(folder, plain, NULL);
        if (fnmatch(pattern, plain, 0) == 0 &&
            !(gzipped && g_file_test(original, G_FILE_TEST_EXISTS)))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    }
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}

static GPtrArray *files_in(const char *folder, const char *const *patterns)
{
    GPtrArray *paths = matches_in(folder, *patterns);
    while (paths->len == 0 && *++patterns) {
        g_ptr_array_unref(paths);
        paths = matches_in(folder, *patterns);
    }
    return paths;
}

/* Leaves the path NULL if there is none. */
static bool only_one(const GPtrArray *paths, const char *folder, const char *what,
                     const char *remedy, char **path, struct problem *problem)
{
    if (paths->len > 1) {
        problem_set(problem, IN_FILE(folder), "the folder holds %u %s, such as %s and %s",
                    paths->len, what, (char *)paths->pdata[0], (char *)paths->pdata[1]);
        return problem_remedy(problem, "%s", remedy);
    }
    *path = paths->len == 1 ? g_strdup(paths->pdata[0]) : NULL;
    return true;
}

/* In a case's folder, or in the folder of such folders. */
static bool find_deps(const char *folder, char **path, struct problem *problem)
{
    g_autoptr(GPtrArray) paths = files_in(folder, deps_names);
    g_autoptr(GPtrArray) entries = paths->len == 0 ? matches_in(folder, "*") : g_ptr_array_new();
    for (guint i = 0; i < entries->len; i++)
        g_ptr_array_extend_and_steal(paths, files_in(entries->pdata[i], deps_names));
    if (!only_one(paths, folder, "graphs", "name one case's folder", path, problem))
        return false;
    if (*path)
        return true;
    problem_set(problem, IN_FILE(folder), "the folder holds no deps.json");
    return problem_remedy(problem, "upstream writes that file under --enable-dep-gen");
}

static bool find_swimlane(const char *folder, char **path, struct problem *problem)
{
    g_autoptr(GPtrArray) paths = files_in(folder, swimlane_names);
    return only_one(paths, folder, "swimlane files", "choose one with --swimlane", path, problem);
}

/* Upstream writes it beside the swimlane. */
static char *find_name_map(const char *neighbour)
{
    g_autofree char *exported = workload_name_map_path(neighbour);
    if (exported && g_file_test(exported, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&exported);
    g_autofree char *folder = g_path_get_dirname(neighbour);
    g_autoptr(GPtrArray) paths = files_in(folder, name_map_names);
    if (paths->len > 1)
        note_report(IN_FILE(folder), "the folder holds %u name maps; choose one with --name-map",
                    paths->len);
    return paths->len == 1 ? g_strdup(paths->pdata[0]) : NULL;
}

static bool find_paths(const struct arguments *arguments, struct paths *paths,
                       struct problem *problem)
{
    const char *source = arguments->operands[0], *swimlane = option_text(arguments, "swimlane");
    if (!is_folder(source))
        paths->deps = g_strdup(source);
    else if (!find_deps(source, &paths->deps, problem))
        return false;

    g_autofree char *folder = g_path_get_dirname(paths->deps);
    if (swimlane && !is_folder(swimlane))
        paths->swimlane = g_strdup(swimlane);
    else if ((swimlane || is_folder(source)) &&
             !find_swimlane(swimlane ? swimlane : folder, &paths->swimlane, problem))
        return false;
    if (swimlane && !paths->swimlane)
        return problem_set(problem, IN_FILE(swimlane), "the folder holds no %s", swimlane_names[0]);

    paths->name_map = g_strdup(option_text(arguments, "name-map"));
    if (!paths->name_map)
        paths->name_map = find_name_map(paths->swimlane ? paths->swimlane : paths->deps);
    return true;
}

static bool is_same_file(const char *path, const char *other)
{
    char *first = realpath(path, NULL), *second = realpath(other, NULL);
    bool same = first && second && strcmp(first, second) == 0;
    free(first);
    free(second);
    return same;
}

static bool load(const char *path, const char *output, struct trace_file *file,
                 struct problem *problem)
{
    if (!path)
        return true;
    if (is_same_file(path, output)) {
        problem_set(problem, IN_FILE(output),
                    "the scenario would overwrite a file that it is from");
        return problem_remedy(problem, "give -o another name");
    }
    file->path = path;
    file->bytes = file_read(path, TRACE_BYTES_MAX, &file->size, problem);
    return file->bytes != NULL;
}

static json_t *path_json(const char *path)
{
    g_autofree char *text = path ? g_utf8_make_valid(path, -1) : NULL;
    return text ? json_string(text) : json_null();
}

static void print_json(const struct paths *paths, const char *output,
                       const struct import_result *result)
{
    json_t *guesses = json_array();
    for (guint i = 0; i < result->guesses->len; i++)
        json_array_append_new(guesses, json_string(result->guesses->pdata[i]));
    json_t *report = json_pack(
        "{ss si so so so so si si si si so}", "format", "a5des-import", "version", REPORT_VERSION,
        "scenario", path_json(output), "deps", path_json(paths->deps), "swimlane",
        path_json(paths->swimlane), "name_map", path_json(paths->name_map), "tasks",
        (int)result->tasks, "allocations", (int)result->allocations, "explicit_edges",
        (int)result->explicit_edges, "added_edges", (int)result->added_edges, "guesses", guesses);
    json_object_set_new(report, "measured",
                        result->is_measured
                            ? json_pack("{sI sI}", "makespan_ns", (json_int_t)result->makespan_ns,
                                        "kernel_ns", (json_int_t)result->kernel_ns)
                            : json_null());
    json_dumpf(report, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(report);
}

static void print_text(const struct paths *paths, const char *output,
                       const struct import_result *result)
{
    printf("graph:    %s (tasks: %s, explicit edges: %s)\n", paths->deps,
           format_count(result->tasks).text, format_count(result->explicit_edges).text);
    if (paths->swimlane)
        printf("swimlane: %s\n", paths->swimlane);
    if (paths->name_map)
        printf("name map: %s\n", paths->name_map);
    if (result->is_measured)
        printf("measured: makespan %s, kernel time %s\n", format_duration(result->makespan_ns).text,
               format_duration(result->kernel_ns).text);
    printf("wrote:    %s\nguessed:\n", output);
    for (guint i = 0; i < result->guesses->len; i++)
        printf("  %s\n", (char *)result->guesses->pdata[i]);
}

static char *scenario_name(const char *output)
{
    g_autofree char *name = g_filename_display_basename(output);
    if (g_str_has_suffix(name, ".xml"))
        name[strlen(name) - strlen(".xml")] = '\0';
    for (char *byte = name; *byte; byte++)
        if (g_ascii_iscntrl(*byte))
            *byte = ' ';
    return g_strdup(*g_strstrip(name) && strcmp(output, "-") != 0 ? name : "imported");
}

static bool import(const struct arguments *arguments, const struct paths *paths, const char *output,
                   struct problem *problem)
{
    g_autofree char *name = scenario_name(output);
    struct import_request request = {.name = name};
    struct import_result result;
    bool made = load(paths->deps, output, &request.deps, problem) &&
                load(paths->swimlane, output, &request.swimlane, problem) &&
                load(paths->name_map, output, &request.name_map, problem) &&
                import_traces(&request, &result, problem);
    free((char *)request.deps.bytes);
    free((char *)request.swimlane.bytes);
    free((char *)request.name_map.bytes);
    if (!made)
        return false;
    bool written = file_write(output, result.scenario->str, result.scenario->len, problem);
    if (written && strcmp(output, "-") != 0)
        (option_given(arguments, "json") ? print_json : print_text)(paths, output, &result);
    import_result_clear(&result);
    return written;
}

static bool check_output(const struct arguments *arguments, const char *output,
                         struct problem *problem)
{
    if (!output) {
        problem_set(problem, NOWHERE, "import needs a name for the scenario");
        return problem_remedy(problem, "add -o SCENARIO.xml");
    }
    if (strcmp(output, "-") == 0 && option_given(arguments, "json"))
        return problem_set(problem, NOWHERE, "-o - and --json both want standard output");
    return file_check_writable(output, problem);
}

static int run_import(const struct arguments *arguments)
{
    const char *output = option_text(arguments, "output");
    struct problem problem;
    struct paths paths = {0};
    bool done = check_output(arguments, output, &problem) &&
                find_paths(arguments, &paths, &problem) &&
                import(arguments, &paths, output, &problem);
    g_free(paths.deps);
    g_free(paths.swimlane);
    g_free(paths.name_map);
    return done ? STATUS_OK : command_refuse(&problem);
}

static const struct option_info import_options[] = {
    {.name = "output", .letter = 'o', .value = "FILE", .help = "The scenario to write."},
    {.name = "swimlane",
     .value = "FILE",
     .help = "Take kernel times and the device's size from these swimlane records, or from those "
             "in this folder."},
    {.name = "name-map",
     .value = "FILE",
     .help = "Take kernel names from this map, and not from the one beside the other files."},
    {.name = "json", .help = "Print what was read and guessed as one JSON object."},
    {0},
};

static const struct example import_examples[] = {
    {"Import all that one test case left behind",
     "a5des import outputs/TestBgemm_default_20260822_101500 -o bgemm.xml"},
    {"Join a graph and its times from two runs of one case",
     "a5des import graph/deps.json --swimlane timing/chip_swimlane_records.json -o mine.xml"},
    {0},
};

const struct command import_command = {
    .name = "import",
    .operands = "DEPS.json|FOLDER -o SCENARIO",
    .summary = "Make a scenario from upstream's traces",
    .description =
        "Turns the deps.json that simpler writes under --enable-dep-gen into a scenario that you "
        "can run and edit. Any of the files may be gzipped. Given a folder, it also takes the "
        "swimlane records there.\n\n"
        "Tasks, their ids, their arguments and explicit edges carry over; the runtime derives the "
        "other edges. Each subtask keeps its measured time. The device's size, the rings and a "
        "factor on the kernels' times become parameters. Whatever the files do not say is guessed, "
        "and each guess is listed.",
    .options = {import_options},
    .examples = import_examples,
    .operands_min = 1,
    .operands_max = 1,
    .run = run_import,
};
