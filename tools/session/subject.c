#include "session/subject.h"

#include "search/strategies/search.h"
#include "support/own_crash.h"
#include "support/shell.h"

#include <inttypes.h>
#include <string.h>

/* How far `--compare pass` looks. Steps bound it too, so that slow runs do not take all day. */
enum { PASS_SEARCH_SEEDS_MAX = 10000, PASS_SEARCH_STEPS_MAX = 100000000 };

static bool start(struct subject *subject, const struct recipe *recipe, struct problem *problem)
{
    subject->simulation = simulation_prepare(recipe, problem);
    return subject->simulation && simulation_open(subject->simulation, problem);
}

bool subject_from_simulation(struct subject *subject, struct simulation *simulation, uint64_t seed,
                             struct problem *problem)
{
    const struct recipe *recipe = simulation_recipe(simulation);
    *subject = (struct subject){simulation, seed, .command = recipe_command(recipe, seed)};
    if (!simulation_open(simulation, problem))
        return false;
    GString *title = g_string_new(simulation_scenario(subject->simulation)->name);
    for (char **setting = recipe->settings; *setting; setting++)
        g_string_append_printf(title, ", %s", *setting);
    g_string_append_printf(title, ", seed %" PRIu64, seed);
    const char *strategy = simulation_strategy(subject->simulation);
    if (strcmp(strategy, search_names[0]) != 0)
        g_string_append_printf(title, " (%s)", strategy);
    subject->title = g_string_free(title, FALSE);
    return true;
}

bool subject_from_seed(struct subject *subject, const struct recipe *recipe, uint64_t seed,
                       struct problem *problem)
{
    *subject = (struct subject){0};
    struct simulation *simulation = simulation_prepare(recipe, problem);
    return simulation && subject_from_simulation(subject, simulation, seed, problem);
}

bool subject_from_file(struct subject *subject, const char *path, const char *target,
                       struct problem *problem)
{
    *subject = (struct subject){.saved = replay_read(path, problem)};
    if (!subject->saved || !replay_locate(subject->saved, target, problem) ||
        !start(subject, subject->saved->recipe, problem))
        return false;
    subject->seed = subject->saved->seed;
    subject->choices = subject->saved->choices;

    g_autofree char *name = g_path_get_basename(path);
    subject->title =
        g_strdup_printf("%s, %s", simulation_scenario(subject->simulation)->name, name);
    GString *command = command_line_new("replay");
    command_line_add_path(command, path);
    if (target) {
        shell_append(command, "--target");
        shell_append(command, target);
    }
    subject->command = g_string_free(command, FALSE);
    return true;
}

static bool find_passing_seed(const struct subject *subject, uint64_t *seed,
                              struct problem *problem)
{
    uint64_t steps = 0;
    for (*seed = subject->seed + 1;
         *seed - subject->seed <= PASS_SEARCH_SEEDS_MAX && steps < PASS_SEARCH_STEPS_MAX; ++*seed) {
        const struct run_result *result = simulation_run_seed(subject->simulation, *seed, NULL);
        if (result->verdict == VERDICT_PASS)
            return true;
        steps += result->steps;
    }
    problem_set(problem, NOWHERE, "none of the seeds %" PRIu64 "..%" PRIu64 " passes",
                subject->seed + 1, *seed - 1);
    return problem_remedy(problem, "compare with another setting, as in --compare NAME=VALUE");
}

static bool start_comparison(struct subject *other, const struct subject *subject,
                             const char *which, struct problem *problem)
{
    const struct recipe *recipe = simulation_recipe(subject->simulation);
    int64_t number = 0;
    uint64_t seed = 0;
    if (parse_value(which, VALUE_INTEGER, NOT_NEGATIVE, &number, problem))
        return subject_from_seed(other, recipe, (uint64_t)number, problem);
    if (g_ascii_strcasecmp(which, "pass") == 0)
        return find_passing_seed(subject, &seed, problem) &&
               subject_from_seed(other, recipe, seed, problem);
    if (!strchr(which, '=') || g_file_test(which, G_FILE_TEST_EXISTS))
        return subject_from_file(other, which, NULL, problem);

    struct recipe *changed = recipe_copy(recipe);
    bool started = recipe_assign(changed, which, problem) &&
                   subject_from_seed(other, changed, subject->seed, problem);
    recipe_free(changed);
    return started;
}

bool subject_for_comparison(struct subject *other, const struct subject *subject, const char *which,
                            struct problem *problem)
{
    *other = (struct subject){0};
    if (start_comparison(other, subject, which, problem))
        return true;
    if (other->simulation && !simulation_fits_process(other->simulation)) {
        problem_set(problem, NOWHERE, "the two runs are on different platforms");
        problem_remedy(problem, "draw each with a --timeline of its own");
    }
    return problem_within(problem, NOWHERE, "--compare");
}

void subject_clear(struct subject *subject)
{
    simulation_free(subject->simulation);
    if (subject->saved)
        replay_free(subject->saved);
    else if (subject->choices)
        record_free(subject->choices);
    json_decref(subject->search);
    g_free(subject->title);
    g_free(subject->command);
}

const struct run_result *subject_run(struct subject *subject, const struct observer *observer)
{
    if (!subject->choices) {
        subject->choices = record_new();
        const struct run_result *result =
            simulation_run_seed(subject->simulation, subject->seed, subject->choices);
        if (!observer)
            return result;
    }
    return simulation_run_strategy(subject->simulation, subject->seed,
                                   record_play(subject->choices), observer);
}

static const struct run_result *repeat(void *self, const struct observer *observer)
{
    return subject_run(self, observer);
}

struct view_run subject_view(struct subject *subject)
{
    return (struct view_run){subject->title, subject->command, subject, repeat};
}

void subject_end_at_check(struct subject *subject, bool ends)
{
    simulation_end_at_failed_check(subject->simulation, ends ? subject_run(subject, NULL) : NULL);
}

bool subject_save(struct subject *subject, const char *path, struct problem *problem)
{
    if (!subject->choices)
        subject_run(subject, NULL);
    struct replay *replay = replay_capture(subject->simulation, subject->seed, subject->choices);
    if (!subject->saved && record_misfit(subject->choices))
        own_crash_report("a run did not repeat from its own choices");
    bool written = replay_write(replay, path, problem);
    replay_free(replay);
    return written;
}
