/* An explanation's sentences. Each states what was measured in the run, and no guess. */
#include "explain/rules.h"

#include "explain/waits.h"
#include "explain/words.h"
#include "support/lettering.h"
#include "support/values.h"
#include "symbols/image.h"
#include "symbols/symbols.h"

/* A wait for a CPU is worth a sentence from a tenth of the time shown, unless it is as short as any
 * wake-up. The CPUs are overloaded from two threads for each. */
enum { STARVED_MIN_NS = 1000000, STARVED_SHARE_DIVISOR = 10, OVERLOAD_MIN = 2 };

#define FORMAT(...) intern_and_free(g_strdup_printf(__VA_ARGS__))

static bool state(struct explanation *explanation, enum finding_kind kind, const char *text)
{
    struct run_finding finding = {kind, text};
    g_array_append_val(explanation->findings, finding);
    return true;
}

/* "bob loads counter = 0 (C)" */
static const char *clause(const struct explanation *explanation, const struct event *event)
{
    return FORMAT("%s %s (%c)", explanation_thread(explanation, event->thread), event->action,
                  event->letter);
}

static void find_last_words(struct explanation *explanation)
{
    for (uint32_t i = explanation->event_count; i-- > 0;) {
        if (explanation->events[i]->kind == EVENT_OUTPUT) {
            state(explanation, FINDING_LAST_WORDS,
                  FORMAT("It %s.", explanation->events[i]->action));
            return;
        }
    }
}

static void find_conflict(struct explanation *explanation)
{
    const struct causal_edge *latest = NULL;
    EDGES_FOR_EACH (edge, explanation)
        if ((edge->kind == CAUSAL_CONFLICT || edge->kind == CAUSAL_MISSED) &&
            (!latest || edge->to->letter > latest->to->letter))
            latest = edge;
    if (!latest)
        return;
    bool missed = latest->kind == CAUSAL_MISSED;
    int64_t gap_ns = latest->to->at.time_ns - latest->from->at.time_ns;
    bool is_timed = facts_time_matters(explanation->facts->physical, gap_ns,
                                       latest->to->at.step - latest->from->at.step);
    const char *ending = missed ? ", without having seen that write"
                         : explanation->cause.kind == CAUSE_RACE ? ", and nothing orders the two"
                                                                 : "";
    state(explanation, missed ? FINDING_MISSED_WRITE : FINDING_CONFLICT,
          FORMAT("%s %s%safter %s%s.", clause(explanation, latest->to),
                 is_timed ? format_duration(gap_ns).text : "", is_timed ? " " : "",
                 clause(explanation, latest->from), ending));
}

static void find_stale_check(struct explanation *explanation)
{
    EDGES_FOR_EACH (edge, explanation)
        if (edge->kind == CAUSAL_OUTDATED)
            state(explanation, FINDING_STALE_CHECK,
                  FORMAT("%s, but %s before %s has acted on that (%c).",
                         clause(explanation, edge->from), clause(explanation, edge->to),
                         explanation_thread(explanation, edge->from->thread),
                         explanation->stale_act->letter));
}

static void find_expiry(struct explanation *explanation)
{
    const struct expired_wait *expiry = explanation->expiry;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s gave up after waiting %s",
                    explanation_thread(explanation, expiry->thread),
                    format_duration(expiry->time_ns - expiry->wait.since_ns).text);
    if (expiry->wait.awaited != NO_THREAD)
        g_string_append_printf(text, " for %s, which was %s",
                               explanation_thread(explanation, expiry->wait.awaited),
                               words_for_delay[expiry->wait.cause]);
    if (expiry->wait.cause == DELAY_STARVED)
        g_string_append_printf(text, " for %s", format_duration(expiry->awaited_starved_ns).text);
    state(explanation, FINDING_GAVE_UP, FORMAT("%s.", text->str));
    for (uint32_t i = 0; i < explanation->event_count; i++)
        if (explanation->events[i]->remark == REMARK_UNHEARD)
            state(explanation, FINDING_UNHEARD,
                  FORMAT("It then %s (%c), which no other thread ever reads.",
                         explanation->events[i]->action, explanation->events[i]->letter));
}

