#include "sweep/output/report.h"

#include "report/races.h"
#include "report/unseen_code.h"
#include "support/table.h"
#include "sweep/confirm.h"
#include "sweep/plan.h"
#include "sweep/tally/race_tally.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { GROUPS_SHOWN_MAX = 10, PLACES_SHOWN_MAX = 3, MILESTONES_SHOWN_MAX = 12 };
enum { UNFINISHED_SHOWN_MAX = 4, THREADS_SHOWN_MAX = 6 };

struct value_text format_percent(double rate)
{
    double percent = 100 * rate;
    double margin = MIN(percent, 100 - percent);
    int decimals = margin <= 0 ? 0 : CLAMP(1 - (int)floor(log10(margin)), 1, 12);
    struct value_text result;
    snprintf(result.text, sizeof result.text, "%.*f", decimals, percent);
    return result;
}

static struct value_text rate_of(const json_t *object)
{
    return format_percent(json_number_value(json_object_get(object, "rate")));
}

static struct value_text bound_of(const json_t *object, size_t end)
{
    return format_percent(
        json_number_value(json_array_get(json_object_get(object, "interval"), end)));
}

static struct value_text count_of(const json_t *object, const char *key)
{
    return format_count(json_get_count(object, key));
}

static struct value_text duration_of(const json_t *object, const char *key)
{
    return format_duration(json_get_integer(object, key));
}

bool sweep_measures_rate(const json_t *part)
{
    return strcmp(json_get_text(part, "stopped"), "first-failure") != 0;
}

/* An exploration's runs are no sample either. */
static bool shows_rate(const json_t *part)
{
    return sweep_measures_rate(part) && !json_has(part, "complete");
}

void sweep_add_rate(struct text *text, const json_t *object)
{
    text_add(text, "%s %% (95 %% interval %s to %s %%)", rate_of(object).text,
             bound_of(object, 0).text, bound_of(object, 1).text);
}

void sweep_add_outcome(struct text *text, const json_t *part)
{
    uint64_t runs = json_get_count(part, "runs");
    text_styled(text, json_get_count(part, "failures") ? STYLE_BAD : STYLE_GOOD,
                "%s of %s run%s failed", count_of(part, "failures").text, format_count(runs).text,
                plural(runs));
    if (shows_rate(part) && !json_has(part, "vary")) {
        text_add(text, ": ");
        sweep_add_rate(text, part);
    }
}

static void add_header(struct text *text, const json_t *report)
{
    const json_t *seeds = json_object_get(report, "seeds");
    const json_t *shard = json_object_get(report, "shard");
    bool explores = json_has(report, "complete");
    text_add(text, "%s", json_get_text(report, "scenario"));
    if (!explores || json_has(seeds, "last"))
        text_add(text, ", seeds %" PRIu64 "..", json_get_count(seeds, "first"));
    if (json_has(seeds, "last"))
        text_add(text, "%" PRIu64, json_get_count(seeds, "last"));
    if (json_has(report, "strategy"))
        text_add(text, " (%s)", json_get_text(report, "strategy"));
    if (json_has(report, "shard"))
        text_add(text, ", shard %" PRIu64 "/%" PRIu64, json_get_count(shard, "index"),
                 json_get_count(shard, "count"));
    text_line(text, ", digest %s", json_get_text(report, "digest"));

    sweep_add_outcome(text, report);
    text_end(text);
    const char *stopped = json_get_text(report, "stopped");
    if (explores && !json_has(report, "vary"))
        sweep_add_exploration(text, report);
    else if (*stopped && sweep_measures_rate(report))
        text_line(text, "Not every seed was run: %s.",
                  strcmp(stopped, "time-budget") == 0 ? "the time budget ran out"
                  : strcmp(stopped, "interrupt") == 0 ? "the sweep was interrupted"
                                                      : "the sweep stopped at an error");
    if (json_get_count(report, "approximate_runs"))
        text_line(text, "Timing is approximate in %s of the runs: a loop outran its budget.",
                  count_of(report, "approximate_runs").text);
}

