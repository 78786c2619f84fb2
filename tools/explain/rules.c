/* Chooses the events: from the failure back, through what threads read and wrote. */
#include "explain/rules.h"

#include "explain/waits.h"
#include "symbols/symbols.h"

#include <string.h>

/* How many of the events each rule may take. */
enum { WRITES_MAX = 3, STALE_READS_MAX = 2, HOPS_MAX = 4, OPERANDS_MAX = 2, LINES_MAX = 3 };
enum { SHORT_RUN_STEPS = 2000 };

struct event *rules_add_step(struct explanation *explanation, const struct step_record *record,
                             enum remark remark)
{
    struct event *event =
        explanation_add(explanation, explanation_step(explanation, record), WEIGHT_CHAIN);
    if (event && remark)
        event->remark = remark;
    return event;
}

void rules_add_edge(struct explanation *explanation, enum causal_kind kind,
                    const struct event *from, const struct event *to)
{
    if (!from || !to || !from->letter || !to->letter)
        return;
    struct causal_edge edge = {kind, from, to, to->thread};
    g_array_append_val(explanation->edges, edge);
}

static uint32_t room(const struct explanation *explanation)
{
    return explanation->event_limit - explanation->event_count;
}

struct event *rules_evidence(struct explanation *explanation, uint32_t nth)
{
    const struct evidence *evidence = &explanation->facts->evidence[nth];
    for (guint i = 0; i < explanation->mentioned->len; i++)
        if (((struct event *)explanation->mentioned->pdata[i])->evidence == evidence)
            return explanation->mentioned->pdata[i];
    const struct step_record *record = history_at(explanation->history, evidence->step_index);
    if (evidence->thread >= explanation->facts->thread_count || (!record && nth > 0))
        return NULL;
    struct event *event = NULL;
    if (record && evidence->address && record->step.thread == evidence->thread &&
        record_touches(record, evidence->address))
        event = explanation_step(explanation, record);
    if (!event || event->evidence) {
        bool ends_run = nth == 0 && (!record || record->index == explanation->facts->steps);
        event = explanation_mention(
            explanation, (struct event){.kind = ends_run ? EVENT_FAILURE : EVENT_CALL,
                                        .at = ends_run ? explanation->history->end : record->at,
                                        .thread = evidence->thread,
                                        .record.step.kind = STEP_CALL});
    }
    event->evidence = evidence;
    /* A lone address has no callers, which the step itself will give. */
    if (evidence->stack.count > 1 || event->kind != EVENT_STEP)
        event->stack = evidence->stack;
    return event;
}

static void add_evidence(struct explanation *explanation)
{
    const struct run_result *facts = explanation->facts;
    struct event *events[EVIDENCE_MAX] = {0};
    uint32_t leading = facts_leading_evidence(facts);
    for (uint32_t i = 0; i < facts->evidence_count; i++) {
        enum weight weight = i == 1 ? WEIGHT_CHAIN : WEIGHT_CONTEXT;
        events[i] = explanation_add(explanation, rules_evidence(explanation, i),
                                    i == leading ? WEIGHT_FAILURE : weight);
    }
    if (events[1] && events[1]->kind == EVENT_STEP)
        rules_add_edge(explanation, CAUSAL_CONFLICT, events[1], events[0]);
    if (facts->evidence_count == 0)
        explanation_add(explanation, rules_end_of(explanation, explanation->culprit),
                        WEIGHT_FAILURE);
}

static void add_trail(struct explanation *explanation, const struct step_record *from,
                      uint32_t hops)
{
    struct flow trail[HOPS_MAX];
    uint32_t count = flows_trail(explanation, from, trail, hops);
    for (uint32_t i = 0; i < count && room(explanation) >= 2; i++) {
        explanation_add(explanation, trail[i].read, WEIGHT_CHAIN);
        explanation_add(explanation, trail[i].write, WEIGHT_CHAIN);
    }
}

