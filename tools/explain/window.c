#include "explain/window.h"

#include "explain/facts.h"
#include "support/values.h"

#include <fnmatch.h>
#include <string.h>

static bool parse_bound(const char *option, const char *text, struct range allowed,
                        int64_t *time_ns, uint64_t *step, struct problem *problem)
{
    static const char prefix[] = "step:";
    if (!text)
        return true;
    if (g_ascii_strncasecmp(text, prefix, strlen(prefix)) == 0) {
        int64_t number = 0;
        if (!parse_value(text + strlen(prefix), VALUE_INTEGER, allowed, &number, problem))
            return problem_within(problem, NOWHERE, "%s", option);
        *step = (uint64_t)number;
        return true;
    }
    if (parse_value(text, VALUE_DURATION, allowed, time_ns, problem))
        return true;
    problem_within(problem, NOWHERE, "%s", option);
    return problem_remedy(problem, "give a time such as 1.5ms, or a step such as step:120");
}

bool view_window_parse(struct view_window *window, const char *from, const char *to,
                       const char *threads, struct problem *problem)
{
    *window = (struct view_window){.threads = threads};
    if (!parse_bound("--from", from, NOT_NEGATIVE, &window->from_ns, &window->from_step, problem) ||
        !parse_bound("--to", to, POSITIVE, &window->to_ns, &window->to_step, problem))
        return false;
    if (!window_is_after(window, window->from_ns, window->from_step))
        return true;
    problem_set(problem, NOWHERE, "--from %s comes after --to %s", from, to);
    return problem_remedy(problem, "swap them");
}

/* A name may itself hold a bracket or a backslash, so it also matches as it stands. */
static bool matches(const char *pattern, const char *name)
{
    return name && (strcmp(pattern, name) == 0 || fnmatch(pattern, name, FNM_CASEFOLD) == 0);
}

static bool thread_matches(const char *pattern, const struct run_result *run, uint32_t thread)
{
    const struct thread_info *info = &run->threads[thread];
    if (matches(pattern, info->name) || matches(pattern, info->group))
        return true;
    g_autofree char *full = g_strconcat(run->processes[info->process].name, "/", info->name, NULL);
    return strchr(pattern, '/') && matches(pattern, full);
}

static bool report_no_match(const char *pattern, const struct run_result *run,
                            struct problem *problem)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (uint32_t i = 0; i < run->thread_count; i++) {
        const char *name = run->threads[i].group ? run->threads[i].group : run->threads[i].name;
        if (g_hash_table_add(seen, (void *)name))
            g_ptr_array_add(names, (void *)name);
    }
    g_ptr_array_add(names, NULL);
    problem_set(problem, NOWHERE, "--threads: no thread of this run matches \"%s\"", pattern);
    return problem_suggest(problem, pattern, (const char *const *)names->pdata);
}

static bool choose(const char *pattern, const struct run_result *run, bool *chosen)
{
    bool found = false;
    for (uint32_t i = 0; i < run->thread_count; i++) {
        if (thread_matches(pattern, run, i)) {
            chosen[i] = true;
            found = true;
        }
    }
    return found;
}

bool *window_threads(const struct view_window *window, const struct run_result *run,
                     struct problem *problem)
{
    if (window_is_before(window, run->virtual_ns, run->steps)) {
        problem_set(problem, NOWHERE, "--from lies after the end of the run");
        problem_remedy(problem, "the run ends at %s, after %s steps",
                       format_duration(run->virtual_ns).text, format_count(run->steps).text);
        return NULL;
    }
    g_autofree bool *chosen = g_new0(bool, run->thread_count + 1);
    if (!window->threads || window->threads[0] == '\0') {
        memset(chosen, true, run->thread_count);
        return g_steal_pointer(&chosen);
    }
    g_auto(GStrv) patterns = g_strsplit(window->threads, ",", 0);
    for (char **pattern = patterns; *pattern; pattern++) {
        if (!choose(g_strstrip(*pattern), run, chosen)) {
            report_no_match(*pattern, run, problem);
            return NULL;
        }
    }
    return g_steal_pointer(&chosen);
}
