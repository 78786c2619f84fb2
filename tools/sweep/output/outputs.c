#include "sweep/output/report.h"

#include "draw/draw.h"
#include "report/junit.h"
#include "support/options/arguments.h"
#include "sweep/confirm.h"
#include "sweep/output/page.h"
#include "sweep/output/plot.h"
#include "sweep/plan.h"

#include <string.h>

const struct option_info sweep_output_options[] = {
    {"junit", "FILE", .help = "Write a JUnit report, with a test for each cause of failure."},
    {"html", "FILE", .help = "Write one page with each cause's rate, timeline and source lines."},
    {"plot", "FILE",
     .help = "Draw the failure rate or the makespan against the varied values, as .svg or .png."},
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
           option_check_output(arguments, "html", problem) &&
           option_check_output(arguments, "junit", problem);
}

static void add_group_details(struct text *text, const json_t *group)
{
    text_add(text, "%s of the runs: ", format_count(json_get_count(group, "count")).text);
    sweep_add_rate(text, group);
    text_end(text);
    sweep_add_doubt(text, group);
    g_string_append_printf(text->string, "\n%s", json_get_text(group, "report"));
}

static struct junit_case failed_case(const char *name, const json_t *group, const char *details)
{
    return (struct junit_case){name, is_unrepeated(group) ? JUNIT_ERROR : JUNIT_FAILURE,
                               json_get_text(group, "verdict"), json_get_text(group, "message"),
                               details};
}

/* The name holds no seed or count, so that CI can follow one cause from build to build. */
static void add_group_case(struct junit *junit, const json_t *group)
{
    const char *place = json_string_value(json_array_get(json_object_get(group, "places"), 0));
    g_autofree char *name =
        g_strdup_printf("%s%s%s%s%s [%.8s]", json_get_text(group, "test"),
                        json_has(group, "test") ? ": " : "", json_get_text(group, "verdict"),
                        place ? " in " : "", place ? place : "", json_get_text(group, "cause"));
    struct text text = text_new(NULL);
    add_group_details(&text, group);
    g_autofree char *details = text_take(&text);
    junit_add_case(junit, failed_case(name, group, details));
}

/* With --each-test, one row holds all of a test's causes. Otherwise each has its own. */
static void add_part(struct junit *junit, const json_t *report, const json_t *part)
{
    bool is_test = json_get_flag(report, "each_test");
    const char *name = is_test ? json_get_text(part, "value") : "sweep";
    const json_t *groups = json_object_get(part, "groups");
    struct text text = text_new(NULL);
    sweep_add_outcome(&text, part);
    text_end(&text);
    sweep_add_exploration(&text, part);
    sweep_add_unfinished(&text, report, part);
    JSON_FOR_EACH (group, is_test ? groups : NULL) {
        text_end(&text);
        add_group_details(&text, group);
    }
    g_autofree char *details = text_take(&text);

    const char *stopped = json_get_text(part, "stopped");
    if (is_test && json_array_size(groups) > 0)
        junit_add_case(junit, failed_case(name, json_array_get(groups, 0), details));
    else if (strcmp(stopped, "interrupt") == 0 || strcmp(stopped, "error") == 0)
        junit_add_case(junit, (struct junit_case){name, JUNIT_ERROR, stopped,
                                                  "not every seed was run", details});
    else if (json_get_count(part, "failures") == 0)
        junit_add_case(junit, (struct junit_case){
                                  name, json_get_count(part, "runs") ? JUNIT_PASSED : JUNIT_SKIPPED,
                                  .details = details});
    JSON_FOR_EACH (group, is_test ? NULL : groups)
        add_group_case(junit, group);
}

static bool write_junit(const json_t *report, const char *path, struct problem *problem)
{
    struct junit *junit = junit_new();
    json_auto_t *parts = sweep_report_parts(report);
    bool each_test = json_get_flag(report, "each_test");
    JSON_FOR_EACH (part, parts) {
        g_autoptr(GString) name = g_string_new(json_get_text(report, "scenario"));
        g_autofree char *label = settings_label(json_object_get(part, "settings"));
        if (*label && !each_test)
            g_string_append_printf(name, " %s", label);
        if (part_index == 0 || !each_test)
            junit_add_suite(junit, name->str);
        add_part(junit, report, part);
    }
    return junit_write(junit, path, problem);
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

int sweep_outputs_write(const struct arguments *arguments, const json_t *report,
                        const GPtrArray *simulations)
{
    const char *junit = option_text(arguments, "junit");
    const char *html = option_text(arguments, "html");
    const char *plot = option_text(arguments, "plot");
    struct problem problem;
    int status = status_of(report);
    if (junit && !write_junit(report, junit, &problem))
        status = command_refuse(&problem);
    if (html && !sweep_page_write(report, simulations, html, &problem))
        status = command_refuse(&problem);
    if (plot && !sweep_plot_write(report, plot, &problem))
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
