#include "sweep/plan.h"

#include "search/strategies/search.h"
#include "session/recipe_options.h"
#include "support/options/arguments.h"
#include "sweep/each_test.h"

#include <string.h>

enum { DEFAULT_SEEDS = 1000, SHARDS_MAX = 1000000, VALUES_MAX = 1000 };
#define OPEN_END ((uint64_t)INT64_MAX + 1)

static bool read_seeds(struct sweep_plan *plan, const struct arguments *arguments,
                       struct problem *problem)
{
    const char *text = option_text(arguments, "seeds");
    struct range seeds = RANGE(1, plan->budget_ns ? INT64_MAX : DEFAULT_SEEDS);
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
static bool read_values(struct sweep_plan *plan, const char *text, struct problem *problem)
{
    g_auto(GStrv) halves = g_strsplit(text, "=", 2);
    g_auto(GStrv) values = g_regex_split_simple("(?<!\\\\),", halves[1] ? halves[1] : "",
                                                G_REGEX_RAW, G_REGEX_MATCH_DEFAULT);
    plan->varied = g_strdup(g_strstrip(halves[0]));
    bool valid = *plan->varied && values[0] && g_strv_length(values) <= VALUES_MAX;
    for (char **value = values; valid && *value; value++) {
        GString *plain = g_string_new(g_strstrip(*value));
        g_string_replace(plain, "\\,", ",", 0);
        valid = plain->len > 0;
        g_ptr_array_add(plan->values, g_string_free(plain, FALSE));
    }
    if (valid)
        return true;
    problem_set(problem, NOWHERE, "--vary: \"%s\" is not a name with values", text);
    return problem_remedy(problem, "write NAME=A,B,C, with at most %d values", VALUES_MAX);
}

/* A scenario's parameter comes before an option of the same name. */
static bool find_varied(const struct sweep_plan *plan, const struct recipe *recipe, bool *is_option,
                        struct problem *problem)
{
    struct scenario *scenario = simulation_read_scenario(recipe, problem);
    if (!scenario)
        return false;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    *is_option = true;
    for (uint32_t i = 0; i < scenario->parameter_count; i++) {
        g_strv_builder_add(builder, scenario->parameters[i].name);
        *is_option = *is_option && strcmp(scenario->parameters[i].name, plan->varied) != 0;
    }
    scenario_free(scenario);
    for (const struct option_info *info = recipe_options; info->name; info++)
        if (!info->repeats)
            g_strv_builder_add(builder, info->name);
    g_auto(GStrv) names = g_strv_builder_end(builder);
    if (g_strv_contains((const char *const *)names, plan->varied))
        return true;
    problem_unknown(problem, NOWHERE, "parameter", plan->varied, (const char *const *)names);
    return problem_within(problem, NOWHERE, "--vary");
}

static bool check_not_fixed(const struct sweep_plan *plan, const struct arguments *arguments,
                            const struct recipe *recipe, bool is_option, struct problem *problem)
{
    g_autofree char *prefix = g_strconcat(plan->varied, "=", NULL);
    bool fixed = is_option && option_given(arguments, plan->varied);
    for (char **setting = recipe->settings; *setting; setting++)
        fixed = fixed || g_str_has_prefix(*setting, prefix);
    if (!fixed)
        return true;
    problem_set(problem, NOWHERE, "%s is both set and varied", plan->varied);
    return problem_remedy(problem, "give it only to --vary");
}

static bool prepare_value(struct sweep_plan *plan, const struct recipe *base, const char *value,
                          bool is_option, struct problem *problem)
{
    struct recipe *recipe = recipe_copy(base);
    if (value && !is_option)
        recipe_set(recipe, plan->varied, value);
    bool valid = !value || !is_option || recipe_set_option(recipe, plan->varied, value, problem);
    struct simulation *simulation = valid ? simulation_prepare(recipe, problem) : NULL;
    recipe_free(recipe);
    if (simulation)
        g_ptr_array_add(plan->simulations, simulation);
    return simulation != NULL;
}

static bool prepare_tests(struct sweep_plan *plan, const struct recipe *recipe,
                          struct problem *problem)
{
    g_autoptr(GPtrArray) recipes = g_ptr_array_new_with_free_func((GDestroyNotify)recipe_free);
    plan->varied = g_strdup("test");
    bool valid = each_test_list(recipe, plan->values, recipes, problem);
    for (guint i = 0; valid && i < recipes->len; i++)
        valid = prepare_value(plan, recipes->pdata[i], NULL, false, problem);
    return valid;
}

static bool prepare_values(struct sweep_plan *plan, const struct arguments *arguments,
                           const struct recipe *recipe, struct problem *problem)
{
    const char *vary = option_text(arguments, "vary");
    bool is_option = false;
    if (plan->each_test)
        return option_excludes(arguments, "each-test", "vary", "sweep once for each value",
                               problem) &&
               prepare_tests(plan, recipe, problem);
    if (!vary)
        g_ptr_array_add(plan->values, NULL);
    else if (!read_values(plan, vary, problem) || !find_varied(plan, recipe, &is_option, problem) ||
             !check_not_fixed(plan, arguments, recipe, is_option, problem))
        return false;
    for (guint i = 0; i < plan->values->len; i++)
        if (!prepare_value(plan, recipe, plan->values->pdata[i], is_option, problem))
            return false;
    return true;
}

bool sweep_plan_read(struct sweep_plan *plan, const struct arguments *arguments,
                     struct problem *problem)
{
    *plan = (struct sweep_plan){
        .first_failure = option_given(arguments, "first-failure"),
        .each_test = option_given(arguments, "each-test"),
        .values = g_ptr_array_new_with_free_func(g_free),
        .simulations = g_ptr_array_new_with_free_func((GDestroyNotify)simulation_free),
    };
    struct recipe *recipe = recipe_from_arguments(arguments, problem);
    bool valid = recipe && jobs_from_arguments(arguments, &plan->jobs, problem) &&
                 option_duration(arguments, "time-budget", &plan->budget_ns, problem) &&
                 read_seeds(plan, arguments, problem) &&
                 read_shard(plan, option_text(arguments, "shard"), problem) &&
                 prepare_values(plan, arguments, recipe, problem);
    recipe_free(recipe);
    return valid;
}

void sweep_plan_clear(struct sweep_plan *plan)
{
    g_free(plan->varied);
    g_ptr_array_unref(plan->values);
    g_ptr_array_unref(plan->simulations);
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

    json_t *object = json_object();
    json_put(object, "scenario", json_text(simulation_scenario(first)->name));
    json_put(object, "strategy", json_text(strategy));
    json_put(object, "seeds", seeds);
    json_put(object, "vary", json_text(plan->varied));
    json_put(object, "each_test", json_boolean(plan->each_test));
    json_put(object, "sweep_id", identify(plan));
    if (plan->shard_count > 1)
        json_put(object, "shard",
                 json_pack("{s:o, s:o}", "index", json_count(plan->shard_index), "count",
                           json_count(plan->shard_count)));
    return object;
}