/* The thread's look at the variable that it then wrote, as in a lost update; or NULL. */
static const struct step_record *read_before(const struct history *history,
                                             const struct step_record *write)
{
    const struct step_record *record = write;
    for (int left = CHECK_STEPS_MAX; record && left > 0; left--) {
        record = history_own_before(history, write->step.thread, record->index);
        if (record && record_touches(record, write->step.address))
            return step_writes(record->step.kind) ? NULL : record;
    }
    return NULL;
}

/* How a variable came to its value: its last writes, and where they crossed, what each had read. */
static void add_writes(struct explanation *explanation, const struct step_record *read)
{
    const struct history *history = explanation->history;
    const struct step_record *write = history_last_write(history, read->step.address, read->index);
    for (int left = WRITES_MAX; write && left > 0; left--) {
        const struct step_record *earlier =
            history_last_write(history, read->step.address, write->index);
        const struct step_record *look =
            write->step.kind == STEP_UPDATE ? NULL : read_before(history, write);
        bool loses = earlier && look && look->index < earlier->index;
        struct event *event =
            rules_add_step(explanation, write, loses ? REMARK_LOST_UPDATE : REMARK_NONE);
        if (event && loses) {
            rules_add_step(explanation, look, REMARK_NONE);
            rules_add_edge(explanation, CAUSAL_MISSED,
                           rules_add_step(explanation, earlier, REMARK_NONE), event);
            rules_add_step(explanation, read_before(history, earlier), REMARK_NONE);
            return;
        }
        /* Writing the same value again changed nothing. */
        write = earlier && earlier->value != write->value ? earlier : NULL;
    }
}

/* Gives the write that the first of them saw, or NULL. */
static const struct step_record *add_operands(struct explanation *explanation, uint32_t count_max)
{
    const struct step_record *first_write = NULL;
    for (uint32_t i = 0; i < MIN(explanation->origin_count, count_max); i++) {
        const struct flow *value = &explanation->origins[i].value;
        if (!explanation->origins[i].is_operand)
            break;
        rules_add_step(explanation, &value->read->record,
                       value->write || value->read->record.stale ? REMARK_NONE : REMARK_UNWRITTEN);
        explanation_add(explanation, value->write, WEIGHT_CHAIN);
        if (room(explanation) > WRITES_MAX)
            add_writes(explanation, &value->read->record);
        if (!first_write && value->write)
            first_write = &value->write->record;
    }
    return first_write;
}

/* A poll that is stale and then fresh is harmless, so only a thread's last look at a place counts.
 */
static void add_stale_reads(struct explanation *explanation)
{
    const struct history *history = explanation->history;
    g_autoptr(GHashTable) later = g_hash_table_new(NULL, NULL);
    int left = STALE_READS_MAX;
    HISTORY_BACK_FROM (read, history, HISTORY_END) {
        uintptr_t key = read->step.address ^ ((uintptr_t)read->step.thread << 48);
        if (!record_reads(read) || !g_hash_table_add(later, GSIZE_TO_POINTER(key)) ||
            !read->stale ||
            !facts_same_case(history->facts, read->step.thread, explanation->culprit))
            continue;
        const struct step_record *missed =
            history_last_write(history, read->step.address, read->index);
        if (missed && missed->value == read->value && missed->step.address == read->step.address)
            continue;
        const struct event *event = rules_add_step(explanation, read, REMARK_NONE);
        if (event)
            rules_add_edge(explanation, CAUSAL_MISSED,
                           rules_add_step(explanation, missed, REMARK_NONE), event);
        if (--left == 0)
            return;
    }
}

/* The first write by which another thread changed what `check` read, before the step `act`. NULL
 * too if the thread came back to the check, as a poll or a retry does. */
