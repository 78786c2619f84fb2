#include "session/recipe_options.h"

#include "search/strategies/search.h"
#include "session/suppressions.h"

#include <string.h>

enum { JOBS_MAX = 512 };

const struct option_info recipe_options[] = {
    {"set", "NAME=VALUE", "Set a parameter of the scenario.", .repeats = true},
    {"platform", "FILE", .help = "Run on this platform: a SimGrid file, or a shipped one's name."},
    {"cpus", "N", .help = "Give the platform's first host this many CPUs, and no quota."},
    {"copies", "N", .help = "Run this many copies of each case."},
    {"timeout", "DURATION", .help = "End the run as `timeout` after this much virtual time."},
    {"env", "NAME=VALUE", "Set an environment variable of the programs.", .repeats = true},
    {"stdin", "FILE", .help = "Give programs this file as their standard input."},
    {"strategy", "NAME", "How choices are made; by default the scenario's, or timed.",
     .keywords = search_names},
    {"memory", "MODEL", "The memory model; by default the platform's.", .keywords = memory_words},
    {"races", "MODE", "Whether a data race fails the run, as by default, or is only listed.",
     .keywords = races_words},
    {"suppressions", "FILE",
     .help = "Waive the races and misuses that this file names, in ThreadSanitizer's format."},
    {"volatile", "MODE",
     "What volatile accesses count as; by default relaxed under weak, and otherwise ordered.",
     .keywords = volatile_words},
    {"lateness", "DURATION",
     .help = "How late a search may make threads, in all, past the sleeps and timeouts of others; "
             "by default 512ms."},
    {"spurious-wakeups", "MODE",
     "Whether a search lets waits on conditions and futexes return for no reason, as by default.",
     .keywords = spurious_words},
    {"preemptions", "N",
     .help =
         "For explore: take a thread that could go on off its CPU at most this often in a run."},
    {"turns", "N",
     .help = "For explore: let a loop that polls and counts take this many turns in a row."},
    {"max-steps", "N", .help = "End the run as `limit` after this many steps."},
    {0},
};

const struct option_info json_options[] = {
    {"json", NULL, .help = "Print the report as one JSON object, and nothing else."},
    {0},
};

const struct option_info jobs_options[] = {
    {"jobs", "N", "Use this many worker processes, or one for each CPU with `auto`.",
     .letter = 'j'},
    {0},
};

static bool set_number(struct run_settings *run, const char *name, const char *text,
                       struct problem *problem)
{
    int64_t value = 0;
    bool valid = false;
    if (strcmp(name, "cpus") == 0) {
        valid = parse_value(text, VALUE_INTEGER, RANGE(1, ENGINE_CPUS_MAX), &value, problem);
        run->cpus = (uint32_t)value;
    } else if (strcmp(name, "copies") == 0) {
        valid = parse_value(text, VALUE_INTEGER, RANGE(1, ENGINE_PROCESSES_MAX), &value, problem);
        run->copies = (uint32_t)value;
    } else if (strcmp(name, "timeout") == 0) {
        valid = parse_value(text, VALUE_DURATION, POSITIVE, &run->timeout_ns, problem);
    } else if (strcmp(name, "lateness") == 0) {
        valid = parse_value(text, VALUE_DURATION, LATENESS_SPANS, &value, problem);
        run->lateness_ns = value ? value : BOUND_ZERO;
    } else if (strcmp(name, "preemptions") == 0) {
        valid = parse_value(text, VALUE_INTEGER, RANGE(0, PREEMPTIONS_MAX), &value, problem);
        run->preemptions = value ? value : BOUND_ZERO;
    } else if (strcmp(name, "turns") == 0) {
        valid = parse_value(text, VALUE_INTEGER, RANGE(1, LOOP_TURNS_MAX), &value, problem);
        run->turns = (uint32_t)value;
    } else {
        g_assert(strcmp(name, "max-steps") == 0);
        valid = parse_value(text, VALUE_INTEGER, POSITIVE, &value, problem);
        run->steps_max = (uint64_t)value;
    }
    return valid;
}

