#include "shrink/shrink.h"
#include "session/replay.h"
#include "support/files.h"
#include "support/json.h"
#include "support/options/command.h"

#include <string.h>

enum { EFFORT_MAX = 1000 };
#define DEFAULT_BUDGET_NS INT64_C(60000000000)

static bool read_options(const struct arguments *arguments, struct shrink_options *options,
                         struct problem *problem)
{
    uint64_t effort = 1;
    *options = (struct shrink_options){
        .out_path = option_text(arguments, "output"),
        .time_budget_ns = DEFAULT_BUDGET_NS,
        .keeps_parameters = option_given(arguments, "keep-parameters"),
    };
    if (options->out_path == NULL || strcmp(options->out_path, "-") == 0) {
        problem_set(problem, NOWHERE, "shrink needs a file for the shrunk run");
        return problem_remedy(problem, "name one with -o FILE");
    }
    if (!option_count(arguments, "effort", 1, EFFORT_MAX, &effort, problem) ||
        !option_duration(arguments, "time-budget", &options->time_budget_ns, problem))
        return false;
    options->effort = (uint32_t)effort;
    return file_check_writable(options->out_path, problem);
}

static bool is_failure(const struct replay *replay, const char *path, struct problem *problem)
{
    if (replay->cause != 0)
        return true;
    problem_set(problem, IN_FILE(path), "the saved run passes, so there is nothing to shrink");
    return problem_remedy(problem, "save a failure with `a5des sweep --first-failure --save FILE`");
}

static void print_report(const json_t *report, bool as_json)
{
    if (as_json) {
        json_print(report, stdout);
        return;
    }
    struct text text = text_new(stdout);
    shrink_report_as_text(report, &text);
    text_print(&text, stdout);
}

static int run_shrink(const struct arguments *arguments)
{
    const char *path = arguments->operands[0];
    struct problem problem;
    struct shrink_options options;
    struct replay *replay = NULL;
    if (!read_options(arguments, &options, &problem) || !(replay = replay_read(path, &problem)))
        return command_refuse(&problem);

    json_auto_t *report = NULL;
    int status = STATUS_BAD_INPUT;
    if (is_failure(replay, path, &problem) &&
        replay_locate(replay, option_text(arguments, "target"), &problem))
        status = shrink_saved(replay, &options, &report, &problem);
    replay_free(replay);
    if (status == STATUS_OK)
        print_report(report, option_given(arguments, "json"));
    else
        problem_report(&problem);
    return status;
}

static const struct option_info shrink_options[] = {
    {.name = "output", .letter = 'o', .value = "FILE", .help = "Save the shrunk run here."},
    {.name = "keep-parameters", .help = "Leave the scenario's parameters as they are."},
    {.name = "effort", .value = "N", .help = "Try N times as many runs. The default is 1."},
    {.name = "time-budget",
     .value = "DURATION",
     .help = "Settle for the simplest run found by then. The default is 60s."},
    {.name = "target", .value = "FILE", .help = "Where the scenario or the guest now is."},
    {.name = "json", .help = "Print one JSON object and nothing else."},
    {0},
};

static const struct example examples[] = {
    {"Find a failure and save it",
     "a5des sweep test.so --strategy portfolio --seeds 1..10000 --first-failure --save found.json"},
    {"Shrink it and read its cause", "a5des shrink found.json -o small.json"},
    {"Draw the shrunk run", "a5des replay small.json --timeline small.svg"},
    {0},
};

const struct command shrink_command = {
    .name = "shrink",
    .operands = "FILE -o FILE",
    .summary = "Find the simplest run with the same failure, and its cause",
    .description =
        "Looks for a run with the same verdict at the same source lines as a saved one, but with "
        "the fewest forced switches, holds, stale reads and evictions, and the smallest parameter "
        "values. It saves that run as a replay file.\n\n"
        "It ends with the cause: the pair of steps whose order decides the verdict, with their "
        "threads, variables and source lines.",
    .options = {shrink_options},
    .examples = examples,
    .operands_min = 1,
    .operands_max = 1,
    .run = run_shrink,
};