void sweep_add_settings(struct table *table, const json_t *part, bool as_titles)
{
    json_t *settings = json_object_get(part, "settings"), *value;
    const char *name;
    json_object_foreach (settings, name, value)
        table_cell(table, "%s", as_titles ? name : json_get_text(settings, name));
}

static void add_rates_by_value(struct text *text, const json_t *parts)
{
    struct table *table = table_new();
    table_row(table);
    sweep_add_settings(table, json_array_get(parts, 0), true);
    for (const char *const *title =
             (const char *const[]){"failed", "rate", "95 % interval", "mean virtual time", NULL};
         *title; title++)
        table_cell(table, "%s", *title);
    JSON_FOR_EACH (part, parts) {
        table_row(table);
        sweep_add_settings(table, part, false);
        table_cell(table, "%s of %s", count_of(part, "failures").text, count_of(part, "runs").text);
        if (sweep_measures_rate(part)) {
            table_cell(table, "%s %%", rate_of(part).text);
            table_cell(table, "%s to %s %%", bound_of(part, 0).text, bound_of(part, 1).text);
        } else {
            table_cell(table, "-");
            table_cell(table, "-");
        }
        table_cell(table, "%s", duration_of(json_object_get(part, "virtual_time"), "mean_ns").text);
    }
    text_end(text);
    table_finish(table, text);
}

static bool stopped_for(const json_t *part, const char *reason)
{
    return strcmp(json_get_text(part, "stopped"), reason) == 0;
}

/* A suite may have thousands of tests, so only those that failed are listed. */
static void add_tests(struct text *text, const json_t *parts)
{
    size_t failed = 0, alone = 0, blocked = 0;
    struct table *table = table_new();
    JSON_FOR_EACH (part, parts) {
        alone += stopped_for(part, "no-threads");
        blocked += stopped_for(part, "blocked");
        if (json_get_count(part, "failures") == 0)
            continue;
        if (failed++ == 0) {
            table_row(table);
            table_cell(table, "test");
            table_cell(table, "runs that failed");
        }
        table_row(table);
        table_cell(table, "%s", json_get_text(part, "value"));
        table_cell(table, "%s of %s", count_of(part, "failures").text, count_of(part, "runs").text);
    }
    text_add(text, "%zu of %zu test%s failed.", failed, json_array_size(parts),
             plural(json_array_size(parts)));
    if (alone || blocked)
        text_add(text, " Only a few seeds went to");
    if (alone)
        text_add(text, " %zu that started no thread%s", alone, blocked ? " and" : ".");
    if (blocked)
        text_add(text, " %zu that always reached a limit.", blocked);
    text_end(text);
    if (failed)
        text_end(text);
    table_finish(table, text);
}

static const json_t *find_milestone(const json_t *list, const json_t *wanted)
{
    JSON_FOR_EACH (item, list)
        if (json_equal(json_object_get(item, "case"), json_object_get(wanted, "case")) &&
            json_equal(json_object_get(item, "name"), json_object_get(wanted, "name")))
            return item;
    return NULL;
}

/* Each milestone that any part has: case by case, and in a case by when it is reached. */
static json_t *list_milestones(const json_t *parts)
{
    json_t *list = json_array();
    JSON_FOR_EACH (part, parts) {
        JSON_FOR_EACH (item, json_object_get(part, "milestones")) {
            size_t index = 0;
            JSON_FOR_EACH (other, list) {
                int order = strcmp(json_get_text(other, "case"), json_get_text(item, "case"));
                index += order < 0 || (order == 0 && json_get_integer(other, "mean_ns") <=
                                                         json_get_integer(item, "mean_ns"));
            }
            if (!find_milestone(list, item))
                json_array_insert(list, index, item);
        }
    }
    return list;
}

static void add_times_by_value(struct table *table, const json_t *parts, const json_t *milestone)
{
    JSON_FOR_EACH (part, parts) {
        const json_t *times = find_milestone(json_object_get(part, "milestones"), milestone);
        if (times)
            table_cell(table, "%s (%s)", duration_of(times, "mean_ns").text,
                       count_of(times, "count").text);
        else
            table_cell(table, "never");
    }
}

