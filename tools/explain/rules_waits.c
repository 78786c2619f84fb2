/* Chooses the events of waits: those that ran out, and those that never end. */
#include "explain/rules.h"

#include "explain/waits.h"

enum { WAITS_MAX = 4 };
/* A wait for a CPU counts when it is longer than a time slice, and a good part of the run. */
enum { DELAY_MIN_NS = 10000000, DELAY_SHARE_DIVISOR = 5 };

static struct event *waiting_event(struct explanation *explanation, struct event event,
                                   const struct wait_info *wait)
{
    for (guint i = 0; i < explanation->mentioned->len; i++) {
        struct event *known = explanation->mentioned->pdata[i];
        if (known->kind == event.kind && known->thread == event.thread)
            return known;
    }
    event.record.step.kind = wait->what ? STEP_WAIT : STEP_CALL;
    event.record.step.address = wait->what && wait->address_count ? wait->addresses[0] : 0;
    return explanation_mention(explanation, event);
}

struct event *rules_end_of(struct explanation *explanation, uint32_t thread)
{
    const struct thread_info *info = &explanation->facts->threads[thread];
    struct event end = {
        .kind = EVENT_END, .at = explanation->history->end, .thread = thread, .stack = info->stack};
    return waiting_event(explanation, end, &info->wait);
}

struct event *rules_giving_up(struct explanation *explanation)
{
    const struct expired_wait *expiry = explanation->expiry;
    const struct step_record *last = history_before(explanation->history, expiry->step_index + 1);
    if (!last)
        return NULL;
    struct event event = {
        .kind = EVENT_GIVE_UP, .at = last->at, .thread = expiry->thread, .stack = expiry->stack};
    event.at.time_ns = MAX(expiry->time_ns, last->at.time_ns);
    return waiting_event(explanation, event, &expiry->wait);
}

static bool is_open_write(const struct history *history, const struct step_record *record)
{
    return step_writes(record->step.kind) && !history_is_on_own_stack(history, record);
}

/* The waiter's write just before the wait, if the awaited thread has to do with that variable. */
static const struct step_record *find_request(const struct history *history,
                                              const struct expired_wait *expiry)
{
    const struct step_record *request =
        history_own_before(history, expiry->thread, expiry->step_index + 1);
    for (int steps = 0; request;
         request = history_own_before(history, expiry->thread, request->index)) {
        if (request->at.time_ns > expiry->wait.since_ns)
            continue;
        if (++steps > CHECK_STEPS_MAX)
            return NULL;
        if (is_open_write(history, request))
            break;
    }
    HISTORY_ON_FROM (record, history, 0)
        if (request && record->step.thread == expiry->wait.awaited &&
            record_touches(record, request->step.address))
            return request;
    return NULL;
}

static void add_late_answer(struct explanation *explanation, const struct step_record *request)
{
    const struct expired_wait *expiry = explanation->expiry;
    HISTORY_ON_FROM (record, explanation->history, request->index) {
        if (record->step.thread != expiry->wait.awaited)
            continue;
        if (record_news(record) == request->index)
            rules_add_step(explanation, record, REMARK_NONE);
        if (step_writes(record->step.kind) && record_touches(record, expiry->wait.addresses[0]) &&
            record->index > expiry->step_index) {
            rules_add_step(explanation, record, REMARK_LATE_ANSWER);
            return;
        }
    }
}

/* How the waiter records that it gave up, and whether any other thread hears of that. */
static void add_reaction(struct explanation *explanation)
{
    const struct history *history = explanation->history;
    const struct step_record *write = NULL;
    uint64_t steps = 0;
    HISTORY_ON_FROM (record, history, explanation->expiry->step_index) {
        bool is_own = record->step.thread == explanation->expiry->thread;
        if (write && !is_own && record_touches(record, write->step.address)) {
            rules_add_step(explanation, write, REMARK_NONE);
            rules_add_step(explanation, record, REMARK_NONE);
            return;
        }
        if (write || !is_own)
            continue;
        if (steps++ > CHECK_STEPS_MAX || explanation_find(explanation, record->index))
            return;
        write = is_open_write(history, record) ? record : NULL;
    }
    rules_add_step(explanation, write, history->last_step ? REMARK_NONE : REMARK_UNHEARD);
}

