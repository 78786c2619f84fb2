#include "sweep/output/report.h"

#include "search/strategies/search.h"
#include "support/hash.h"
#include "support/versions.h"
#include "sweep/plan.h"

#include <string.h>

/* The "stopped" key. */
static const char *const end_words[] = {
    [SWEEP_NO_THREADS] = "no-threads", [SWEEP_BLOCKED] = "blocked",
    [SWEEP_SETTLED] = "first-failure", [SWEEP_OUT_OF_TIME] = "time-budget",
    [SWEEP_INTERRUPTED] = "interrupt", [SWEEP_LOST_SEED] = "error",
    [SWEEP_REFUSED] = "error",
};

static const char *const plan_keys[] = {"scenario", "strategy", "seeds",
                                        "vary",     "sweep_id", "shard"};

const char *sweep_end_word(enum sweep_end end)
{
    return end_words[end];
}

static void clear_point(void *element)
{
    struct sweep_point *point = element;
    json_decref(point->settings);
    tally_free(point->tally);
}

GArray *sweep_points_new(void)
{
    GArray *points = g_array_new(FALSE, FALSE, sizeof(struct sweep_point));
    g_array_set_clear_func(points, clear_point);
    return points;
}

static void put_point(json_t *object, const struct sweep_point *point, uint64_t first_seed)
{
    json_put(object, "stopped", json_text(end_words[point->end]));
    tally_to_json(point->tally, first_seed, object);
}

/* The totals count the values' runs one after another. Groups and times stay with each. */
static void put_values(json_t *report, const GArray *points, uint64_t first_seed)
{
    struct sweep_point total = {.tally = tally_new()};
    uint64_t digest = 0;
    json_t *first_failure = NULL;
    json_t *values = json_array(), *unfinished = json_array();
    for (guint i = 0; i < points->len; i++) {
        const struct sweep_point *point = &g_array_index(points, struct sweep_point, i);
        g_autofree char *text = settings_values(point->settings);
        json_t *value =
            json_pack("{s:o, s:O}", "value", json_text(text), "settings", point->settings);
        put_point(value, point, first_seed);
        json_array_append_new(values, value);
        JSON_FOR_EACH (entry, point->tally->unfinished) {
            json_t *copy = json_copy(entry);
            json_put(copy, "value", json_text(text));
            json_array_append_new(unfinished, copy);
        }

        uint64_t seed = point->tally->first_failure;
        if (!first_failure && seed != NO_SEED)
            first_failure = json_pack("{s:o, s:o, s:o}", "seed", json_count(seed), "run",
                                      json_count(tally_runs(total.tally) + seed - first_seed + 1),
                                      "value", json_text(text));
        digest = hash_mix(digest, point->tally->digest);
        tally_merge(total.tally, point->tally);
        if (point->end >= SWEEP_SETTLED)
            total.end = MAX(total.end, point->end);
    }
    total.tally->digest = digest;
    put_point(report, &total, first_seed);
    tally_free(total.tally);
    json_put(report, "first_failure", first_failure);
    json_put(report, "unfinished", unfinished);
    json_object_del(report, "groups");
    json_object_del(report, "milestones");
    json_object_del(report, "makespan");
    json_object_del(report, "timed_waits");
    json_put(report, "values", values);
}

/* Those of all tests, for readers that do not care how the sweep was made. */
static void put_groups_of_tests(json_t *report)
{
    json_t *groups = json_array();
    JSON_FOR_EACH (part, json_object_get(report, "values")) {
        JSON_FOR_EACH (group, json_object_get(part, "groups")) {
            json_put(group, "test", json_incref(json_object_get(part, "value")));
            json_array_append(groups, group);
        }
    }
    json_put(report, "groups", groups);
}

/* Also of an exploration in which no run ended, and of several. */
static void put_completeness(json_t *report)
{
    bool is_complete = true;
    json_auto_t *parts = sweep_report_parts(report);
    JSON_FOR_EACH (part, parts)
        is_complete &= json_get_flag(part, "complete");
    json_put(report, "complete", json_boolean(is_complete));
    if (json_has(report, "vary"))
        json_object_del(report, "exploration");
}

json_t *sweep_report(json_t *plan, const GArray *points)
{
    uint64_t first_seed = json_get_count(json_object_get(plan, "seeds"), "first");
    json_t *report = json_document(SWEEP_FORMAT, REPORT_FORMAT_VERSION);
    for (size_t i = 0; i < G_N_ELEMENTS(plan_keys); i++)
        json_put(report, plan_keys[i], json_incref(json_object_get(plan, plan_keys[i])));
    json_put(report, "each_test", json_boolean(json_get_flag(plan, "each_test")));
    if (json_has(plan, "vary"))
        put_values(report, points, first_seed);
    else
        put_point(report, &g_array_index(points, struct sweep_point, 0), first_seed);
    if (json_get_flag(plan, "each_test"))
        put_groups_of_tests(report);
    if (json_has(report, "exploration") ||
        strcmp(json_get_text(plan, "strategy"), SEARCH_EXPLORE) == 0)
        put_completeness(report);
    return report;
}

json_t *sweep_report_parts(const json_t *report)
{
    return json_has(report, "vary") ? json_incref(json_object_get(report, "values"))
                                    : json_pack("[O]", report);
}

static bool read_end(const json_t *part, enum sweep_end *end)
{
    *end = SWEEP_COMPLETE;
    for (enum sweep_end each = SWEEP_NO_THREADS; each <= SWEEP_LOST_SEED; each++)
        if (strcmp(json_get_text(part, "stopped"), end_words[each]) == 0)
            *end = each;
    return *end != SWEEP_COMPLETE || json_is_null(json_object_get(part, "stopped"));
}

/* Reports from before a second --vary have only "value". Gives NULL if they are malformed. */
static json_t *read_settings(const json_t *report, const json_t *part)
{
    json_t *settings = json_object_get(part, "settings");
    if (!json_has(report, "vary"))
        return json_object();
    if (!settings)
        return json_pack("{s:s}", json_get_text(report, "vary"), json_get_text(part, "value"));
    g_autofree char *names = settings_names(settings);
    return *names && strcmp(names, json_get_text(report, "vary")) == 0 ? json_incref(settings)
                                                                       : NULL;
}

bool sweep_report_split(json_t *report, json_t **plan, GArray *points)
{
    *plan = json_pack("{s:b}", "each_test", json_get_flag(report, "each_test"));
    for (size_t i = 0; i < G_N_ELEMENTS(plan_keys); i++)
        if (json_object_set(*plan, plan_keys[i], json_object_get(report, plan_keys[i])) != 0)
            return false;
    json_auto_t *parts = sweep_report_parts(report);
    JSON_FOR_EACH (part, parts) {
        struct sweep_point point = {
            .settings = read_settings(report, part),
            .tally = tally_from_json(part),
        };
        bool valid = point.settings && point.tally && read_end(part, &point.end);
        g_array_append_val(points, point);
        if (!valid)
            return false;
    }
    return points->len > 0;
}
