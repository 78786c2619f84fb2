#include "sweep/tally/exploration.h"

#include "support/text.h"
#include "support/values.h"

static const struct {
    const char *name, *text;
} gaps[GAP_COUNT] = {
    [GAP_PRIVATE_CACHE] = {"private-cache", "no line of a private cache was evicted"},
    [GAP_SCRIPTED_PAUSE] = {"scripted-pause", "a scripted pause orders threads in its own way"},
    [GAP_WRITERS_FIRST] = {"writers-first",
                           "a read-write lock prefers writers, so the order of asking matters too"},
    [GAP_COUNTED_LOOP] = {"counted-loop",
                          "a loop that polls and counts was cut short; --turns makes that a bound"},
    [GAP_HIDDEN_STATE] = {"hidden-state",
                          "a loop came to an end for a reason that its hooks do not show"},
    [GAP_STORE_BUFFER] = {"store-buffer",
                          "a store left its buffer early, for want of room or because accesses "
                          "overlap; --memory sc has no buffers"},
    [GAP_LATENESS] = {"lateness",
                      "threads may be late in ways that were not tried, since a loop polls the "
                      "clock or timers used up the bound; --lateness 0 lets nobody be late"},
    [GAP_LONG_RUN] = {"long-run", "a run has too many switch points to explore"},
    [GAP_RANDOM_NUMBER] = {"random-number",
                           "a random number has too many values, and only one was tried"},
    [GAP_LIMIT] = {"limit", "a run reached a limit"},
    [GAP_UNREPEATED] = {"unrepeated", "the same choices gave another run"},
};

static json_t *list_gaps(const struct exploration *state)
{
    json_t *list = json_array();
    for (enum gap gap = 0; gap < GAP_COUNT; gap++)
        if (state->gaps & 1U << gap)
            json_array_append_new(
                list, json_pack("{s:s, s:s}", "kind", gaps[gap].name, "text", gaps[gap].text));
    return list;
}

static void assume(json_t *list, const char *kind, json_t *text)
{
    json_array_append_new(list, json_pack("{s:s, s:o}", "kind", kind, "text", text));
}

static void assume_bounds(json_t *list, const struct exploration *state,
                          const struct run_settings *settings)
{
    uint64_t preemptions = (uint64_t)MAX(settings->preemptions, 0);
    if (state->has_reached_preemptions)
        assume(list, "preemptions",
               json_sprintf("a run has at most %s preemption%s", format_count(preemptions).text,
                            plural(preemptions)));
    if (state->has_reached_turns && settings->turns)
        assume(list, "turns",
               json_sprintf("a loop takes at most %u turn%s in a row while others can run and "
                            "nothing that it reads changes",
                            settings->turns, plural(settings->turns)));
    if (settings->spurious == SPURIOUS_OFF)
        assume(list, "spurious-wakeups", json_string("no wait returns for no reason"));
    else if (state->has_spurious_wakes)
        assume(list, "spurious-wakeups",
               json_string("each thread wakes for no reason at most once"));
}

static json_t *list_assumptions(const struct exploration *state,
                                const struct simulation *simulation)
{
    const struct run_settings *settings = simulation_settings(simulation);
    int64_t lateness_ns =
        settings->lateness_ns ? MAX(settings->lateness_ns, 0) : ENGINE_LATENESS_DEFAULT_NS;
    json_t *list = json_array();
    assume(list, "memory",
           json_sprintf("the memory model is %s, for the code as it was compiled",
                        memory_words[simulation_memory(simulation) - MEMORY_SC]));
    assume_bounds(list, state, settings);
    assume(list, "time",
           state->has_timers
               ? json_sprintf("time passes only up to the end of a timer, and threads are late for "
                              "sleeps and timed waits by at most %s in all",
                              format_duration(lateness_ns).text)
               : json_string("nothing depends on time: no thread used a clock or a timer while "
                             "there were others"));
    assume(list, "races",
           json_string(state->has_races
                           ? "there are data races, so plain accesses are switch points, but for a "
                             "read that is half of a copy or follows a write that changed nothing"
                           : "plain accesses need no switch points, since any data race shows"));
    if (state->has_system_calls)
        assume(list, "calls",
               json_string("a call of the C library that is no step is made at once after the step "
                           "before it"));
    assume(list, "code",
           json_string("code without hooks shares nothing, and nothing depends on which addresses "
                       "malloc gives"));
    return list;
}

json_t *exploration_to_json(const struct exploration *state, const struct simulation *simulation)
{
    json_t *object = json_object();
    json_put(object, "runs", json_count(state->runs));
    json_put(object, "executions", json_count(state->executions));
    json_put(object, "branches_left", json_count(state->branches_left));
    json_put(object, "over", json_boolean(state->is_over));
    json_put(object, "gaps", list_gaps(state));
    json_put(object, "assumptions", list_assumptions(state, simulation));
    return object;
}

bool exploration_is_over(const struct tally *tally)
{
    return json_get_flag(tally->exploration, "over");
}

bool exploration_is_complete(const struct tally *tally)
{
    return exploration_is_over(tally) &&
           json_array_size(json_object_get(tally->exploration, "gaps")) == 0 &&
           tally_runs(tally) >= json_get_count(tally->exploration, "runs");
}
