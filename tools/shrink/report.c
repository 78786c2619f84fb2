/* What `shrink` says. It is made as JSON (docs/search.md), and the text is made from that. */
#include "shrink/shrink.h"

#include "explain/words.h"
#include "report/report.h"
#include "shrink/cause.h"
#include "symbols/symbols.h"

#include <inttypes.h>
#include <string.h>

enum { FRAMES_SHOWN = 4 };

static const char *const cause_names[] = {
    [CAUSE_NONE] = "none",           [CAUSE_ORDER] = "order", [CAUSE_STALE_READ] = "stale-read",
    [CAUSE_OLD_CACHE] = "old-cache", [CAUSE_RACE] = "race",   [CAUSE_DELAY] = "delay",
    [CAUSE_HOLD] = "hold",           [CAUSE_FREED] = "freed",
};

static const char *const departure_names[ANSWER_KIND_COUNT] = {
    [ANSWER_SWITCH] = "forced-switch",    [ANSWER_HOLD] = "hold",
    [CHOICE_STALE] = "stale-read",        [CHOICE_EVICTION] = "eviction",
    [CHOICE_STORE_ORDER] = "store-order", [CHOICE_SPURIOUS] = "spurious",
    [CHOICE_LATE] = "early-timer",
};

static const char *const order_names[] = {"relaxed", "consume", "acquire",
                                          "release", "acq_rel", "seq_cst"};

static const struct {
    const char *key, *noun, *nouns;
} counted[] = {
    {"forced_switches", "forced switch", "forced switches"},
    {"holds", "hold", "holds"},
    {"stale_reads", "stale read", "stale reads"},
    {"evictions", "eviction", "evictions"},
    {"reordered_stores", "reordered store", "reordered stores"},
    {"spurious_events", "spurious event", "spurious events"},
    {"early_timers", "timer that others are late for", "timers that others are late for"},
    {"steps", "step", "steps"},
};

json_t *shrink_counts_json(struct record_counts counts, uint64_t steps)
{
    uint64_t values[] = {
        counts.forced_switches,  counts.holds,           counts.stale_reads,  counts.evictions,
        counts.reordered_stores, counts.spurious_events, counts.early_timers, steps};
    json_t *object = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(counted); i++)
        json_put(object, counted[i].key, json_count(values[i]));
    return object;
}

static json_t *step_json(const struct run_result *run, const struct event *event)
{
    if (!event)
        return NULL;
    const struct step *step = &event->record.step;
    bool is_atomic = step->kind >= STEP_LOAD && step->kind <= STEP_UPDATE;
    json_t *object = json_object();
    json_put(object, "thread", json_text(words_for_thread(run, event->thread)));
    json_put(object, "kind", json_text(step_kind_name(step->kind)));
    json_put(object, "variable", json_text(event->variable));
    json_put(object, "value", json_text(event->value));
    json_put(object, "place", json_text(event->place));
    json_put(object, "order", is_atomic ? json_text(order_names[step->order]) : NULL);
    json_put(object, "step", event->record.index ? json_count(event->record.index) : NULL);
    return object;
}

static json_t *departure_json(const struct run_result *run, const struct departure *departure)
{
    json_t *object = json_object();
    json_put(object, "kind", json_text(departure_names[departure->kind]));
    json_put(object, "at", step_json(run, departure->at));
    if (departure->kind == ANSWER_SWITCH || departure->kind == ANSWER_HOLD)
        json_put(object, "after", step_json(run, departure->before));
    if (departure->kind == ANSWER_SWITCH)
        json_put(object, "next_thread", json_text(words_for_thread(run, departure->next_thread)));
    if (departure->kind == ANSWER_HOLD)
        json_put(object, "duration_ns", json_integer(departure->duration_ns));
    return object;
}

static json_t *hand_offs_json(const struct explanation *explanation)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < explanation->hand_off_count; i++) {
        const struct flow *flow = &explanation->hand_offs[i];
        json_array_append_new(
            list, json_pack("{so so}", "sent", step_json(explanation->facts, flow->write),
                            "received", step_json(explanation->facts, flow->read)));
    }
    return list;
}

