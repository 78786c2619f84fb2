#include "shrink/cause.h"

#include "support/problem.h"
#include "symbols/symbols.h"

#include <string.h>

enum { STALE_READS_TRIED_MAX = 8, RANDOM_RUNS = 20, NEAR_STEPS_MAX = 16 };

struct inquiry {
    const struct subject *subject;
    const struct plan *plan;
    struct explanation *explanation;
    struct shrunk_failure failure;
};

/* The run may have ended before the step. */
static struct event *event_of(const struct inquiry *inquiry, const struct step *step)
{
    struct explanation *explanation = inquiry->explanation;
    if (step->thread >= explanation->facts->thread_count)
        return NULL;
    const struct step_record *record = history_find(explanation->history, step);
    struct event untaken = {.thread = step->thread,
                            .record.step = *step,
                            .stack = {.count = step->pc != 0, .pc = {step->pc}}};
    return record ? explanation_step(explanation, record)
                  : explanation_mention(explanation, untaken);
}

/* --- The departures --- */

static bool is_shared(const struct plan *plan, const struct step *step, bool counts_clock)
{
    for (guint i = 0; is_plain(step) && i < plan->interleaved->len; i++)
        if (g_array_index(plan->interleaved, uintptr_t, i) == step->pc)
            return true;
    return !is_plain(step) && step->kind != STEP_FENCE &&
           (step->kind != STEP_CLOCK || counts_clock);
}

static struct event *shared_before(const struct inquiry *inquiry, const struct step *step,
                                   bool counts_clock)
{
    HISTORY_BACK_FROM (record, inquiry->explanation->history, HISTORY_END)
        if (record->step.thread == step->thread && record->step.ordinal < step->ordinal &&
            is_shared(inquiry->plan, &record->step, counts_clock))
            return explanation_step(inquiry->explanation, record);
    return NULL;
}

/* They are found from the last to the first. */
static void prepend(struct inquiry *inquiry, struct departure departure, const struct step *step)
{
    struct shrunk_failure *failure = &inquiry->failure;
    if (failure->departure_count == DEPARTURES_MAX)
        return;
    departure.at = event_of(inquiry, step);
    departure.before = shared_before(inquiry, step, departure.kind == ANSWER_HOLD);
    memmove(failure->departures + 1, failure->departures,
            failure->departure_count++ * sizeof departure);
    failure->departures[0] = departure;
}

static const struct answer *answer_at(const struct plan *plan, guint index)
{
    return &g_array_index(plan->departures, struct answer, index);
}

static void list_departures(struct inquiry *inquiry)
{
    const struct plan *plan = inquiry->plan;
    guint answers = plan->departures->len;
    for (guint turns = plan->turns->len;; turns--) {
        const struct turn *turn =
            turns > 1 ? &g_array_index(plan->turns, struct turn, turns - 2) : NULL;
        while (answers > 0 &&
               (!turn || answer_at(plan, answers - 1)->at > turn->begin + turn->length)) {
            const struct answer *answer = answer_at(plan, --answers);
            if (answer->kind != CHOICE_WORK && answer->kind != CHOICE_WAKE)
                prepend(inquiry,
                        (struct departure){answer->kind, .duration_ns = (int64_t)answer->value},
                        &answer->step);
        }
        if (!turn)
            return;
        if (turn->forced)
            prepend(inquiry, (struct departure){ANSWER_SWITCH, .next_thread = turn[1].thread},
                    &turn->stop);
    }
}

/* --- The experiments. Each gives whether it has found the cause. --- */

static bool is_poll(const struct history *history, const struct step_record *read)
{
    HISTORY_ON_FROM (later, history, read->index)
        if (later->step.thread == read->step.thread && later->step.pc == read->step.pc &&
            later->step.address == read->step.address)
            return true;
    return false;
}

/* A store that goes before an earlier one has not seen it, just as a stale read has not. */
static bool misses_a_write(const struct answer *answer)
{
    return answer->kind == CHOICE_STALE ||
           (answer->kind == CHOICE_STORE_ORDER &&
            (answer->step.kind == STEP_STORE || answer->step.kind == STEP_WRITE));
}

/* A poll that misses a write only puts its thread off, as a forced switch does. */
static bool test_stale_reads(struct inquiry *inquiry, bool counts_polls)
{
    struct explanation *explanation = inquiry->explanation;
    uint32_t tried = 0;
    for (guint i = inquiry->plan->departures->len; i-- > 0 && tried < STALE_READS_TRIED_MAX;) {
        const struct answer *answer = answer_at(inquiry->plan, i);
        const struct step_record *read =
            misses_a_write(answer) ? history_find(explanation->history, &answer->step) : NULL;
        if (!read || (!counts_polls && is_poll(explanation->history, read)))
            continue;
        tried++;
        enum verdict otherwise = VERDICT_PASS;
        if (!shrink_needs_departure(inquiry->subject, inquiry->plan, i, &otherwise))
            continue;
        const struct step_record *write =
            history_last_write(explanation->history, read->step.address, read->index);
        explanation->cause = (struct cause){CAUSE_STALE_READ,
                                            explanation_step(explanation, write),
                                            explanation_step(explanation, read),
                                            true,
                                            otherwise,
                                            DELAY_UNKNOWN};
        return true;
    }
    return false;
}