static bool find_cycle(struct explanation *explanation)
{
    g_autoptr(GArray) cycle = waits_cycle(explanation->facts);
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t i = explanation->event_count; i-- > 0;) {
        const struct event *event = explanation->events[i];
        if (event->kind == EVENT_END && threads_include(cycle, event->thread))
            g_string_append_printf(
                text, " %s %s, and so for %s.", explanation_thread(explanation, event->thread),
                event->action,
                explanation_thread(explanation, waits_for(explanation->facts, event->thread)));
    }
    return text->len > 0 && state(explanation, FINDING_CYCLE, g_intern_string(text->str + 1));
}

static void find_stuck(struct explanation *explanation)
{
    const struct run_result *facts = explanation->facts;
    uint32_t culprit = explanation->culprit;
    const struct thread_info *thread = &facts->threads[culprit];
    if (!thread->wait.what || thread->stack.count == 0)
        return;
    uint32_t waiters = 0;
    for (uint32_t i = 0; i < facts->thread_count; i++)
        waiters += waits_for(facts, i) == culprit;
    g_autoptr(GString) text = g_string_new(NULL);
    if (waiters > 1)
        g_string_printf(text, "%s threads wait for ", format_count(waiters).text);
    g_string_append_printf(text, "%s%s is still in %s", explanation_thread(explanation, culprit),
                           waiters > 1 ? ", which" : "",
                           words_for_place(facts, culprit, &thread->stack));
    uint32_t awaited = waits_for(facts, culprit);
    if (thread->state == THREAD_STARVED)
        g_string_append(text, " and has no CPU");
    else if (awaited != NO_THREAD && facts->threads[awaited].state == THREAD_ENDED)
        g_string_append_printf(text, ", waiting for %s, which has ended",
                               explanation_thread(explanation, awaited));
    else if (awaited != NO_THREAD)
        g_string_append_printf(text, ", waiting for %s, which is %s",
                               explanation_thread(explanation, awaited),
                               words_for_delay[thread->wait.cause]);
    state(explanation, FINDING_STUCK, FORMAT("%s.", text->str));
}

/* Whether the time along the chain went on waiting for a CPU before seeing a write. */
static bool find_slow_hand_offs(struct explanation *explanation)
{
    int64_t sum_ns = 0;
    uint32_t count = 0;
    EDGES_FOR_EACH (edge, explanation) {
        if (edge->kind != CAUSAL_SAW || edge->from->thread == edge->to->thread)
            continue;
        int64_t gap_ns = edge->to->at.time_ns - edge->from->at.time_ns;
        int64_t starved_ns = 0;
        for (const struct step_record *record = &edge->to->record;
             record && record->index > edge->from->record.index;
             record = history_own_before(explanation->history, edge->to->thread, record->index))
            starved_ns += record->starved_ns;
        if (starved_ns > gap_ns / 2) {
            sum_ns += gap_ns;
            count++;
        }
    }
    return count >= 2 &&
           state(explanation, FINDING_SLOW_HAND_OFFS,
                 FORMAT("There is progress, but the last %u hand-offs took %s each on average: "
                        "whoever's turn it is has to wait for a CPU first.",
                        count, format_duration(sum_ns / count).text));
}

/* A delay that has events of its own, or else the longest of any thread on the chain. */
static bool find_starvation(struct explanation *explanation)
{
    const struct history *history = explanation->history;
    uint32_t worst = NO_THREAD;
    int64_t longest_ns = MAX(STARVED_MIN_NS, (history->end.time_ns - history->begin.time_ns) /
                                                 STARVED_SHARE_DIVISOR);
    for (uint32_t i = 0; explanation->facts->physical && i < explanation->event_count; i++) {
        const struct event *event = explanation->events[i];
        const struct thread_history *thread = history_thread(history, event->thread);
        const char *span = thread->before_delay.span;
        if (event->kind == EVENT_DELAY)
            return state(explanation, FINDING_STARVED,
                         FORMAT("%s%s was ready to run, but went %s without a CPU (%c to %c).",
                                span ? FORMAT("During %s, ", span) : "",
                                explanation_thread(explanation, event->thread),
                                format_duration(thread->longest_delay_ns).text,
                                explanation_find(explanation, thread->before_delay.index)->letter,
                                event->letter));
        int64_t length_ns = MAX(thread->longest_delay_ns, thread->last_delay_ns);
        if (event->weight != WEIGHT_CONTEXT && length_ns > longest_ns) {
            worst = event->thread;
            longest_ns = length_ns;
        }
    }
    return worst != NO_THREAD &&
           state(explanation, FINDING_STARVED,
                 FORMAT("%s was ready to run, but went %s without a CPU.",
                        explanation_thread(explanation, worst), format_duration(longest_ns).text));
}

