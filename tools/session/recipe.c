#include "session/recipe.h"

#include "support/json.h"
#include "support/shell.h"

#include <inttypes.h>
#include <string.h>

struct recipe *recipe_new(const char *target)
{
    struct recipe *recipe = g_new0(struct recipe, 1);
    recipe->target = g_strdup(target);
    recipe->guest_arguments = g_new0(char *, 1);
    recipe->settings = g_new0(char *, 1);
    recipe->environment = g_new0(char *, 1);
    return recipe;
}

struct recipe *recipe_copy(const struct recipe *recipe)
{
    struct recipe *copy = g_new(struct recipe, 1);
    *copy = (struct recipe){
        .target = g_strdup(recipe->target),
        .guest_arguments = g_strdupv(recipe->guest_arguments),
        .settings = g_strdupv(recipe->settings),
        .platform = g_strdup(recipe->platform),
        .run = recipe->run,
        .environment = g_strdupv(recipe->environment),
        .input_path = g_strdup(recipe->input_path),
        .scenario_text = g_strdup(recipe->scenario_text),
        .platform_text = g_strdup(recipe->platform_text),
        .program_name = g_strdup(recipe->program_name),
        .patches = json_incref(recipe->patches),
        .kept = json_incref(recipe->kept),
    };
    return copy;
}

void recipe_free(struct recipe *recipe)
{
    if (!recipe)
        return;
    g_free(recipe->target);
    g_strfreev(recipe->guest_arguments);
    g_strfreev(recipe->settings);
    g_free(recipe->platform);
    g_strfreev(recipe->environment);
    g_free(recipe->input_path);
    g_free(recipe->scenario_text);
    g_free(recipe->platform_text);
    g_free(recipe->program_name);
    json_decref(recipe->patches);
    json_decref(recipe->kept);
    g_free(recipe);
}

void recipe_set(struct recipe *recipe, const char *name, const char *value)
{
    g_clear_pointer(&recipe->platform_text, g_free);
    g_autofree char *prefix = g_strconcat(name, "=", NULL);
    guint index = 0;
    while (recipe->settings[index] && !g_str_has_prefix(recipe->settings[index], prefix))
        index++;
    if (!recipe->settings[index]) {
        recipe->settings = g_renew(char *, recipe->settings, index + 2);
        recipe->settings[index + 1] = NULL;
    }
    g_free(recipe->settings[index]);
    recipe->settings[index] = g_strconcat(prefix, value, NULL);
}

bool recipe_assign(struct recipe *recipe, const char *setting, struct problem *problem)
{
    g_auto(GStrv) parts = g_strsplit(setting, "=", 2);
    if (g_strv_length(parts) != 2 || !*g_strstrip(parts[0])) {
        problem_set(problem, NOWHERE, "\"%s\" sets no parameter", setting);
        return problem_remedy(problem, "write NAME=VALUE");
    }
    recipe_set(recipe, parts[0], parts[1]);
    return true;
}

bool recipe_export(struct recipe *recipe, const char *variable, struct problem *problem)
{
    g_auto(GStrv) parts = g_strsplit(variable, "=", 2);
    if (g_strv_length(parts) != 2 || !*parts[0]) {
        problem_set(problem, NOWHERE, "\"%s\" sets no variable", variable);
        return problem_remedy(problem, "write NAME=VALUE");
    }
    recipe->environment = g_environ_setenv(recipe->environment, parts[0], parts[1], TRUE);
    return true;
}

struct run_settings run_settings_merge(struct run_settings settings, struct run_settings fallback)
{
    const char *strategy = settings.strategy ? settings.strategy : fallback.strategy;
    const struct run_settings *suppressing =
        settings.suppressions || settings.suppressions_text ? &settings : &fallback;
    return (struct run_settings){
        .strategy = g_intern_string(strategy),
        .memory = settings.memory ? settings.memory : fallback.memory,
        .races = settings.races ? settings.races : fallback.races,
        .cpus = settings.cpus ? settings.cpus : fallback.cpus,
        .copies = settings.copies ? settings.copies : fallback.copies,
        .timeout_ns = settings.timeout_ns ? settings.timeout_ns : fallback.timeout_ns,
        .steps_max = settings.steps_max ? settings.steps_max : fallback.steps_max,
        .volatiles = settings.volatiles ? settings.volatiles : fallback.volatiles,
        .lateness_ns = settings.lateness_ns ? settings.lateness_ns : fallback.lateness_ns,
        .spurious = settings.spurious ? settings.spurious : fallback.spurious,
        .preemptions = settings.preemptions ? settings.preemptions : fallback.preemptions,
        .turns = settings.turns ? settings.turns : fallback.turns,
        .suppressions = suppressing->suppressions,
        .suppressions_text = suppressing->suppressions_text,
    };
}

static json_t *count_or_null(uint64_t count)
{
    return count ? json_count(count) : json_null();
}

