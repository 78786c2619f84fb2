/* Finds the pair of steps that decides a verdict, by running the plan with the two swapped. */
#include "engine/engine.h"
#include "search/plain.h"
#include "search/shrink/history.h"

enum { PIVOTS_MAX = 200, STALE_READS_TRIED_MAX = 8 };

static const struct told_step no_step = {.step.thread = NO_THREAD};

struct outcome {
    bool same;
    enum verdict verdict;
    uint64_t detour_steps;
    struct step detour_last;
};

static struct outcome play(const struct subject *subject, const struct plan *plan,
                           const struct detour *detour)
{
    struct player *player = player_new(plan, detour);
    const struct run_result *result = subject->run(subject->self, player_strategy(player), NULL);
    struct outcome outcome = {
        .same = subject->same_failure(subject->self, result),
        .verdict = result->verdict,
    };
    outcome.detour_steps = player_detour_taken(player, &outcome.detour_last);
    player_free(player);
    return outcome;
}

static const struct turn *turn_at(const struct plan *plan, guint index)
{
    return &g_array_index(plan->turns, struct turn, index);
}

static void fill_in(struct told_step *told, const struct trace_event *event)
{
    const struct step *step = &event->step;
    if (told->step.thread == step->thread && told->step.ordinal == step->ordinal &&
        told->step.pc == step->pc)
        *told = (struct told_step){*step, true, event->index, event->value, event->stack};
}

/* --- An order --- */

/* A thread stood still from step `from` to step `to`, and then ran for `length` steps. */
struct gap {
    uint32_t thread;
    uint64_t from, to, length;
    bool forced;
};

static GArray *gaps_of(const struct plan *plan)
{
    GArray *gaps = g_array_new(FALSE, FALSE, sizeof(struct gap));
    GArray *open = g_array_new(FALSE, TRUE, sizeof(struct gap)); /* by thread */
    for (guint i = 0; i < plan->turns->len; i++) {
        const struct turn *turn = turn_at(plan, i);
        g_array_set_size(open, MAX(open->len, turn->thread + 1));
        struct gap *gap = &g_array_index(open, struct gap, turn->thread);
        struct gap closed = {turn->thread, gap->from, turn->begin, turn->length, gap->forced};
        /* The failing turn is cut short, and would go on if it came earlier. */
        if (i + 1 == plan->turns->len)
            closed.length += PLAIN_TURN_MAX;
        g_array_append_val(gaps, closed);
        *gap = (struct gap){.from = turn->begin + turn->length, .forced = turn->forced};
    }
    /* One more than has run, for a thread that was never let start. */
    g_array_set_size(open, open->len + 1);
    for (guint thread = 0; thread < open->len; thread++) {
        const struct gap *gap = &g_array_index(open, struct gap, thread);
        struct gap last = {thread, gap->from, plan->steps, PLAIN_TURN_MAX, gap->forced};
        g_array_append_val(gaps, last);
    }
    g_array_unref(open);
    return gaps;
}

static gint likeliest_first(gconstpointer left, gconstpointer right)
{
    const struct gap *first = left, *second = right;
    if (first->forced != second->forced)
        return second->forced - first->forced;
    return (first->from < second->from) - (first->from > second->from);
}

/* If closing the gap changes the verdict, two bisections find the last step of another thread that
 * must come before the thread goes on, and the thread's own first step that must come after. */
