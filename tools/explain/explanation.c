#include "explain/rules.h"

#include "explain/waits.h"

#include <stdlib.h>

/* What fits on one screen. */
enum { EVENTS_USUAL = 12 };

struct event *explanation_mention(struct explanation *explanation, struct event event)
{
    struct event *kept = g_memdup2(&event, sizeof event);
    g_ptr_array_add(explanation->mentioned, kept);
    return kept;
}

struct event *explanation_step(struct explanation *explanation, const struct step_record *record)
{
    if (!record || !record->index)
        return NULL;
    for (guint i = 0; i < explanation->mentioned->len; i++) {
        struct event *event = explanation->mentioned->pdata[i];
        if (event->record.index == record->index)
            return event;
    }
    return explanation_mention(explanation,
                               (struct event){.at = record->at,
                                              .thread = record->step.thread,
                                              .record = *record,
                                              .remark = record->stale ? REMARK_OLD_VALUE : 0});
}

struct event *explanation_add(struct explanation *explanation, struct event *event,
                              enum weight weight)
{
    if (!event)
        return NULL;
    if (!event->letter) {
        const struct history *history = explanation->history;
        if (explanation->event_count >= explanation->event_limit ||
            !explanation->shown[event->thread] || event->at.order < history->begin.order ||
            event->at.order > history->end.order - (event->kind == EVENT_STEP))
            return NULL;
        event->letter = (char)('A' + explanation->event_count);
        explanation->events[explanation->event_count++] = event;
    }
    event->weight = MAX(event->weight, weight);
    return event;
}

const struct event *explanation_find(const struct explanation *explanation, uint64_t index)
{
    for (uint32_t i = 0; index && i < explanation->event_count; i++)
        if (explanation->events[i]->record.index == index)
            return explanation->events[i];
    return NULL;
}

const struct causal_edge *explanation_edge_to(const struct explanation *explanation,
                                              const struct event *event, enum causal_kind kind)
{
    EDGES_FOR_EACH (edge, explanation)
        if (edge->kind == kind && edge->to == event)
            return edge;
    return NULL;
}

const struct causal_edge *explanation_edge_from(const struct explanation *explanation,
                                                const struct event *event, enum causal_kind kind)
{
    EDGES_FOR_EACH (edge, explanation)
        if (edge->kind == kind && edge->from == event)
            return edge;
    return NULL;
}

/* A failure that the guest reports itself often follows from one of its own time limits. Of those
 * that ran out, one whose awaited thread was starved says most, and otherwise the first. */
static const struct expired_wait *blamed_expiry(const struct run_result *facts, uint32_t culprit)
{
    if (facts->verdict != VERDICT_RUNTIME_ERROR && facts->verdict != VERDICT_EXIT_STATUS &&
        facts->verdict != VERDICT_ASSERTION && facts->verdict != VERDICT_WRONG_RESULT)
        return NULL;
    const struct expired_wait *best = NULL;
    for (uint32_t i = 0; culprit != NO_THREAD && i < facts->expired_wait_count; i++) {
        const struct expired_wait *wait = &facts->expired_waits[i];
        if (!wait->wait.what || wait->wait.address_count == 0 ||
            facts->threads[wait->thread].process != facts->threads[culprit].process)
            continue;
        if (!best || (wait->wait.cause == DELAY_STARVED && best->wait.cause != DELAY_STARVED))
            best = wait;
    }
    return best;
}

static void set_history(struct explanation *explanation, struct history *history)
{
    g_clear_pointer(&explanation->history, history_free);
    explanation->history = history;
    explanation->facts = history->facts;
    explanation->culprit = waits_culprit(history->facts);
    explanation->expiry = blamed_expiry(history->facts, explanation->culprit);
}

/* Takes the history again if what matters lies too far back. */
static void reach_back(struct explanation *explanation, const struct view_run *run)
{
    const struct history *history = explanation->history;
    if (explanation->culprit == NO_THREAD || history->ended || history->oldest <= 1 ||
        history->newest - history->oldest < HISTORY_STEPS - 1)
        return;
    uint64_t focus = explanation->expiry
                         ? explanation->expiry->step_index
                         : history_thread(history, explanation->culprit)->last.index;
    if (!explanation->expiry && facts_leading_evidence(history->facts) > 0)
        focus = history->facts->evidence[facts_leading_evidence(history->facts)].step_index;
    bool lacks = focus && focus < history->oldest + HISTORY_STEPS / 4;
    uint64_t last_step = lacks ? focus + HISTORY_STEPS / 4 : 0;
    uint64_t kept[HISTORY_KEPT + 1] = {0};
    int count = 0;
    for (; history->kept[count].index && count < HISTORY_KEPT - EVIDENCE_MAX; count++)
        kept[count] = history->kept[count].index;
    for (uint32_t i = 0; i < history->facts->evidence_count; i++) {
        kept[count] = history->facts->evidence[i].step_index;
        lacks |= kept[count] && kept[count] < history->oldest;
        count += kept[count] != 0;
    }
    if (lacks)
        set_history(explanation, history_take(run, &history->window, last_step, kept));
}