static const char *volatile_word(enum volatile_mode mode)
{
    return mode ? volatile_words[mode - VOLATILE_ORDERED] : NULL;
}

static const char *spurious_word(enum spurious spurious)
{
    return spurious ? spurious_words[spurious - SPURIOUS_ON] : NULL;
}

json_t *recipe_options_to_json(const struct recipe *recipe)
{
    const struct run_settings *run = &recipe->run;
    json_t *options = json_object();
    json_put(options, "set", json_texts((const char *const *)recipe->settings));
    json_put(options, "platform", json_text(recipe->platform));
    json_put(options, "cpus", count_or_null(run->cpus));
    json_put(options, "copies", count_or_null(run->copies));
    json_put(options, "timeout_ns", count_or_null((uint64_t)run->timeout_ns));
    json_put(options, "strategy", json_text(run->strategy));
    json_put(options, "memory",
             json_text(run->memory ? memory_words[run->memory - MEMORY_SC] : NULL));
    json_put(options, "races", json_text(run->races ? races_words[run->races - RACES_ON] : NULL));
    json_put(options, "max_steps", count_or_null(run->steps_max));
    if (recipe->environment[0])
        json_put(options, "env", json_texts((const char *const *)recipe->environment));
    if (recipe->input_path)
        json_put(options, "stdin", json_text(recipe->input_path));
    if (run->volatiles)
        json_put(options, "volatile", json_text(volatile_word(run->volatiles)));
    if (run->lateness_ns)
        json_put(options, "lateness_ns", json_integer(MAX(run->lateness_ns, 0)));
    if (run->spurious)
        json_put(options, "spurious_wakeups", json_text(spurious_word(run->spurious)));
    if (run->preemptions)
        json_put(options, "preemptions", json_integer(MAX(run->preemptions, 0)));
    if (run->turns)
        json_put(options, "turns", json_count(run->turns));
    if (run->suppressions)
        json_put(options, "suppressions", json_text(run->suppressions));
    if (recipe->patches)
        json_put(options, "patches", json_incref(recipe->patches));
    if (run->suppressions_text)
        json_put(options, "suppressions_text", json_text(run->suppressions_text));
    return options;
}

static bool read_limit(json_t *options, const char *key, int64_t max, int64_t *value,
                       struct problem *problem)
{
    *value = json_get_integer(options, key);
    if (json_has(options, key) && (*value < 1 || *value > max))
        return problem_set(problem, NOWHERE, "\"%s\" is not a number from 1 to %" PRId64, key, max);
    return true;
}

/* For a number of which 0 is not the default. That is then given as BOUND_ZERO. */
static bool read_bound(json_t *options, const char *key, int64_t max, int64_t *value,
                       struct problem *problem)
{
    const json_t *given = json_object_get(options, key);
    *value = BOUND_ZERO;
    return (json_is_integer(given) && json_integer_value(given) == 0) ||
           read_limit(options, key, max, value, problem);
}

/* Gives 0 for none, and otherwise counts the words from 1. */
static bool read_word(json_t *options, const char *key, const char *const *words, int64_t *value,
                      struct problem *problem)
{
    *value = -1;
    if (json_has(options, key) &&
        !parse_keyword(json_get_text(options, key), words, value, problem))
        return problem_within(problem, NOWHERE, "\"%s\"", key);
    ++*value;
    return true;
}

