/* --explain and --compare: explanations as JSON, and that as text. */
#include "explain/comparison.h"
#include "explain/words.h"
#include "report/report.h"
#include "report/views.h"
#include "symbols/symbols.h"

#include <inttypes.h>

static json_t *letter_json(const struct event *event)
{
    return event ? json_sprintf("%c", event->letter) : NULL;
}

static json_t *event_json(const struct explanation *explanation, const struct event *event)
{
    json_t *object = json_object();
    json_put(object, "letter", letter_json(event));
    json_put(object, "weight", json_text(weight_names[event->weight]));
    json_put(object, "thread", json_text(words_for_thread(explanation->facts, event->thread)));
    json_put(object, "step", json_count(event->at.step));
    json_put(object, "time_ns", json_integer(event->at.time_ns));
    json_put(object, "variable", json_text(event->variable));
    json_put(object, "value", json_text(event->value));
    json_put(object, "place", json_text(event->place));
    json_put(object, "text", json_text(explanation_sentence(explanation, event)));
    return object;
}

json_t *report_explanation(const struct explanation *explanation)
{
    json_t *findings = json_array();
    for (guint i = 0; i < explanation->findings->len; i++) {
        const struct run_finding *finding =
            &g_array_index(explanation->findings, struct run_finding, i);
        json_array_append_new(findings, json_pack("{ss so}", "kind", finding_names[finding->kind],
                                                  "text", json_text(finding->text)));
    }
    json_t *events = json_array();
    for (uint32_t i = 0; i < explanation->event_count; i++)
        json_array_append_new(events, event_json(explanation, explanation->events[i]));
    json_t *edges = json_array();
    EDGES_FOR_EACH (edge, explanation)
        json_array_append_new(
            edges, json_pack("{ss so so? so}", "kind", causal_names[edge->kind], "from",
                             letter_json(edge->from), "to", letter_json(edge->to), "to_thread",
                             json_text(words_for_thread(explanation->facts, edge->to_thread))));
    return json_pack("{so so so}", "findings", findings, "events", events, "edges", edges);
}

json_t *view_explanation(const struct view_run *run, const struct view_window *window,
                         struct problem *problem)
{
    struct explanation *explanation = explanation_new(run, window, problem);
    json_t *object = explanation ? report_explanation(explanation) : NULL;
    g_clear_pointer(&explanation, explanation_free);
    return object;
}

void report_explanation_as_text(const json_t *explanation, struct text *text)
{
    JSON_FOR_EACH (finding, json_object_get(explanation, "findings"))
        text_line(text, "  %s", json_get_text(finding, "text"));
    JSON_FOR_EACH (event, json_object_get(explanation, "events")) {
        bool is_context = g_str_equal(json_get_text(event, "weight"), weight_names[WEIGHT_CONTEXT]);
        text_styled(text, is_context ? STYLE_FAINT : STYLE_STRONG, "  %c %s",
                    is_context ? ' ' : '*', json_get_text(event, "letter"));
        text_add(text, " %6" PRIu64 "  %s: %s", json_get_count(event, "step"),
                 json_get_text(event, "thread"), json_get_text(event, "text"));
        if (json_has(event, "place"))
            text_styled(text, STYLE_FAINT, "  in %s", json_get_text(event, "place"));
        text_end(text);
    }
}

static json_t *parting_step_json(const struct run_result *facts, const struct event *event)
{
    struct source_frame frame = symbols_at_stack(facts, event->thread, &event->stack);
    return json_pack("{sI sI so so sI sb so so sI}", "step", (json_int_t)event->at.step, "time_ns",
                     (json_int_t)event->at.time_ns, "thread",
                     json_text(words_for_thread_in_case(facts, event->thread)), "action",
                     json_text(event->action), "saw_step", (json_int_t)event->record.source,
                     "stale", event->record.stale, "function", json_text(frame.function), "file",
                     json_text(frame.file), "line", (json_int_t)frame.line);
}

json_t *view_comparison(const struct view_run *run, const struct view_run *other)
{
    const struct view_run runs[] = {*run, *other};
    struct comparison comparison;
    struct problem none; /* only a window can be refused */
    comparison_make(&comparison, runs, &(struct view_window){0}, &none);
    json_t *sides = json_array();
    for (int side = 0; side < 2; side++) {
        const struct explanation *explanation = comparison.sides[side];
        json_t *steps = json_array();
        for (int i = 0; i < PARTING_STEPS && comparison.steps[side][i]; i++)
            json_array_append_new(steps,
                                  parting_step_json(explanation->facts, comparison.steps[side][i]));
        json_array_append_new(
            sides, json_pack("{so ss so so}", "title", json_text(runs[side].title), "verdict",
                             verdict_name(explanation->facts->verdict), "steps", steps,
                             "explanation", report_explanation(explanation)));
    }
    comparison_clear(&comparison);
    return json_pack("{so? so}", "first_difference",
                     comparison.parting ? json_count(comparison.parting) : NULL, "runs", sides);
}

static void add_parting_step(struct text *text, const json_t *step)
{
    text_add(text, "  %6" PRIu64 "  %s %s", json_get_count(step, "step"),
             json_get_text(step, "thread"), json_get_text(step, "action"));
    if (json_get_flag(step, "stale"))
        text_add(text, ", an old value");
    if (json_get_count(step, "saw_step"))
        text_add(text, ", from step %" PRIu64, json_get_count(step, "saw_step"));
    if (json_get_count(step, "line"))
        text_add(text, "  in %s (%s:%" PRIu64 ")", json_get_text(step, "function"),
                 json_get_text(step, "file"), json_get_count(step, "line"));
    text_end(text);
}

void view_print_comparison(const json_t *comparison, FILE *out)
{
    struct text text = text_new(out);
    uint64_t parting = json_get_count(comparison, "first_difference");
    if (parting)
        text_line(&text, "The runs part at step %" PRIu64 ".", parting);
    else
        text_line(&text, "The runs take the same steps in the same order.");
    JSON_FOR_EACH (side, json_object_get(comparison, "runs")) {
        const json_t *steps = json_object_get(side, "steps");
        text_line(&text, "%s: %s", json_get_text(side, "title"), json_get_text(side, "verdict"));
        if (parting && json_array_size(steps) == 0)
            text_line(&text, "  ends before that step");
        JSON_FOR_EACH (step, steps)
            add_parting_step(&text, step);
    }
    JSON_FOR_EACH (side, parting ? json_object_get(comparison, "runs") : NULL) {
        text_heading(&text, "In %s:", json_get_text(side, "title"));
        report_explanation_as_text(json_object_get(side, "explanation"), &text);
    }
    text_print(&text, out);
}
