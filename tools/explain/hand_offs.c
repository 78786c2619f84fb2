/* What passed between the two steps of a cause, and which barriers are missing on that path. */
#include "explain/rules.h"

#include "search/replay/arrivals.h"

#include <string.h>

enum { TRAIL_LENGTH = 3 };

/* The synchronising steps by which news of `first` spreads before the step `end`. Fills in `heard`:
 * by thread, the step at which it first knew. Gives the last such step of `receiver`, or NULL. */
static const struct step_record *spread_news(const struct history *history,
                                             const struct step_record *first, uint64_t end,
                                             uint32_t receiver, GHashTable *heard)
{
    const struct step_record *receipt = NULL;
    tally_set(heard, first->step.thread, first->index);
    HISTORY_ON_FROM (record, history, first->index) {
        if (record->index >= end)
            break;
        const struct step_record *sent = history_at(history, record->source);
        uint64_t knew = sent ? tally_get(heard, sent->step.thread) : 0;
        if (!knew || knew > sent->index || sent->step.thread == record->step.thread ||
            is_plain(&record->step))
            continue;
        if (!tally_get(heard, record->step.thread))
            tally_set(heard, record->step.thread, record->index);
        if (record->step.thread == receiver)
            receipt = record;
    }
    return receipt;
}

/* They are found from the last to the first. */
static void prepend(struct explanation *explanation, struct flow flow)
{
    memmove(explanation->hand_offs + 1, explanation->hand_offs,
            explanation->hand_off_count++ * sizeof flow);
    explanation->hand_offs[0] = flow;
}

static void link_pair(struct explanation *explanation, const struct step_record *first,
                      const struct event *second)
{
    const struct history *history = explanation->history;
    g_autoptr(GHashTable) heard = tally_new();
    spread_news(history, first, second->at.step, NO_THREAD, heard);
    for (uint32_t thread = second->thread; thread != first->step.thread &&
                                           tally_get(heard, thread) &&
                                           explanation->hand_off_count < HAND_OFFS_MAX;) {
        const struct step_record *received = history_at(history, tally_get(heard, thread));
        const struct step_record *sent = history_at(history, received->source);
        prepend(explanation, (struct flow){explanation_step(explanation, sent),
                                           explanation_step(explanation, received)});
        thread = sent->step.thread;
    }
}

static bool orders(const struct step *step, enum step_order side)
{
    if (step->kind < STEP_LOAD || step->kind > STEP_FENCE)
        return !is_plain(step); /* a lock, a signal, a join or the like */
    return step->order == side || step->order >= ORDER_ACQ_REL ||
           (side == ORDER_ACQUIRE && step->order == ORDER_CONSUME);
}

/* The hand-off's own access is `before` on the releasing side, and `after` on the acquiring one. */
static void check_barrier(struct explanation *explanation, enum step_order side,
                          const struct step_record *after, const struct step_record *before)
{
    if (!after || orders(side == ORDER_RELEASE ? &before->step : &after->step, side))
        return;
    HISTORY_ON_FROM (record, explanation->history, after->index) {
        if (record->index >= before->index)
            break;
        if (record->step.thread == before->step.thread && record->step.kind == STEP_FENCE &&
            orders(&record->step, side))
            return;
    }
    explanation->barriers[explanation->barrier_count++] = (struct missing_barrier){
        side, explanation_step(explanation, after), explanation_step(explanation, before)};
}

/* Gives the sending step of the last hand-off to `use`, or NULL if there is none. */
static const struct step_record *check_last_hand_off(struct explanation *explanation,
                                                     const struct step_record *write,
                                                     const struct step_record *use)
{
    const struct history *history = explanation->history;
    g_autoptr(GHashTable) heard = tally_new();
    const struct step_record *receipt =
        spread_news(history, write, use->index, use->step.thread, heard);
    if (!receipt)
        return NULL;
    const struct step_record *sent = history_at(history, receipt->source);

    /* The barriers must also cover whatever else the receiver takes from the sender. */
    uint64_t last_published = tally_get(heard, sent->step.thread);
    const struct step_record *first_use = use;
    for (const struct step_record *record = use;
         (record = history_own_before(history, use->step.thread, record->index)) &&
         record->index > receipt->index;) {
        bool takes =
            record->other == sent->step.thread && record->source && record->source < sent->index;
        if (takes)
            last_published = MAX(last_published, record->source);
        if (takes || record->step.kind == STEP_CACHE)
            first_use = record;
    }
    if (last_published < sent->index)
        check_barrier(explanation, ORDER_RELEASE, history_at(history, last_published), sent);
    check_barrier(explanation, ORDER_ACQUIRE, receipt, first_use);
    return sent;
}

/* Checks the last hand-off between the write and the read, then the one before, and so on. */
static void find_missing_barriers(struct explanation *explanation, const struct step_record *write,
                                  const struct step_record *use)
{
    for (int i = 0; i < HAND_OFFS_MAX && use && use->step.thread != write->step.thread &&
                    explanation->barrier_count == 0;
         i++)
        use = check_last_hand_off(explanation, write, use);
}

/* With no value to follow, what another thread last complained of, or what last passed. */
static void find_last_contact(struct explanation *explanation)
{
    const struct history *history = explanation->history;
    const struct printed_line *line = NULL;
    for (uint32_t i = 0; i < explanation->origin_count; i++)
        if (explanation->origins[i].value.write)
            return;
    bool is_raised = facts_leading_evidence(explanation->facts) > 0;
    for (uint64_t age = 0;
         !is_raised && !explanation->complaint && (line = history_line(history, age)); age++)
        if (line->is_error && line->thread != explanation->culprit)
            explanation->complaint =
                explanation_step(explanation, history_at(history, line->after));
    if (explanation->complaint)
        return;
    const struct cause *cause = &explanation->cause;
    uint32_t thread = cause->kind == CAUSE_DELAY ? cause->second->thread : explanation->culprit;
    struct flow trail[TRAIL_LENGTH];
    uint32_t count =
        flows_trail(explanation, &history_thread(history, thread)->last, trail, TRAIL_LENGTH);
    for (uint32_t i = 0; i < count; i++)
        prepend(explanation, trail[i]);
}

void hand_offs_find(struct explanation *explanation)
{
    const struct cause *cause = &explanation->cause;
    if (cause->kind == CAUSE_NONE || cause->kind == CAUSE_DELAY) {
        find_last_contact(explanation);
        return;
    }
    if (cause->kind == CAUSE_ORDER || cause->kind == CAUSE_HOLD || !cause->first ||
        !cause->first->record.index || !cause->second)
        return;
    link_pair(explanation, &cause->first->record, cause->second);
    if (cause->kind == CAUSE_STALE_READ)
        find_missing_barriers(explanation, &cause->first->record, &cause->second->record);
}