static const struct step_record *outdating_write(const struct history *history,
                                                 const struct step_record *check, uint64_t act)
{
    const struct step_record *found = NULL;
    HISTORY_ON_FROM (record, history, check->index) {
        if (record->index > act)
            break;
        if (!record_touches(record, check->step.address))
            continue;
        bool is_own = record->step.thread == check->step.thread;
        if (is_own && (record->step.pc == check->step.pc || (!found && record_stores(record))))
            return NULL;
        if (!is_own && !found && record_stores(record) &&
            (record->value != check->value || record->step.kind == STEP_UPDATE))
            found = record;
    }
    return found;
}

/* Check, then act: the thread read a variable just before the event, and another changed it in
 * between. The earliest such read is the check, and the later ones are part of the act. */
static bool add_stale_check_of(struct explanation *explanation, const struct event *act)
{
    const struct history *history = explanation->history;
    const struct step_record *check = NULL;
    const struct step_record *write = NULL;
    const struct step_record *record = history_own_before(history, act->thread, act->at.step + 1);
    /* What happens after a thread has blocked is no news to its check. */
    uint64_t acted = record ? record->index : 0;
    for (int left = CHECK_STEPS_MAX; record && record->step.kind != STEP_RESUME && left > 0;
         left--) {
        bool may_check = record_reads(record) && record->step.kind != STEP_UPDATE &&
                         (!check || record->step.address == check->step.address);
        const struct step_record *found =
            may_check ? outdating_write(history, record, acted) : NULL;
        if (found && (!write || found == write)) {
            check = record;
            write = found;
        }
        if (record->step.kind == STEP_JOIN || record->step.kind == STEP_SPAWN)
            break;
        record = history_own_before(history, act->thread, record->index);
    }
    const struct event *known = check ? explanation_find(explanation, write->index) : NULL;
    if (!check || (known && explanation_edge_from(explanation, known, CAUSAL_MISSED)))
        return false;
    explanation->event_limit =
        MIN(EVENTS_MAX, MAX(explanation->event_limit, explanation->event_count + 2));
    explanation->stale_act = act;
    const struct event *event = rules_add_step(explanation, check, REMARK_STALE_CHECK);
    rules_add_edge(explanation, CAUSAL_OUTDATED, event,
                   rules_add_step(explanation, write, REMARK_NONE));
    return true;
}

/* The act is the failure itself, or a write or a free that led to it. */
static void add_stale_check(struct explanation *explanation)
{
    for (uint32_t i = 0; i < explanation->event_count; i++) {
        const struct event *act = explanation->events[i];
        bool acts = act->weight == WEIGHT_FAILURE ||
                    (act->weight == WEIGHT_CHAIN &&
                     (record_stores(&act->record) || act->record.step.kind == STEP_FREE));
        if (acts && add_stale_check_of(explanation, act))
            return;
    }
}

static void add_line(struct explanation *explanation, const struct printed_line *line)
{
    struct event event = {
        .kind = EVENT_OUTPUT, .at = line->at, .thread = line->thread, .text = line->text};
    explanation_add(explanation, explanation_mention(explanation, event), WEIGHT_CONTEXT);
}

/* The first error of the failing process, and its last words. */
static void add_lines(struct explanation *explanation)
{
    const struct run_result *facts = explanation->facts;
    uint32_t culprit = explanation->culprit;
    const struct printed_line *first_error = NULL;
    const struct printed_line *line = NULL;
    int left = LINES_MAX - 1;
    const char *colon = strstr(facts->message, ": ");
    const char *gist = colon ? colon + 2 : facts->message;
    for (uint64_t age = 0; (line = history_line(explanation->history, age)); age++) {
        bool repeats_verdict = line->thread == culprit && gist[0] && strstr(line->text, gist);
        if (repeats_verdict || !explanation->shown[line->thread] ||
            (culprit != NO_THREAD &&
             facts->threads[line->thread].process != facts->threads[culprit].process))
            continue;
        if (left-- > 0)
            add_line(explanation, line);
        else if (line->is_error || left == -1)
            first_error = line;
    }
    if (first_error)
        add_line(explanation, first_error);
}