static bool bisect_gap(const struct subject *subject, const struct plan *plan, GArray *trace,
                       const struct gap *gap, bool must_pass, struct cause *cause,
                       struct detour *swap)
{
    struct detour changes = {gap->thread, gap->from, gap->length};
    if (gap->from >= gap->to)
        return false;
    struct outcome changed = play(subject, plan, &changes);
    if (changed.same || (must_pass && changed.verdict != VERDICT_PASS))
        return false;
    for (uint64_t fails = gap->to; fails - changes.after > 1;) {
        struct detour middle = {gap->thread, (changes.after + fails) / 2, gap->length};
        struct outcome outcome = play(subject, plan, &middle);
        *(outcome.same ? &fails : &changes.after) = middle.after;
        changed = outcome.same ? changed : outcome;
    }
    changes.length = changed.detour_steps;
    for (uint64_t fails = 0; changes.length - fails > 1;) {
        struct detour middle = {gap->thread, changes.after, (changes.length + fails) / 2};
        struct outcome outcome = play(subject, plan, &middle);
        *(outcome.same ? &fails : &changes.length) = middle.length;
        changed = outcome.same ? changed : outcome;
    }
    cause->kind = CAUSE_ORDER;
    cause->first.step = g_array_index(trace, struct step, changes.after);
    cause->second.step = changed.detour_last;
    cause->otherwise = changed.verdict;
    *swap = changes;
    return true;
}

static void note_callers(void *self, const struct trace_event *event)
{
    struct told_step *told = self, seen = {.step = told->step};
    if (event->kind == TRACE_STEP)
        fill_in(&seen, event);
    if (seen.taken)
        told->stack = seen.stack;
}

/* The failing run may never take the second step, so its callers come from the swapped run. */
static void find_callers(const struct subject *subject, const struct plan *plan,
                         const struct detour *swap, struct told_step *second)
{
    struct player *player = player_new(plan, swap);
    subject->run(subject->self, player_strategy(player), &(struct observer){second, note_callers});
    player_free(player);
}

/* Prefers a pair on one object whose swap passes. Any other swap may only have sent the run down
 * another path. */
static void search_gaps(const struct subject *subject, const struct plan *plan, GArray *trace,
                        struct cause *cause)
{
    GArray *gaps = gaps_of(plan);
    g_array_sort(gaps, likeliest_first);
    int best_merit = 0;
    struct detour swap, best_swap = {0};
    for (guint i = 0; i < MIN(gaps->len, PIVOTS_MAX) && best_merit < 4; i++) {
        const struct gap *gap = &g_array_index(gaps, struct gap, i);
        if ((best_merit > 2 && !gap->forced) ||
            (i > 0 && g_get_monotonic_time() > subject->deadline_us))
            break;
        struct cause found = *cause;
        if (!bisect_gap(subject, plan, trace, gap, best_merit > 2, &found, &swap))
            continue;
        int merit = 1 + 2 * steps_overlap(&found.first.step, &found.second.step) +
                    (found.otherwise == VERDICT_PASS);
        if (merit > best_merit) {
            best_merit = merit;
            best_swap = swap;
            *cause = found;
        }
    }
    if (best_merit > 0)
        find_callers(subject, plan, &best_swap, &cause->second);
    g_array_unref(gaps);
}

/* With every plain access a switch point, the pair can be any two steps. Gives false if the plan
 * does not fail when it is played so. */
static bool find_order(const struct subject *subject, const struct plan *plan, bool interleaves_all,
                       struct cause *cause)
{
    struct plan *fine = plan_copy(plan);
    fine->interleaves_all = interleaves_all;
    for (guint i = 0; i < fine->turns->len; i++)
        g_array_index(fine->turns, struct turn, i).length += UINT32_MAX;
    GArray *trace = g_array_new(FALSE, FALSE, sizeof(struct step));
    struct player *player = player_new(fine, NULL);
    struct capture *capture = capture_new(player_strategy(player), trace);
    const struct run_result *result = subject->run(subject->self, capture_strategy(capture), NULL);
    struct plan *traced = capture_finish(capture);
    traced->interleaves_all = interleaves_all;
    bool fails = subject->same_failure(subject->self, result);
    if (fails)
        search_gaps(subject, traced, trace, cause);
    plan_free(traced);
    player_free(player);
    g_array_unref(trace);
    plan_free(fine);
    return fails;
}

/* --- A stale read --- */

