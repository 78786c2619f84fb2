#include "sweep/plan.h"

#include "search/strategies/search.h"
#include "session/recipe_options.h"
#include "support/options/arguments.h"
#include "sweep/each_test.h"
#include "sweep/varied.h"

#include <string.h>

enum { DEFAULT_SEEDS = 1000, SHARDS_MAX = 1000000, VALUES_MAX = 1000, VARIED_MAX = 2 };
#define OPEN_END ((uint64_t)INT64_MAX + 1)

static bool read_seeds(struct sweep_plan *plan, const struct arguments *arguments,
                       struct problem *problem)
{
    const char *text = option_text(arguments, "seeds");
    struct range seeds = RANGE(1, plan->budget_ns || plan->explores ? INT64_MAX : DEFAULT_SEEDS);
    if (text && !parse_range(text, VALUE_INTEGER, NOT_NEGATIVE, &seeds, problem))
        return problem_within(problem, NOWHERE, "--seeds");
    if (text && !strstr(text, "..") && seeds.min > 1)
        note_report(NOWHERE, "--seeds %s is that one seed; for so many seeds, write 1..%s", text,
                    text);
    plan->seeds = (struct seed_span){(uint64_t)seeds.min, (uint64_t)seeds.max + 1};
    return true;
}

static bool read_shard(struct sweep_plan *plan, const char *text, struct problem *problem)
{
    g_auto(GStrv) parts = g_strsplit(text ? text : "1/1", "/", 2);
    int64_t index = 0;
    int64_t count = 0;
    if (g_strv_length(parts) != 2 ||
        !parse_value(parts[1], VALUE_INTEGER, RANGE(1, SHARDS_MAX), &count, problem) ||
        !parse_value(parts[0], VALUE_INTEGER, RANGE(1, count), &index, problem)) {
        problem_set(problem, NOWHERE, "--shard: \"%s\" is no shard", text);
        return problem_remedy(problem, "write I/N, with I from 1 to N and N at most %s",
                              format_count(SHARDS_MAX).text);
    }
    plan->shard_index = (uint32_t)index;
    plan->shard_count = (uint32_t)count;
    return true;
}

/* Commas part the values, except after a backslash. */
static bool read_values(struct varied *varied, const char *text, struct problem *problem)
{
    g_auto(GStrv) halves = g_strsplit(text, "=", 2);
    varied->name = g_strdup(g_strstrip(halves[0]));
    varied->values = g_regex_split_simple("(?<!\\\\),", halves[1] ? halves[1] : "", G_REGEX_RAW,
                                          G_REGEX_MATCH_DEFAULT);
    bool valid = *varied->name && varied->values[0] && g_strv_length(varied->values) <= VALUES_MAX;
    for (char **value = varied->values; valid && *value; value++) {
        GString *plain = g_string_new(g_strstrip(*value));
        g_string_replace(plain, "\\,", ",", 0);
        valid = plain->len > 0;
        g_free(*value);
        *value = g_string_free(plain, FALSE);
    }
    if (valid)
        return true;
    problem_set(problem, NOWHERE, "--vary: \"%s\" is not a name with values", text);
    return problem_remedy(problem, "write NAME=A,B,C, with at most %d values", VALUES_MAX);
}

static bool check_pair(const struct varied *first, const struct varied *second,
                       struct problem *problem)
{
    if (strcmp(first->name, second->name) == 0) {
        problem_set(problem, NOWHERE, "%s is varied twice", first->name);
        return problem_remedy(problem, "give all of its values to one --vary");
    }
    if (g_strv_length(first->values) * g_strv_length(second->values) <= VALUES_MAX)
        return true;
    problem_set(problem, NOWHERE, "--vary: the values make more than %d pairs", VALUES_MAX);
    return problem_remedy(problem, "give fewer");
}

