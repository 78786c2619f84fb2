#include "sweep/varied.h"

#include "session/recipe_options.h"
#include "session/simulation.h"

#include <string.h>

/* A scenario's parameter comes before an option of the same name. */
static bool find_name(struct varied *varied, const char *option, const struct recipe *recipe,
                      struct problem *problem)
{
    struct scenario *scenario = simulation_read_scenario(recipe, problem);
    if (!scenario)
        return false;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    varied->is_option = true;
    for (uint32_t i = 0; i < scenario->parameter_count; i++) {
        g_strv_builder_add(builder, scenario->parameters[i].name);
        varied->is_option =
            varied->is_option && strcmp(scenario->parameters[i].name, varied->name) != 0;
    }
    scenario_free(scenario);
    for (const struct option_info *info = recipe_options; info->name; info++)
        if (!info->repeats)
            g_strv_builder_add(builder, info->name);
    g_auto(GStrv) names = g_strv_builder_end(builder);
    if (g_strv_contains((const char *const *)names, varied->name))
        return true;
    problem_unknown(problem, NOWHERE, "parameter", varied->name, (const char *const *)names);
    return problem_within(problem, NOWHERE, "%s", option);
}

static bool check_not_fixed(const struct varied *varied, const char *option,
                            const struct arguments *arguments, const struct recipe *recipe,
                            struct problem *problem)
{
    g_autofree char *prefix = g_strconcat(varied->name, "=", NULL);
    bool fixed = varied->is_option && option_given(arguments, varied->name);
    for (char **setting = recipe->settings; *setting; setting++)
        fixed = fixed || g_str_has_prefix(*setting, prefix);
    if (!fixed)
        return true;
    problem_set(problem, NOWHERE, "%s is both set and varied", varied->name);
    return problem_remedy(problem, "give it only to %s", option);
}

bool varied_find(struct varied *varied, const char *option, const struct arguments *arguments,
                 const struct recipe *recipe, struct problem *problem)
{
    return find_name(varied, option, recipe, problem) &&
           check_not_fixed(varied, option, arguments, recipe, problem);
}

bool varied_set(const struct varied *varied, const char *value, struct recipe *recipe,
                struct problem *problem)
{
    if (varied->is_option)
        return recipe_set_option(recipe, varied->name, value, problem);
    recipe_set(recipe, varied->name, value);
    return true;
}