static void find_overload(struct explanation *explanation)
{
    const struct run_result *facts = explanation->facts;
    uint32_t cpus = facts_shared_cpus(facts);
    if (cpus == 0 || explanation->queued_max < (uint64_t)OVERLOAD_MIN * cpus)
        return;
    double running = 0;
    double spinning = 0;
    for (uint32_t i = 0; i < facts->thread_count; i++) {
        running += (double)facts->threads[i].time_in_ns[THREAD_RUNNING];
        spinning += (double)facts->threads[i].time_in_ns[THREAD_SPINNING];
    }
    const char *ending = "";
    if (facts->load_threads)
        ending = FORMAT(", with a background load of %s", format_count(facts->load_threads).text);
    else if (spinning > running)
        ending = FORMAT(", and %s of the run's CPU time goes on spinning",
                        lettering_share(spinning / (running + spinning)).text);
    state(explanation, FINDING_OVERLOAD,
          FORMAT("Up to %s threads compete for %s%s.", format_count(explanation->queued_max).text,
                 words_for_cpus(facts), ending));
}

/* How many threads run the same code as this step's, if none of them ever took this step. */
static uint32_t peers_without(const struct history *history, const struct step *step)
{
    const struct run_result *facts = history->facts;
    const struct process_info *home = &facts->processes[facts->threads[step->thread].process];
    if (history->oldest > 1 || history->last_step)
        return 0;
    g_autofree bool *is_peer = g_new0(bool, facts->thread_count);
    uint32_t peers = 0;
    for (uint32_t i = 0; i < facts->thread_count; i++) {
        is_peer[i] = i != step->thread &&
                     facts->processes[facts->threads[i].process].image_path == home->image_path &&
                     words_for_kind(facts, i) == words_for_kind(facts, step->thread);
        peers += is_peer[i];
    }
    const struct module_info *module = run_module_at(facts, step->pc);
    HISTORY_ON_FROM (record, history, 0) {
        const struct module_info *other =
            is_peer[record->step.thread] ? run_module_at(facts, record->step.pc) : NULL;
        if (!module || (other && record->step.pc - other->base == step->pc - module->base))
            return 0;
    }
    return peers;
}

static void find_origin(struct explanation *explanation)
{
    const struct event *read = explanation->origins[0].value.read;
    const struct event *write = explanation->origins[0].value.write;
    if (!read || !read->letter || (write && !write->letter))
        return;
    if (!write) {
        state(explanation, FINDING_ORIGIN,
              FORMAT("%s before any thread has written it.", clause(explanation, read)));
        return;
    }
    g_autoptr(GString) text = g_string_new(clause(explanation, read));
    g_string_append_printf(
        text, ". That value comes from %s",
        symbols_at_stack(explanation->facts, write->thread, &write->stack).function);
    if (write->thread != read->thread)
        g_string_append_printf(text, " in %s", explanation_thread(explanation, write->thread));
    if (write->record.span)
        g_string_append_printf(text, ", during %s", write->record.span);
    g_string_append_printf(text, " (%c)", write->letter);
    uint32_t peers = peers_without(explanation->history, &write->record.step);
    if (peers > 1)
        g_string_append_printf(text, ", a path that none of the %u like threads took", peers);
    state(explanation, FINDING_ORIGIN, FORMAT("%s.", text->str));
}

void findings_state(struct explanation *explanation)
{
    enum verdict verdict = explanation->facts->verdict;
    if (verdict == VERDICT_EXIT_STATUS)
        find_last_words(explanation);
    guint before = explanation->findings->len;
    find_conflict(explanation);
    find_stale_check(explanation);
    if (explanation->expiry)
        find_expiry(explanation);
    if (facts_is_hang(explanation->facts) && explanation->culprit != NO_THREAD &&
        !find_cycle(explanation))
        find_stuck(explanation);
    bool starved = explanation->expiry
                       ? explanation->expiry->wait.cause == DELAY_STARVED
                       : (verdict == VERDICT_TIMEOUT && find_slow_hand_offs(explanation)) ||
                             find_starvation(explanation);
    if (explanation->findings->len == before)
        find_origin(explanation);
    if (starved || verdict == VERDICT_TIMEOUT || verdict == VERDICT_PASS)
        find_overload(explanation);
}