static void add_milestones(struct text *text, const json_t *report, const json_t *parts)
{
    json_auto_t *milestones = list_milestones(parts);
    if (json_array_size(milestones) == 0)
        return;
    bool varies = json_has(report, "vary");
    text_heading(text, varies ? "Mean time from a case's start (and how many processes got there):"
                              : "Time from a case's start:");
    struct table *table = table_new();
    table_row(table);
    table_cell(table, "%s", varies ? json_get_text(report, "vary") : "milestone");
    static const char *const titles[] = {"processes", "least", "mean", "most"};
    for (size_t i = 0; i < (varies ? json_array_size(parts) : G_N_ELEMENTS(titles)); i++)
        table_cell(table, "%s",
                   varies ? json_get_text(json_array_get(parts, i), "value") : titles[i]);

    for (size_t i = 0; i < MIN(json_array_size(milestones), MILESTONES_SHOWN_MAX); i++) {
        const json_t *milestone = json_array_get(milestones, i);
        table_row(table);
        table_cell(table, "%s: %s", json_get_text(milestone, "case"),
                   json_get_text(milestone, "name"));
        if (varies) {
            add_times_by_value(table, parts, milestone);
            continue;
        }
        table_cell(table, "%s", count_of(milestone, "count").text);
        table_cell(table, "%s", duration_of(milestone, "min_ns").text);
        table_cell(table, "%s", duration_of(milestone, "mean_ns").text);
        table_cell(table, "%s", duration_of(milestone, "max_ns").text);
    }
    table_finish(table, text);
    if (json_array_size(milestones) > MILESTONES_SHOWN_MAX)
        text_line(text, "  and %zu more; --json lists them",
                  json_array_size(milestones) - MILESTONES_SHOWN_MAX);
}

void sweep_add_doubt(struct text *text, const json_t *group)
{
    if (!is_unrepeated(group))
        return;
    text_styled(text, STYLE_BAD, "  Not confirmed:");
    if (json_has(group, "alone"))
        text_line(text, " in a fresh process this seed made another run, with the verdict %s.",
                  json_get_text(group, "alone"));
    else
        text_line(text, " a fresh process died on this seed.");
    text_line(text, "  Either a file that the run reads has changed, or a5des is at fault.");
}

void sweep_add_files(struct text *text, const json_t *group)
{
    sweep_add_doubt(text, group);
    if (json_has(group, "saved"))
        text_line(text, "  Saved: %s", json_get_text(group, "saved"));
    if (json_has(group, "shrunk"))
        text_line(text, "  Shrunk: %s", json_get_text(group, "shrunk"));
}

static void add_value(struct text *text, const json_t *report, const json_t *part)
{
    g_autofree char *label = settings_label(json_object_get(part, "settings"));
    if (*label)
        text_add(text,
                 "%s: ", json_get_flag(report, "each_test") ? json_get_text(part, "value") : label);
}

void sweep_add_group_name(struct text *text, const json_t *report, const json_t *part,
                          const json_t *group)
{
    add_value(text, report, part);
    if (json_has(group, "test") && !json_get_flag(report, "each_test"))
        text_add(text, "%s: ", json_get_text(group, "test"));
    text_styled(text, STYLE_BAD, "%s", json_get_text(group, "verdict"));
}

static void add_group(struct text *text, const json_t *report, const json_t *part,
                      const json_t *group)
{
    uint64_t count = json_get_count(group, "count");
    text_end(text);
    sweep_add_group_name(text, report, part, group);
    text_add(text, " in %s run%s", format_count(count).text, plural(count));
    if (shows_rate(part)) {
        text_add(text, ": ");
        sweep_add_rate(text, group);
    }
    text_end(text);

    text_add(text, "  seed %" PRIu64, json_get_count(group, "seed"));
    if (json_has(group, "member") &&
        strcmp(json_get_text(group, "member"), json_get_text(report, "strategy")) != 0)
        text_add(text, " (%s)", json_get_text(group, "member"));
    text_line(text, ": %s", json_get_text(group, "message"));
    if (json_has(group, "last_line"))
        text_line(text, "  | %s", json_get_text(group, "last_line"));
    JSON_FOR_EACH (place, json_object_get(group, "places")) {
        if (place_index < PLACES_SHOWN_MAX)
            text_add(text, "%s %s", place_index ? " and" : "  in", json_string_value(place));
        if (place_index + 1 == place_count)
            text_line(text, "%s", place_count > PLACES_SHOWN_MAX ? " and more" : "");
    }
    if (json_array_size(json_object_get(group, "places")) == 0 && json_has(group, "waiting_in"))
        text_line(text, "  waiting in %s", json_get_text(group, "waiting_in"));
    unseen_as_text(group, text);
    text_command(text, "  Replay:", json_get_text(group, "replay"));
    sweep_add_files(text, group);
}

