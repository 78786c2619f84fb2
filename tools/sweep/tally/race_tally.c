#include "sweep/tally/race_tally.h"

#include "report/races.h"
#include "sweep/output/report.h"

#include <string.h>

/* Past this, the keys that sort first are kept, which every part of a sweep agrees on. */
enum { RACES_MAX = 1000, SUPPRESSIONS_SHOWN_MAX = 5 };

static void drop_last_key(json_t *races)
{
    const char *last = "", *key;
    json_t *race;
    json_object_foreach (races, key, race)
        last = strcmp(key, last) > 0 ? key : last;
    json_object_del(races, last);
}

static void add_race(json_t *races, json_t *race)
{
    g_autofree char *key = race_key(race);
    json_t *known = json_object_get(races, key);
    bool is_first = !known || json_get_count(race, "seed") < json_get_count(known, "seed");
    json_t *sum = json_copy(is_first ? race : known);
    json_put(sum, "count",
             json_count(json_get_count(race, "count") + json_get_count(known, "count")));
    json_put(races, key, sum);
    if (json_object_size(races) > RACES_MAX)
        drop_last_key(races);
}

void race_tally_add_run(json_t *races, uint64_t seed, const struct run_result *result)
{
    if (result->race_count == 0)
        return;
    json_auto_t *list = races_of_run(result);
    JSON_FOR_EACH (race, list) {
        json_put(race, "count", json_count(1));
        json_put(race, "seed", json_count(seed));
        add_race(races, race);
    }
}

bool race_tally_add_list(json_t *races, const json_t *list)
{
    JSON_FOR_EACH (race, list) {
        if (json_get_count(race, "count") == 0)
            return false;
        add_race(races, race);
    }
    return !list || json_is_array(list);
}

void race_tally_merge(json_t *races, json_t *other)
{
    const char *key;
    json_t *race;
    json_object_foreach (other, key, race)
        add_race(races, race);
}

static int commonest_first(const void *left, const void *right)
{
    const json_t *a = *(json_t *const *)left, *b = *(json_t *const *)right;
    if (json_get_count(a, "count") != json_get_count(b, "count"))
        return json_get_count(a, "count") > json_get_count(b, "count") ? -1 : 1;
    g_autofree char *a_key = race_key(a), *b_key = race_key(b);
    return strcmp(a_key, b_key);
}

json_t *race_tally_list(json_t *races)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    const char *key;
    json_t *race;
    json_object_foreach (races, key, race)
        g_ptr_array_add(sorted, race);
    g_ptr_array_sort(sorted, commonest_first);
    json_t *list = json_array();
    for (guint i = 0; i < sorted->len; i++)
        json_array_append(list, sorted->pdata[i]);
    return list;
}

static void add_suppressions(GPtrArray *lines, const json_t *groups)
{
    JSON_FOR_EACH (group, groups) {
        const char *line = json_get_text(group, "suppression");
        if (*line && lines->len < SUPPRESSIONS_SHOWN_MAX &&
            !g_ptr_array_find_with_equal_func(lines, line, g_str_equal, NULL))
            g_ptr_array_add(lines, (char *)line);
    }
}

void race_advice_as_text(const json_t *report, struct text *text)
{
    uint64_t raced =
        json_get_count(json_object_get(report, "verdicts"), verdict_name(VERDICT_DATA_RACE));
    if (raced <= json_get_count(report, "runs") / 2)
        return;
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    json_auto_t *parts = sweep_report_parts(report);
    JSON_FOR_EACH (part, parts)
        add_suppressions(lines, json_object_get(part, "groups"));
    if (lines->len == 0)
        return;
    text_heading(text, "Most runs end in a data race, which hides whatever would follow it.");
    text_line(text, "To see past it, add --races report, or --suppressions FILE with %s in FILE:",
              lines->len == 1 ? "this line" : "these lines");
    for (guint i = 0; i < lines->len; i++)
        text_line(text, "  %s", (const char *)lines->pdata[i]);
}
