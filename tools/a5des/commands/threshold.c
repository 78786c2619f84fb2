#include "draw/draw.h"
#include "session/recipe_options.h"
#include "support/clock.h"
#include "support/options/arguments.h"
#include "sweep/by_cause.h"
#include "sweep/confirm.h"
#include "sweep/output/plot.h"
#include "sweep/output/report.h"
#include "sweep/varied.h"
#include "threshold/report.h"

#include <string.h>

enum { DEFAULT_RATE = RATIO_ONE / 1000 };
#define SEEDS_MAX (UINT64_C(1) << 40)

struct question {
    struct recipe *recipe;
    struct axis axis;
    struct varied varied;
    double bound;
    enum goal goal;
    uint64_t most_seeds;
    uint32_t jobs;
    int64_t budget_ns;
};

static struct simulation *prepare(const struct question *question, int64_t position,
                                  struct problem *problem)
{
    g_autofree char *value = axis_text(&question->axis, position);
    struct recipe *recipe = recipe_copy(question->recipe);
    struct simulation *simulation = varied_set(&question->varied, value, recipe, problem)
                                        ? simulation_prepare(recipe, problem)
                                        : NULL;
    recipe_free(recipe);
    return simulation;
}

/* A value that the scenario refuses should not wait for its turn. */
static bool check_values(const struct question *question, struct problem *problem)
{
    struct range all = question->axis.positions;
    int64_t stride = question->axis.list ? 1 : all.max - all.min;
    for (int64_t position = all.min;; position += stride) {
        struct simulation *simulation = prepare(question, position, problem);
        if (!simulation)
            return false;
        simulation_free(simulation);
        if (position == all.max)
            return true;
    }
}

static bool read_bound(struct question *question, const struct arguments *arguments,
                       struct problem *problem)
{
    const char *text = option_text(arguments, "rate");
    int64_t rate = DEFAULT_RATE;
    if (text && !parse_value(text, VALUE_RATIO, RANGE(1, RATIO_ONE - 1), &rate, problem))
        return problem_within(problem, NOWHERE, "--rate");
    question->bound = (double)rate / RATIO_ONE;
    if (!option_count(arguments, "max-seeds", 1, SEEDS_MAX, &question->most_seeds, problem))
        return false;
    uint64_t fewest = threshold_seeds_min(question->bound);
    if (question->most_seeds == 0 || question->most_seeds >= fewest)
        return true;
    problem_set(problem, NOWHERE, "--max-seeds: so few cannot show a rate under %g %%",
                100 * question->bound);
    return problem_remedy(problem, "allow at least %s, or raise --rate", format_count(fewest).text);
}

static bool read_question(struct question *question, const struct arguments *arguments,
                          struct problem *problem)
{
    const char *param = option_text(arguments, "param"), *find = option_text(arguments, "find");
    const char *plot = option_text(arguments, "plot");
    if (!param) {
        problem_set(problem, NOWHERE, "threshold has nothing to vary");
        return problem_remedy(problem, "add --param NAME=LOW..HIGH");
    }
    question->goal = !find                           ? GOAL_BY_THE_ENDS
                     : strcmp(find, "smallest") == 0 ? GOAL_SMALLEST
                                                     : GOAL_LARGEST;
    question->recipe = recipe_from_arguments(arguments, problem);
    if (!question->recipe ||
        !axis_read(&question->axis, param, option_text(arguments, "step"), problem))
        return false;
    question->varied.name = question->axis.name;
    return read_bound(question, arguments, problem) &&
           jobs_from_arguments(arguments, &question->jobs, problem) &&
           option_duration(arguments, "time-budget", &question->budget_ns, problem) &&
           (!plot || view_check_path("--plot", plot, false, problem)) &&
           option_check_output(arguments, "plot", problem) &&
           varied_find(&question->varied, "--param", arguments, question->recipe, problem) &&
           check_values(question, problem);
}

/* Runs that were not all made are left out, since the quick ones among them are no fair sample. */
static enum sweep_end add_runs(const struct question *question, struct probe *probe, uint64_t runs,
                               int64_t budget_ns)
{
    struct problem problem;
    struct simulation *simulation = prepare(question, probe->position, &problem);
    if (!simulation) {
        command_refuse(&problem);
        return SWEEP_REFUSED;
    }
    g_autofree char *value = axis_text(&question->axis, probe->position);
    g_autofree char *label = g_strconcat(question->axis.name, "=", value, NULL);
    struct tally *more = tally_new();
    enum sweep_end end = sweep_run(&(struct sweep){simulation,
                                                   {probe->runs + 1, runs + 1},
                                                   judge_by_cause(),
                                                   question->jobs,
                                                   budget_ns,
                                                   label},
                                   more);
    if (end == SWEEP_COMPLETE) {
        confirm_failures(simulation, more);
        probe->tally = probe->tally ? probe->tally : tally_new();
        tally_merge(probe->tally, more);
        probe->runs = tally_runs(probe->tally);
        probe->failures = tally_failures(probe->tally);
    }
    tally_free(more);
    simulation_free(simulation);
    return end;
}

