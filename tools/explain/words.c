#include "explain/words.h"

#include "support/values.h"
#include "symbols/image.h"
#include "symbols/symbols.h"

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

const char *const words_for_state[THREAD_STATE_COUNT] = {
    [THREAD_RUNNING] = "running",           [THREAD_SPINNING] = "spinning",
    [THREAD_STARVED] = "waiting for a CPU", [THREAD_ASLEEP] = "asleep",
    [THREAD_BLOCKED] = "blocked",           [THREAD_ENDED] = "ended",
};

const char *const words_for_delay[DELAY_SLOW + 1] = {
    [DELAY_UNKNOWN] = "late",
    [DELAY_STARVED] = "starved of CPU",
    [DELAY_STUCK] = "stuck",
    [DELAY_SLOW] = "merely slow",
};

char *words_for_value(const struct run_result *run, const struct step_record *record)
{
    const struct step *step = &record->step;
    return record_reads(record) || record_stores(record)
               ? symbols_value_new(run, step->address, step->size, record->value)
               : NULL;
}

char *words_for_action(const struct run_result *run, const struct step_record *record)
{
    const struct step *step = &record->step;
    enum step_kind kind = step->kind;
    if (kind == STEP_SPAWN || kind == STEP_JOIN)
        return g_strdup_printf("%s %s", verbs[kind],
                               record->other < run->thread_count ? run->threads[record->other].name
                                                                 : "a thread");
    if ((kind == STEP_COMPUTE || kind == STEP_SLEEP) && record->value <= INT64_MAX)
        return g_strdup_printf("%s for %s", verbs[kind],
                               format_duration((int64_t)record->value).text);
    if (!step->address || kind == STEP_START || kind == STEP_EXIT)
        return g_strdup(kind == STEP_CACHE ? "flushes or invalidates its cache" : verbs[kind]);
    g_autofree char *variable = symbols_variable_new(run, step->address, step->size);
    if (kind == STEP_RESUME)
        return g_strdup_printf("wakes from %s", variable);
    return g_strdup_printf("%s %s%s", verbs[kind], kind == STEP_CALL ? "on " : "", variable);
}

char *words_for_step(const struct run_result *run, const struct step_record *record)
{
    g_autofree char *action = words_for_action(run, record);
    g_autofree char *value = record->step.address ? words_for_value(run, record) : NULL;
    return g_strconcat(action, value ? " = " : NULL, value, NULL);
}

const char *words_for_wait(const struct run_result *run, const struct wait_info *wait)
{
    bool spins = wait->kind == WAIT_SPIN;
    if (wait->address_count == 0 || !wait->addresses[0] || wait->kind == WAIT_JOIN)
        return spins ? "spins" : intern_and_free(g_strdup_printf("waits in %s", wait->what));
    const char *variable = symbols_variable(run, wait->addresses[0], 0);
    return intern_and_free(spins ? g_strdup_printf("spins on %s%s", variable,
                                                   wait->address_count > 1 ? " and more" : "")
                                 : g_strdup_printf("waits for %s %s", wait->what, variable));
}

const char *words_for_standing(const struct run_result *run, uint32_t thread)
{
    const struct thread_info *info = &run->threads[thread];
    if (info->state == THREAD_STARVED && info->wait.address_count > 0)
        return intern_and_free(
            g_strconcat(words_for_wait(run, &info->wait), ", without a CPU", NULL));
    if (info->state == THREAD_STARVED)
        return "still waits for a CPU";
    return info->wait.what ? words_for_wait(run, &info->wait) : "is still working";
}

/* A role is a noun, such as "earlier write", or a verb, such as "freed". */
const char *words_for_evidence(const char *role, const char *variable)
{
    static const char *const taking_on[] = {"waits", "wait", "call", "crashed", NULL};
    const char *preposition = "";
    for (enum step_kind kind = 0; kind < STEP_KIND_COUNT; kind++)
        if (g_str_has_suffix(role, step_kind_name(kind)))
            preposition = "of ";
    if (g_strv_contains(taking_on, role))
        preposition = "on ";
    return intern_and_free(g_strconcat(role, variable ? " " : NULL, preposition, variable, NULL));
}

const char *words_for_place(const struct run_result *run, uint32_t thread,
                            const struct backtrace *stack)
{
    if (thread >= run->thread_count || stack->count == 0)
        return NULL;
    struct source_frame frame = symbols_at_stack(run, thread, stack);
    return symbols_describe(&frame);
}

const char *words_for_cpus(const struct run_result *run)
{
    double count = run->quota_millicpus ? run->quota_millicpus / 1000.0 : facts_shared_cpus(run);
    return intern_and_free(g_strdup_printf("%s%g CPU%s", run->quota_millicpus ? "a quota of " : "",
                                           count, count == 1 ? "" : "s"));
}

static bool has_siblings(const struct run_result *run, uint32_t process)
{
    for (uint32_t other = 0; other < run->process_count; other++)
        if (other != process &&
            run->processes[other].case_index == run->processes[process].case_index)
            return true;
    return false;
}

const char *words_for_thread(const struct run_result *run, uint32_t thread)
{
    if (thread >= run->thread_count)
        return NULL;
    const struct thread_info *info = &run->threads[thread];
    GString *name = g_string_new(NULL);
    if (info->process < run->process_count) {
        const struct process_info *process = &run->processes[info->process];
        if (run->case_count > 1)
            g_string_append_printf(name, "%s/", run->cases[process->case_index].name);
        if (has_siblings(run, info->process))
            g_string_append_printf(name, "%s/", process->name);
    }
    return intern_and_free(g_string_free(g_string_append(name, info->name), FALSE));
}

const char *words_for_thread_in_case(const struct run_result *run, uint32_t thread)
{
    const struct thread_info *info = &run->threads[thread];
    if (!has_siblings(run, info->process))
        return g_intern_string(info->name);
    uint32_t in_process = 0;
    for (uint32_t i = 0; i < run->thread_count; i++)
        in_process += run->threads[i].process == info->process;
    return intern_and_free(g_strconcat(run->processes[info->process].name,
                                       in_process > 1 ? "/" : NULL, info->name, NULL));
}

const char *words_for_kind(const struct run_result *run, uint32_t thread)
{
    const struct thread_info *info = &run->threads[thread];
    if (info->group)
        return g_intern_string(info->group);
    if (info->parent == NO_THREAD || !info->entry)
        return g_intern_string("main");
    const char *function = symbols_function(run, thread, info->entry);
    /* Every std::thread starts in the same function of the library, which says nothing. */
    if (g_str_has_prefix(function, "execute_native_thread_routine") ||
        g_str_has_prefix(function, "std::") || g_str_equal(function, "??"))
        return g_intern_string("thread");
    return function;
}

char *words_for_threads(const struct run_result *run, uint32_t thread, uint32_t count, bool more)
{
    const char *group = words_for_kind(run, thread);
    const char *plural = count == 1 ? "" : "s";
    g_autofree char *start = g_strconcat(format_count(count).text, more ? " more" : "", NULL);
    /* A capital letter marks a name, such as AICore, that has a plural of its own. */
    if (run->threads[thread].group && g_ascii_isupper(group[0]) && !g_str_has_suffix(group, "s"))
        return g_strdup_printf("%s %s%s", start, group, plural);
    if (g_str_equal(group, "thread"))
        return g_strdup_printf("%s thread%s", start, plural);
    return g_strdup_printf("%s %s thread%s", start, group, plural);
}
