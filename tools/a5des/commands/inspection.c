#include "a5des/commands/inspection.h"

#include "draw/draw.h"
#include "html/page.h"
#include "replay/search.h"
#include "report/report.h"
#include "report/runtime.h"
#include "report/views.h"
#include "session/budget.h"
#include "session/callers.h"
#include "support/options/arguments.h"
#include "support/xml/xml.h"
#include "workload/workload.h"

#include <stdlib.h>
#include <string.h>

/* In the order of enum output_amount. */
static const char *const amount_words[] = {"brief", "all", "none", NULL};

const struct option_info inspection_options[] = {
    {"guest-output", "AMOUNT", "How much of the guests' output to print; by default brief.",
     .keywords = amount_words},
    {"save", "FILE", .help = "Write a replay file."},
    {"explain", NULL, .help = "Print the steps that led to the failure, as the timeline has them."},
    {"timeline", "FILE", "Draw the run as .svg, .png or .dot, or as .json for Perfetto.",
     .repeats = true},
    {"html", "FILE", .help = "Write one page with the report, the timeline and the source."},
    {"graph", "FILE",
     .help = "Draw the chain of causes; for a hang who waits for whom; for a pass the task graph. "
             "As .svg, .png or .dot."},
    {"task-graph", "FILE", .help = "Draw the task graph, however the run ends."},
    {"task-timeline", "FILE",
     .help = "Draw the runtime's kernels on every core, with the critical path. As .svg, .png or "
             ".dot."},
    {"log", NULL, .help = "Print each step, with its variable and source line."},
    {"from", "WHEN", .help = "Start the timeline and the log at a time such as 2ms, or at step:N."},
    {"to", "WHEN", .help = "End them there."},
    {"threads", "PATTERNS", .help = "Show only these threads: shell patterns, between commas."},
    {"summary", NULL,
     .help = "Print where the time went: the runtime's critical path, the use of cores and "
             "threads, and how full the rings got."},
    {"compare", "OTHER",
     .help = "Show where this run parts from another: a seed, a replay file, the same seed with "
             "NAME=VALUE, or `pass` for the next seed that passes. A timeline then shows both."},
    {"deps", "FILE",
     .help = "Write the task graph that the core derives, as upstream's deps.json."},
    {"swimlane", "FILE",
     .help = "Write the tasks' times in upstream's swimlane format, and a name map beside them."},
    {"gdb", NULL, .help = "Stop in gdb, in the guest's source, at the failing step."},
    {"break-at", "STEP", .help = "Stop at this step instead."},
    {"gdb-arg", "ARG", "Pass a word on to gdb.", .repeats = true},
    {0},
};

static bool parse_window(const struct arguments *arguments, struct view_window *window,
                         struct problem *problem)
{
    return view_window_parse(window, option_text(arguments, "from"), option_text(arguments, "to"),
                             option_text(arguments, "threads"), problem);
}

static bool check_combinations(const struct arguments *arguments, struct problem *problem)
{
    for (const char *const *name = NAMES("from", "to"); *name; name++)
        if (!option_needs(arguments, *name,
                          NAMES("timeline", "html", "log", "explain", "task-timeline"), problem))
            return false;
    if (!option_needs(arguments, "threads", NAMES("timeline", "html", "log", "explain"), problem))
        return false;
    for (const char *const *name = NAMES("break-at", "gdb-arg"); *name; name++)
        if (!view_is_debugged() && !option_needs(arguments, *name, NAMES("gdb"), problem))
            return false;
    const char *const *reports =
        NAMES("json", "save", "explain", "timeline", "html", "graph", "task-graph", "task-timeline",
              "log", "summary", "compare", "deps", "swimlane");
    for (const char *const *name = reports; *name; name++)
        if (!option_excludes(arguments, "gdb", *name, "ask for that in a command of its own",
                             problem))
            return false;
    return option_excludes(arguments, "guest-output", "json", "JSON holds all of the output",
                           problem);
}

bool inspection_check(const struct arguments *arguments, struct problem *problem)
{
    struct view_window window;
    uint64_t step = 0;
    if (!check_combinations(arguments, problem) || !parse_window(arguments, &window, problem) ||
        !option_count(arguments, "break-at", 1, INT64_MAX, &step, problem))
        return false;
    for (const char *const *name = NAMES("timeline", "graph", "task-graph", "task-timeline"); *name;
         name++) {
        g_auto(GStrv) paths = option_texts(arguments, *name);
        g_autofree char *option = g_strconcat("--", *name, NULL);
        for (char **path = paths; *path; path++)
            if (!view_check_path(option, *path, strcmp(*name, "timeline") == 0, problem))
                return false;
    }
    for (const char *const *name = NAMES("save", "timeline", "html", "graph", "task-graph",
                                         "task-timeline", "deps", "swimlane");
         *name; name++)
        if (!option_check_output(arguments, *name, problem))
            return false;
    return true;
}

