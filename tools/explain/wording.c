/* The words of an explanation's events. */
#include "explain/rules.h"

#include "explain/words.h"
#include "support/values.h"
#include "symbols/image.h"
#include "symbols/symbols.h"

const char *const weight_names[] = {"context", "chain", "failure"};

const char *const causal_names[] = {
    [CAUSAL_NEXT] = "next",         [CAUSAL_SAW] = "saw",           [CAUSAL_MISSED] = "missed",
    [CAUSAL_CONFLICT] = "conflict", [CAUSAL_OUTDATED] = "outdated", [CAUSAL_AWAITS] = "awaits",
};

const char *const finding_names[] = {
    [FINDING_LAST_WORDS] = "last-words",
    [FINDING_CONFLICT] = "conflict",
    [FINDING_MISSED_WRITE] = "missed-write",
    [FINDING_STALE_CHECK] = "stale-check",
    [FINDING_GAVE_UP] = "gave-up",
    [FINDING_UNHEARD] = "unheard",
    [FINDING_CYCLE] = "cycle",
    [FINDING_STUCK] = "stuck",
    [FINDING_SLOW_HAND_OFFS] = "slow-hand-offs",
    [FINDING_STARVED] = "starved",
    [FINDING_ORIGIN] = "origin",
    [FINDING_OVERLOAD] = "overload",
};

static const char *const remarks[] = {
    [REMARK_OLD_VALUE] = "an old value",
    [REMARK_UNWRITTEN] = "nobody has written it yet",
    [REMARK_LOST_UPDATE] = "overwrites a value that it never saw",
    [REMARK_STALE_CHECK] = "a check that goes stale",
    [REMARK_REQUEST] = "the request",
    [REMARK_LATE_ANSWER] = "the answer, too late",
    [REMARK_UNHEARD] = "no other thread ever reads this",
    [REMARK_LAST_CHANGE] = "the last change",
    [REMARK_LAST_SIGNAL] = "the last signal",
};

static void name_step(struct event *event, const struct run_result *then)
{
    const struct step_record *record = &event->record;
    /* An access that failed never took place, so it has no value. */
    bool has_value = record->index && record->step.address && event->weight != WEIGHT_FAILURE;
    event->value = has_value ? intern_and_free(words_for_value(then, record)) : NULL;
    event->action = intern_and_free((has_value ? words_for_step : words_for_action)(then, record));
    if (record->step.address)
        event->variable = symbols_variable(then, record->step.address, record->step.size);
    /* "Destroyed" says more than the kind of such a step does. */
    if (event->evidence && (record->step.kind == STEP_SIGNAL || record->step.kind == STEP_CALL))
        event->action = words_for_evidence(event->evidence->role, event->variable);
}

static const char *action_of(const struct explanation *explanation, const struct event *event)
{
    const struct thread_history *thread = history_thread(explanation->history, event->thread);
    switch (event->kind) {
    case EVENT_OUTPUT:
        return intern_and_free(g_strdup_printf("prints “%s”", event->text));
    case EVENT_DELAY:
        return intern_and_free(g_strdup_printf("goes on after %s without a CPU",
                                               format_duration(thread->longest_delay_ns).text));
    case EVENT_GIVE_UP:
        return "gives up waiting";
    case EVENT_END:
        return words_for_standing(explanation->facts, event->thread);
    default:
        g_assert(event->evidence);
        return words_for_evidence(event->evidence->role, event->variable);
    }
}

/* Of what is no step of the run, by the names that things have at its end. */
static void name_other(const struct explanation *explanation, struct event *event)
{
    const struct run_result *facts = explanation->facts;
    const struct evidence *evidence = event->evidence;
    const struct step *step = &event->record.step;
    if (event->kind == EVENT_STEP) {
        name_step(event, facts);
        return;
    }
    if (evidence && evidence->address)
        event->variable = symbols_variable(facts, evidence->address, evidence->size);
    else if (step->address)
        event->variable = symbols_variable(facts, step->address, 0);
    if (event->kind == EVENT_GIVE_UP)
        event->text = words_for_wait(facts, &explanation->expiry->wait);
    event->action = action_of(explanation, event);
}