/* Such as the passing of a std::thread's arguments. */
static bool is_library_business(const struct history *history, const struct step_record *record)
{
    return (record->step.kind == STEP_READ || record->step.kind == STEP_WRITE) &&
           symbols_at(history->facts, record->step.thread, record->step.pc).library;
}

static bool is_shared(const struct history *history, const struct step_record *record)
{
    HISTORY_BACK_FROM (other, history, HISTORY_END)
        if (other->step.thread != record->step.thread &&
            record_touches(other, record->step.address) &&
            (step_writes(other->step.kind) || step_writes(record->step.kind)) &&
            !is_library_business(history, other))
            return true;
    return false;
}

/* In a short run, all the steps by which threads affect each other fit, and in a narrow window
 * all steps do. Then there is no need to choose. */
static void add_all_if_few(struct explanation *explanation)
{
    const struct history *history = explanation->history;
    const struct view_window *window = &history->window;
    bool narrowed = window->from_ns || window->from_step || window->to_ns || window->to_step;
    if (history->last_step || history->newest - history->oldest >= SHORT_RUN_STEPS)
        return;
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_autoptr(GPtrArray) shared = g_ptr_array_new();
    HISTORY_BACK_FROM (record, history, HISTORY_END) {
        if (!explanation->shown[record->step.thread] ||
            explanation_find(explanation, record->index))
            continue;
        g_ptr_array_add(all, (void *)record);
        if (record->step.address && is_shared(history, record) &&
            !is_library_business(history, record))
            g_ptr_array_add(shared, (void *)record);
    }
    uint32_t left = EVENTS_MAX - explanation->event_count;
    const GPtrArray *steps = narrowed && all->len <= left ? all : shared;
    if (steps->len > left)
        return;
    explanation->event_limit = EVENTS_MAX;
    for (guint i = 0; i < steps->len; i++)
        explanation_add(explanation, explanation_step(explanation, steps->pdata[i]),
                        WEIGHT_CONTEXT);
}

static void explain_hang(struct explanation *explanation, const struct step_record *last)
{
    const struct run_result *facts = explanation->facts;
    rules_add_waits(explanation);
    add_lines(explanation);
    add_stale_reads(explanation);
    /* A thread that nobody in particular holds up waits because of what it last read. */
    if (facts->verdict == VERDICT_DEADLOCK &&
        waits_certainly_for(facts, explanation->culprit) == NO_THREAD) {
        add_operands(explanation, 1);
        add_stale_check(explanation);
    }
    add_trail(explanation, last, facts->verdict == VERDICT_TIMEOUT ? HOPS_MAX : 1);
}

static void explain_failure(struct explanation *explanation, const struct step_record *last)
{
    add_evidence(explanation);
    if (explanation->expiry)
        rules_add_expiry(explanation);
    add_lines(explanation);
    if (explanation->expiry)
        return;
    add_stale_reads(explanation);
    const struct step_record *origin = NULL;
    bool is_pair = explanation->cause.kind == CAUSE_RACE || explanation->cause.kind == CAUSE_FREED;
    if (!is_pair)
        origin = add_operands(explanation, rules_add_delay(explanation) ? 1 : OPERANDS_MAX);
    if (explanation->cause.kind != CAUSE_RACE)
        add_stale_check(explanation);
    add_trail(explanation, origin ? origin : last, origin || is_pair ? 1 : HOPS_MAX);
}

void rules_choose_events(struct explanation *explanation)
{
    const struct step_record *last =
        &history_thread(explanation->history, explanation->culprit)->last;
    if (explanation->culprit == NO_THREAD || explanation->history->ended)
        add_lines(explanation);
    else if (facts_is_hang(explanation->facts))
        explain_hang(explanation, last);
    else
        explain_failure(explanation, flows_deciding_step(explanation));
    if (!explanation->is_brief)
        add_all_if_few(explanation);
}