static bool is_near(const struct event *event, const struct step *step)
{
    const struct step *other = event ? &event->record.step : NULL;
    return other && event->record.index && other->thread == step->thread &&
           other->ordinal - step->ordinal + NEAR_STEPS_MAX <= 2 * (uint64_t)NEAR_STEPS_MAX;
}

/* Where the plainest schedule fails, many a swap makes the run pass only by sending it down
 * another path. One that counts is of a single object, close to the failure or to a value that
 * went into it. */
static bool bears_on_failure(const struct explanation *explanation, const struct swap *swap)
{
    if (swap->otherwise != VERDICT_PASS || !steps_overlap(&swap->first, &swap->second))
        return false;
    const struct step *last =
        &history_thread(explanation->history, explanation->culprit)->last.step;
    for (const struct step *step = &swap->first; step;
         step = step == &swap->first ? &swap->second : NULL) {
        if (step->thread == last->thread && step->ordinal + NEAR_STEPS_MAX >= last->ordinal)
            return true;
        const struct flow *value = &explanation->origins[0].value;
        if (is_near(value->read, step) || is_near(value->write, step))
            return true;
    }
    return false;
}

struct untaken_step {
    const struct run_result *facts;
    struct event *event;
};

static void note_callers(void *self, const struct trace_event *traced)
{
    const struct untaken_step *untaken = self;
    const struct step *step = &untaken->event->record.step;
    if (traced->kind == TRACE_STEP && traced->step.thread == step->thread &&
        traced->step.ordinal == step->ordinal && traced->step.pc == step->pc)
        untaken->event->stack = symbols_unwind(untaken->facts, step->thread, &traced->stack);
}

static bool test_orders(struct inquiry *inquiry)
{
    struct explanation *explanation = inquiry->explanation;
    struct swap swap;
    if (inquiry->plan->physical || !shrink_find_swap(inquiry->subject, inquiry->plan, &swap))
        return false;
    bool counts = plan_cost(inquiry->plan) > 0
                      ? swap.otherwise == VERDICT_PASS || steps_overlap(&swap.first, &swap.second)
                      : bears_on_failure(explanation, &swap);
    struct event *second = counts ? event_of(inquiry, &swap.second) : NULL;
    /* Its callers are then known only in the run that takes it. */
    if (second && !second->record.index)
        shrink_observe_swap(
            inquiry->subject, &swap,
            &(struct observer){&(struct untaken_step){explanation->facts, second}, note_callers});
    if (counts)
        explanation->cause = (struct cause){CAUSE_ORDER,    event_of(inquiry, &swap.first),
                                            second,         true,
                                            swap.otherwise, DELAY_UNKNOWN};
    plan_free(swap.plan);
    return counts;
}

static bool test_holds(struct inquiry *inquiry)
{
    for (guint i = inquiry->plan->departures->len; i-- > 0;) {
        const struct answer *answer = answer_at(inquiry->plan, i);
        enum verdict otherwise = VERDICT_PASS;
        if (answer->kind == ANSWER_HOLD &&
            shrink_needs_departure(inquiry->subject, inquiry->plan, i, &otherwise)) {
            inquiry->explanation->cause =
                (struct cause){CAUSE_HOLD,
                               shared_before(inquiry, &answer->step, true),
                               event_of(inquiry, &answer->step),
                               true,
                               otherwise,
                               DELAY_UNKNOWN};
            return true;
        }
    }
    return false;
}

static void experiment(struct inquiry *inquiry)
{
    const struct plan *plan = inquiry->plan;
    struct cause *guess = &inquiry->explanation->cause;
    if (guess->kind == CAUSE_OLD_CACHE && plan->counts[CHOICE_STALE] > 0)
        *guess = (struct cause){.kind = CAUSE_NONE};
    bool has_switches = plan->counts[ANSWER_SWITCH] > 0;
    bool found = test_stale_reads(inquiry, !has_switches) ||
                 ((has_switches || guess->kind != CAUSE_OLD_CACHE) && test_orders(inquiry)) ||
                 test_stale_reads(inquiry, true);
    if (!found && guess->kind == CAUSE_NONE)
        test_holds(inquiry);
    if (plan->physical || plan_cost(plan) > 0)
        return;
    for (struct shrunk_failure *failure = &inquiry->failure;
         failure->random_runs < RANDOM_RUNS &&
         g_get_monotonic_time() < inquiry->subject->deadline_us;
         failure->random_runs++)
        failure->random_failures +=
            shrink_fails_at_random(inquiry->subject, plan, failure->random_runs);
}

struct shrunk_failure shrink_explain(const struct subject *subject, const struct plan *plan,
                                     const struct view_run *run)
{
    struct problem none; /* only a window can be refused */
    struct explanation *explanation = explanation_begin(run, &(struct view_window){0}, NULL, &none);
    struct inquiry inquiry = {subject, plan, explanation, {.explanation = explanation}};
    list_departures(&inquiry);
    if (explanation->cause.kind != CAUSE_RACE)
        experiment(&inquiry);
    explanation->is_brief = true;
    explanation_finish(explanation, run);
    return inquiry.failure;
}