bool recipe_set_option(struct recipe *recipe, const char *name, const char *value,
                       struct problem *problem)
{
    int64_t index = 0;
    bool valid = true;
    if (strcmp(name, "set") == 0) {
        valid = recipe_assign(recipe, value, problem);
    } else if (strcmp(name, "platform") == 0) {
        g_free(recipe->platform);
        recipe->platform = g_strdup(value);
    } else if (strcmp(name, "env") == 0) {
        valid = recipe_export(recipe, value, problem);
    } else if (strcmp(name, "stdin") == 0) {
        g_free(recipe->input_path);
        recipe->input_path = g_strdup(value);
    } else if (strcmp(name, "strategy") == 0) {
        valid = parse_keyword(value, search_names, &index, problem);
        recipe->run.strategy = g_intern_string(search_names[index]);
    } else if (strcmp(name, "memory") == 0) {
        valid = parse_keyword(value, memory_words, &index, problem);
        recipe->run.memory = (enum memory_model)(MEMORY_SC + index);
    } else if (strcmp(name, "races") == 0) {
        valid = parse_keyword(value, races_words, &index, problem);
        recipe->run.races = (enum races)(RACES_ON + index);
    } else if (strcmp(name, "volatile") == 0) {
        valid = parse_keyword(value, volatile_words, &index, problem);
        recipe->run.volatiles = (enum volatile_mode)(VOLATILE_ORDERED + index);
    } else if (strcmp(name, "spurious-wakeups") == 0) {
        valid = parse_keyword(value, spurious_words, &index, problem);
        recipe->run.spurious = (enum spurious)(SPURIOUS_ON + index);
    } else if (strcmp(name, "suppressions") == 0) {
        recipe->run.suppressions = g_intern_string(value);
        recipe->run.suppressions_text = suppressions_read(value, problem);
        valid = recipe->run.suppressions_text != NULL;
    } else {
        valid = set_number(&recipe->run, name, value, problem);
    }
    return valid || problem_within(problem, NOWHERE, "--%s", name);
}

static void note_replaced_settings(const struct arguments *arguments, const struct recipe *recipe)
{
    g_auto(GStrv) settings = option_texts(arguments, "set");
    for (char **setting = settings; *setting; setting++) {
        g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);
        g_autofree char *plain = g_strconcat(g_strstrip(parts[0]), "=", parts[1], NULL);
        if (!g_strv_contains((const char *const *)recipe->settings, plain))
            note_report(NOWHERE, "--set %s gives way to a later --set", plain);
    }
}

struct recipe *recipe_from_arguments(const struct arguments *arguments, struct problem *problem)
{
    struct recipe *recipe = recipe_new(arguments->operands[0]);
    g_strfreev(recipe->guest_arguments);
    recipe->guest_arguments = g_strdupv((char **)arguments->guest_arguments);
    for (const struct option_info *info = recipe_options; info->name; info++) {
        g_auto(GStrv) values = option_texts(arguments, info->name);
        for (char **value = values; *value; value++) {
            if (!recipe_set_option(recipe, info->name, *value, problem)) {
                recipe_free(recipe);
                return NULL;
            }
        }
    }
    note_replaced_settings(arguments, recipe);
    return recipe;
}

bool jobs_from_arguments(const struct arguments *arguments, uint32_t *jobs, struct problem *problem)
{
    const char *text = option_text(arguments, "jobs");
    uint64_t count = 1;
    if (text && g_ascii_strcasecmp(text, "auto") == 0)
        count = MIN(g_get_num_processors(), JOBS_MAX);
    else if (!option_count(arguments, "jobs", 1, JOBS_MAX, &count, problem))
        return false;
    *jobs = (uint32_t)count;
    return true;
}
