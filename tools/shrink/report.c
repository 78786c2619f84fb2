/* What `shrink` says. It is made as JSON (docs/search.md), and the text is made from that. */
#include "shrink/shrink.h"

#include "report/report.h"
#include "search/shrink/shrink.h"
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
    [ANSWER_SWITCH] = "forced-switch",
    [ANSWER_HOLD] = "hold",
    [CHOICE_STALE] = "stale-read",
    [CHOICE_EVICTION] = "eviction",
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
    {"steps", "step", "steps"},
};

json_t *shrink_counts_json(struct record_counts counts, uint64_t steps)
{
    uint64_t values[] = {counts.forced_switches, counts.holds, counts.stale_reads, counts.evictions,
                         steps};
    json_t *object = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(counted); i++)
        json_put(object, counted[i].key, json_count(values[i]));
    return object;
}

static bool has_value(const struct told_step *told)
{
    const struct step *step = &told->step;
    return told->taken && step->kind >= STEP_READ && step->kind <= STEP_STORE &&
           step->size <= sizeof told->value;
}

/* Small values are shown signed, as -1 is far commoner in a variable than 4294967295. */
static json_t *value_json(const struct told_step *told)
{
    enum { DECIMAL_MAX = 1 << 24 };
    int64_t value =
        told->step.size == sizeof(int32_t) ? (int32_t)told->value : (int64_t)told->value;
    if (value < -DECIMAL_MAX || value > DECIMAL_MAX)
        return json_sprintf("0x%" PRIx64, told->value);
    return json_sprintf("%" PRId64, value);
}

static bool is_atomic(const struct step *step)
{
    return step->kind >= STEP_LOAD && step->kind <= STEP_UPDATE;
}

static json_t *step_json(const struct run_result *run, const struct told_step *told)
{
    const struct step *step = &told->step;
    if (step->thread >= run->thread_count)
        return NULL;
    struct backtrace stack = {.count = step->pc != 0, .pc = {step->pc}};
    json_t *object = json_object();
    json_put(object, "thread", report_thread_name(run, step->thread));
    json_put(object, "kind", json_text(step_kind_name(step->kind)));
    json_put(object, "variable",
             step->address ? json_text(symbols_variable(run, step->address, step->size)) : NULL);
    json_put(object, "value", has_value(told) ? value_json(told) : NULL);
    json_put(object, "place",
             report_place(run, step->thread, told->stack.count > 0 ? &told->stack : &stack));
    json_put(object, "order", is_atomic(step) ? json_text(order_names[step->order]) : NULL);
    json_put(object, "step", told->taken ? json_count(told->index) : NULL);
    return object;
}

static json_t *departure_json(const struct run_result *run, const struct told_departure *departure)
{
    json_t *object = json_object();
    json_put(object, "kind", json_text(departure_names[departure->kind]));
    json_put(object, "at", step_json(run, &departure->step));
    if (departure->kind == ANSWER_SWITCH || departure->kind == ANSWER_HOLD)
        json_put(object, "after", step_json(run, &departure->before));
    if (departure->kind == ANSWER_SWITCH)
        json_put(object, "next_thread", report_thread_name(run, departure->next_thread));
    if (departure->kind == ANSWER_HOLD)
        json_put(object, "duration_ns", json_integer(departure->duration_ns));
    return object;
}

static json_t *hand_offs_json(const struct run_result *run, const struct cause *cause)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < cause->hand_off_count; i++) {
        json_t *object = json_object();
        json_put(object, "sent", step_json(run, &cause->hand_offs[i].sent));
        json_put(object, "received", step_json(run, &cause->hand_offs[i].received));
        json_array_append_new(list, object);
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
static json_t *called_step_json(const struct run_result *run, const struct told_step *told,
                                uint32_t depth)
{
    struct own_frames own = own_frames(run, told->step.thread, &told->stack);
    json_t *object = step_json(run, told);
    json_put(object, "caller",
             depth > 0 && depth < own.count ? json_text(symbols_describe(&own.at[depth])) : NULL);
    return object;
}

static json_t *flow_json(const struct run_result *run, const struct hand_off *flow)
{
    json_t *object = json_object();
    json_put(object, "read", step_json(run, &flow->received));
    json_put(object, "write", called_step_json(run, &flow->sent, 1));
    return object;
}

static json_t *origins_json(const struct run_result *run, const struct cause *cause)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < cause->origin_count; i++) {
        const struct origin *origin = &cause->origins[i];
        json_t *object = flow_json(run, &origin->value);
        json_put(object, "polled", json_boolean(origin->polled));
        json_put(object, "basis", origin->has_basis ? flow_json(run, &origin->basis) : NULL);
        json_array_append_new(list, object);
    }
    return list;
}

