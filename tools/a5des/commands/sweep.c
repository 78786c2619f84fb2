#include "a5des/commands/sweep.h"

#include "session/recipe_options.h"
#include "support/clock.h"
#include "sweep/by_cause.h"
#include "sweep/confirm.h"
#include "sweep/keep.h"
#include "sweep/output/report.h"
#include "sweep/workers/interrupt.h"

static bool has_failed(const void *context, const struct tally *tally)
{
    (void)context;
    return tally->groups->len > 0;
}

/* A few seeds tell whether a test is worth more. Every shard runs the same ones, so that all agree,
 * and counts only those that are its own. */
static enum sweep_end sweep_test(struct sweep sweep, struct seed_span all, struct tally *tally)
{
    enum { FIRST_SEEDS = 3 };
    struct seed_span own = sweep.seeds;
    int64_t began_ns = coarse_now_ns();
    sweep.seeds = (struct seed_span){all.first, MIN(all.first + FIRST_SEEDS, all.end)};
    struct tally *first = tally_new();
    enum sweep_end end = sweep_run(&sweep, first);
    bool are_own = own.first == all.first && own.end >= sweep.seeds.end;
    if (are_own)
        tally_merge(tally, first);
    if (end == SWEEP_COMPLETE && first->verdicts[VERDICT_LIMIT] == tally_runs(first))
        end = SWEEP_BLOCKED;
    else if (end == SWEEP_COMPLETE && first->most_threads <= 1)
        end = SWEEP_NO_THREADS;
    tally_free(first);
    if (end >= SWEEP_INTERRUPTED || (are_own && end != SWEEP_COMPLETE))
        return end;

    bool is_spared = end == SWEEP_BLOCKED || end == SWEEP_NO_THREADS;
    sweep.seeds = (struct seed_span){are_own ? sweep.seeds.end : own.first,
                                     is_spared ? MIN(sweep.seeds.end, own.end) : own.end};
    if (sweep.budget_ns)
        sweep.budget_ns = MAX(sweep.budget_ns - (coarse_now_ns() - began_ns), 1);
    enum sweep_end rest = sweep_run(&sweep, tally);
    return is_spared ? MAX(end, rest) : rest;
}

/* What one value leaves of its share of the time budget goes to the others. */
static enum sweep_end sweep_value(const struct sweep_plan *plan, guint index, int64_t spent_ns,
                                  struct tally *tally)
{
    struct simulation *simulation = plan->simulations->pdata[index];
    g_autofree char *label = sweep_plan_varies(plan)
                                 ? settings_label(json_array_get(plan->settings, index))
                                 : g_strdup(simulation_scenario(simulation)->name);
    int64_t share_ns = (plan->budget_ns - spent_ns) / (plan->simulations->len - index);
    struct sweep sweep = {
        .simulation = simulation,
        .seeds = sweep_shard(plan->seeds, simulation_strategy(simulation), plan->shard_index,
                             plan->shard_count),
        .judge = judge_by_cause(),
        .jobs = plan->jobs,
        .budget_ns = plan->budget_ns ? MAX(share_ns, 1) : 0,
        .label = label,
    };
    sweep.judge.settled = plan->first_failure ? has_failed : NULL;
    return plan->each_test && !simulation_explores(simulation)
               ? sweep_test(sweep, plan->seeds, tally)
               : sweep_run(&sweep, tally);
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
    for (guint i = 0; i < plan->simulations->len; i++) {
        struct sweep_point point = {json_incref(json_array_get(plan->settings, i)), tally_new(),
                                    end};
        if (end < SWEEP_INTERRUPTED ||
            (plan->each_test && end == SWEEP_LOST_SEED && !interrupt_signal()))
            point.end =
                sweep_value(plan, i, (g_get_monotonic_time() - began_us) * 1000, point.tally);
        end = MAX(end, point.end);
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
    int status = sweep_outputs_write(arguments, report, plan->simulations);
    return sweep_status(end, kept ? kept : status);
}

int sweep_command_run(const struct arguments *arguments, bool explores)
{
    struct problem problem;
    struct sweep_plan plan;
    bool ready = sweep_plan_read(&plan, arguments, explores, &problem) &&
                 sweep_outputs_check(arguments, sweep_plan_varies(&plan), &problem) &&
                 keep_check(arguments, &problem);
    int status = ready ? carry_out(arguments, &plan) : command_refuse(&problem);
    sweep_plan_clear(&plan);
    return status;
}

static int run(const struct arguments *arguments)
{
    return sweep_command_run(arguments, false);
}

static const struct option_info options[] = {
    {"seeds", "A..B", .help = "The seeds; by default 1..1000, or without end under a time budget."},
    {"first-failure", NULL, .help = "Stop at the lowest seed that fails, and report it in full."},
    {"vary", "NAME=A,B,C", .repeats = true,
     .help = "Sweep once for each value of a parameter, or of an option such as cpus or strategy; "
             "given twice, for each pair."},
    {"each-test", NULL,
     .help = "Sweep each test of a GoogleTest, Catch2 or doctest program by itself."},
    {"time-budget", "DURATION", .help = "Stop after this much real time, and report what was run."},
    {"shard", "I/N", .help = "Run only part I of N, counting from 1. `merge` joins the reports."},
    {0},
};

static const struct example examples[] = {
    {"Look for a bug in your own test, and stop at it",
     "a5des sweep test.so --seeds 1..10000 --strategy portfolio --first-failure"},
    {"See how a failure's rate depends on a parameter",
     "a5des sweep handshake-livelock --seeds 1..5 --vary max_parallel=1,2,4,8"},
    {"Plot the runtime's makespan against two parameters",
     "a5des sweep mine.xml --seeds 1..20 --vary clusters=8,36 --vary schedulers=1,4 --plot a.svg"},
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
