/* Tells a program from a scenario file, and gives the scenario of either. */
#include "cc/cc.h"
#include "session/simulation.h"

#include <stdio.h>
#include <string.h>

bool target_is_program(const char *target)
{
    if (g_str_has_suffix(target, ".so") || cc_is_source(target))
        return true;
    /* A user's build system names its executables as it likes. Leave pipes unread. */
    char magic[4] = "";
    FILE *file = g_file_test(target, G_FILE_TEST_IS_REGULAR) ? fopen(target, "rbe") : NULL;
    if (!file)
        return false;
    bool is_read = fread(magic, sizeof magic, 1, file) == 1;
    fclose(file);
    /* The loader says why a script, or a program of macOS or Windows, is no guest. */
    static const char *const beginnings[] = {"\177ELF", "#!", "!<ar", "\xCF\xFA\xED\xFE", "MZ"};
    for (size_t i = 0; is_read && i < G_N_ELEMENTS(beginnings); i++)
        if (memcmp(magic, beginnings[i], strlen(beginnings[i])) == 0)
            return true;
    return false;
}

static bool is_json_file(const char *path)
{
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "r") : NULL;
    if (!file)
        return false;
    bool is_json = fgetc(file) == '{';
    fclose(file);
    return is_json;
}

struct scenario *simulation_read_scenario(const struct recipe *recipe, struct problem *problem)
{
    const char *const *settings = (const char *const *)recipe->settings;
    if (recipe->scenario_text)
        return scenario_parse(recipe->target, recipe->scenario_text, strlen(recipe->scenario_text),
                              settings, problem);
    bool is_program = target_is_program(recipe->target);
    if (is_program && settings[0]) {
        problem_set(problem, IN_FILE(recipe->target), "a program has no parameter to set: %s",
                    settings[0]);
        problem_remedy(problem, "give its arguments after --, or write a scenario for it");
        return NULL;
    }
    if (is_program)
        return scenario_for_program(recipe->target, (const char *const *)recipe->guest_arguments,
                                    problem);
    struct scenario *scenario = scenario_load(recipe->target, settings, problem);
    if (!scenario && is_json_file(recipe->target)) {
        problem_set(problem, IN_FILE(recipe->target), "this is JSON, not a scenario");
        problem_remedy(problem,
                       "give a replay file to `a5des replay`, and a task graph to `a5des import`");
    }
    if (scenario && recipe->guest_arguments[0]) {
        scenario_free(scenario);
        problem_set(problem, IN_FILE(recipe->target), "a scenario takes no arguments after --");
        problem_remedy(problem, "set its parameters with --set NAME=VALUE");
        return NULL;
    }
    return scenario;
}
