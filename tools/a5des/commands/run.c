#include "a5des/commands/inspection.h"
#include "session/recipe_options.h"
#include "support/options/arguments.h"

static int run(const struct arguments *arguments)
{
    struct problem problem;
    uint64_t seed = 1;
    int64_t budget_ns = 0;
    struct subject subject = {0};
    struct recipe *recipe = recipe_from_arguments(arguments, &problem);
    bool ready =
        recipe && option_count(arguments, "seed", 0, INT64_MAX, &seed, &problem) &&
        option_duration(arguments, "time-budget", &budget_ns, &problem) &&
        option_excludes(arguments, "gdb", "time-budget", "a debugger would use it up", &problem) &&
        inspection_check(arguments, &problem) &&
        subject_from_seed(&subject, recipe, seed, &problem);
    int status = ready ? inspection_run(arguments, &subject, budget_ns) : command_refuse(&problem);
    subject_clear(&subject);
    recipe_free(recipe);
    return status;
}

static const struct option_info options[] = {
    {"seed", "N", .help = "The seed; by default 1."},
    {"time-budget", "DURATION", .help = "End the run as `limit` after this much real time."},
    {0},
};

static const struct example examples[] = {
    {"Replay a shipped hang, and draw it", "a5des run handshake-livelock --timeline hang.svg"},
    {"The same with its remedy", "a5des run handshake-livelock --set startup_spin=yield"},
    {"Your own test on two CPUs, with its arguments",
     "a5des run test.so --seed 7 --cpus 2 -- -n 4"},
    {0},
};

const struct command run_command = {
    .name = "run",
    .operands = "TARGET [-- ARGS]",
    .summary = "Make one run and report how it ended",
    .description = "Makes one run of TARGET: a scenario file, the name of a shipped scenario, a "
                   "guest built by `a5des cc`, or a C or C++ source. The same seed and options "
                   "give the same run every time.\n\n"
                   "Exits with 0 if the run passes and 1 if it fails.",
    .options = {options, recipe_options, json_options, inspection_options},
    .examples = examples,
    .operands_min = 1,
    .operands_max = 1,
    .takes_guest_arguments = true,
    .run = run,
};
