#include "sweep/tally/unfinished.h"

#include "report/report.h"
#include "session/budget.h"
#include "support/hash.h"

json_t *unfinished_describe(struct simulation *simulation, uint64_t seed,
                            const struct run_result *result)
{
    g_autofree char *command = recipe_command(simulation_recipe(simulation), seed);
    json_t *entry =
        json_pack("{s:o, s:n, s:n, s:b, s:[], s:o}", "seed", json_count(seed), "steps",
                  "virtual_ns", "overdue", false, "threads", "replay", json_text(command));
    if (!result)
        return json_pack("{s:o, s:{s:o, s:[]}}", "entry", entry, "group", "replay",
                         json_text(command), "places");
    simulation_limit_steps(simulation, result->steps);
    json_auto_t *report = report_run(simulation, seed, result, NULL);
    json_put(entry, "steps", json_count(result->steps));
    json_put(entry, "virtual_ns", json_integer(result->virtual_ns));
    json_put(entry, "threads", json_incref(json_object_get(report, "waiting")));
    return json_pack("{s:o, s:o}", "entry", entry, "group",
                     report_in_brief(simulation, seed, result));
}

static void count_as_failure(struct tally *tally, const json_t *entry, json_t *description,
                             const char *message)
{
    uint64_t seed = json_get_count(entry, "seed");
    struct run_result result = {.verdict = VERDICT_LIMIT,
                                .steps = json_get_count(entry, "steps"),
                                .virtual_ns = json_get_integer(entry, "virtual_ns")};
    tally_add_run(tally, NULL, seed, &result);
    json_put(description, "verdict", json_text(verdict_name(VERDICT_LIMIT)));
    json_put(description, "message", json_text(message));
    tally_add_group(tally,
                    (struct group){hash_text(0, "overdue"), 1, seed, json_incref(description)});
}

void unfinished_add(struct tally *tally, const json_t *stopped, int64_t longest_cpu_ns, bool judges)
{
    bool none_finished = tally_runs(tally) == 0;
    uint64_t most_steps = tally->most_steps;
    g_autofree char *message =
        none_finished
            ? g_strdup("the time budget ran out before any run had ended")
            : g_strdup_printf("the time budget ran out during a run that was already far longer "
                              "than the others, which took at most %s steps",
                              format_count(most_steps).text);
    JSON_FOR_EACH (run, stopped) {
        json_t *entry = json_object_get(run, "entry");
        /* Steps do not depend on the machine's load, but a loop need not take any. */
        bool overdue =
            judges &&
            (none_finished || json_get_count(entry, "steps") / OVERDUE_FACTOR > most_steps ||
             (longest_cpu_ns && json_get_integer(run, "cpu_ns") / OVERDUE_FACTOR > longest_cpu_ns));
        /* One that took no step is like the seeds that were not begun. */
        if (!overdue && json_has(entry, "steps") && json_get_count(entry, "steps") == 0)
            continue;
        json_put(entry, "overdue", json_boolean(overdue));
        tally_add_unfinished(tally, entry);
        if (overdue)
            count_as_failure(tally, entry, json_object_get(run, "group"), message);
    }
}

const json_t *unfinished_find(const json_t *entries, uint64_t seed)
{
    JSON_FOR_EACH (entry, entries)
        if (json_get_count(entry, "seed") == seed)
            return entry;
    return NULL;
}