struct naming {
    struct explanation *explanation;
    struct playback *playback;
    GHashTable *by_index;
    uint64_t *queues, queued; /* on each CPU, and on all that are shared */
};

static void count_queued(struct naming *naming, const struct trace_event *event)
{
    struct explanation *explanation = naming->explanation;
    const struct history *history = explanation->history;
    uint64_t order = naming->playback->now.order;
    if (event->cpu >= explanation->facts->cpu_count || order >= history->end.order ||
        explanation->facts->cpus[event->cpu].process != NO_PROCESS)
        return;
    naming->queued += event->value - naming->queues[event->cpu];
    naming->queues[event->cpu] = event->value;
    explanation->queued_max =
        MAX(order <= history->begin.order ? 0 : explanation->queued_max, naming->queued);
}

static void observe(void *self, const struct trace_event *traced)
{
    struct naming *naming = self;
    const struct step_record *record = playback_follow(naming->playback, traced);
    if (traced->kind == TRACE_RUN_QUEUE)
        count_queued(naming, traced);
    struct event *event =
        record ? g_hash_table_lookup(naming->by_index, GSIZE_TO_POINTER(record->index)) : NULL;
    if (!event)
        return;
    if (event->stack.count == 0)
        event->stack = symbols_unwind(naming->playback->facts, event->thread, &traced->stack);
    name_step(event, naming->playback->facts);
}

void wording_name_events(struct explanation *explanation, const struct view_run *run)
{
    g_autoptr(playback_t) playback = playback_new(explanation->facts);
    g_autoptr(GHashTable) by_index = g_hash_table_new(NULL, NULL);
    g_autofree uint64_t *queues = g_new0(uint64_t, explanation->facts->cpu_count + 1);
    for (guint i = 0; i < explanation->mentioned->len; i++) {
        struct event *event = explanation->mentioned->pdata[i];
        g_hash_table_insert(by_index, GSIZE_TO_POINTER(event->record.index), event);
    }
    struct naming naming = {explanation, playback, by_index, queues, 0};
    run->repeat(run->self, &(struct observer){&naming, observe});
    for (guint i = 0; i < explanation->mentioned->len; i++) {
        struct event *event = explanation->mentioned->pdata[i];
        if (!event->action)
            name_other(explanation, event);
        event->place = words_for_place(explanation->facts, event->thread, &event->stack);
    }
}

const char *explanation_thread(const struct explanation *explanation, uint32_t thread)
{
    const struct run_result *facts = explanation->facts;
    const char *full = words_for_thread_in_case(facts, thread);
    for (uint32_t i = 0; i < explanation->event_count; i++)
        if (facts->threads[explanation->events[i]->thread].process !=
            facts->threads[thread].process)
            return full;
    return g_str_has_suffix(full, facts->threads[thread].name) ? facts->threads[thread].name : full;
}

const char *explanation_remark(const struct explanation *explanation, const struct event *event)
{
    if (event->kind == EVENT_GIVE_UP)
        return event->text;
    if (event->evidence && event->weight == WEIGHT_FAILURE)
        return verdict_name(explanation->facts->verdict);
    return remarks[event->remark];
}

const char *explanation_sentence(const struct explanation *explanation, const struct event *event)
{
    GString *text = g_string_new(event->action);
    EDGES_FOR_EACH (edge, explanation) {
        if (edge->kind == CAUSAL_AWAITS && edge->from == event)
            g_string_append_printf(text, event->kind == EVENT_GIVE_UP ? " for %s" : ", awaiting %s",
                                   explanation_thread(explanation, edge->to_thread));
        else if (edge->kind != CAUSAL_AWAITS && edge->kind != CAUSAL_NEXT && edge->to == event)
            g_string_append_printf(text, edge->kind == CAUSAL_SAW ? ", from %c" : ", after %c",
                                   edge->from->letter);
    }
    if (explanation_remark(explanation, event))
        g_string_append_printf(text, ": %s", explanation_remark(explanation, event));
    if (event->record.span)
        g_string_append_printf(text, " (during %s)", event->record.span);
    if (event->is_parting)
        g_string_append(text, " (the runs part here)");
    return intern_and_free(g_string_free(text, FALSE));
}
