#include "report/races.h"

#include "explain/words.h"
#include "session/suppressions.h"
#include "support/values.h"
#include "symbols/symbols.h"

#include <inttypes.h>
#include <string.h>

enum { RACES_SHOWN_MAX = 10 };

static char *key_of_places(const char *first, const char *second)
{
    bool in_order = strcmp(first, second) <= 0;
    return g_strconcat(in_order ? first : second, "\n", in_order ? second : first, NULL);
}

char *race_key(const json_t *race)
{
    const json_t *accesses = json_object_get(race, "accesses");
    return key_of_places(json_get_text(json_array_get(accesses, 0), "place"),
                         json_get_text(json_array_get(accesses, 1), "place"));
}

static const char *place_of(const struct run_result *run, const struct evidence *access)
{
    struct source_frame frame = symbols_at_stack(run, access->thread, &access->stack);
    return symbols_describe(&frame);
}

static json_t *describe_access(const struct run_result *run, const struct evidence *access)
{
    return json_pack("{s:o, s:o, s:o, s:o}", "role", json_text(access->role), "thread",
                     json_text(words_for_thread(run, access->thread)), "step",
                     json_count(access->step_index), "place", json_text(place_of(run, access)));
}

static json_t *describe_race(const struct run_result *run, const struct evidence accesses[2])
{
    g_autofree char *variable =
        run->lacks_memory ? g_strdup("")
                          : symbols_variable_new(run, accesses[0].address, accesses[0].size);
    g_autofree char *suppression =
        run->lacks_memory ? g_strdup("") : suppression_for_race(run, accesses);
    return json_pack("{s:o, s:[o, o], s:o}", "variable", json_text(variable), "accesses",
                     describe_access(run, &accesses[0]), describe_access(run, &accesses[1]),
                     "suppression", json_text(suppression));
}

char *race_key_in_run(const struct run_result *run, const struct race *race)
{
    return key_of_places(place_of(run, &race->accesses[0]), place_of(run, &race->accesses[1]));
}

json_t *races_of_run(const struct run_result *run)
{
    json_t *races = json_array();
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (uint32_t i = 0; i < run->race_count; i++)
        if (g_hash_table_add(seen, race_key_in_run(run, &run->races[i])))
            json_array_append_new(races, describe_race(run, run->races[i].accesses));
    return races;
}

json_t *race_suppression(const struct run_result *run)
{
    if (run->verdict != VERDICT_DATA_RACE || run->evidence_count < 2)
        return json_null();
    g_autofree char *line = suppression_for_race(run, run->evidence);
    return json_text(line);
}

static void add_race(struct text *text, const json_t *race)
{
    text_styled(text, STYLE_STRONG, "  %s", json_get_text(race, "variable"));
    uint64_t count = json_get_count(race, "count");
    if (count)
        text_add(text, ", in %s run%s from seed %" PRIu64, format_count(count).text, plural(count),
                 json_get_count(race, "seed"));
    text_end(text);
    JSON_FOR_EACH (access, json_object_get(race, "accesses"))
        text_line(text, "    %s: %s in %s", json_get_text(access, "thread"),
                  json_get_text(access, "role"), json_get_text(access, "place"));
    text_line(text, "    Suppression: %s", json_get_text(race, "suppression"));
}

/* The function of the race's write, or of the later one if both write. */
static char *writer_of(const json_t *race)
{
    const json_t *accesses = json_object_get(race, "accesses");
    const char *role = json_get_text(json_array_get(accesses, 0), "role");
    bool reads = strcmp(role, step_kind_name(STEP_READ)) == 0 ||
                 strcmp(role, step_kind_name(STEP_LOAD)) == 0;
    const char *place = json_get_text(json_array_get(accesses, reads), "place");
    const char *end = g_strrstr(place, " (");
    return end ? g_strndup(place, (size_t)(end - place)) : g_strdup(place);
}

/* One careless write races with many lines, and must not crowd out the rarer races. */
static void choose_races(const json_t *races, bool *shown)
{
    g_autoptr(GHashTable) writers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    size_t count = json_array_size(races), room = RACES_SHOWN_MAX;
    for (size_t i = 0; i < count && room > 0; i++) {
        shown[i] = g_hash_table_add(writers, writer_of(json_array_get(races, i)));
        room -= shown[i];
    }
    for (size_t i = 0; i < count && room > 0; i++) {
        room -= !shown[i];
        shown[i] = true;
    }
}

void races_as_text(const json_t *report, struct text *text)
{
    const json_t *races = json_object_get(report, "races");
    size_t count = json_array_size(races);
    if (count == 0)
        return;
    text_heading(text, "%zu data race%s, not counted as failure%s:", count, plural(count),
                 plural(count));
    g_autofree bool *shown = g_new0(bool, count);
    choose_races(races, shown);
    for (size_t i = 0; i < count; i++)
        if (shown[i])
            add_race(text, json_array_get(races, i));
    if (count > RACES_SHOWN_MAX)
        text_line(text, "  and %zu more; --json lists them", count - RACES_SHOWN_MAX);
}