/* The callers are the two lines of the innermost function that both steps are under. */
static json_t *barrier_json(const struct run_result *run, const struct missing_barrier *barrier)
{
    struct own_frames after = own_frames(run, barrier->after.step.thread, &barrier->after.stack);
    struct own_frames before = own_frames(run, barrier->before.step.thread, &barrier->before.stack);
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
    json_put(object, "after", called_step_json(run, &barrier->after, after_depth));
    json_put(object, "before", called_step_json(run, &barrier->before, before_depth));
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

static json_t *complaint_json(const struct run_result *run, const struct told_step *told)
{
    json_t *object = step_json(run, told);
    if (object != NULL)
        json_put(object, "stack", stack_json(run, told->step.thread, &told->stack));
    return object;
}

void shrink_report_cause(json_t *report, const struct run_result *failure,
                         const struct cause *cause)
{
    json_t *departures = json_array();
    for (uint32_t i = 0; i < cause->departure_count; i++)
        json_array_append_new(departures, departure_json(failure, &cause->departures[i]));
    json_put(report, "departures", departures);

    bool swapped = cause->kind == CAUSE_ORDER || cause->kind == CAUSE_STALE_READ;
    bool paired = cause->kind != CAUSE_NONE;
    json_t *object = json_object();
    json_put(object, "kind", json_text(cause_names[cause->kind]));
    json_put(object, "first", paired ? step_json(failure, &cause->first) : NULL);
    json_put(object, "second", paired ? step_json(failure, &cause->second) : NULL);
    json_put(object, "otherwise", swapped ? json_text(verdict_name(cause->otherwise)) : NULL);
    json_put(object, "delay",
             cause->kind == CAUSE_DELAY ? json_text(delay_cause_name(cause->delay)) : NULL);
    json_put(object, "hand_offs", hand_offs_json(failure, cause));
    json_put(object, "origins", origins_json(failure, cause));
    json_put(object, "complaint", complaint_json(failure, &cause->complaint));
    json_t *barriers = json_array();
    for (uint32_t i = 0; i < cause->barrier_count; i++)
        json_array_append_new(barriers, barrier_json(failure, &cause->barriers[i]));
    json_put(object, "missing_barriers", barriers);
    json_put(report, "cause", object);
    const struct evidence *evidence = &failure->evidence[0];
    uint32_t thread = failure->evidence_count > 0 ? evidence->thread : NO_THREAD;
    json_put(report, "stack", stack_json(failure, thread, &evidence->stack));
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

static const char *delay_wording(const char *name)
{
    static const char *const wording[] = {
        [DELAY_STARVED] = "starved of CPU",
        [DELAY_STUCK] = "stuck or ended",
        [DELAY_SLOW] = "still at work",
    };
    for (enum delay_cause cause = DELAY_STARVED; cause <= DELAY_SLOW; cause++)
        if (strcmp(name, delay_cause_name(cause)) == 0)
            return wording[cause];
    return "late";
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
            text_add(text, "%s", delay_wording(json_get_text(cause, "delay")));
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

static void add_cause(struct text *text, const json_t *cause)
{
    static const struct {
        const char *heading, *otherwise;
    } wording[] = {
        [CAUSE_NONE] = {"no pair of steps was found whose order decides the verdict.", NULL},
        [CAUSE_ORDER] = {"the order of these two steps.", "In the other order"},
        [CAUSE_STALE_READ] = {"the second of these steps does not see the first.", "If it does"},
        [CAUSE_OLD_CACHE] =
            {"probably a private cache: the second of these steps does not see the first.", NULL},
        [CAUSE_RACE] = {"nothing orders these two steps.", NULL},
        [CAUSE_FREED] = {"the memory is freed before its last use.", NULL},
        [CAUSE_HOLD] = {"too much time passes between these two steps.", NULL},
        [CAUSE_DELAY] = {"one thread waits in vain for another.", NULL},
    };
    size_t kind = 0;
    while (!is_kind(cause, cause_names[kind]))
        kind++;
    text_heading(text, "Cause: %s", wording[kind].heading);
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
    add_cause(text, json_object_get(report, "cause"));
}