static int start_gdb(const struct arguments *arguments)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const char *const *word = arguments->words; *word; word++)
        if (word >= arguments->guest_arguments || strcmp(*word, "--gdb") != 0)
            g_strv_builder_add(builder, *word);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_auto(GStrv) gdb_words = option_texts(arguments, "gdb-arg");
    struct problem problem;
    view_start_gdb((const char *const *)words, (const char *const *)gdb_words, &problem);
    return command_refuse(&problem);
}

static const struct run_result *run_under_gdb(const struct arguments *arguments,
                                              struct subject *subject)
{
    uint64_t step = 0;
    struct problem checked_already;
    option_count(arguments, "break-at", 1, INT64_MAX, &step, &checked_already);
    simulation_break_at(subject->simulation, step);
    struct view_run run = subject_view(subject);
    return view_debug_run(&run, step);
}

static const struct run_result *first_run(const struct arguments *arguments,
                                          struct subject *subject, json_t **divergence)
{
    if (view_is_debugged())
        return run_under_gdb(arguments, subject);
    if (json_get_flag(subject->search, "found"))
        return subject_run(subject, NULL);
    if (subject->saved)
        return replay_play(subject->saved, subject->simulation, divergence);
    /* Choices take memory, so they are kept only for what will make the run again. */
    for (const char *const *name = NAMES("save", "explain", "timeline", "html", "graph",
                                         "task-graph", "log", "summary", "compare");
         *name; name++)
        if (option_given(arguments, *name))
            return subject_run(subject, NULL);
    return simulation_run_seed(subject->simulation, subject->seed, NULL);
}

static const struct run_result *run_within(int64_t budget_ns, const struct arguments *arguments,
                                           struct subject *subject, json_t **divergence)
{
    budget_start(budget_ns);
    const struct run_result *result = first_run(arguments, subject, divergence);
    budget_start(0);
    if (budget_cut_off(result)) {
        simulation_limit_steps(subject->simulation, result->steps);
        g_free(subject->command);
        subject->command = recipe_command(simulation_recipe(subject->simulation), subject->seed);
        /* With that limit, the run may make choices that this one did not come to. */
        g_clear_pointer(&subject->choices, record_free);
    }
    return result;
}

static bool explain(const struct arguments *arguments, struct subject *subject,
                    const struct view_window *window, json_t *report, struct problem *problem)
{
    g_auto(GStrv) timelines = option_texts(arguments, "timeline");
    const char *graph = option_text(arguments, "graph");
    const char *page = option_text(arguments, "html");
    bool draws = timelines[0] && !option_given(arguments, "compare");
    if (!draws && !graph && !page && !option_given(arguments, "explain"))
        return true;
    struct view_run run = subject_view(subject);
    subject_end_at_check(subject, true);
    bool done = !graph || view_graph(&run, graph, problem);
    for (char **path = timelines; done && draws && *path; path++)
        done = view_timeline(&run, window, *path, problem);
    if (done && page)
        done = page_write_run(&run, window, report, page, problem);
    if (done && option_given(arguments, "explain")) {
        json_put(report, "explanation", view_explanation(&run, window, problem));
        done = json_has(report, "explanation");
    }
    subject_end_at_check(subject, false);
    return done;
}

static bool compare(const struct arguments *arguments, struct subject *subject,
                    const struct view_window *window, json_t *report, struct problem *problem)
{
    const char *which = option_text(arguments, "compare");
    if (!which)
        return true;
    g_auto(GStrv) timelines = option_texts(arguments, "timeline");
    struct subject other;
    bool done = subject_for_comparison(&other, subject, which, problem);
    struct view_run run = subject_view(subject);
    struct view_run other_run = subject_view(&other);
    if (done)
        json_put(report, "comparison", view_comparison(&run, &other_run));
    for (char **path = timelines; done && *path; path++)
        done = view_compare_timeline(&run, &other_run, window, *path, problem);
    subject_clear(&other);
    return done;
}