/* The frames of the user's own code, innermost first. */
struct own_frames {
    struct source_frame at[SOURCE_FRAMES_MAX];
    uint32_t count;
};

static struct own_frames own_frames(const struct run_result *run, uint32_t thread,
                                    const struct backtrace *stack)
{
    struct own_frames own = {.count = 0};
    uint32_t count = thread < run->thread_count ? symbols_frames(run, thread, stack, own.at) : 0;
    for (uint32_t i = 0; i < count; i++)
        if (!own.at[i].library)
            own.at[own.count++] = own.at[i];
    return own;
}

/* `depth` picks the caller; 0 for none. */
static json_t *called_step_json(const struct run_result *run, const struct event *event,
                                uint32_t depth)
{
    struct own_frames own = own_frames(run, event->thread, &event->stack);
    json_t *object = step_json(run, event);
    json_put(object, "caller",
             depth > 0 && depth < own.count ? json_text(symbols_describe(&own.at[depth])) : NULL);
    return object;
}

static json_t *flow_json(const struct run_result *run, const struct flow *flow)
{
    json_t *object = json_object();
    json_put(object, "read", step_json(run, flow->read));
    json_put(object, "write", called_step_json(run, flow->write, 1));
    return object;
}

static json_t *origins_json(const struct explanation *explanation)
{
    enum cause_kind kind = explanation->cause.kind;
    /* Any other pair says more. */
    bool helps = kind == CAUSE_NONE || kind == CAUSE_ORDER || kind == CAUSE_DELAY;
    json_t *list = json_array();
    for (uint32_t i = 0; helps && i < explanation->origin_count; i++) {
        const struct origin *origin = &explanation->origins[i];
        if (!origin->value.write)
            continue;
        json_t *object = flow_json(explanation->facts, &origin->value);
        json_put(object, "polled", json_boolean(explanation->polls));
        json_put(object, "basis",
                 origin->basis.read ? flow_json(explanation->facts, &origin->basis) : NULL);
        json_array_append_new(list, object);
    }
    return list;
}

/* The callers are the two lines of the innermost function that both steps are under. */
static json_t *barrier_json(const struct run_result *run, const struct missing_barrier *barrier)
{
    struct own_frames after = own_frames(run, barrier->after->thread, &barrier->after->stack);
    struct own_frames before = own_frames(run, barrier->before->thread, &barrier->before->stack);
    uint32_t after_depth = 0, before_depth = 0;
    for (uint32_t i = after.count; i-- > 0;) {
        for (uint32_t j = before.count; j-- > 0;) {
            if (strcmp(after.at[i].function, before.at[j].function) == 0) {
                after_depth = i;
                before_depth = j;
            }
        }
    }
    json_t *object = json_object();
    json_put(object, "order", json_text(order_names[barrier->order]));
    json_put(object, "after", called_step_json(run, barrier->after, after_depth));
    json_put(object, "before", called_step_json(run, barrier->before, before_depth));
    return object;
}

static json_t *stack_json(const struct run_result *run, uint32_t thread,
                          const struct backtrace *stack)
{
    struct own_frames own = own_frames(run, thread, stack);
    json_t *list = json_array();
    for (uint32_t i = 0; i < own.count; i++)
        json_array_append_new(list, json_text(symbols_describe(&own.at[i])));
    return list;
}

static json_t *complaint_json(const struct run_result *run, const struct event *event)
{
    json_t *object = step_json(run, event);
    if (object != NULL)
        json_put(object, "stack", stack_json(run, event->thread, &event->stack));
    return object;
}