struct explanation *explanation_begin(const struct view_run *run, const struct view_window *window,
                                      const uint64_t *kept, struct problem *problem)
{
    struct explanation *explanation = g_new(struct explanation, 1);
    *explanation = (struct explanation){
        .event_limit = EVENTS_USUAL,
        .edges = g_array_sized_new(FALSE, FALSE, sizeof(struct causal_edge), EVENTS_MAX),
        .findings = g_array_new(FALSE, FALSE, sizeof(struct run_finding)),
        .mentioned = g_ptr_array_new_with_free_func(g_free),
    };
    set_history(explanation, history_take(run, window, 0, kept));
    explanation->shown = window_threads(window, explanation->facts, problem);
    if (!explanation->shown) {
        explanation_free(explanation);
        return NULL;
    }
    reach_back(explanation, run);
    if (explanation->culprit != NO_THREAD && !explanation->history->ended) {
        flows_find_origins(explanation);
        flows_guess_cause(explanation);
    }
    return explanation;
}

/* Within one instant, lines and waits were found from the last to the first. */
static int in_order_of_run(const void *left, const void *right)
{
    const struct event *a = *(struct event *const *)left;
    const struct event *b = *(struct event *const *)right;
    if (a->at.order != b->at.order)
        return a->at.order < b->at.order ? -1 : 1;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : b->letter - a->letter;
}

static void add_awaited(struct explanation *explanation, const struct event *waiter)
{
    uint32_t awaited = waiter->kind == EVENT_GIVE_UP
                           ? explanation->expiry->wait.awaited
                           : waits_for(explanation->facts, waiter->thread);
    bool is_starved = explanation->facts->threads[waiter->thread].state == THREAD_STARVED;
    if (awaited == NO_THREAD || (waiter->kind == EVENT_END && is_starved))
        return;
    struct causal_edge edge = {CAUSAL_AWAITS, waiter, NULL, awaited};
    for (uint32_t i = 0; waiter->kind == EVENT_END && i < explanation->event_count; i++) {
        const struct event *other = explanation->events[i];
        if (other->thread == awaited &&
            (other->kind == EVENT_END || other->record.step.kind == STEP_EXIT))
            edge.to = other;
    }
    g_array_append_val(explanation->edges, edge);
}

/* The edges that need no rule. */
static void connect_events(struct explanation *explanation)
{
    for (uint32_t i = 0; i < explanation->event_count; i++) {
        const struct event *event = explanation->events[i];
        uint32_t previous = i;
        while (previous > 0 && explanation->events[previous - 1]->thread != event->thread)
            previous--;
        if (previous > 0)
            rules_add_edge(explanation, CAUSAL_NEXT, explanation->events[previous - 1], event);
        const struct event *source = explanation_find(explanation, event->record.source);
        const struct causal_edge *clash = explanation_edge_to(explanation, event, CAUSAL_CONFLICT);
        if (!clash || clash->from != source)
            rules_add_edge(explanation, CAUSAL_SAW, source, event);
        if (event->kind == EVENT_END || event->kind == EVENT_GIVE_UP)
            add_awaited(explanation, event);
    }
}

void explanation_finish(struct explanation *explanation, const struct view_run *run)
{
    rules_choose_events(explanation);
    if (explanation->culprit != NO_THREAD && !explanation->history->ended)
        hand_offs_find(explanation);
    qsort(explanation->events, explanation->event_count, sizeof(struct event *), in_order_of_run);
    for (uint32_t i = 0; i < explanation->event_count; i++)
        explanation->events[i]->letter = (char)('A' + i);
    connect_events(explanation);
    wording_name_events(explanation, run);
    findings_state(explanation);
}

struct explanation *explanation_new(const struct view_run *run, const struct view_window *window,
                                    struct problem *problem)
{
    struct explanation *explanation = explanation_begin(run, window, NULL, problem);
    if (explanation)
        explanation_finish(explanation, run);
    return explanation;
}

void explanation_free(struct explanation *explanation)
{
    g_ptr_array_unref(explanation->mentioned);
    g_array_unref(explanation->findings);
    g_array_unref(explanation->edges);
    history_free(explanation->history);
    g_free(explanation->shown);
    g_free(explanation);
}