static bool log_steps(const struct view_run *run, const struct view_window *window, json_t *report,
                      struct problem *problem)
{
    if (!report)
        return view_log(run, window, stdout, problem);
    char *log = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&log, &size);
    if (!stream)
        return problem_set(problem, NOWHERE, "out of memory");
    bool done = view_log(run, window, stream, problem);
    done = fclose(stream) == 0 ? done : problem_set(problem, NOWHERE, "out of memory");
    json_put(report, "log", json_bytes(log, size));
    free(log);
    return done;
}

/* Files come before anything is printed, so that a closed pipe loses none of them. */
static bool export_run(const struct arguments *arguments, struct subject *subject,
                       const struct run_result *result, json_t *report, struct problem *problem)
{
    const char *deps = option_text(arguments, "deps");
    const char *swimlane = option_text(arguments, "swimlane");
    const char *save = option_text(arguments, "save");
    const char *tasks = option_text(arguments, "task-graph");
    const char *kernels = option_text(arguments, "task-timeline");
    struct view_run run = subject_view(subject);
    struct view_window window;
    if (!parse_window(arguments, &window, problem) ||
        (kernels && !view_task_timeline(result, run.title, &window, kernels, problem)) ||
        (deps && !workload_write_deps(result, deps, problem)) ||
        (swimlane && !workload_write_swimlane(result, swimlane, problem)) ||
        (save && !subject_save(subject, save, problem)) ||
        (tasks && !view_task_graph(&run, tasks, problem)) ||
        !explain(arguments, subject, &window, report, problem) ||
        !compare(arguments, subject, &window, report, problem))
        return false;
    if (option_given(arguments, "summary"))
        json_put(report, "summary", view_summary(&run));
    return !option_given(arguments, "log") ||
           log_steps(&run, &window, option_given(arguments, "json") ? report : NULL, problem);
}

static void print_report(const struct arguments *arguments, const json_t *report)
{
    if (option_given(arguments, "json")) {
        json_print(report, stdout);
        return;
    }
    enum output_amount amount = OUTPUT_BRIEF;
    for (enum output_amount each = OUTPUT_BRIEF; each <= OUTPUT_NONE; each++)
        if (g_strcmp0(option_text(arguments, "guest-output"), amount_words[each]) == 0)
            amount = each;

    struct text text = text_new(stdout);
    if (option_given(arguments, "log"))
        text_end(&text);
    report_as_text(report, amount, &text);
    if (json_has(report, "search"))
        replay_search_as_text(json_object_get(report, "search"), &text);
    if (json_has(report, "summary")) {
        text_end(&text);
        runtime_as_tables(json_object_get(report, "runtime"), &text);
    }
    text_print(&text, stdout);
    if (json_has(report, "summary"))
        view_print_summary(json_object_get(report, "summary"), stdout);
    if (json_has(report, "comparison")) {
        putchar('\n');
        view_print_comparison(json_object_get(report, "comparison"), stdout);
    }
}

int inspection_run(const struct arguments *arguments, struct subject *subject, int64_t budget_ns)
{
    if (option_given(arguments, "gdb"))
        return start_gdb(arguments);
    /* Records take memory, so those of earlier rounds are kept only to show one that fails. */
    simulation_keep_records(subject->simulation, RECORDS_OF_LAST_ROUND);
    for (const char *const *name =
             NAMES("deps", "swimlane", "graph", "task-graph", "task-timeline");
         *name; name++)
        if (option_given(arguments, *name))
            simulation_keep_records(subject->simulation, RECORDS_OF_EVERY_ROUND);

    json_t *divergence = NULL;
    const struct run_result *result = run_within(budget_ns, arguments, subject, &divergence);
    struct problem problem;
    if (!simulation_check_platform(subject->simulation, result, &problem))
        return command_refuse(&problem);
    struct view_run run = subject_view(subject);
    struct run_result room;
    if (!view_is_debugged())
        result = callers_of_race(result, &run, &room);
    int status = result->verdict == VERDICT_PASS ? STATUS_OK : STATUS_FAILURE;
    json_auto_t *report = report_run(subject->simulation, subject->seed, result, subject->command);
    if (subject->saved) {
        json_put(report, "changes", replay_changes(subject->saved, subject->simulation, result));
        json_put(report, "divergence", divergence);
        json_put(report, "search", json_incref(subject->search));
    }

    bool exported = export_run(arguments, subject, result, report, &problem);
    print_report(arguments, report);
    if (!exported) {
        fflush(stdout);
        return command_refuse(&problem);
    }
    if (subject->search && !json_get_flag(subject->search, "found"))
        return json_object_size(json_object_get(subject->search, "other_failures"))
                   ? STATUS_DIVERGED
                   : STATUS_OK;
    return divergence ? STATUS_DIVERGED : status;
}
