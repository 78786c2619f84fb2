#include "report/report.h"

#include "explain/cause.h"
#include "explain/test_failure.h"
#include "explain/words.h"
#include "report/children.h"
#include "report/races.h"
#include "report/runtime.h"
#include "report/unseen_code.h"
#include "search/strategies/search.h"
#include "support/versions.h"
#include "symbols/symbols.h"

#include <string.h>

/* A run of many rounds reaches its milestones again in each. */
enum { MILESTONES_LISTED_MAX = 100000 };
enum { LAST_LINE_BYTES_MAX = 500 };

json_t *report_stack(const struct run_result *run, uint32_t thread, const struct backtrace *stack)
{
    struct source_frame frames[SOURCE_FRAMES_MAX];
    uint32_t count = thread < run->thread_count ? symbols_frames(run, thread, stack, frames) : 0;
    json_t *list = json_array();
    for (const struct source_frame *frame = frames; frame < frames + count; frame++)
        json_array_append_new(list, json_pack("{s:o, s:o, s:o, s:o, s:b}", "place",
                                              json_text(symbols_describe(frame)), "function",
                                              json_text(frame->function), "file",
                                              json_text(frame->path), "line",
                                              json_count(frame->line), "library", frame->library));
    return list;
}

static json_t *report_evidence(const struct run_result *run)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < run->evidence_count; i++) {
        const struct evidence *evidence =
            &run->evidence[(facts_leading_evidence(run) + i) % run->evidence_count];
        const char *variable =
            evidence->address ? symbols_variable(run, evidence->address, evidence->size) : NULL;
        json_t *item = json_object();
        json_put(item, "role", json_text(evidence->role));
        json_put(item, "thread", json_text(words_for_thread(run, evidence->thread)));
        json_put(item, "step", evidence->step_index ? json_count(evidence->step_index) : NULL);
        json_put(item, "variable", json_text(variable));
        json_put(item, "size", json_count(evidence->size));
        json_put(item, "stack", report_stack(run, evidence->thread, &evidence->stack));
        json_array_append_new(list, item);
    }
    return list;
}

/* Each place once, in the order of the sites. */
static json_t *report_places(const struct run_result *failure)
{
    g_autoptr(GArray) sites = cause_sites(failure);
    json_auto_t *seen = json_object();
    json_t *places = json_array();
    for (guint i = 0; i < sites->len; i++) {
        struct site site = g_array_index(sites, struct site, i);
        json_auto_t *place = json_text(words_for_place(failure, site.thread, site.stack));
        if (json_is_string(place) && !json_has(seen, json_string_value(place))) {
            json_put(seen, json_string_value(place), json_true());
            json_array_append(places, place);
        }
    }
    return places;
}

static json_t *time_or_null(int64_t time_ns)
{
    return time_ns == TIME_NEVER ? json_null() : json_integer(time_ns);
}

static json_t *report_cases(const struct run_result *run)
{
    json_t *cases = json_array();
    for (const struct case_info *info = run->cases; info < run->cases + run->case_count; info++)
        json_array_append_new(cases,
                              json_pack("{s:o, s:o, s:o, s:b}", "name", json_text(info->name),
                                        "started_ns", time_or_null(info->started_ns), "ended_ns",
                                        time_or_null(info->ended_ns), "hung", info->hung));
    return cases;
}

static json_t *report_milestones(const struct run_result *run)
{
    json_t *milestones = json_array();
    for (uint32_t i = 0; i < MIN(run->milestone_count, MILESTONES_LISTED_MAX); i++) {
        const struct milestone *milestone = &run->milestones[i];
        const struct process_info *process = &run->processes[milestone->process];
        json_t *item = json_object();
        json_put(item, "name", json_text(milestone->name));
        json_put(item, "case", json_text(run->cases[process->case_index].name));
        json_put(item, "process", json_text(process->name));
        json_put(item, "time_ns", json_integer(milestone->time_ns));
        json_array_append_new(milestones, item);
    }
    return milestones;
}