static json_t *cause_json(const struct explanation *explanation)
{
    const struct run_result *run = explanation->facts;
    const struct cause *cause = &explanation->cause;
    json_t *object = json_object();
    json_put(object, "kind", json_text(cause_names[cause->kind]));
    json_put(object, "tested", json_boolean(cause->tested));
    json_put(object, "first", step_json(run, cause->first));
    json_put(object, "second", step_json(run, cause->second));
    json_put(object, "otherwise", cause->tested ? json_text(verdict_name(cause->otherwise)) : NULL);
    json_put(object, "delay",
             cause->kind == CAUSE_DELAY ? json_text(delay_cause_name(cause->delay)) : NULL);
    json_put(object, "hand_offs", hand_offs_json(explanation));
    json_put(object, "origins", origins_json(explanation));
    json_put(object, "complaint", complaint_json(run, explanation->complaint));
    json_t *barriers = json_array();
    for (uint32_t i = 0; i < explanation->barrier_count; i++)
        json_array_append_new(barriers, barrier_json(run, &explanation->barriers[i]));
    json_put(object, "missing_barriers", barriers);
    return object;
}

void shrink_report_cause(json_t *report, const struct shrunk_failure *failure)
{
    const struct run_result *run = failure->explanation->facts;
    json_t *departures = json_array();
    for (uint32_t i = 0; i < failure->departure_count; i++)
        json_array_append_new(departures, departure_json(run, &failure->departures[i]));
    json_put(report, "departures", departures);
    json_put(report, "random_orders",
             failure->random_runs ? json_pack("{so so}", "runs", json_count(failure->random_runs),
                                              "failures", json_count(failure->random_failures))
                                  : NULL);
    json_put(report, "cause", cause_json(failure->explanation));
    const struct evidence *leading = &run->evidence[facts_leading_evidence(run)];
    json_put(
        report, "stack",
        stack_json(run, run->evidence_count > 0 ? leading->thread : NO_THREAD, &leading->stack));
    json_put(report, "explanation", report_explanation(failure->explanation));
}

/* --- As text --- */

static void add_place(struct text *text, const json_t *step)
{
    if (json_has(step, "place"))
        text_add(text, " in %s", json_get_text(step, "place"));
    if (json_has(step, "caller"))
        text_add(text, ", from %s", json_get_text(step, "caller"));
}

/* "write b = -1 in set (reorder.c:20)" */
static void add_step(struct text *text, const json_t *step)
{
    text_add(text, "%s", json_get_text(step, "kind"));
    if (json_has(step, "variable"))
        text_styled(text, STYLE_STRONG, " %s", json_get_text(step, "variable"));
    if (json_has(step, "value"))
        text_add(text, " = %s", json_get_text(step, "value"));
    add_place(text, step);
}

static void add_counts(struct text *text, const json_t *report)
{
    const json_t *before = json_object_get(report, "before");
    const json_t *after = json_object_get(report, "after");
    for (size_t i = 0; i < G_N_ELEMENTS(counted); i++) {
        uint64_t was = json_get_count(before, counted[i].key);
        uint64_t is = json_get_count(after, counted[i].key);
        if (was == 0 && is == 0 && (i > 0 || json_get_flag(report, "physical")))
            continue;
        text_add(text, "  %s %s", format_count(is).text,
                 is == 1 ? counted[i].noun : counted[i].nouns);
        if (was > is)
            text_styled(text, STYLE_FAINT, ", from %s", format_count(was).text);
        text_end(text);
    }
    JSON_FOR_EACH (change, json_object_get(report, "parameters")) {
        text_add(text, "  %s=%s", json_get_text(change, "name"), json_get_text(change, "after"));
        text_styled(text, STYLE_FAINT, ", from %s", json_get_text(change, "before"));
        text_end(text);
    }
    if (json_get_flag(report, "out_of_time"))
        text_line(text, "  The time ran out; a longer --time-budget may give a simpler run.");
}

static bool is_kind(const json_t *object, const char *kind)
{
    return strcmp(json_get_text(object, "kind"), kind) == 0;
}

