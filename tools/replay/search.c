#include "replay/search.h"

#include "explain/cause.h"
#include "explain/test_failure.h"
#include "search/strategies/nearby.h"
#include "session/budget.h"
#include "support/isolate.h"
#include "support/json.h"
#include "support/status.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* After a failure that is only like the saved one, the very same is sought for as many runs again,
 * and this many more. */
enum { RUNS_AFTER_LIKENESS = 100 };

enum match { MATCH_NONE, MATCH_ALIKE, MATCH_SAME };

/* After the saved choices, the other ways take turns. */
enum way { WAY_SAVED, WAY_NEARBY, WAY_OWN_STRATEGY, WAY_PORTFOLIO };

struct hunt {
    const struct replay *saved;
    struct simulation *own, *portfolio;
    struct search_bounds bounds;
    struct nearby nearby;
    struct record *latest, *best;
    enum match match;
    json_t *outcome;
};

static bool alike_but_for_numbers(const char *left, const char *right)
{
    g_autoptr(GRegex) number = g_regex_new("0x[0-9a-f]+|\\d+", G_REGEX_RAW, 0, NULL);
    g_autofree char *a = g_regex_replace_literal(number, left, -1, 0, "", 0, NULL);
    g_autofree char *b = g_regex_replace_literal(number, right, -1, 0, "", 0, NULL);
    return g_strcmp0(a, b) == 0;
}

/* An edit moves lines, so a failure is also known by its functions and its message. */
static enum match compare(const struct replay *saved, const struct run_result *result)
{
    if (strcmp(verdict_name(result->verdict), saved->verdict) != 0)
        return MATCH_NONE;
    if (cause_key(result) == saved->cause)
        return MATCH_SAME;
    json_auto_t *functions = replay_functions(result);
    bool alike = alike_but_for_numbers(result->message, saved->message);
    switch (result->verdict) {
    case VERDICT_EXIT_STATUS: {
        /* Without a test, the cause holds no line that could have moved. The first release named
         * no functions, and no test in its messages. */
        g_autoptr(test_failure_t) test = test_failure_find(result);
        alike = test && test->message && (alike || !saved->functions);
        break;
    }
    case VERDICT_ASSERTION:
    case VERDICT_RUNTIME_ERROR:
    case VERDICT_WRONG_RESULT:
    case VERDICT_LIMIT:
        break;
    default: /* these messages name threads, which vary within one cause */
        alike = alike || saved->functions;
    }
    return alike && (!saved->functions || json_equal(functions, saved->functions)) ? MATCH_ALIKE
                                                                                   : MATCH_NONE;
}

static const struct run_result *try_way(struct hunt *hunt, enum way way, uint64_t seed)
{
    if (way >= WAY_OWN_STRATEGY)
        return simulation_run_seed(way == WAY_PORTFOLIO ? hunt->portfolio : hunt->own, seed,
                                   hunt->latest);
    hunt->nearby.saved = record_play(hunt->saved->choices);
    const struct strategy *strategy =
        way == WAY_SAVED ? hunt->nearby.saved : nearby_strategy(&hunt->nearby);
    const struct run_result *result =
        simulation_run_strategy(hunt->own, seed, record_from(hunt->latest, strategy), NULL);
    if (way == WAY_SAVED) {
        const struct misfit *misfit = record_misfit(hunt->saved->choices);
        hunt->nearby.fitting =
            misfit ? MAX(misfit->choice, 1) - 1 : record_counts(hunt->saved->choices).choices;
    }
    return result;
}

static void count(json_t *object, const char *key)
{
    json_put(object, key, json_count(json_get_count(object, key) + 1));
}

static void weigh(struct hunt *hunt, enum way way, uint64_t seed, const struct run_result *result)
{
    static const char *const way_names[] = {"saved-choices", "nearby", "seed", "seed"};
    json_t *outcome = hunt->outcome;
    count(outcome, "runs");
    enum match match = compare(hunt->saved, result);
    const struct simulation *simulation = way == WAY_PORTFOLIO ? hunt->portfolio : hunt->own;
    if (match == MATCH_NONE && result->verdict != VERDICT_PASS) {
        count(json_object_get(outcome, "other_failures"), verdict_name(result->verdict));
        if (way >= WAY_OWN_STRATEGY && !json_has(outcome, "other_replay")) {
            g_autofree char *command = recipe_command(simulation_recipe(simulation), seed);
            json_put(outcome, "other_replay", json_text(command));
        }
    }
    if (match <= hunt->match)
        return;
    struct record *spare = hunt->best;
    hunt->best = hunt->latest;
    hunt->latest = spare;
    hunt->match = match;
    json_put(outcome, "found", json_true());
    json_put(outcome, "same_cause", json_boolean(match == MATCH_SAME));
    json_put(outcome, "by", json_text(way_names[way]));
    json_put(outcome, "seed", way >= WAY_OWN_STRATEGY ? json_count(seed) : NULL);
    json_put(outcome, "strategy",
             way >= WAY_OWN_STRATEGY ? json_text(simulation_strategy(simulation)) : NULL);
    uint64_t runs = json_get_count(outcome, "runs");
    hunt->bounds.runs = match == MATCH_SAME || way == WAY_SAVED
                            ? runs
                            : MIN(hunt->bounds.runs, 2 * runs + RUNS_AFTER_LIKENESS);
}

