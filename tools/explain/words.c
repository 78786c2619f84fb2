#include "explain/words.h"

#include "explain/facts.h"
#include "support/values.h"
#include "symbols/symbols.h"

#include <string.h>

static const char *const verbs[STEP_KIND_COUNT] = {
    [STEP_START] = "starts",
    [STEP_READ] = "reads",
    [STEP_WRITE] = "writes",
    [STEP_LOAD] = "loads",
    [STEP_STORE] = "stores",
    [STEP_UPDATE] = "updates",
    [STEP_FENCE] = "passes a fence",
    [STEP_LOCK] = "locks",
    [STEP_UNLOCK] = "unlocks",
    [STEP_WAIT] = "waits on",
    [STEP_SIGNAL] = "signals",
    [STEP_RESUME] = "goes on",
    [STEP_SPAWN] = "starts",
    [STEP_JOIN] = "joins",
    [STEP_YIELD] = "yields",
    [STEP_SLEEP] = "sleeps",
    [STEP_CLOCK] = "reads the clock",
    [STEP_COMPUTE] = "computes",
    [STEP_CACHE] = "flushes or invalidates",
    [STEP_FREE] = "frees",
    [STEP_CALL] = "calls the system",
    [STEP_EXIT] = "exits",
};

char *words_for_step(const struct run_result *run, const struct step *step, uint64_t value,
                     uint32_t other)
{
    enum step_kind kind = step->kind;
    if (kind == STEP_SPAWN || kind == STEP_JOIN)
        return g_strdup_printf("%s %s", verbs[kind],
                               other < run->thread_count ? run->threads[other].name : "a thread");
    if ((kind == STEP_COMPUTE || kind == STEP_SLEEP) && value <= INT64_MAX)
        return g_strdup_printf("%s for %s", verbs[kind], format_duration((int64_t)value).text);
    if (!step->address || kind == STEP_START || kind == STEP_EXIT)
        return g_strdup(kind == STEP_CACHE ? "flushes or invalidates its cache" : verbs[kind]);
    g_autofree char *variable = symbols_variable_new(run, step->address, step->size);
    if (kind == STEP_CALL)
        return g_strdup_printf("%s on %s", verbs[kind], variable);
    if (kind == STEP_RESUME)
        return g_strdup_printf("wakes from %s", variable);
    g_autofree char *shown = kind >= STEP_READ && kind <= STEP_UPDATE
                                 ? symbols_value_new(run, step->address, step->size, value)
                                 : NULL;
    if (!shown)
        return g_strdup_printf("%s %s", verbs[kind], variable);
    return g_strdup_printf("%s %s = %s", verbs[kind], variable, shown);
}

char *words_for_wait(const struct run_result *run, const struct wait_info *wait)
{
    bool spins = g_str_has_suffix(wait->what, "spin");
    if (wait->address_count == 0 || !wait->addresses[0] || g_str_equal(wait->what, "join"))
        return spins ? g_strdup("spins") : g_strdup_printf("waits in %s", wait->what);
    g_autofree char *variable = symbols_variable_new(run, wait->addresses[0], 0);
    if (!spins)
        return g_strdup_printf("waits for %s %s", wait->what, variable);
    return g_strdup_printf("spins%s on %s%s", g_str_equal(wait->what, "spin") ? "" : ", yielding,",
                           variable, wait->address_count > 1 ? " and more" : "");
}

const char *words_for_delay(enum delay_cause cause)
{
    switch (cause) {
    case DELAY_STARVED:
        return "is ready but has no CPU";
    case DELAY_STUCK:
        return "waits too";
    case DELAY_SLOW:
        return "is still working or asleep";
    default:
        return "";
    }
}

char *words_for_threads(const struct run_result *run, uint32_t thread, uint32_t count, bool more)
{
    const char *group = facts_group(run, thread);
    const char *plural = count == 1 ? "" : "s";
    g_autofree char *start = g_strconcat(format_count(count).text, more ? " more" : "", NULL);
    /* A capital letter marks a name, such as AICore, that has a plural of its own. */
    if (run->threads[thread].group && g_ascii_isupper(group[0]) && !g_str_has_suffix(group, "s"))
        return g_strdup_printf("%s %s%s", start, group, plural);
    if (g_str_equal(group, "thread"))
        return g_strdup_printf("%s thread%s", start, plural);
    return g_strdup_printf("%s %s thread%s", start, group, plural);
}