void rules_add_expiry(struct explanation *explanation)
{
    if (!explanation_add(explanation, rules_giving_up(explanation), WEIGHT_FAILURE))
        return;
    const struct step_record *request = find_request(explanation->history, explanation->expiry);
    if (rules_add_step(explanation, request, REMARK_REQUEST))
        add_late_answer(explanation, request);
    if (explanation->expiry->wait.cause != DELAY_STARVED)
        add_reaction(explanation);
}

static void add_last_change(struct explanation *explanation, uint32_t thread, uintptr_t address)
{
    const struct step_record *change =
        history_last_write(explanation->history, address, HISTORY_END);
    while (change && change->step.thread == thread &&
           (change->step.kind == STEP_LOCK || change->step.kind == STEP_WAIT))
        change = history_last_write(explanation->history, address, change->index);
    if (change)
        rules_add_step(explanation, change,
                       change->step.kind == STEP_LOCK     ? REMARK_NONE
                       : change->step.kind == STEP_SIGNAL ? REMARK_LAST_SIGNAL
                                                          : REMARK_LAST_CHANGE);
}

void rules_add_waits(struct explanation *explanation)
{
    const struct run_result *facts = explanation->facts;
    g_autoptr(GArray) cycle = waits_cycle(facts);
    uint32_t thread = explanation->culprit;
    for (int count = 0; count < WAITS_MAX && thread != NO_THREAD; count++) {
        const struct thread_info *info = &facts->threads[thread];
        if (info->state == THREAD_ENDED) {
            rules_add_step(explanation, &history_thread(explanation->history, thread)->last,
                           REMARK_NONE);
            break;
        }
        bool fails = count == 0 || threads_include(cycle, thread);
        explanation_add(explanation, rules_end_of(explanation, thread),
                        fails ? WEIGHT_FAILURE : WEIGHT_CHAIN);
        if (!info->wait.what || info->state == THREAD_STARVED)
            break;
        if (info->wait.address_count && facts->verdict != VERDICT_TIMEOUT)
            add_last_change(explanation, thread, info->wait.addresses[0]);
        thread = waits_for(facts, thread);
    }
    /* These come on top: they say where the program stands, and not why. */
    g_autoptr(GArray) leading = waits_leading_threads(facts);
    explanation->event_limit += leading->len - 1;
    for (guint i = 0; i < leading->len; i++)
        explanation_add(explanation, rules_end_of(explanation, g_array_index(leading, uint32_t, i)),
                        WEIGHT_CONTEXT);
}

bool rules_add_delay(struct explanation *explanation)
{
    const struct run_result *facts = explanation->facts;
    const struct thread_history *worst = NULL;
    int64_t least_ns = MAX(DELAY_MIN_NS, facts->virtual_ns / DELAY_SHARE_DIVISOR);
    for (uint32_t i = 0; facts->physical && i < facts->thread_count; i++) {
        const struct thread_history *thread = history_thread(explanation->history, i);
        if (thread->longest_delay_ns > least_ns &&
            facts_same_case(facts, i, explanation->culprit) &&
            (!worst || thread->costly_delay_ns > worst->costly_delay_ns))
            worst = thread;
    }
    if (!worst || !rules_add_step(explanation, &worst->before_delay, REMARK_NONE))
        return false;
    struct event event = {
        .kind = EVENT_DELAY, .at = worst->after_delay, .thread = worst->before_delay.step.thread};
    explanation_add(explanation, explanation_mention(explanation, event), WEIGHT_CHAIN);
    return true;
}