static bool add_point(struct sweep_plan *plan, const struct recipe *recipe, json_t *settings,
                      struct problem *problem)
{
    struct simulation *simulation = simulation_prepare(recipe, problem);
    if (!simulation)
        return false;
    /* Under other strategies a makespan says nothing of a machine. */
    if (search_is_physical(simulation_strategy(simulation)))
        simulation_keep_records(simulation, RECORDS_OF_LAST_ROUND);
    g_ptr_array_add(plan->simulations, simulation);
    json_array_append_new(plan->settings, json_copy(settings));
    return true;
}

/* The list of `varied` ends with one that has no name. */
static bool add_points(struct sweep_plan *plan, const struct recipe *base,
                       const struct varied *varied, json_t *settings, struct problem *problem)
{
    if (!varied->name)
        return add_point(plan, base, settings, problem);
    bool valid = true;
    for (char **value = varied->values; valid && *value; value++) {
        struct recipe *recipe = recipe_copy(base);
        valid = varied_set(varied, *value, recipe, problem);
        json_put(settings, varied->name, json_text(*value));
        valid = valid && add_points(plan, recipe, varied + 1, settings, problem);
        recipe_free(recipe);
    }
    return valid;
}

static bool prepare_tests(struct sweep_plan *plan, const struct recipe *recipe,
                          struct problem *problem)
{
    g_autoptr(GPtrArray) recipes = g_ptr_array_new_with_free_func((GDestroyNotify)recipe_free);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    bool valid = each_test_list(recipe, names, recipes, problem);
    for (guint i = 0; valid && i < recipes->len; i++) {
        json_auto_t *settings = json_pack("{s:o}", "test", json_text(names->pdata[i]));
        valid = add_point(plan, recipes->pdata[i], settings, problem);
    }
    return valid;
}

static bool prepare_values(struct sweep_plan *plan, const struct arguments *arguments,
                           const struct recipe *recipe, struct problem *problem)
{
    if (plan->each_test)
        return option_excludes(arguments, "each-test", "vary", "sweep once for each value",
                               problem) &&
               prepare_tests(plan, recipe, problem);
    g_auto(GStrv) texts = option_texts(arguments, "vary");
    if (g_strv_length(texts) > VARIED_MAX) {
        problem_set(problem, NOWHERE, "--vary is given more than twice");
        return problem_remedy(problem, "vary two at a time, and fix the others with --set");
    }
    struct varied varied[VARIED_MAX + 1] = {0};
    bool valid = true;
    for (size_t i = 0; valid && texts[i]; i++)
        valid = read_values(&varied[i], texts[i], problem) &&
                varied_find(&varied[i], "--vary", arguments, recipe, problem) &&
                (i == 0 || check_pair(&varied[0], &varied[i], problem));
    json_auto_t *settings = json_object();
    valid = valid && add_points(plan, recipe, varied, settings, problem);
    for (size_t i = 0; i < VARIED_MAX; i++) {
        g_free(varied[i].name);
        g_strfreev(varied[i].values);
    }
    return valid;
}

static bool make_explore(struct recipe *recipe, struct problem *problem)
{
    if (recipe->run.strategy && strcmp(recipe->run.strategy, SEARCH_EXPLORE) != 0) {
        problem_set(problem, NOWHERE, "--strategy %s has no part in an exploration",
                    recipe->run.strategy);
        return problem_remedy(problem, "leave it out, or use `a5des sweep`");
    }
    recipe->run.strategy = g_intern_string(SEARCH_EXPLORE);
    return true;
}

bool sweep_plan_read(struct sweep_plan *plan, const struct arguments *arguments, bool explores,
                     struct problem *problem)
{
    *plan = (struct sweep_plan){
        .explores = explores,
        .first_failure = option_given(arguments, "first-failure"),
        .each_test = option_given(arguments, "each-test"),
        .settings = json_array(),
        .simulations = g_ptr_array_new_with_free_func((GDestroyNotify)simulation_free),
    };
    struct recipe *recipe = recipe_from_arguments(arguments, problem);
    bool valid = recipe && (!explores || make_explore(recipe, problem)) &&
                 jobs_from_arguments(arguments, &plan->jobs, problem) &&
                 option_duration(arguments, "time-budget", &plan->budget_ns, problem) &&
                 read_seeds(plan, arguments, problem) &&
                 read_shard(plan, option_text(arguments, "shard"), problem) &&
                 prepare_values(plan, arguments, recipe, problem);
    recipe_free(recipe);
    return valid;
}

