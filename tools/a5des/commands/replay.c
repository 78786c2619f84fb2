#include "a5des/commands/inspection.h"
#include "replay/search.h"
#include "session/recipe_options.h"
#include "support/options/arguments.h"
#include "support/xml/xml.h"

#define DEFAULT_BOUNDS ((struct search_bounds){10000, INT64_C(60000000000)})

static bool read_bounds(const struct arguments *arguments, struct search_bounds *bounds,
                        struct problem *problem)
{
    return option_needs(arguments, "runs", NAMES("search"), problem) &&
           option_needs(arguments, "time-budget", NAMES("search"), problem) &&
           option_excludes(arguments, "gdb", "search",
                           "keep what it finds with --save, and debug that", problem) &&
           option_count(arguments, "runs", 1, INT64_MAX, &bounds->runs, problem) &&
           option_duration(arguments, "time-budget", &bounds->budget_ns, problem);
}

static bool search(struct subject *subject, struct search_bounds bounds, struct problem *problem)
{
    g_autofree char *command = subject->command;
    subject->command = g_strconcat(command, " --search", NULL);
    subject->search = replay_search(subject, bounds, problem);
    return subject->search != NULL;
}

static int run(const struct arguments *arguments)
{
    struct problem problem;
    struct subject subject = {0};
    struct search_bounds bounds = DEFAULT_BOUNDS;
    bool ready = read_bounds(arguments, &bounds, &problem) &&
                 inspection_check(arguments, &problem) &&
                 subject_from_file(&subject, arguments->operands[0],
                                   option_text(arguments, "target"), &problem) &&
                 (!option_given(arguments, "search") || search(&subject, bounds, &problem));
    int status = ready ? inspection_run(arguments, &subject, 0) : command_refuse(&problem);
    subject_clear(&subject);
    return status;
}

static const struct option_info options[] = {
    {"target", "FILE",
     .help = "Where the guest or the scenario now is, if it has moved; or a FILE.patch to use in "
             "place of the saved one."},
    {"search", NULL, .help = "If the saved choices no longer give the failure, look for it again."},
    {"runs", "N", .help = "Search for at most this many runs; by default 10,000."},
    {"time-budget", "DURATION", .help = "Search for at most this much real time; by default 60s."},
    {0},
};

static const struct example examples[] = {
    {"Repeat a saved failure, and draw it", "a5des replay failure.json --timeline failure.svg"},
    {"Stop in the debugger at the failing step", "a5des replay failure.json --gdb"},
    {"See where a fixed build departs from it", "a5des replay failure.json --target fixed.so"},
    {"Find it again after an edit, and keep that run",
     "a5des replay failure.json --search --save new.json"},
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
                   "run departs from the saved one. With --search, exits with 1 if it finds the "
                   "failure, with 0 if every run passes, and with 3 if only others fail.",
    .options = {options, json_options, inspection_options},
    .examples = examples,
    .operands_min = 1,
    .operands_max = 1,
    .run = run,
};