/* A poll that misses a write only puts its thread off, as a forced switch does. */
static void find_stale_read(const struct subject *subject, const struct plan *plan,
                            const struct history *history, bool counts_polls, struct cause *cause)
{
    uint32_t tried = 0;
    for (guint i = plan->departures->len; i-- > 0 && tried < STALE_READS_TRIED_MAX;) {
        const struct answer *answer = &g_array_index(plan->departures, struct answer, i);
        if (answer->kind != CHOICE_STALE ||
            (!counts_polls && history_is_poll(history, &answer->step)))
            continue;
        tried++;
        struct plan *fresh = plan_copy(plan);
        g_array_remove_index(fresh->departures, i);
        struct outcome outcome = play(subject, fresh, NULL);
        plan_free(fresh);
        if (!outcome.same) {
            cause->kind = CAUSE_STALE_READ;
            cause->first.step = history_write_before(history, &answer->step);
            cause->second.step = answer->step;
            cause->otherwise = outcome.verdict;
            return;
        }
    }
}

/* --- The departures --- */

static void tell_departure(struct cause *cause, struct told_departure departure)
{
    if (cause->departure_count == TOLD_DEPARTURES_MAX) {
        cause->departure_count--;
        for (uint32_t i = 0; i < cause->departure_count; i++)
            cause->departures[i] = cause->departures[i + 1];
    }
    cause->departures[cause->departure_count++] = departure;
}

static void tell_answers(const struct plan *plan, guint *next, uint64_t end, struct cause *cause)
{
    for (; *next < plan->departures->len; ++*next) {
        const struct answer *answer = &g_array_index(plan->departures, struct answer, *next);
        if (answer->at > end)
            return;
        if (answer->kind != CHOICE_WORK && answer->kind != CHOICE_WAKE)
            tell_departure(cause, (struct told_departure){
                                      .kind = answer->kind,
                                      .step.step = answer->step,
                                      .duration_ns = (int64_t)answer->value,
                                  });
    }
}

static void tell_departures(const struct plan *plan, struct cause *cause)
{
    guint next_answer = 0;
    for (guint i = 0; i + 1 < plan->turns->len; i++) {
        const struct turn *turn = turn_at(plan, i);
        if (!turn->forced)
            continue;
        tell_answers(plan, &next_answer, turn->begin + turn->length, cause);
        tell_departure(cause, (struct told_departure){
                                  .kind = ANSWER_SWITCH,
                                  .step.step = turn->stop,
                                  .next_thread = turn_at(plan, i + 1)->thread,
                              });
    }
    tell_answers(plan, &next_answer, UINT64_MAX, cause);
}

/* --- Causes that need no experiment --- */

static struct told_step told_at(uint32_t thread, const struct backtrace *stack, enum step_kind kind,
                                uintptr_t address, size_t size)
{
    struct step step = {.thread = thread,
                        .kind = kind,
                        .pc = stack->count > 0 ? stack->pc[0] : 0,
                        .address = address,
                        .size = (uint32_t)size,
                        .ordinal = UINT64_MAX};
    return (struct told_step){.step = step, .stack = *stack};
}

static struct told_step told_evidence(const struct history *history,
                                      const struct evidence *evidence)
{
    struct step step = history_step(history, evidence->step_index);
    if (step.thread == evidence->thread)
        return (struct told_step){.step = step};
    enum step_kind kind = g_strrstr(evidence->role, "read")   ? STEP_READ
                          : g_strrstr(evidence->role, "free") ? STEP_FREE
                                                              : STEP_WRITE;
    return told_at(evidence->thread, &evidence->stack, kind, evidence->address, evidence->size);
}

static bool tell_wait(const struct run_result *result, uint32_t thread,
                      const struct backtrace *stack, const struct wait_info *wait,
                      struct cause *cause)
{
    if (wait->what == NULL || wait->awaited >= result->thread_count)
        return false;
    cause->kind = CAUSE_DELAY;
    cause->delay = wait->cause;
    cause->first =
        told_at(thread, stack, STEP_WAIT, wait->address_count > 0 ? wait->addresses[0] : 0, 0);
    cause->second = told_at(wait->awaited, &result->threads[wait->awaited].stack, STEP_CALL, 0, 0);
    return true;
}

