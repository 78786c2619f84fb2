#include "report/unseen_code.h"

#include "cc/unseen.h"
#include "symbols/symbols.h"

enum { LISTED_MAX = 20, SHOWN_MAX = 2 };

static const GArray *unseen_of(const char *path)
{
    static GHashTable *known;
    if (!known)
        known = g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(known, path))
        g_hash_table_insert(known, g_strdup(path), unseen_find(path));
    return g_hash_table_lookup(known, path);
}

/* Unseen synchronisation still works, but orders nothing and wakes nobody. That makes races and
 * hangs, and where loads can be stale, any wrong result. */
static bool may_lack_synchronisation(const struct run_result *result)
{
    enum verdict verdict = result->verdict;
    bool stuck = verdict == VERDICT_DEADLOCK || verdict == VERDICT_LIVELOCK ||
                 verdict == VERDICT_TIMEOUT || verdict == VERDICT_LIMIT;
    return result->thread_count > 1 &&
           (stuck || verdict == VERDICT_DATA_RACE || result->memory != MEMORY_SC);
}

void unseen_add_to_report(json_t *report, const struct run_result *result)
{
    json_auto_t *list = json_array();
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < result->module_count; i++) {
        const struct module_info *module = &result->modules[i];
        const GArray *found = unseen_of(module->path);
        if (!g_hash_table_add(paths, (char *)module->path))
            continue;
        for (guint j = 0; j < found->len && json_array_size(list) < LISTED_MAX; j++) {
            const struct unseen *unseen = &g_array_index(found, struct unseen, j);
            const char *function =
                symbols_function(result, NO_THREAD, module->base + unseen->offset);
            if (unseen->reads_machine || may_lack_synchronisation(result))
                json_array_append_new(list, json_pack("{s:o, s:s}", "function", json_text(function),
                                                      "instruction", unseen->instruction));
        }
    }
    if (json_array_size(list))
        json_object_set(report, "unseen", list);
}

void unseen_as_text(const json_t *report, struct text *text)
{
    const json_t *list = json_object_get(report, "unseen");
    if (json_array_size(list) == 0)
        return;
    text_add(text, "  This may be a false alarm: a5des cannot see");
    JSON_FOR_EACH (unseen, list) {
        if (unseen_index < SHOWN_MAX)
            text_add(text, "%s the %s in %s", unseen_index ? " or" : "",
                     json_get_text(unseen, "instruction"), json_get_text(unseen, "function"));
    }
    text_line(text, "%s", json_array_size(list) > SHOWN_MAX ? ", among others" : "");
}