static void add_groups(struct text *text, const json_t *report, const json_t *part, size_t max)
{
    uint64_t hidden = json_get_count(part, "failures");
    JSON_FOR_EACH (group, json_object_get(part, "groups")) {
        if (group_index < max) {
            add_group(text, report, part, group);
            hidden -= json_get_count(group, "count");
        }
    }
    if (hidden)
        text_heading(text, "%s more failed for rarer causes; --json lists those",
                     format_count(hidden).text);
}

static void add_threads(struct text *text, const json_t *threads)
{
    JSON_FOR_EACH (thread, threads) {
        if (thread_index == THREADS_SHOWN_MAX) {
            text_line(text, "  and more; --json lists them");
            return;
        }
        uint64_t count = json_get_count(thread, "count");
        text_add(text, "  %s", json_get_text(thread, "thread"));
        if (count > 1)
            text_add(text, " and %s like it", format_count(count - 1).text);
        text_add(text, ": %s", json_get_text(thread, "state"));
        if (json_has(thread, "wait"))
            text_add(text, " (%s)", json_get_text(thread, "wait"));
        text_line(text, "%s%s", json_has(thread, "place") ? " in " : "",
                  json_get_text(thread, "place"));
    }
}

void sweep_add_unfinished(struct text *text, const json_t *report, const json_t *part)
{
    JSON_FOR_EACH (entry, json_object_get(part, "unfinished")) {
        text_end(text);
        if (entry_index == UNFINISHED_SHOWN_MAX) {
            text_line(text, "%zu more were cut off; --json lists them", entry_count - entry_index);
            return;
        }
        add_value(text, report, part);
        text_styled(text, STYLE_STRONG, "Seed %" PRIu64 " was cut off",
                    json_get_count(entry, "seed"));
        if (json_has(entry, "steps"))
            text_add(text, " after %s steps and %s of virtual time", count_of(entry, "steps").text,
                     duration_of(entry, "virtual_ns").text);
        text_line(text, "%s", json_get_flag(entry, "overdue") ? "" : ", and is not counted");
        add_threads(text, json_object_get(entry, "threads"));
        text_command(text, "  To run it to its end:", json_get_text(entry, "replay"));
    }
}

void sweep_report_as_text(const json_t *report, struct text *text)
{
    json_auto_t *parts = sweep_report_parts(report);
    add_header(text, report);
    if (!sweep_measures_rate(report) && !json_has(report, "vary")) {
        const json_t *group = json_array_get(json_object_get(report, "groups"), 0);
        text_end(text);
        g_string_append(text->string, json_get_text(group, "report"));
        sweep_add_files(text, group);
        races_as_text(report, text);
        race_advice_as_text(report, text);
        return;
    }
    if (json_get_flag(report, "each_test")) {
        add_tests(text, parts);
    } else {
        if (json_has(report, "vary"))
            add_rates_by_value(text, parts);
        sweep_add_makespans(text, parts);
        /* Its columns are the values, of which pairs make too many. */
        if (json_object_size(json_object_get(json_array_get(parts, 0), "settings")) < 2)
            add_milestones(text, report, parts);
        sweep_add_timed_waits(text, parts);
    }
    JSON_FOR_EACH (part, json_has(report, "complete") ? json_object_get(report, "values") : NULL) {
        text_end(text);
        add_value(text, report, part);
        sweep_add_exploration(text, part);
    }
    JSON_FOR_EACH (part, parts)
        add_groups(text, report, part, MAX(GROUPS_SHOWN_MAX / part_count, 2));
    JSON_FOR_EACH (part, parts)
        sweep_add_unfinished(text, report, part);
    races_as_text(report, text);
    race_advice_as_text(report, text);
}