static void add_departure(struct text *text, const json_t *departure)
{
    const json_t *at = json_object_get(departure, "at");
    text_add(text, "  %s", json_has(at, "thread") ? json_get_text(at, "thread") : "a core");
    if (is_kind(departure, departure_names[CHOICE_STALE])) {
        text_add(text, " sees an old value: ");
    } else if (is_kind(departure, departure_names[CHOICE_EVICTION])) {
        text_add(text, " loses a cache line at ");
    } else if (is_kind(departure, departure_names[CHOICE_STORE_ORDER])) {
        text_add(text, " has a store take effect before an earlier one, at ");
    } else if (is_kind(departure, departure_names[CHOICE_SPURIOUS])) {
        text_add(text, " fails or wakes for no reason, as the standard allows: ");
    } else if (is_kind(departure, departure_names[CHOICE_LATE])) {
        text_add(text, " may come to the end of its sleep or timed wait while others are late: ");
    } else {
        if (json_has(departure, "next_thread"))
            text_add(text, " gives way to %s", json_get_text(departure, "next_thread"));
        else
            text_add(text, " is kept off its CPU for %s",
                     format_duration(json_get_integer(departure, "duration_ns")).text);
        text_end(text);
        if (json_has(departure, "after")) {
            text_add(text, "    after  ");
            add_step(text, json_object_get(departure, "after"));
            text_end(text);
        }
        text_add(text, "    before ");
    }
    add_step(text, at);
    text_end(text);
}

static void add_departures(struct text *text, const json_t *report)
{
    const json_t *departures = json_object_get(report, "departures");
    uint64_t total = 0;
    for (size_t i = 0; i + 1 < G_N_ELEMENTS(counted); i++)
        total += json_get_count(json_object_get(report, "after"), counted[i].key);
    if (total > json_array_size(departures))
        text_heading(text, "What it takes (the last %zu):", json_array_size(departures));
    else if (total > 0)
        text_heading(text, "What it takes:");
    JSON_FOR_EACH (departure, departures)
        add_departure(text, departure);
}

static void add_pair(struct text *text, const json_t *cause)
{
    static const char *const keys[] = {"first", "second"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const json_t *step = json_object_get(cause, keys[i]);
        if (!json_has(cause, keys[i]))
            continue;
        text_add(text, "  %zu. %s: ", i + 1, json_get_text(step, "thread"));
        if (i == 1 && is_kind(cause, cause_names[CAUSE_DELAY])) {
            text_add(text, "%s", report_delay_words(json_get_text(cause, "delay")));
            add_place(text, step);
        } else {
            add_step(text, step);
        }
        if (!json_has(step, "step") && is_kind(cause, cause_names[CAUSE_ORDER]))
            text_add(text, ", which comes too late");
        text_end(text);
    }
}

static void add_hand_offs(struct text *text, const json_t *cause, const char *title)
{
    static const char *const keys[] = {"sent", "received"};
    JSON_FOR_EACH (hand_off, json_object_get(cause, "hand_offs")) {
        if (hand_off_index == 0)
            text_line(text, "  %s", title);
        for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
            const json_t *step = json_object_get(hand_off, keys[i]);
            text_add(text, "    %s%s: ", i == 0 ? "" : "  seen by ", json_get_text(step, "thread"));
            if (json_has(step, "order"))
                text_add(text, "%s ", json_get_text(step, "order"));
            add_step(text, step);
            text_end(text);
        }
    }
}

static void add_missing_barriers(struct text *text, const json_t *cause)
{
    static const char *const keys[] = {"after", "before"};
    JSON_FOR_EACH (barrier, json_object_get(cause, "missing_barriers")) {
        text_line(text, "  %s has no %s barrier",
                  json_get_text(json_object_get(barrier, "after"), "thread"),
                  json_get_text(barrier, "order"));
        for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
            text_add(text, "    %-6s ", keys[i]);
            add_step(text, json_object_get(barrier, keys[i]));
            text_end(text);
        }
    }
}

/* "b = -1, by main in set (reorder.c:20), from main (reorder.c:41)" */
static void add_flow(struct text *text, const char *lead, const json_t *flow)
{
    const json_t *read = json_object_get(flow, "read"), *write = json_object_get(flow, "write");
    text_add(text, "%s", lead);
    text_styled(text, STYLE_STRONG, "%s", json_get_text(read, "variable"));
    if (json_has(read, "value"))
        text_add(text, " = %s", json_get_text(read, "value"));
    text_add(text, ", by %s", json_get_text(write, "thread"));
    add_place(text, write);
    text_end(text);
}