static void tell_delay(const struct run_result *result, struct cause *cause)
{
    for (uint32_t i = result->expired_wait_count; i-- > 0;) {
        const struct expired_wait *expired = &result->expired_waits[i];
        if (tell_wait(result, expired->thread, &expired->stack, &expired->wait, cause))
            return;
    }
    for (uint32_t i = 0; i < result->thread_count && result->verdict == VERDICT_TIMEOUT; i++) {
        const struct thread_info *thread = &result->threads[i];
        if (thread->state != THREAD_ENDED && thread->wait.cause == DELAY_STARVED &&
            tell_wait(result, i, &thread->stack, &thread->wait, cause))
            return;
    }
    for (uint32_t i = 0; i < cause->departure_count; i++) {
        if (cause->departures[i].kind == ANSWER_HOLD) {
            cause->kind = CAUSE_HOLD;
            cause->first = cause->departures[i].before;
            cause->second = cause->departures[i].step;
        }
    }
}

static bool has_private_cache(const struct run_result *result, uint32_t thread)
{
    return thread < result->thread_count &&
           engine_platform()->hosts[result->threads[thread].host].property[HOST_PRIVATE_CACHES];
}

/* What the run itself suggests, for want of an experiment that shows more. */
static struct cause read_cause(const struct plan *plan, const struct history *history,
                               const struct run_result *result)
{
    struct cause cause = {.first = no_step, .second = no_step, .complaint = no_step};
    tell_departures(plan, &cause);
    for (uint32_t i = 0; i < cause.departure_count; i++) {
        struct told_departure *departure = &cause.departures[i];
        departure->before.step = history_shared_before(history, plan, &departure->step.step,
                                                       departure->kind == ANSWER_HOLD);
    }
    struct step missed = history_missed_read(history, result->failed_thread);
    if (result->verdict == VERDICT_DATA_RACE && result->evidence_count >= 2) {
        cause.kind = CAUSE_RACE;
        cause.first = told_evidence(history, &result->evidence[1]);
        cause.second = told_evidence(history, &result->evidence[0]);
    } else if (result->verdict == VERDICT_USE_AFTER_FREE && result->evidence_count >= 2) {
        cause.kind = CAUSE_FREED;
        cause.first = told_evidence(history, &result->evidence[1]);
        cause.second = told_evidence(history, &result->evidence[0]);
    } else if (has_private_cache(result, missed.thread) && plan->counts[CHOICE_STALE] == 0) {
        cause.kind = CAUSE_OLD_CACHE;
        cause.first.step = history_write_before(history, &missed);
        cause.second.step = missed;
    } else {
        tell_delay(result, &cause);
    }
    return cause;
}

/* When a wait ran out, the run failed, or a thread was left polling. */
static struct moment_of_thread deciding_moment(const struct run_result *result,
                                               const struct cause *cause)
{
    if (cause->kind == CAUSE_DELAY) {
        struct moment_of_thread moment = {cause->first.step.thread, UINT64_MAX,
                                          cause->second.step.thread, true};
        for (uint32_t i = 0; i < result->expired_wait_count; i++)
            if (result->expired_waits[i].thread == moment.thread)
                moment.index = result->expired_waits[i].step_index;
        return moment;
    }
    bool hangs = result->verdict == VERDICT_DEADLOCK || result->verdict == VERDICT_LIVELOCK ||
                 result->verdict == VERDICT_TIMEOUT;
    for (uint32_t i = 0; hangs && i < result->thread_count; i++) {
        const struct thread_info *thread = &result->threads[i];
        if (thread->state != THREAD_ENDED && thread->state != THREAD_BLOCKED &&
            thread->wait.address_count > 0)
            return (struct moment_of_thread){i, UINT64_MAX, thread->wait.awaited, true};
    }
    return (struct moment_of_thread){hangs ? NO_THREAD : result->failed_thread, UINT64_MAX,
                                     NO_THREAD, false};
}

