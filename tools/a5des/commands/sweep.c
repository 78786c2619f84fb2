#include "explain/cause.h"
#include "report/report.h"
#include "session/recipe_options.h"
#include "sweep/confirm.h"
#include "sweep/keep.h"
#include "sweep/report.h"

static uint64_t key_by_cause(const void *context, const struct run_result *result)
{
    (void)context;
    return result->verdict == VERDICT_PASS ? 0 : cause_key(result);
}

static json_t *describe_failure(const void *context, const struct simulation *simulation,
                                uint64_t seed, const struct run_result *result)
{
    (void)context;
    return report_in_brief(simulation, seed, result);
}

static bool has_failed(const void *context, const struct tally *tally)
{
    (void)context;
    return tally->groups->len > 0;
}

static enum sweep_end sweep_value(const struct sweep_plan *plan, guint index, struct tally *tally)
{
    struct simulation *simulation = plan->simulations->pdata[index];
    g_autofree char *label = plan->varied
                                 ? g_strconcat(plan->varied, "=", plan->values->pdata[index], NULL)
                                 : g_strdup(simulation_scenario(simulation)->name);
    struct sweep sweep = {
        .simulation = simulation,
        .seeds = sweep_shard(plan->seeds, simulation_strategy(simulation), plan->shard_index,
                             plan->shard_count),
        .judge = {NULL, key_by_cause, describe_failure, plan->first_failure ? has_failed : NULL},
        .jobs = plan->jobs,
        .budget_ns = plan->budget_ns ? MAX(plan->budget_ns / plan->values->len, 1) : 0,
        .label = label,
    };
    return sweep_run(&sweep, tally);
}

/* Not in the report, which is the same on every machine. */
static void note_speed(uint64_t runs, int64_t took_us)
{
    if (is_terminal(stderr) && took_us >= G_USEC_PER_SEC)
        fprintf(stderr, "%s runs in %s: %.1f a second\n", format_count(runs).text,
                format_duration(took_us * 1000).text,
                (double)runs * G_USEC_PER_SEC / (double)took_us);
}

static int carry_out(const struct arguments *arguments, const struct sweep_plan *plan)
{
    g_autoptr(GArray) points = sweep_points_new();
    enum sweep_end end = SWEEP_COMPLETE;
    uint64_t runs = 0;
    int64_t began_us = g_get_monotonic_time();
    for (guint i = 0; i < plan->values->len; i++) {
        struct sweep_point point = {g_strdup(plan->values->pdata[i]), tally_new(), end};
        if (end < SWEEP_INTERRUPTED)
            end = point.end = sweep_value(plan, i, point.tally);
        runs += tally_runs(point.tally);
        g_array_append_val(points, point);
    }
    if (end == SWEEP_REFUSED && runs == 0)
        return STATUS_BAD_INPUT;
    note_speed(runs, g_get_monotonic_time() - began_us);

    for (guint i = 0; i < points->len; i++)
        confirm_failures(plan->simulations->pdata[i],
                         g_array_index(points, struct sweep_point, i).tally);
    int kept = keep_failures(arguments, plan, points);
    json_auto_t *asked = sweep_plan_to_json(plan);
    json_auto_t *report = sweep_report(asked, points);
    int status = sweep_outputs_write(arguments, report);
    return sweep_status(end, kept ? kept : status);
}

static int run(const struct arguments *arguments)
{
    struct problem problem;
    struct sweep_plan plan;
    bool ready = sweep_plan_read(&plan, arguments, &problem) &&
                 sweep_outputs_check(arguments, plan.varied != NULL, &problem) &&
                 keep_check(arguments, &problem);
    int status = ready ? carry_out(arguments, &plan) : command_refuse(&problem);
    sweep_plan_clear(&plan);
    return status;
}

static const struct option_info options[] = {
    {"seeds", "A..B", .help = "The seeds; by default 1..1000, or without end under a time budget."},
    {"first-failure", NULL, .help = "Stop at the lowest seed that fails, and report it in full."},
    {"vary", "NAME=A,B,C",
     .help = "Sweep once for each value of a parameter, or of an option such as cpus or strategy."},
    {"time-budget", "DURATION", .help = "Stop after this much real time, and report what was run."},
    {"shard", "I/N", .help = "Run only part I of N, counting from 1. `merge` joins the reports."},
    {0},
};

static const struct example examples[] = {
    {"Look for a bug in your own test, and stop at it",
     "a5des sweep test.so --seeds 1..10000 --strategy portfolio --first-failure"},
    {"See how a failure's rate depends on a parameter",
     "a5des sweep handshake-livelock --seeds 1..5 --vary max_parallel=1,2,4,8"},
    {"In CI", "a5des sweep test.so -j auto --time-budget 2min --junit a.xml --save-failures out"},
    {0},
};

const struct command sweep_command = {
    .name = "sweep",
    .operands = "TARGET [-- ARGS]",
    .summary = "Run many seeds, and group the failures by cause",
    .description = "Runs TARGET once for each seed. Failures are grouped by cause, each group with "
                   "its rate and the command that replays it. The report is the same for any "
                   "number of jobs. An interrupted sweep prints and saves what it has.\n\n"
                   "Exits with 0 if every run passes and 1 if any fails; or with 3 if no failure "
                   "repeats in a fresh process.",
    .options = {options, jobs_options, recipe_options, json_options, sweep_output_options,
                keep_options},
    .examples = examples,
    .operands_min = 1,
    .operands_max = 1,
    .takes_guest_arguments = true,
    .run = run,
};
