#include "report/junit.h"
#include "session/recipe_options.h"
#include "support/options/arguments.h"
#include "support/text.h"
#include "support/versions.h"
#include "sweep/check_row.h"

#include <inttypes.h>
#include <string.h>

struct check {
    const struct arguments *arguments;
    struct recipe *recipe;
    uint32_t jobs;
    bool prints_text;
    json_t *report;
    enum sweep_end end;
};

static bool came_out(const json_t *row, const char *outcome)
{
    return strcmp(json_get_text(row, "outcome"), outcome) == 0;
}

static void add_row(struct text *text, const json_t *row)
{
    bool held = came_out(row, "held");
    bool skipped = came_out(row, "skipped");
    text_styled(text,
                held      ? STYLE_GOOD
                : skipped ? STYLE_FAINT
                          : STYLE_BAD,
                "  %-6s",
                held      ? "ok"
                : skipped ? "skip"
                          : "FAIL");
    text_add(text, "%s: %s", json_get_text(row, "label"), json_get_text(row, "claim"));
    if (skipped)
        text_line(text, " (only with --long)");
    else
        text_line(text, " (%s of %s)", format_count(json_get_count(row, "matches")).text,
                  format_count(json_get_count(row, "runs")).text);
    if (!json_has(row, "seed") && json_has(row, "why"))
        text_line(text, "        line %" PRIu64 ": %s", json_get_count(row, "line"),
                  json_get_text(row, "why"));
    if (!json_has(row, "seed"))
        return;
    text_line(text, "        line %" PRIu64 ", seed %" PRIu64 ": %s", json_get_count(row, "line"),
              json_get_count(row, "seed"), json_get_text(row, "why"));
    text_command(text, "        Replay:", json_get_text(row, "replay"));
}

static void print_now(struct text *text)
{
    text_print(text, stdout);
    fflush(stdout);
}

static void check_scenario(struct check *check, const char *target, const struct scenario *scenario)
{
    g_free(check->recipe->target);
    check->recipe->target = g_strdup(target);
    json_t *rows = json_array();
    json_array_append_new(json_object_get(check->report, "scenarios"),
                          json_pack("{s:o, s:o, s:o}", "scenario", json_text(scenario->name),
                                    "file", json_text(target), "rows", rows));
    if (check->prints_text) {
        struct text text = text_new(stdout);
        text_styled(&text, STYLE_STRONG, "%s", scenario->name);
        text_line(&text, "%s", scenario->expectation_count ? "" : " has no <expect> rows");
        print_now(&text);
    }
    for (uint32_t i = 0; i < scenario->expectation_count; i++) {
        json_auto_t *row = json_object();
        check->end = check_row(&scenario->expectations[i], check->recipe,
                               option_given(check->arguments, "long"), check->jobs, row);
        if (check->end >= SWEEP_INTERRUPTED)
            return;
        json_array_append(rows, row);
        const char *outcome = json_get_text(row, "outcome");
        json_put(check->report, outcome, json_count(json_get_count(check->report, outcome) + 1));
        if (check->prints_text) {
            struct text text = text_new(stdout);
            add_row(&text, row);
            print_now(&text);
        }
    }
}

static bool write_junit(const json_t *report, const char *path, struct problem *problem)
{
    struct junit *junit = junit_new();
    JSON_FOR_EACH (scenario, json_object_get(report, "scenarios")) {
        junit_add_suite(junit, json_get_text(scenario, "scenario"));
        JSON_FOR_EACH (row, json_object_get(scenario, "rows")) {
            struct text text = text_new(NULL);
            add_row(&text, row);
            g_autofree char *details = text_take(&text);
            struct junit_case test = {json_get_text(row, "label"), JUNIT_PASSED, NULL,
                                      json_get_text(row, "claim"), details};
            if (!came_out(row, "held"))
                test.outcome = came_out(row, "failed") ? JUNIT_FAILURE : JUNIT_SKIPPED;
            junit_add_case(junit, test);
        }
    }
    if (!json_get_flag(report, "complete"))
        junit_add_case(junit, (struct junit_case){"check", JUNIT_ERROR,
                                                  .message = "not every row was checked"});
    return junit_write(junit, path, problem);
}

