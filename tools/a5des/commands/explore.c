#include "a5des/commands/sweep.h"
#include "session/recipe_options.h"
#include "sweep/keep.h"
#include "sweep/output/report.h"

static int run(const struct arguments *arguments)
{
    return sweep_command_run(arguments, true);
}

static const struct option_info options[] = {
    {"first-failure", NULL, .help = "Stop at the first run that fails, and report it in full."},
    {"vary", "NAME=A,B,C",
     .help = "Explore once for each value of a parameter, or of an option such as preemptions."},
    {"each-test", NULL,
     .help = "Explore each test of a GoogleTest, Catch2 or doctest program by itself."},
    {"time-budget", "DURATION", .help = "Stop after this much real time, and say how far it got."},
    {0},
};

static const struct example examples[] = {
    {"Prove a small test clean, or find its bug", "a5des explore test.so --first-failure"},
    {"For a larger one, bound the search",
     "a5des explore test.so --preemptions 2 --time-budget 1min --save found.json"},
    {0},
};

const struct command explore_command = {
    .name = "explore",
    .operands = "TARGET [-- ARGS]",
    .summary = "Run every distinct execution of a small test",
    .description = "Runs TARGET in every order of its threads' steps that can make a difference, "
                   "under the memory model sc or tso. The report is a sweep's, whose seeds number "
                   "the runs. It says whether the search is complete and what that assumes, or "
                   "else how far it got.\n\n"
                   "Exits with 0 if no run fails, complete or not, and 1 if any does; or with 3 if "
                   "no failure repeats in a fresh process.",
    .options = {options, recipe_options, json_options, sweep_output_options, keep_options},
    .examples = examples,
    .operands_min = 1,
    .operands_max = 1,
    .takes_guest_arguments = true,
    .run = run,
};