/* --- The whole --- */

static void experiment(const struct subject *subject, const struct plan *plan,
                       const struct history *history, struct cause *cause)
{
    struct cause found = *cause;
    found.kind = CAUSE_NONE;
    found.first = found.second = no_step;
    find_stale_read(subject, plan, history, plan->counts[ANSWER_SWITCH] == 0, &found);
    bool may_be_order = cause->kind != CAUSE_OLD_CACHE || plan->counts[ANSWER_SWITCH] > 0;
    if (found.kind == CAUSE_NONE && !plan->physical && may_be_order &&
        !find_order(subject, plan, true, &found))
        find_order(subject, plan, false, &found);
    if (found.kind == CAUSE_NONE)
        find_stale_read(subject, plan, history, true, &found);
    if (found.kind != CAUSE_NONE)
        *cause = found;
}

static void fill_in_hand_off(struct hand_off *hand_off, const struct trace_event *event)
{
    fill_in(&hand_off->sent, event);
    fill_in(&hand_off->received, event);
}

static void fill_in_all(void *self, const struct trace_event *event)
{
    struct cause *cause = self;
    if (event->kind != TRACE_STEP)
        return;
    fill_in(&cause->first, event);
    fill_in(&cause->second, event);
    fill_in(&cause->complaint, event);
    for (uint32_t i = 0; i < cause->departure_count; i++) {
        fill_in(&cause->departures[i].step, event);
        fill_in(&cause->departures[i].before, event);
    }
    for (uint32_t i = 0; i < cause->hand_off_count; i++)
        fill_in_hand_off(&cause->hand_offs[i], event);
    for (uint32_t i = 0; i < cause->origin_count; i++) {
        fill_in_hand_off(&cause->origins[i].value, event);
        if (cause->origins[i].has_basis)
            fill_in_hand_off(&cause->origins[i].basis, event);
    }
    for (uint32_t i = 0; i < cause->barrier_count; i++) {
        fill_in(&cause->barriers[i].after, event);
        fill_in(&cause->barriers[i].before, event);
    }
}

const struct run_result *shrink_explain(const struct subject *subject, const struct plan *plan,
                                        struct cause *cause)
{
    struct player *player = player_new(plan, NULL);
    struct history *history = history_new();
    struct observer observer = history_observer(history);
    const struct run_result *result =
        subject->run(subject->self, player_strategy(player), &observer);
    uint32_t failed_thread = result->failed_thread;
    *cause = read_cause(plan, history, result);
    /* Before the experiments, whose runs replace the result. */
    struct moment_of_thread moment = deciding_moment(result, cause);
    history_origins(history, result, &moment, cause);
    if (cause->kind != CAUSE_RACE)
        experiment(subject, plan, history, cause);

    if (cause->kind == CAUSE_NONE || cause->kind == CAUSE_DELAY) {
        if (cause->origin_count == 0)
            cause->complaint.step = history_last_complaint(history, failed_thread);
        if (cause->origin_count == 0 && cause->complaint.step.thread == NO_THREAD)
            history_trail(history,
                          cause->kind == CAUSE_NONE ? failed_thread : cause->second.step.thread,
                          cause);
    } else if (cause->kind != CAUSE_ORDER) {
        cause->origin_count = 0; /* the pair says more */
        if (cause->kind != CAUSE_HOLD)
            history_link(history, &cause->first.step, &cause->second.step, cause);
    }
    if (cause->kind == CAUSE_STALE_READ)
        history_missing_barriers(history, cause);
    history_free(history);

    observer = (struct observer){cause, fill_in_all};
    result = subject->run(subject->self, player_strategy(player), &observer);
    player_free(player);
    return result;
}
