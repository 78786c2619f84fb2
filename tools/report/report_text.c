#include "report/report.h"

#include "explain/words.h"
#include "report/children.h"
#include "report/races.h"
#include "report/runtime.h"
#include "report/unseen_code.h"

#include <inttypes.h>
#include <string.h>

enum { FRAMES_SHOWN_MAX = 8, HUNG_SHOWN_MAX = 4 };

/* "exit-race, seed 17 (portfolio: pct)" */
static void add_identity(struct text *text, const json_t *report)
{
    const char *strategy = json_get_text(report, "strategy");
    const char *member = json_get_text(report, "member");
    text_add(text, "%s, seed %" PRIu64 " (%s", json_get_text(report, "scenario"),
             json_get_count(report, "seed"), strategy);
    if (strcmp(strategy, member) != 0)
        text_add(text, ": %s", member);
    text_add(text, ")");
}

static void add_figures(struct text *text, const json_t *report)
{
    uint64_t steps = json_get_count(report, "steps");
    text_line(text, "  %s of virtual time, %s step%s, digest %s",
              format_duration(json_get_integer(report, "virtual_ns")).text,
              format_count(steps).text, plural(steps), json_get_text(report, "digest"));
    if (json_get_flag(report, "timing_approximate"))
        text_line(text, "  timing is approximate: a loop that counts its polls outran its budget");
}

static void add_hung_cases(struct text *text, const json_t *cases)
{
    size_t hung = 0;
    size_t unstarted = 0;
    JSON_FOR_EACH (item, cases) {
        unstarted += !json_has(item, "started_ns");
        if (json_get_flag(item, "hung") && ++hung <= HUNG_SHOWN_MAX)
            text_add(text, "%s%s", hung == 1 ? "  hung: " : ", ", json_get_text(item, "name"));
    }
    if (hung > HUNG_SHOWN_MAX)
        text_add(text, " and %zu more", hung - HUNG_SHOWN_MAX);
    if (hung && unstarted)
        text_add(text, "; %zu never started", unstarted);
    if (hung)
        text_end(text);
}

/* The user's own frames; the innermost one if there are none. */
static void add_stack(struct text *text, const json_t *stack, size_t frames_max)
{
    size_t shown = 0;
    JSON_FOR_EACH (frame, stack) {
        if (json_get_flag(frame, "library"))
            continue;
        if (++shown <= frames_max)
            text_line(text, "    %s", json_get_text(frame, "place"));
        else if (shown - 1 == frames_max)
            text_line(text, "    ...");
    }
    if (shown == 0 && json_array_size(stack) > 0)
        text_line(text, "    %s", json_get_text(json_array_get(stack, 0), "place"));
}

/* "thread 2: earlier write of counter (step 7)" */
static void add_act(struct text *text, const json_t *item, const char *role)
{
    text_add(text, "  %s: ", json_get_text(item, "thread"));
    const char *variable = json_string_value(json_object_get(item, "variable"));
    text_styled(text, STYLE_STRONG, "%s", words_for_evidence(role, variable));
}

static void add_leading_threads(struct text *text, const json_t *threads)
{
    text_end(text);
    JSON_FOR_EACH (item, threads) {
        text_add(text, "  %s: ", json_get_text(item, "thread"));
        text_styled(text, STYLE_STRONG, "%s", json_get_text(item, "text"));
        text_end(text);
        add_stack(text, json_object_get(item, "stack"), SIZE_MAX);
    }
}

static void add_evidence(struct text *text, const json_t *report)
{
    /* They include the thread that a hang's evidence is about. */
    if (json_array_size(json_object_get(report, "leading_threads")) > 0) {
        add_leading_threads(text, json_object_get(report, "leading_threads"));
        return;
    }
    bool first = true;
    JSON_FOR_EACH (item, json_object_get(report, "evidence")) {
        const json_t *stack = json_object_get(item, "stack");
        if (json_array_size(stack) == 0)
            continue;
        if (first)
            text_end(text);
        first = false;
        add_act(text, item, json_get_text(item, "role"));
        if (json_has(item, "step"))
            text_add(text, " (step %" PRIu64 ")", json_get_count(item, "step"));
        text_end(text);
        add_stack(text, stack, FRAMES_SHOWN_MAX);
    }
}

/* The rest of such a program's output is about its other tests. */
static void add_test(struct text *text, const json_t *report)
{
    if (!json_has(report, "test_message")) {
        if (json_has(report, "test"))
            text_line(text, "  during the test %s", json_get_text(report, "test"));
        return;
    }
    text_heading(text, "%s:", json_get_text(report, "test"));
    g_auto(GStrv) lines = g_strsplit(json_get_text(report, "test_message"), "\n", -1);
    for (char **line = lines; *line; line++)
        text_line(text, "  | %s", *line);
}

static void add_divergence(struct text *text, const json_t *report)
{
    JSON_FOR_EACH (change, json_object_get(report, "changes"))
        text_line(text, "note: %s", json_string_value(change));
    if (!json_has(report, "divergence"))
        return;
    const json_t *at = json_object_get(report, "divergence");
    uint64_t step = json_get_count(at, "step");
    text_styled(text, STYLE_BAD, "diverged");
    text_add(text, " at step %" PRIu64, step);
    if (json_get_count(at, "latest_step") > step)
        text_add(text, " or by step %" PRIu64, json_get_count(at, "latest_step"));
    text_line(text, ": %s", json_get_text(at, "reason"));
    if (json_has(at, "thread")) {
        add_act(text, at, json_get_text(at, "kind"));
        if (json_has(at, "place"))
            text_add(text, " in %s", json_get_text(at, "place"));
        text_end(text);
    }
    text_heading(text, "From there the run went its own way:");
}

static void add_explanation(struct text *text, const json_t *report)
{
    if (!json_has(report, "explanation"))
        return;
    text_heading(text, json_has(report, "cause") ? "How it came to this:" : "Its last events:");
    report_explanation_as_text(json_object_get(report, "explanation"), text);
}

void report_as_text(const json_t *report, enum output_amount amount, struct text *text)
{
    add_divergence(text, report);
    if (!json_has(report, "cause")) {
        report_output_as_text(report, amount, text);
        text_styled(text, STYLE_GOOD, "pass");
        text_add(text, ": ");
        add_identity(text, report);
        text_end(text);
        add_figures(text, report);
        runtime_as_text(json_object_get(report, "runtime"), text);
        children_as_text(report, text);
        races_as_text(report, text);
        add_explanation(text, report);
        return;
    }
    text_styled(text, STYLE_BAD, "%s", json_get_text(report, "verdict"));
    text_line(text, ": %s", json_get_text(report, "message"));
    text_add(text, "  ");
    add_identity(text, report);
    text_line(text, ", status %" PRId64 ", memory %s", json_get_integer(report, "status"),
              json_get_text(report, "memory"));
    add_figures(text, report);
    const json_t *cases = json_object_get(report, "cases");
    if (json_array_size(cases) > 1 ||
        strcmp(json_get_text(report, "verdict"), verdict_name(VERDICT_TIMEOUT)) == 0)
        add_hung_cases(text, cases);
    add_test(text, report);
    add_evidence(text, report);
    if (amount != OUTPUT_BRIEF || !json_has(report, "test_message"))
        report_output_as_text(report, amount, text);
    report_waits_as_text(report, text);
    children_as_text(report, text);
    races_as_text(report, text);
    add_explanation(text, report);
    unseen_as_text(report, text);
    text_end(text);
    text_command(text, "Replay:", json_get_text(report, "replay"));
}