/* Replies with the outcome as JSON, a NUL, and the choices that it found. */
static int hunt_in_child(void *context, GByteArray *reply)
{
    struct hunt *hunt = context;
    hunt->latest = record_new();
    hunt->best = record_new();
    hunt->outcome = json_pack("{s:b, s:i, s:b, s:{}}", "found", false, "runs", 0, "out_of_time",
                              false, "other_failures");
    budget_start(hunt->bounds.budget_ns);
    for (uint64_t run = 0, most_steps = 0; run < hunt->bounds.runs; run++) {
        enum way way = run == 0 ? WAY_SAVED : (enum way)(WAY_NEARBY + (run - 1) % 3);
        uint64_t round = run == 0 ? 0 : (run - 1) / 3;
        /* The portfolio has other seeds, in case it is the run's own strategy. */
        uint64_t seed = way == WAY_PORTFOLIO
                            ? round + 1 + (hunt->saved->seed < hunt->bounds.runs ? 1000000 : 0)
                            : (hunt->saved->seed + round) & INT64_MAX;
        const struct run_result *result = try_way(hunt, way, seed);
        if (budget_cut_off(result)) {
            json_put(hunt->outcome, "out_of_time", json_true());
            if (result->steps / OVERDUE_FACTOR >= most_steps)
                count(json_object_get(hunt->outcome, "other_failures"),
                      verdict_name(VERDICT_LIMIT));
            break;
        }
        most_steps = MAX(most_steps, result->steps);
        weigh(hunt, way, seed, result);
    }
    char *text = json_dumps(hunt->outcome, JSON_COMPACT);
    g_autoptr(GBytes) choices = record_encode(hunt->best);
    g_byte_array_append(reply, (const guint8 *)text, (guint)strlen(text) + 1);
    g_byte_array_append(reply, g_bytes_get_data(choices, NULL), (guint)g_bytes_get_size(choices));
    free(text);
    return STATUS_OK;
}

json_t *replay_search(struct subject *subject, struct search_bounds bounds, struct problem *problem)
{
    if (subject->saved->cause == 0) {
        problem_set(problem, NOWHERE,
                    "--search: the saved run passes, so there is no failure to find");
        problem_remedy(problem, "use `a5des sweep` to look for one");
        return NULL;
    }
    struct recipe *recipe = recipe_copy(simulation_recipe(subject->simulation));
    recipe->run.strategy = "portfolio";
    struct hunt hunt = {subject->saved, subject->simulation, simulation_prepare(recipe, problem),
                        .bounds = bounds};
    recipe_free(recipe);
    if (!hunt.portfolio)
        return NULL;
    g_autoptr(GByteArray) reply = g_byte_array_new();
    int status = isolate(hunt_in_child, &hunt, reply);
    simulation_free(hunt.portfolio);
    if (status != STATUS_OK) {
        problem_set(problem, NOWHERE, "--search: the process that searched has died");
        return NULL;
    }

    json_t *outcome = json_loads((const char *)reply->data, 0, NULL);
    if (json_get_flag(outcome, "found")) {
        size_t start = strlen((const char *)reply->data) + 1;
        const char *reason = NULL;
        record_free(subject->saved->choices);
        subject->choices = subject->saved->choices =
            record_decode(reply->data + start, reply->len - start, &reason);
        g_assert(subject->choices);
    }
    return outcome;
}

void replay_search_as_text(const json_t *search, struct text *text)
{
    uint64_t runs = json_get_count(search, "runs");
    bool found = json_get_flag(search, "found");
    text_end(text);
    text_styled(text, STYLE_STRONG, "%s",
                !found ? "The saved failure was not found"
                : json_get_flag(search, "same_cause")
                    ? "The saved failure was found again"
                    : "A failure like the saved one, but not at the same lines, was found");
    text_add(text, " in %s run%s", format_count(runs).text, plural(runs));
    if (json_has(search, "seed"))
        text_add(text, ", with seed %" PRIu64 " (%s)", json_get_count(search, "seed"),
                 json_get_text(search, "strategy"));
    else if (found)
        text_add(text, ", %s the saved choices", runs == 1 ? "with" : "near");
    else if (runs > 1)
        text_add(text, ": a third near the saved choices, a third of its strategy and a third of "
                       "the portfolio");
    text_line(text, ".%s", json_get_flag(search, "out_of_time") ? " The time budget ran out." : "");

    const char *verdict = NULL;
    json_t *times = NULL;
    json_object_foreach (json_object_get(search, "other_failures"), verdict, times)
        text_line(text, "  %s of them failed otherwise, as %s",
                  format_count((uint64_t)json_integer_value(times)).text, verdict);
    if (json_has(search, "other_replay"))
        text_command(text, "  One of those:", json_get_text(search, "other_replay"));
}