static void add_test(json_t *report, const struct run_result *failure)
{
    g_autoptr(test_failure_t) test = test_failure_find(failure);
    json_put(report, "test", json_text(test ? test->test : NULL));
    json_put(report, "test_message", json_text(test ? test->message : NULL));
    if (test && test->place && *test->place)
        json_put(report, "places", json_pack("[o]", json_text(test->place)));
}

json_t *report_run(const struct simulation *simulation, uint64_t seed,
                   const struct run_result *result, const char *replay)
{
    const char *strategy = simulation_strategy(simulation);
    g_autofree char *command = recipe_command(simulation_recipe(simulation), seed);

    json_t *report = json_document("a5des-run", REPORT_FORMAT_VERSION);
    json_put(report, "scenario", json_text(simulation_scenario(simulation)->name));
    json_put(report, "verdict", json_text(verdict_name(result->verdict)));
    json_put(report, "status", json_integer(result->status));
    json_put(report, "message", json_text(result->message));
    json_put(report, "seed", json_count(seed));
    json_put(report, "strategy", json_text(strategy));
    json_put(report, "member", json_text(search_member(strategy, seed)));
    json_put(report, "memory",
             json_text(result->memory ? memory_words[result->memory - MEMORY_SC] : NULL));
    json_put(report, "digest", json_hash(result->digest));
    json_put(report, "virtual_ns", json_integer(result->virtual_ns));
    json_put(report, "steps", json_count(result->steps));
    json_put(report, "handovers", json_count(result->handovers));
    json_put(report, "timing_approximate", json_boolean(result->timing_approximate));
    json_put(report, "output", json_bytes(result->output, result->output_size));
    json_put(report, "replay", json_text(replay ? replay : command));
    json_put(report, "cases", report_cases(result));
    json_put(report, "milestones", report_milestones(result));
    json_put(report, "runtime", runtime_of_run(result));
    json_put(report, "races", races_of_run(result));
    json_put(report, "children", children_of_run(result));
    if (result->verdict != VERDICT_PASS) {
        json_put(report, "cause", json_hash(cause_key(result)));
        json_put(report, "places", report_places(result));
        unseen_add_to_report(report, result);
        add_test(report, result);
        json_put(report, "evidence", report_evidence(result));
        report_add_waits(report, result);
    }
    if (result->verdict == VERDICT_DATA_RACE)
        json_put(report, "suppression", race_suppression(result));
    return report;
}

json_t *report_in_brief(const struct simulation *simulation, uint64_t seed,
                        const struct run_result *result)
{
    static const char *const keys[] = {"verdict", "status", "message", "places",
                                       "member",  "digest", "replay",  "test"};
    json_auto_t *report = report_run(simulation, seed, result, NULL);
    json_t *brief = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        json_put(brief, keys[i], json_incref(json_object_get(report, keys[i])));
    if (json_has(report, "suppression"))
        json_object_set(brief, "suppression", json_object_get(report, "suppression"));
    if (json_has(report, "unseen"))
        json_object_set(brief, "unseen", json_object_get(report, "unseen"));
    /* Whoever shows a group of runs lists the races of them all. */
    json_object_del(report, "races");
    /* A timeout is about no one place, so this stands in for it. */
    const json_t *cycle = json_object_get(report, "cycle");
    const json_t *first_waiting =
        json_array_get(json_array_size(cycle) ? cycle : json_object_get(report, "waiting"), 0);
    json_put(brief, "waiting_in", json_incref(json_object_get(first_waiting, "place")));
    const char *words = json_has(report, "test_message") ? "" : cause_last_words(result);
    json_put(brief, "last_line",
             *words ? json_bytes(words, MIN(strcspn(words, "\r\n"), LAST_LINE_BYTES_MAX)) : NULL);

    struct text text = text_new(NULL);
    report_as_text(report, OUTPUT_BRIEF, &text);
    g_autofree char *rendered = text_take(&text);
    json_put(brief, "report", json_text(rendered));
    return brief;
}