static int conclude(const struct check *check)
{
    const json_t *report = check->report;
    uint64_t failed = json_get_count(report, "failed");
    uint64_t checked = json_get_count(report, "held") + failed;
    int status = failed ? STATUS_FAILURE : STATUS_OK;
    json_put(check->report, "complete", json_boolean(check->end < SWEEP_INTERRUPTED));

    struct problem problem;
    const char *junit = option_text(check->arguments, "junit");
    if (junit && !write_junit(report, junit, &problem))
        status = command_refuse(&problem);
    if (check->prints_text) {
        struct text text = text_new(stdout);
        text_styled(&text, failed ? STYLE_BAD : STYLE_GOOD,
                    "%" PRIu64 " of %" PRIu64 " expectation%s held", checked - failed, checked,
                    plural(checked));
        text_line(&text, "%s",
                  json_get_flag(report, "complete") ? "" : "; the rest were not checked");
        text_print(&text, stdout);
    } else {
        json_print(report, stdout);
    }
    return sweep_status(check->end, status);
}

/* All of them first, so that a slip in the last does not wait for the runs of the others. */
static bool load_scenarios(const struct check *check, GPtrArray *scenarios, struct problem *problem)
{
    for (const char *const *target = check->arguments->operands; *target; target++) {
        if (target_is_program(*target)) {
            problem_set(problem, IN_FILE(*target), "a program has no <expect> rows to check");
            return problem_remedy(problem, "use `a5des sweep`, or write a scenario for it");
        }
        struct scenario *scenario =
            scenario_load(*target, (const char *const *)check->recipe->settings, problem);
        if (!scenario)
            return false;
        g_ptr_array_add(scenarios, scenario);
    }
    return true;
}

static int run(const struct arguments *arguments)
{
    struct problem problem;
    g_autoptr(GPtrArray) scenarios = g_ptr_array_new_with_free_func((GDestroyNotify)scenario_free);
    json_auto_t *report = json_document("a5des-check", REPORT_FORMAT_VERSION);
    json_object_update_new(report, json_pack("{s:b, s:i, s:i, s:i, s:[]}", "complete", 0, "held", 0,
                                             "failed", 0, "skipped", 0, "scenarios"));
    struct check check = {
        .arguments = arguments,
        .recipe = recipe_from_arguments(arguments, &problem),
        .prints_text = !option_given(arguments, "json"),
        .report = report,
    };
    bool ready = check.recipe && jobs_from_arguments(arguments, &check.jobs, &problem) &&
                 option_check_output(arguments, "junit", &problem) &&
                 load_scenarios(&check, scenarios, &problem);
    for (guint i = 0; ready && i < scenarios->len && check.end < SWEEP_INTERRUPTED; i++)
        check_scenario(&check, arguments->operands[i], scenarios->pdata[i]);
    recipe_free(check.recipe);
    return ready ? conclude(&check) : command_refuse(&problem);
}

static const struct option_info options[] = {
    {"long", NULL, .help = "Use each row's long-seeds, where it has them."},
    {"junit", "FILE", .help = "Write a JUnit report, with a test for each row."},
    {0},
};

static const struct example examples[] = {
    {"Check a shipped scenario", "a5des check handshake-livelock"},
    {"Check your own in CI", "a5des check scenarios/*.xml -j auto --junit check.xml"},
    {0},
};

const struct command check_command = {
    .name = "check",
    .operands = "SCENARIO...",
    .summary = "Hold scenarios to their <expect> rows",
    .description = "Makes the runs that each <expect> row names, and says whether they came out "
                   "as it expects. Options on the command line win over those of a row.\n\n"
                   "Exits with 0 if every expectation holds and 1 if one does not.",
    .options = {options, jobs_options, recipe_options, json_options},
    .examples = examples,
    .operands_min = 1,
    .operands_max = OPERANDS_ANY,
    .run = run,
};
