#include "a5des/commands/inspection.h"
#include "session/recipe_options.h"

static int run(const struct arguments *arguments)
{
    struct problem problem;
    struct subject subject = {0};
    bool ready = inspection_check(arguments, &problem) &&
                 subject_from_file(&subject, arguments->operands[0],
                                   option_text(arguments, "target"), &problem);
    int status = ready ? inspection_run(arguments, &subject, 0) : command_refuse(&problem);
    subject_clear(&subject);
    return status;
}

static const struct option_info options[] = {
    {"target", "FILE", .help = "Where the guest or the scenario now is, if it has moved."},
    {0},
};

static const struct example examples[] = {
    {"Repeat a saved failure, and draw it", "a5des replay failure.json --timeline failure.svg"},
    {"Stop in the debugger at the failing step", "a5des replay failure.json --gdb"},
    {"See where a fixed build departs from it", "a5des replay failure.json --target fixed.so"},
    {0},
};

const struct command replay_command = {
    .name = "replay",
    .operands = "FILE",
    .summary = "Repeat a saved run, or say where it diverges",
    .description = "Repeats the run in a replay file, which holds its scenario, platform, options "
                   "and choices. If a guest or the machine model has changed, it says so and "
                   "tries the saved choices all the same.\n\n"
                   "Exits as the saved run did, with 0 or 1; or with 3, naming the step, if the "
                   "run departs from the saved one.",
    .options = {options, json_options, inspection_options},
    .examples = examples,
    .operands_min = 1,
    .operands_max = 1,
    .run = run,
};