static enum sweep_end carry_out(const struct question *question, struct threshold_search *search)
{
    int64_t began_ns = coarse_now_ns();
    enum sweep_end end = SWEEP_COMPLETE;
    uint64_t runs = 0;
    for (struct probe *probe; end == SWEEP_COMPLETE && (probe = threshold_next(search, &runs));) {
        int64_t left_ns = question->budget_ns - (coarse_now_ns() - began_ns);
        if (question->budget_ns && left_ns <= 0)
            return SWEEP_OUT_OF_TIME;
        end = add_runs(question, probe, runs, question->budget_ns ? left_ns : 0);
    }
    return end;
}

static int write_outputs(const struct arguments *arguments, const json_t *report)
{
    const char *plot = option_text(arguments, "plot");
    struct problem problem;
    int status = json_has(report, "value") ? STATUS_OK : STATUS_FAILURE;
    if (plot && json_array_size(json_object_get(report, "values")) > 0 &&
        !sweep_plot_write(report, plot, &problem))
        status = command_refuse(&problem);
    if (option_given(arguments, "json")) {
        json_print(report, stdout);
    } else {
        struct text text = text_new(stdout);
        threshold_report_as_text(report, &text);
        text_print(&text, stdout);
    }
    return status;
}

static int report_outcome(const struct arguments *arguments, const struct question *question,
                          const struct threshold_search *search, enum sweep_end end)
{
    const struct probe *found = threshold_outcome(search).value;
    struct problem problem;
    struct simulation *simulation =
        prepare(question, found ? found->position : question->axis.positions.min, &problem);
    if (!simulation)
        return command_refuse(&problem);
    json_auto_t *report = threshold_report(search, simulation, sweep_end_word(end));
    simulation_free(simulation);
    return sweep_status(end, write_outputs(arguments, report));
}

static int answer(const struct arguments *arguments, const struct question *question)
{
    struct threshold_search search = threshold_search_new(&question->axis, question->bound,
                                                          question->goal, question->most_seeds);
    enum sweep_end end = carry_out(question, &search);
    int status =
        end == SWEEP_REFUSED ? STATUS_BAD_INPUT : report_outcome(arguments, question, &search, end);
    threshold_search_clear(&search);
    return status;
}

static int run(const struct arguments *arguments)
{
    struct problem problem;
    struct question question = {0};
    int status = read_question(&question, arguments, &problem) ? answer(arguments, &question)
                                                               : command_refuse(&problem);
    recipe_free(question.recipe);
    axis_clear(&question.axis);
    return status;
}

static const struct option_info options[] = {
    {"param", "NAME=LOW..HIGH",
     .help = "A parameter, or an option such as cpus, with its range; or NAME=A,B,C in rising "
             "order."},
    {"rate", "RATIO", .help = "The bound on the failure rate; by default 0.1%."},
    {"find", "END", .help = "Which value is wanted; by default the one towards the failures.",
     .keywords = (const char *const[]){"smallest", "largest", NULL}},
    {"step", "VALUE", .help = "Try only values this far apart, counting from LOW."},
    {"max-seeds", "N", .help = "The most for one value; by default 16,000 for a rate of 0.1%."},
    {"time-budget", "DURATION",
     .help = "Stop after this much real time, and report what is known."},
    {"plot", "FILE", .help = "Draw the failure rate of each value tried, as .svg or .png."},
    {0},
};

static const struct example examples[] = {
    {"The shortest timeout that fails less than one run in a thousand",
     "a5des threshold deinit-timeout --param deinit_timeout=1s..10s --rate 0.1% -j auto"},
    {"The most test cases that can run at once",
     "a5des threshold handshake-livelock --param max_parallel=1..8 --rate 5%"},
    {0},
};

const struct command threshold_command = {
    .name = "threshold",
    .operands = "TARGET [-- ARGS]",
    .summary = "Find where a failure rate crosses a bound",
    .description = "Sweeps TARGET at values in a range, and gives the last one whose failure rate "
                   "is shown to be under the bound: its whole 95 % interval is. It chooses the "
                   "values and the number of seeds itself, and says if the rate is not monotonic. "
                   "The report is the same for any number of jobs.\n\n"
                   "Exits with 0 if it finds such a value, and 1 if not.",
    .options = {options, jobs_options, recipe_options, json_options},
    .examples = examples,
    .operands_min = 1,
    .operands_max = 1,
    .takes_guest_arguments = true,
    .run = run,
};