void sweep_plan_clear(struct sweep_plan *plan)
{
    json_decref(plan->settings);
    g_ptr_array_unref(plan->simulations);
}

static char *join_settings(json_t *settings, bool with_names, bool with_values)
{
    GString *text = g_string_new(NULL);
    bool with_both = with_names && with_values;
    const char *name;
    json_t *value;
    json_object_foreach (settings, name, value) {
        if (text->len)
            g_string_append(text, with_both ? " " : ", ");
        g_string_append_printf(text, "%s%s%s", with_names ? name : "", with_both ? "=" : "",
                               with_values ? json_get_text(settings, name) : "");
    }
    return g_string_free(text, FALSE);
}

char *settings_label(json_t *settings)
{
    return join_settings(settings, true, true);
}

char *settings_names(json_t *settings)
{
    return join_settings(settings, true, false);
}

char *settings_values(json_t *settings)
{
    return join_settings(settings, false, true);
}

static json_t *short_hash(json_t *value)
{
    g_autofree char *hash = json_checksum(value);
    json_decref(value);
    return json_stringn(hash, 16);
}

/* What shards must have in common, in parts so that `merge` can say which differs. It holds
 * contents and no paths, since each machine may keep the files elsewhere. */
static json_t *identify(const struct sweep_plan *plan)
{
    json_t *scenario = json_array();
    json_t *platform = json_array();
    json_t *guests = json_array();
    json_t *options = json_pack("[b]", plan->first_failure);
    for (guint i = 0; i < plan->simulations->len; i++) {
        const struct simulation *simulation = plan->simulations->pdata[i];
        const struct recipe *recipe = simulation_recipe(simulation);
        json_array_append_new(scenario,
                              target_is_program(recipe->target)
                                  ? json_texts((const char *const *)recipe->guest_arguments)
                                  : json_text(simulation_scenario(simulation)->text));
        json_array_append_new(platform, json_text(simulation_platform(simulation)->text));
        json_auto_t *files = simulation_guests(simulation);
        JSON_FOR_EACH (file, files)
            json_array_append(guests, json_object_get(file, "sha256"));
        json_t *chosen = recipe_options_to_json(recipe);
        json_put(chosen, "platform", json_boolean(recipe->platform));
        json_array_append_new(options, chosen);
    }
    return json_pack("{s:o, s:o, s:o, s:o, s:o}", "scenario", short_hash(scenario), "platform",
                     short_hash(platform), "guests", short_hash(guests), "options",
                     short_hash(options), "model",
                     json_sprintf("%d.%d", ENGINE_MODEL_VERSION, SEARCH_VERSION));
}

json_t *sweep_plan_to_json(const struct sweep_plan *plan)
{
    const struct simulation *first = plan->simulations->pdata[0];
    const char *strategy = simulation_strategy(first);
    for (guint i = 1; strategy && i < plan->simulations->len; i++)
        if (strcmp(strategy, simulation_strategy(plan->simulations->pdata[i])) != 0)
            strategy = NULL;

    json_t *seeds = json_object();
    json_put(seeds, "first", json_count(plan->seeds.first));
    json_put(seeds, "last", plan->seeds.end == OPEN_END ? NULL : json_count(plan->seeds.end - 1));

    g_autofree char *varied = settings_names(json_array_get(plan->settings, 0));
    json_t *object = json_object();
    json_put(object, "scenario", json_text(simulation_scenario(first)->name));
    json_put(object, "strategy", json_text(strategy));
    json_put(object, "seeds", seeds);
    json_put(object, "vary", *varied ? json_text(varied) : NULL);
    json_put(object, "each_test", json_boolean(plan->each_test));
    json_put(object, "sweep_id", identify(plan));
    if (plan->shard_count > 1)
        json_put(object, "shard",
                 json_pack("{s:o, s:o}", "index", json_count(plan->shard_index), "count",
                           json_count(plan->shard_count)));
    return object;
}