static void add_origins(struct text *text, const json_t *cause)
{
    JSON_FOR_EACH (origin, json_object_get(cause, "origins")) {
        if (origin_index == 0)
            text_heading(text, "What %s %s, and who wrote it:",
                         json_get_text(json_object_get(origin, "read"), "thread"),
                         json_get_flag(origin, "polled") ? "polls" : "last read");
        add_flow(text, "  ", origin);
        if (json_has(origin, "basis"))
            add_flow(text, "    after reading ", json_object_get(origin, "basis"));
    }
}

static void add_stack(struct text *text, const json_t *owner)
{
    const json_t *stack = json_object_get(owner, "stack");
    for (size_t i = 0; i < MIN(json_array_size(stack), FRAMES_SHOWN); i++)
        text_line(text, "  in %s", json_string_value(json_array_get(stack, i)));
}

static void add_complaint(struct text *text, const json_t *cause)
{
    if (!json_has(cause, "complaint"))
        return;
    const json_t *complaint = json_object_get(cause, "complaint");
    text_heading(text, "Before the failure, %s wrote to standard error, just after a step",
                 json_get_text(complaint, "thread"));
    add_stack(text, complaint);
}

static void add_random_orders(struct text *text, const json_t *report, bool has_cause)
{
    const json_t *orders = json_object_get(report, "random_orders");
    if (json_has(report, "random_orders"))
        text_heading(
            text,
            "%s: it happens in the plainest order, and in %" PRIu64 " of %" PRIu64 " random ones.",
            has_cause ? "The failure needs no forced switch" : "The failure needs no special order",
            json_get_count(orders, "failures"), json_get_count(orders, "runs"));
    else if (is_kind(json_object_get(report, "cause"), cause_names[CAUSE_NONE]))
        text_heading(text, "No pair of steps was found whose order decides the verdict.");
}

/* Only what another run has tested is called a cause. */
static void add_cause(struct text *text, const json_t *cause)
{
    static const struct {
        const char *heading, *otherwise;
    } wording[] = {
        [CAUSE_ORDER] = {"Cause: the order of these two steps.", "In the other order"},
        [CAUSE_STALE_READ] = {"Cause: the second of these steps does not see the first.",
                              "If it does"},
        [CAUSE_HOLD] = {"Cause: too much time passes between these two steps.",
                        "Without that delay"},
        [CAUSE_RACE] = {"The race: nothing orders these two steps.", NULL},
        [CAUSE_FREED] = {"The memory is freed before its last use.", NULL},
        [CAUSE_OLD_CACHE] = {"A lead, not tested: a private cache hides the first of these steps "
                             "from the second.",
                             NULL},
        [CAUSE_DELAY] = {"A lead, not tested: one thread waits in vain for another.", NULL},
    };
    size_t kind = 0;
    while (!is_kind(cause, cause_names[kind]))
        kind++;
    if (kind != CAUSE_NONE)
        text_heading(text, "%s", wording[kind].heading);
    add_pair(text, cause);
    const char *otherwise = json_get_text(cause, "otherwise");
    if (strcmp(otherwise, verdict_name(VERDICT_PASS)) == 0)
        text_line(text, "  %s, the run passes.", wording[kind].otherwise);
    else if (json_has(cause, "otherwise"))
        text_line(text, "  %s, the run meets another failure (%s).", wording[kind].otherwise,
                  otherwise);
    add_hand_offs(text, cause,
                  kind == CAUSE_NONE || kind == CAUSE_DELAY
                      ? "The last that passed between threads:"
                      : "What passes between the threads in the meantime:");
    add_missing_barriers(text, cause);
    add_origins(text, cause);
    add_complaint(text, cause);
}

void shrink_report_as_text(const json_t *report, struct text *text)
{
    text_styled(text, STYLE_BAD, "%s", json_get_text(report, "verdict"));
    text_line(text, ": %s", json_get_text(report, "message"));
    add_stack(text, report);
    text_heading(text, "Shrunk to:");
    add_counts(text, report);
    text_command(text, "Replay:", json_get_text(report, "replay"));
    add_departures(text, report);
    const json_t *cause = json_object_get(report, "cause");
    add_random_orders(text, report, json_get_flag(cause, "tested"));
    add_cause(text, cause);
}