bool recipe_options_from_json(struct recipe *recipe, json_t *options, struct problem *problem)
{
    json_t *settings = NULL;
    const char *platform = NULL;
    const char *strategy = NULL;
    const char *suppressions = NULL, *suppressions_text = NULL, *input_path = NULL;
    if (json_unpack(options, "{s:o, s?s, s?s, s?s}", "set", &settings, "suppressions",
                    &suppressions, "suppressions_text", &suppressions_text, "stdin",
                    &input_path) != 0 ||
        !json_is_array(settings) ||
        (json_has(options, "platform") && json_unpack(options, "{s:s}", "platform", &platform)) ||
        (json_has(options, "strategy") && json_unpack(options, "{s:s}", "strategy", &strategy)))
        return problem_set(problem, NOWHERE, "its options are malformed");
    JSON_FOR_EACH (setting, settings)
        if (!recipe_assign(recipe, json_is_string(setting) ? json_string_value(setting) : "",
                           problem))
            return false;
    JSON_FOR_EACH (variable, json_object_get(options, "env"))
        if (!recipe_export(recipe, json_is_string(variable) ? json_string_value(variable) : "",
                           problem))
            return false;

    int64_t cpus, copies, timeout_ns, steps_max, memory, races, volatiles, lateness_ns, spurious;
    int64_t preemptions, turns;
    if (!read_limit(options, "cpus", ENGINE_CPUS_MAX, &cpus, problem) ||
        !read_limit(options, "copies", ENGINE_PROCESSES_MAX, &copies, problem) ||
        !read_limit(options, "timeout_ns", INT64_MAX, &timeout_ns, problem) ||
        !read_limit(options, "max_steps", INT64_MAX, &steps_max, problem) ||
        !read_bound(options, "lateness_ns", LATENESS_SPANS.max, &lateness_ns, problem) ||
        !read_word(options, "spurious_wakeups", spurious_words, &spurious, problem) ||
        !read_bound(options, "preemptions", PREEMPTIONS_MAX, &preemptions, problem) ||
        !read_limit(options, "turns", LOOP_TURNS_MAX, &turns, problem) ||
        !read_word(options, "memory", memory_words, &memory, problem) ||
        !read_word(options, "volatile", volatile_words, &volatiles, problem) ||
        !read_word(options, "races", races_words, &races, problem))
        return false;
    recipe->platform = g_strdup(platform);
    if (json_is_object(json_object_get(options, "patches")))
        recipe->patches = json_incref(json_object_get(options, "patches"));
    recipe->input_path = g_strdup(input_path);
    recipe->run = (struct run_settings){
        .strategy = g_intern_string(strategy),
        .memory = (enum memory_model)memory,
        .races = (enum races)races,
        .cpus = (uint32_t)cpus,
        .copies = (uint32_t)copies,
        .timeout_ns = timeout_ns,
        .steps_max = (uint64_t)steps_max,
        .volatiles = (enum volatile_mode)volatiles,
        .lateness_ns = lateness_ns,
        .spurious = (enum spurious)spurious,
        .preemptions = preemptions,
        .turns = (uint32_t)turns,
        .suppressions = g_intern_string(suppressions),
        .suppressions_text = g_intern_string(suppressions_text),
    };
    return true;
}

GString *command_line_new(const char *verb)
{
    GString *command = g_string_new(NULL);
    shell_append(command, g_get_prgname() ? g_get_prgname() : "a5des");
    shell_append(command, verb);
    return command;
}

void command_line_add_path(GString *command, const char *path)
{
    g_autofree char *safe = g_strconcat(path[0] == '-' ? "./" : "", path, NULL);
    shell_append(command, safe);
}

static void add_option(GString *command, const char *option, const char *value)
{
    if (value) {
        shell_append(command, option);
        shell_append(command, value);
    }
}

static void add_number(GString *command, const char *option, enum value_type type, uint64_t value)
{
    if (value)
        add_option(command, option, format_value(type, (int64_t)value).text);
}

static char *command_of(const struct recipe *recipe, const char *verb, const char *seeds)
{
    const struct run_settings *run = &recipe->run;
    GString *command = command_line_new(verb);
    command_line_add_path(command, recipe->target);
    g_string_append(command, seeds);
    for (char **setting = recipe->settings; *setting; setting++)
        add_option(command, "--set", *setting);
    add_option(command, "--platform", recipe->platform);
    add_number(command, "--cpus", VALUE_INTEGER, run->cpus);
    add_number(command, "--copies", VALUE_INTEGER, run->copies);
    add_number(command, "--timeout", VALUE_DURATION, (uint64_t)run->timeout_ns);
    for (char **variable = recipe->environment; *variable; variable++)
        add_option(command, "--env", *variable);
    add_option(command, "--stdin", recipe->input_path);
    add_option(command, "--strategy", run->strategy);
    add_option(command, "--memory", run->memory ? memory_words[run->memory - MEMORY_SC] : NULL);
    add_option(command, "--races", run->races ? races_words[run->races - RACES_ON] : NULL);
    add_option(command, "--suppressions", run->suppressions);
    add_option(command, "--volatile", volatile_word(run->volatiles));
    if (run->lateness_ns)
        add_option(command, "--lateness",
                   format_value(VALUE_DURATION, MAX(run->lateness_ns, 0)).text);
    add_option(command, "--spurious-wakeups", spurious_word(run->spurious));
    if (run->preemptions)
        add_option(command, "--preemptions",
                   format_value(VALUE_INTEGER, MAX(run->preemptions, 0)).text);
    add_number(command, "--turns", VALUE_INTEGER, run->turns);
    add_number(command, "--max-steps", VALUE_INTEGER, run->steps_max);
    if (recipe->guest_arguments[0])
        shell_append(command, "--");
    for (char **argument = recipe->guest_arguments; *argument; argument++)
        shell_append(command, *argument);
    return g_string_free(command, FALSE);
}

char *recipe_command(const struct recipe *recipe, uint64_t seed)
{
    g_autofree char *option = g_strdup_printf(" --seed %" PRIu64, seed);
    return command_of(recipe, "run", option);
}

char *recipe_sweep_command(const struct recipe *recipe, uint64_t first, uint64_t last)
{
    g_autofree char *option = g_strdup_printf(" --seeds %" PRIu64 "..%" PRIu64, first, last);
    return command_of(recipe, "sweep", option);
}
