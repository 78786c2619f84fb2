#include "sweep/check_row.h"

#include "report/report.h"
#include "support/options/command.h"
#include "sweep/confirm.h"
#include "sweep/tally/exploration.h"

#include <inttypes.h>
#include <string.h>

static uint64_t key_of(enum run_match match)
{
    return (uint64_t)match + 1;
}

static uint64_t key_by_match(const void *context, const struct run_result *result)
{
    char why[MISMATCH_TEXT_MAX];
    return key_of(expectation_match(context, result, why));
}

static json_t *describe(const void *context, const struct simulation *simulation, uint64_t seed,
                        const struct run_result *result)
{
    const struct expectation *row = context;
    char why[MISMATCH_TEXT_MAX] = "";
    enum run_match match = expectation_match(row, result, why);
    /* A whole report reads the guest's debugging information, so make one only where it is used. */
    json_t *description = match == RUN_MATCHES && row->report[0]
                              ? report_in_brief(simulation, seed, result)
                              : json_pack("{s:s}", "verdict", verdict_name(result->verdict));
    json_put(description, "digest", json_hash(result->digest));
    json_put(description, "why", json_text(why));
    return description;
}

static uint64_t count_of(const struct tally *tally, enum run_match match)
{
    const struct group *group = tally_find_group(tally, key_of(match));
    return group ? group->count : 0;
}

static bool is_settled(const void *context, const struct tally *tally)
{
    return count_of(tally, RUN_FORBIDDEN) > 0 ||
           expectation_settled(context, count_of(tally, RUN_MATCHES));
}

static void blame(json_t *outcome, const struct recipe *recipe, const struct group *group,
                  const char *why)
{
    json_put(outcome, "outcome", json_string("failed"));
    if (!group)
        return;
    g_autofree char *command = recipe_command(recipe, group->seed);
    json_put(outcome, "seed", json_count(group->seed));
    json_put(outcome, "why", json_text(why ? why : json_get_text(group->description, "why")));
    json_put(outcome, "replay", json_text(command));
}

static void blame_gap(json_t *outcome, const struct tally *tally)
{
    const json_t *gap = json_array_get(json_object_get(tally->exploration, "gaps"), 0);
    json_put(outcome, "outcome", json_string("failed"));
    json_put(outcome, "why",
             json_sprintf("the exploration is not complete: %s",
                          gap ? json_get_text(gap, "text") : "it needs more seeds"));
}

static void judge_row(const struct expectation *row, const struct recipe *recipe,
                      const struct tally *tally, json_t *outcome)
{
    const struct group *matching = tally_find_group(tally, key_of(RUN_MATCHES));
    const struct group *differing = tally_find_group(tally, key_of(RUN_DIFFERS));
    const struct group *forbidden = tally_find_group(tally, key_of(RUN_FORBIDDEN));
    uint64_t runs = tally_runs(tally);
    uint64_t matches = count_of(tally, RUN_MATCHES);
    json_put(outcome, "outcome", json_string("held"));
    json_put(outcome, "runs", json_count(runs));
    json_put(outcome, "matches", json_count(matches));

    for (guint i = 0; i < tally->groups->len; i++) {
        const struct group *group = &g_array_index(tally->groups, struct group, i);
        if (is_unrepeated(group->description)) {
            blame(outcome, recipe, group, "its failure did not repeat in a fresh process");
            return;
        }
    }
    if (forbidden) {
        blame(outcome, recipe, forbidden, NULL);
    } else if (!expectation_settled(row, matches) && !expectation_holds(row, runs, matches)) {
        bool too_many = (double)matches * RATIO_ONE > (double)row->rate.max * (double)runs;
        blame(outcome, recipe, too_many ? matching : differing,
              too_many ? "one of too many that match" : NULL);
    } else if (tally->exploration && !expectation_settled(row, matches) &&
               !exploration_is_complete(tally)) {
        blame_gap(outcome, tally);
    } else {
        for (const char *const *wanted = row->report; matching && *wanted; wanted++) {
            if (strstr(json_get_text(matching->description, "report"), *wanted))
                continue;
            g_autofree char *why = g_strdup_printf("its report lacks \"%s\"", *wanted);
            blame(outcome, recipe, matching, why);
            break;
        }
    }
}

static struct simulation *prepare_row(const struct expectation *row, const struct recipe *base,
                                      struct problem *problem)
{
    struct recipe *recipe = recipe_new(base->target);
    recipe->platform = g_strdup(base->platform ? base->platform : row->platform);
    recipe->run = run_settings_merge(base->run, row->run);
    recipe->input_path = g_strdup(base->input_path);
    g_strfreev(recipe->environment);
    recipe->environment = g_strdupv(base->environment);
    bool valid = true;
    for (const char *const *setting = row->settings; valid && *setting; setting++)
        valid = recipe_assign(recipe, *setting, problem);
    for (char **setting = base->settings; valid && *setting; setting++)
        valid = recipe_assign(recipe, *setting, problem);
    struct simulation *simulation = valid ? simulation_prepare(recipe, problem) : NULL;
    recipe_free(recipe);
    return simulation;
}

enum sweep_end check_row(const struct expectation *row, const struct recipe *base, bool is_long,
                         uint32_t jobs, json_t *outcome)
{
    json_put(outcome, "label", json_text(row->label));
    json_put(outcome, "claim", json_text(row->claim));
    json_put(outcome, "line", json_count(row->place.line));
    json_put(outcome, "outcome", json_string("skipped"));
    struct range seeds =
        is_long && row->long_seeds.min <= row->long_seeds.max ? row->long_seeds : row->seeds;
    if (seeds.max < seeds.min)
        return SWEEP_COMPLETE;

    struct problem problem;
    struct simulation *simulation = prepare_row(row, base, &problem);
    if (!simulation) {
        problem_within(&problem, row->place, "for the row \"%s\"", row->label);
        command_refuse(&problem);
        return SWEEP_REFUSED;
    }
    /* Seeds only limit an exploration's runs, and one seed is what a row has that names none. */
    if (simulation_explores(simulation))
        seeds = RANGE(1, seeds.max > 1 ? seeds.max : INT64_MAX);
    struct sweep sweep = {
        .simulation = simulation,
        .seeds = {(uint64_t)seeds.min, (uint64_t)seeds.max + 1},
        .judge = {row, key_by_match, describe, is_settled},
        .jobs = jobs,
        .label = row->label,
    };
    struct tally *tally = tally_new();
    enum sweep_end end = sweep_run(&sweep, tally);
    if (end < SWEEP_INTERRUPTED) {
        confirm_failures(simulation, tally);
        judge_row(row, simulation_recipe(simulation), tally, outcome);
    }
    tally_free(tally);
    simulation_free(simulation);
    return end;
}
