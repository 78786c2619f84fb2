#include "threshold/report.h"

#include "support/table.h"
#include "support/versions.h"
#include "sweep/output/report.h"

#include <inttypes.h>
#include <string.h>

static const char *const standing_words[] = {[STANDING_OPEN] = "open",
                                             [STANDING_UNDER] = "under",
                                             [STANDING_OVER] = "over",
                                             [STANDING_TOO_CLOSE] = "too close"};

static json_t *value_of(const struct threshold_search *search, const struct probe *probe)
{
    g_autofree char *text = probe ? axis_text(search->axis, probe->position) : NULL;
    return json_text(text);
}

static json_t *probes_to_json(const struct threshold_search *search)
{
    json_t *list = json_array();
    for (guint i = 0; i < search->probes->len; i++) {
        const struct probe *probe = &g_array_index(search->probes, struct probe, i);
        if (probe->runs == 0)
            continue;
        json_t *item = json_pack("{s:o, s:s}", "value", value_of(search, probe), "standing",
                                 standing_words[threshold_standing(search, probe)]);
        json_put(item, "settings", json_pack("{s:o}", search->axis->name, value_of(search, probe)));
        tally_to_json(probe->tally, 1, item);
        json_array_append_new(list, item);
    }
    return list;
}

static const json_t *find_part(const json_t *report, const char *key)
{
    JSON_FOR_EACH (part, json_object_get(report, "values"))
        if (json_equal(json_object_get(part, "value"), json_object_get(report, key)))
            return part;
    return NULL;
}

json_t *threshold_report(const struct threshold_search *search, const struct simulation *simulation,
                         const char *stopped)
{
    struct threshold_outcome outcome = threshold_outcome(search);
    json_t *report = json_document("a5des-threshold", REPORT_FORMAT_VERSION);
    json_put(report, "scenario", json_text(simulation_scenario(simulation)->name));
    json_put(report, "strategy", json_text(simulation_strategy(simulation)));
    json_put(report, "param", json_text(search->axis->name));
    json_put(report, "bound", json_real(search->bound));
    json_put(report, "find", json_string(outcome.goal == GOAL_SMALLEST ? "smallest" : "largest"));
    json_put(report, "stopped", json_text(stopped));
    json_put(report, "value", value_of(search, outcome.value));
    json_put(report, "beyond", value_of(search, outcome.beyond));
    json_put(report, "monotonic", json_boolean(!outcome.turn));
    json_put(report, "turn", value_of(search, outcome.turn));
    g_autofree char *command =
        outcome.value ? recipe_sweep_command(simulation_recipe(simulation), search->most_seeds + 1,
                                             search->most_seeds + outcome.value->runs)
                      : NULL;
    json_put(report, "confirm", json_text(command));
    json_put(report, "values", probes_to_json(search));
    static const char *const keys[] = {"runs", "failures", "rate", "interval"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        json_put(report, keys[i],
                 json_incref(json_object_get(find_part(report, "value"), keys[i])));
    return report;
}

static struct value_text percent_of(const json_t *number)
{
    return format_percent(json_number_value(number));
}

static void add_values(struct text *text, const json_t *report)
{
    struct table *table = table_with_titles((const char *const[]){
        json_get_text(report, "param"), "failed", "rate", "95 % interval", "standing", NULL});
    JSON_FOR_EACH (part, json_object_get(report, "values")) {
        const json_t *interval = json_object_get(part, "interval");
        table_row(table);
        table_cell(table, "%s", json_get_text(part, "value"));
        table_cell(table, "%s of %s", format_count(json_get_count(part, "failures")).text,
                   format_count(json_get_count(part, "runs")).text);
        table_cell(table, "%s %%", percent_of(json_object_get(part, "rate")).text);
        table_cell(table, "%s to %s %%", percent_of(json_array_get(interval, 0)).text,
                   percent_of(json_array_get(interval, 1)).text);
        table_cell(table, "%s", json_get_text(part, "standing"));
    }
    table_finish(table, text);
}

static void add_answer(struct text *text, const json_t *report)
{
    const char *name = json_get_text(report, "param");
    double percent = 100 * json_number_value(json_object_get(report, "bound"));
    if (!json_has(report, "value")) {
        text_styled(text, STYLE_BAD, "No %s was shown to keep failures under %g %%.", name,
                    percent);
        text_end(text);
        return;
    }
    text_add(text, "The %s %s shown to keep failures under %g %% is ",
             json_get_text(report, "find"), name, percent);
    text_styled(text, STYLE_GOOD, "%s", json_get_text(report, "value"));
    text_line(text, ".");
    text_add(text, "  ");
    sweep_add_outcome(text, find_part(report, "value"));
    text_end(text);
    text_command(text, "  On other seeds:", json_get_text(report, "confirm"));
}

static void add_doubts(struct text *text, const json_t *report)
{
    const json_t *beyond = find_part(report, "beyond");
    if (json_has(report, "stopped"))
        text_line(text, "The search is not complete: %s.",
                  strcmp(json_get_text(report, "stopped"), "time-budget") == 0
                      ? "the time budget ran out"
                      : "it was stopped");
    else if (json_has(report, "value") && !beyond)
        text_line(text, "That is the end of the range. A threshold may lie beyond it.");
    else if (beyond && strcmp(json_get_text(beyond, "standing"), "over") != 0)
        text_line(text,
                  "At %s the rate is too close to the bound to tell; --max-seeds allows more.",
                  json_get_text(beyond, "value"));
    if (json_has(report, "turn")) {
        text_styled(text, STYLE_BAD, "The rate is not monotonic:");
        text_line(text, " it turns near %s, so values that were not tried may fail more often.",
                  json_get_text(report, "turn"));
    }
    if (strcmp(json_get_text(report, "strategy"), "timed") != 0)
        text_line(text, "Only the strategy timed gives rates that stand for a real machine.");
}

static void add_failure(struct text *text, const json_t *report)
{
    const json_t *part = find_part(report, "beyond");
    if (!json_has(report, "value"))
        part = json_array_get(json_object_get(report, "values"), 0);
    const json_t *group = json_array_get(json_object_get(part, "groups"), 0);
    if (!group)
        return;
    text_heading(text, "At %s the commonest failure is %s:", json_get_text(part, "value"),
                 json_get_text(group, "verdict"));
    text_line(text, "  seed %" PRIu64 ": %s", json_get_count(group, "seed"),
              json_get_text(group, "message"));
    text_command(text, "  Replay:", json_get_text(group, "replay"));
    sweep_add_doubt(text, group);
}

void threshold_report_as_text(const json_t *report, struct text *text)
{
    text_line(text, "%s (%s)", json_get_text(report, "scenario"),
              json_get_text(report, "strategy"));
    text_end(text);
    add_values(text, report);
    text_end(text);
    add_answer(text, report);
    add_doubts(text, report);
    add_failure(text, report);
}
