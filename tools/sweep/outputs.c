#include "sweep/report.h"

#include "draw/draw.h"
#include "report/junit.h"
#include "support/options/arguments.h"
#include "sweep/confirm.h"

#include <string.h>

const struct option_info sweep_output_options[] = {
    {"junit", "FILE", .help = "Write a JUnit report, with a test for each cause of failure."},
    {"plot", "FILE", .help = "Draw the failure rate against the varied value, as .svg or .png."},
    {0},
};

bool sweep_outputs_check(const struct arguments *arguments, bool varies, struct problem *problem)
{
    const char *plot = option_text(arguments, "plot");
    if (plot && !varies) {
        problem_set(problem, NOWHERE, "--plot has nothing to plot the rate against");
        return problem_remedy(problem, "sweep with --vary");
    }
    return (!plot || view_check_path("--plot", plot, false, problem)) &&
           option_check_output(arguments, "plot", problem) &&
           option_check_output(arguments, "junit", problem);
}

/* The name holds no seed or count, so that CI can follow one cause from build to build. */
static void add_group_case(struct junit *junit, const json_t *group)
{
    const char *verdict = json_get_text(group, "verdict");
    const char *place = json_string_value(json_array_get(json_object_get(group, "places"), 0));
    g_autofree char *name = g_strdup_printf("%s%s%s [%.8s]", verdict, place ? " in " : "",
                                            place ? place : "", json_get_text(group, "cause"));
    struct text text = text_new(NULL);
    text_add(&text, "%s of the runs: ", format_count(json_get_count(group, "count")).text);
    sweep_add_rate(&text, group);
    text_end(&text);
    sweep_add_doubt(&text, group);
    g_autofree char *rate = text_take(&text);
    g_autofree char *details = g_strconcat(rate, "\n", json_get_text(group, "report"), NULL);
    junit_add_case(junit,
                   (struct junit_case){name, is_unrepeated(group) ? JUNIT_ERROR : JUNIT_FAILURE,
                                       verdict, json_get_text(group, "message"), details});
}

static bool write_junit(const json_t *report, const char *path, struct problem *problem)
{
    struct junit *junit = junit_new();
    json_auto_t *parts = sweep_report_parts(report);
    JSON_FOR_EACH (part, parts) {
        g_autoptr(GString) name = g_string_new(json_get_text(report, "scenario"));
        if (json_has(report, "vary"))
            g_string_append_printf(name, " %s=%s", json_get_text(report, "vary"),
                                   json_get_text(part, "value"));
        junit_add_suite(junit, name->str);

        struct text text = text_new(NULL);
        sweep_add_outcome(&text, part);
        text_end(&text);
        sweep_add_unfinished(&text, report, part);
        g_autofree char *outcome = text_take(&text);
        const char *stopped = json_get_text(part, "stopped");
        if (strcmp(stopped, "interrupt") == 0 || strcmp(stopped, "error") == 0)
            junit_add_case(junit, (struct junit_case){"sweep", JUNIT_ERROR, stopped,
                                                      "not every seed was run", outcome});
        else if (json_get_count(part, "failures") == 0)
            junit_add_case(junit, (struct junit_case){"sweep", .details = outcome});
        JSON_FOR_EACH (group, json_object_get(part, "groups"))
            add_group_case(junit, group);
    }
    return junit_write(junit, path, problem);
}

static bool write_plot(const json_t *report, const char *path, struct problem *problem)
{
    const json_t *values = json_object_get(report, "values");
    g_autofree struct rate_point *points = g_new(struct rate_point, json_array_size(values));
    JSON_FOR_EACH (part, values) {
        uint64_t runs = json_get_count(part, "runs");
        uint64_t failures = json_get_count(part, "failures");
        struct interval interval = rate_interval(failures, runs);
        points[part_index] = (struct rate_point){json_get_text(part, "value"), runs, failures,
                                                 interval.low, interval.high};
    }
    return view_rate_plot(json_get_text(report, "scenario"), json_get_text(report, "vary"), points,
                          (uint32_t)json_array_size(values), path, problem);
}

/* Failures that did not repeat are no pass, and no finding either. */
static int status_of(const json_t *report)
{
    uint64_t failures = json_get_count(report, "failures"), unrepeated = 0;
    json_auto_t *parts = sweep_report_parts(report);
    JSON_FOR_EACH (part, parts)
        JSON_FOR_EACH (group, json_object_get(part, "groups"))
            unrepeated += is_unrepeated(group) ? json_get_count(group, "count") : 0;
    return failures == 0 ? STATUS_OK : failures == unrepeated ? STATUS_DIVERGED : STATUS_FAILURE;
}

int sweep_outputs_write(const struct arguments *arguments, const json_t *report)
{
    const char *junit = option_text(arguments, "junit");
    const char *plot = option_text(arguments, "plot");
    struct problem problem;
    int status = status_of(report);
    if (junit && !write_junit(report, junit, &problem))
        status = command_refuse(&problem);
    if (plot && !write_plot(report, plot, &problem))
        status = command_refuse(&problem);

    if (option_given(arguments, "json")) {
        json_print(report, stdout);
    } else {
        struct text text = text_new(stdout);
        sweep_report_as_text(report, &text);
        text_print(&text, stdout);
    }
    return status;
}
