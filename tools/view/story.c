#include "view/story.h"

#include "support/values.h"
#include "view/facts.h"
#include "view/symbols.h"
#include "view/words.h"

#include <stdlib.h>
#include <string.h>

/* What fits on one screen, and how much of it each kind of clue may take. */
enum { MOMENTS_USUAL = 12, HOPS_MAX = 4, WAITS_MAX = 4, WRITES_MAX = 3, LINES_MAX = 3 };
enum { OPERANDS_MAX = 2, STALE_READS_MAX = 2, SHORT_RUN_STEPS = 2000 };
/* Steps of one thread that are this close count as one deed. */
enum { CHECK_STEPS_MAX = 24 };
/* A wait for a CPU is a clue when it is longer than a time slice, and a good part of the run. */
enum { DELAY_MIN_NS = 10000000, DELAY_SHARE_DIVISOR = 5 };

static struct moment *add(struct story *story, struct moment moment)
{
    if (story->count >= story->count_max || moment.thread >= story->survey->facts->thread_count ||
        !story->shown[moment.thread]) {
        g_free(moment.action);
        return NULL;
    }
    /* Lines and waits are found from the last to the first. */
    moment.rank = -(int)story->count;
    story->moments[story->count] = moment;
    return &story->moments[story->count++];
}

const struct moment *story_find(const struct story *story, uint64_t index)
{
    for (uint32_t i = 0; i < story->count; i++)
        if (story->moments[i].kind == MOMENT_STEP && story->moments[i].index == index)
            return &story->moments[i];
    return NULL;
}

const char *story_thread_name(const struct story *story, uint32_t thread)
{
    const struct run_result *facts = story->survey->facts;
    const char *full = facts_thread_name(facts, thread);
    for (uint32_t i = 0; i < story->count; i++)
        if (facts->threads[story->moments[i].thread].process != facts->threads[thread].process)
            return full;
    return g_str_has_suffix(full, facts->threads[thread].name) ? facts->threads[thread].name : full;
}

char story_letter(const struct story *story, const struct moment *moment)
{
    return (char)('A' + (moment - story->moments));
}

struct moment *story_add_step(struct story *story, const struct mark *mark, enum weight weight)
{
    if (!mark || !mark->index)
        return NULL;
    struct moment *known = (struct moment *)story_find(story, mark->index);
    if (known) {
        known->weight = MAX(known->weight, weight);
        return known;
    }
    return add(story, (struct moment){
                          .kind = MOMENT_STEP,
                          .weight = weight,
                          .at = mark->at,
                          .index = mark->index,
                          .thread = mark->step.thread,
                          .step = mark->step,
                          .stack = {.count = mark->step.pc != 0, .pc = {mark->step.pc}},
                          .action = words_for_step(story->survey->facts, &mark->step, mark->value,
                                                   mark->other),
                          .remark = mark->stale ? "an old value" : NULL,
                          .span = mark->span,
                          .source = mark->source,
                          .awaited = NO_THREAD,
                      });
}

static struct moment *add_at_end(struct story *story, uint32_t thread, enum weight weight,
                                 char *action)
{
    const struct survey *survey = story->survey;
    return add(story, (struct moment){.kind = MOMENT_END,
                                      .weight = weight,
                                      .at = survey->end,
                                      .index = survey->facts->steps,
                                      .thread = thread,
                                      .stack = survey->facts->threads[thread].stack,
                                      .action = action,
                                      .awaited = NO_THREAD});
}

static bool reads(const struct mark *mark)
{
    return mark->step.kind == STEP_READ || mark->step.kind == STEP_LOAD ||
           mark->step.kind == STEP_UPDATE;
}

static bool touches(const struct mark *mark, uintptr_t address)
{
    return address - mark->step.address < MAX(mark->step.size, 1);
}

/* The remembered steps, from the one before `index` back to the oldest. */
static const struct mark *before(const struct survey *survey, uint64_t index)
{
    for (index = MIN(index - 1, survey->newest); index >= MAX(survey->oldest, 1); index--)
        if (survey_mark(survey, index))
            return survey_mark(survey, index);
    return NULL;
}

static const struct mark *last_write(const struct survey *survey, uintptr_t address, uint64_t index)
{
    const struct mark *mark = before(survey, index);
    while (mark && !(touches(mark, address) && step_writes(mark->step.kind)))
        mark = before(survey, mark->index);
    return mark;
}

/* Follows the news back: what the thread last learnt, from whom, and what that one had learnt.
 * Starts and joins are passed through, since the lanes show them well enough. */
static void add_chain(struct story *story, const struct mark *from, int hops)
{
    while (from && hops > 0 && story->count + 2 <= story->count_max) {
        const struct mark *learner = survey_mark(story->survey, from->last_news);
        from = learner ? survey_mark(story->survey, learner->source) : NULL;
        if (from && from->step.kind != STEP_SPAWN && from->step.kind != STEP_EXIT) {
            story_add_step(story, learner, WEIGHT_CHAIN);
            story_add_step(story, from, WEIGHT_CHAIN);
            hops--;
        }
    }
}

/* The thread's look at the variable that it then wrote, as in a lost update; or NULL. */
static const struct mark *read_before(const struct survey *survey, const struct mark *write)
{
    const struct mark *mark = before(survey, write->index);
    while (mark && (mark->step.thread != write->step.thread || !touches(mark, write->step.address)))
        mark = before(survey, mark->index);
    bool is_recent = mark && write->step.ordinal - mark->step.ordinal <= CHECK_STEPS_MAX;
    return is_recent && !step_writes(mark->step.kind) ? mark : NULL;
}

/* How a variable came to its value: its last writes, and where they crossed, what each had read. */
static void add_history(struct story *story, const struct mark *read)
{
    const struct survey *survey = story->survey;
    const struct mark *write = last_write(survey, read->step.address, read->index);
    for (int left = WRITES_MAX; write && left > 0; left--) {
        const struct mark *earlier = last_write(survey, read->step.address, write->index);
        const struct mark *look =
            write->step.kind == STEP_UPDATE ? NULL : read_before(survey, write);
        struct moment *moment = story_add_step(story, write, WEIGHT_CHAIN);
        if (moment && earlier && look && look->index < earlier->index) {
            moment->conflict = earlier->index;
            moment->remark = "overwrites a value that it never saw";
            story_add_step(story, look, WEIGHT_CHAIN);
            story_add_step(story, earlier, WEIGHT_CHAIN);
            story_add_step(story, read_before(survey, earlier), WEIGHT_CHAIN);
            return;
        }
        write = earlier;
    }
}

static bool is_on_own_stack(const struct run_result *facts, const struct mark *mark)
{
    const struct thread_info *thread = &facts->threads[mark->step.thread];
    return thread->stack_begin <= mark->step.address && mark->step.address < thread->stack_end;
}

static uint32_t line_of(const struct story *story, const struct mark *mark)
{
    return symbols_at(story->survey->facts, mark->step.thread, mark->step.pc).line;
}

/* A check fails on what the thread read last before it complained, and on whatever else it read in
 * that line. Gives the write that it read last, or NULL. */
static const struct mark *add_operands(struct story *story, uint64_t complaint)
{
    const struct mark *first = NULL;
    int count = 0;
    for (const struct mark *mark = before(story->survey, complaint + 1);
         mark && count < OPERANDS_MAX; mark = before(story->survey, mark->index)) {
        if (mark->step.thread != story->culprit || !reads(mark) || !mark->source ||
            (first && mark->step.address == first->step.address))
            continue;
        if (first && line_of(story, mark) != line_of(story, first))
            break;
        first = first ? first : mark;
        count++;
        story_add_step(story, mark, WEIGHT_CHAIN);
        story_add_step(story, survey_mark(story->survey, mark->source), WEIGHT_CHAIN);
        if (story->count + WRITES_MAX < story->count_max)
            add_history(story, mark);
    }
    story->operand = first ? first->index : 0;
    return first ? survey_mark(story->survey, first->source) : NULL;
}

/* A test of time fails when a thread loses its CPU for much of the run. */
static void add_delay(struct story *story)
{
    const struct run_result *facts = story->survey->facts;
    const struct survey_thread *worst = NULL;
    int64_t longest_ns = MAX(DELAY_MIN_NS, facts->virtual_ns / DELAY_SHARE_DIVISOR);
    for (uint32_t i = 0; facts->physical && i < facts->thread_count; i++) {
        const struct survey_thread *thread = survey_thread(story->survey, i);
        if (thread->longest_delay_ns > longest_ns && facts_same_case(facts, i, story->culprit)) {
            worst = thread;
            longest_ns = thread->longest_delay_ns;
        }
    }
    if (!worst || !story_add_step(story, &worst->before_delay, WEIGHT_CHAIN))
        return;
    add(story, (struct moment){.kind = MOMENT_DELAY,
                               .weight = WEIGHT_CHAIN,
                               .at = worst->after_delay,
                               .index = worst->after_delay.step,
                               .thread = worst->before_delay.step.thread,
                               .action = g_strdup_printf("goes on after %s without a CPU",
                                                         format_duration(longest_ns).text),
                               .awaited = NO_THREAD});
}

/* A poll that is stale and then fresh is harmless, so only a thread's last look at a place counts.
 */
static void add_stale_reads(struct story *story)
{
    const struct survey *survey = story->survey;
    g_autoptr(GHashTable) later = g_hash_table_new(NULL, NULL);
    int left = STALE_READS_MAX;
    for (const struct mark *mark = before(survey, survey->newest + 1); mark && left > 0;
         mark = before(survey, mark->index)) {
        uintptr_t key = mark->step.address ^ ((uintptr_t)mark->step.thread << 48);
        if (!reads(mark) || !g_hash_table_add(later, GSIZE_TO_POINTER(key)) || !mark->stale ||
            !facts_same_case(survey->facts, mark->step.thread, story->culprit))
            continue;
        const struct mark *missed = last_write(survey, mark->step.address, mark->index);
        struct moment *moment = story_add_step(story, mark, WEIGHT_CHAIN);
        if (moment && story_add_step(story, missed, WEIGHT_CHAIN))
            moment->conflict = missed->index;
        left--;
    }
}

static struct moment *add_failing_step(struct story *story)
{
    const struct run_result *facts = story->survey->facts;
    const struct evidence *evidence = facts->evidence_count ? &facts->evidence[0] : NULL;
    const struct mark *mark = evidence ? survey_mark(story->survey, evidence->step_index) : NULL;
    struct moment *moment = NULL;
    if (mark && evidence->address && touches(mark, evidence->address)) {
        moment = story_add_step(story, mark, WEIGHT_FAILURE);
        if (moment)
            moment->remark = verdict_name(facts->verdict);
        /* The access never took place, so it has no value. */
        char *value = moment ? g_strrstr(moment->action, " = ") : NULL;
        if (value)
            *value = '\0';
    } else if (evidence && evidence->address) {
        moment =
            add_at_end(story, story->culprit, WEIGHT_FAILURE,
                       g_strdup_printf("%s of %s", evidence->role,
                                       symbols_variable(facts, evidence->address, evidence->size)));
        if (moment)
            moment->remark = verdict_name(facts->verdict);
    } else {
        moment = add_at_end(story, story->culprit, WEIGHT_FAILURE,
                            g_strconcat("fails: ", verdict_name(facts->verdict), NULL));
    }
    if (moment && evidence && evidence->stack.count)
        moment->stack = evidence->stack;
    return moment;
}

static void add_call(struct story *story, const struct evidence *evidence, struct instant at,
                     enum weight weight)
{
    const char *block = symbols_variable(story->survey->facts, evidence->address, WHOLE_OBJECT);
    add(story, (struct moment){.kind = MOMENT_CALL,
                               .weight = weight,
                               .at = at,
                               .index = evidence->step_index,
                               .thread = evidence->thread,
                               .stack = evidence->stack,
                               .action = g_strdup_printf("%s %s", evidence->role, block),
                               .awaited = NO_THREAD});
}

static void add_evidence(struct story *story)
{
    const struct run_result *facts = story->survey->facts;
    struct moment *failure = add_failing_step(story);
    for (uint32_t i = 1; i < facts->evidence_count; i++) {
        const struct evidence *evidence = &facts->evidence[i];
        const struct mark *mark = survey_mark(story->survey, evidence->step_index);
        if (!mark)
            continue;
        enum weight weight = i == 1 ? WEIGHT_CHAIN : WEIGHT_CONTEXT;
        if (mark->step.thread != evidence->thread || !touches(mark, evidence->address)) {
            add_call(story, evidence, mark->at, weight);
            continue;
        }
        struct moment *moment = story_add_step(story, mark, weight);
        if (moment && evidence->stack.count)
            moment->stack = evidence->stack;
        if (failure && i == 1)
            failure->conflict = evidence->step_index;
    }
}

static const struct mark *after(const struct survey *survey, uint64_t index)
{
    for (index = MAX(index + 1, survey->oldest); index <= survey->newest; index++)
        if (survey_mark(survey, index))
            return survey_mark(survey, index);
    return NULL;
}

static bool is_open_write(const struct story *story, const struct mark *mark, uint32_t thread)
{
    return mark->step.thread == thread && step_writes(mark->step.kind) &&
           !is_on_own_stack(story->survey->facts, mark);
}

/* The waiter's write just before the wait, if the awaited thread has to do with that variable. */
static const struct mark *find_request(const struct story *story)
{
    const struct expired_wait *expiry = story->expiry;
    const struct mark *request = before(story->survey, expiry->step_index + 1);
    for (int steps = 0; request; request = before(story->survey, request->index)) {
        if (request->step.thread != expiry->thread || request->at.time_ns > expiry->wait.since_ns)
            continue;
        if (++steps > CHECK_STEPS_MAX)
            return NULL;
        if (is_open_write(story, request, expiry->thread))
            break;
    }
    for (const struct mark *mark = after(story->survey, 0); request && mark;
         mark = after(story->survey, mark->index))
        if (mark->step.thread == expiry->wait.awaited && touches(mark, request->step.address))
            return request;
    return NULL;
}

static void add_late_answer(struct story *story, const struct mark *request)
{
    const struct expired_wait *expiry = story->expiry;
    for (const struct mark *mark = after(story->survey, request->index); mark;
         mark = after(story->survey, mark->index)) {
        if (mark->step.thread != expiry->wait.awaited)
            continue;
        if (mark->source == request->index && mark->last_news == mark->index)
            story_add_step(story, mark, WEIGHT_CHAIN);
        if (step_writes(mark->step.kind) && touches(mark, expiry->wait.addresses[0]) &&
            mark->index > expiry->step_index) {
            struct moment *answer = story_add_step(story, mark, WEIGHT_CHAIN);
            if (answer)
                answer->remark = "the answer, too late";
            return;
        }
    }
}

/* How the waiter records that it gave up, and whether any other thread hears of that. */
static void add_reaction(struct story *story)
{
    const struct survey *survey = story->survey;
    const struct mark *write = after(survey, story->expiry->step_index);
    uint64_t steps = 0;
    for (; write && !is_open_write(story, write, story->expiry->thread);
         write = after(survey, write->index))
        steps += write->step.thread == story->expiry->thread;
    if (!write || steps > CHECK_STEPS_MAX || story_find(story, write->index))
        return;
    const struct mark *reader = after(survey, write->index);
    while (reader &&
           (reader->step.thread == write->step.thread || !touches(reader, write->step.address)))
        reader = after(survey, reader->index);
    struct moment *moment = story_add_step(story, write, WEIGHT_CHAIN);
    if (reader) {
        story_add_step(story, reader, WEIGHT_CHAIN);
    } else if (moment && !survey->last_step) {
        moment->remark = "no other thread ever reads this";
        story->unheard = write->index;
    }
}

/* The moment of giving up; with it the request that went unanswered, or else what came next. */
static void add_expiry(struct story *story)
{
    const struct expired_wait *expiry = story->expiry;
    const struct mark *last = before(story->survey, expiry->step_index + 1);
    if (!last)
        return;
    g_autofree char *wait = words_for_wait(story->survey->facts, &expiry->wait);
    add(story,
        (struct moment){.kind = MOMENT_GIVE_UP,
                        .weight = WEIGHT_FAILURE,
                        .at = {MAX(expiry->time_ns, last->at.time_ns), last->at.order, last->index},
                        .index = expiry->step_index,
                        .thread = expiry->thread,
                        .stack = expiry->stack,
                        .action = g_strdup("gives up waiting"),
                        .remark = g_intern_string(wait),
                        .awaited = expiry->wait.awaited});
    const struct mark *request = find_request(story);
    if (story_add_step(story, request, WEIGHT_CHAIN))
        add_late_answer(story, request);
    if (expiry->wait.cause != DELAY_STARVED)
        add_reaction(story);
}

/* Who waits for whom, from the culprit on; for a lock, also where it was taken. */
static void add_waits(struct story *story)
{
    const struct survey *survey = story->survey;
    const struct run_result *facts = survey->facts;
    uint32_t seen[WAITS_MAX];
    uint32_t thread = story->culprit;
    for (int count = 0; count < WAITS_MAX && thread < facts->thread_count; count++) {
        for (int i = 0; i < count; i++)
            if (seen[i] == thread)
                return;
        seen[count] = thread;
        const struct thread_info *info = &facts->threads[thread];
        if (info->state == THREAD_ENDED) {
            story_add_step(story, &survey_thread(survey, thread)->last, WEIGHT_CHAIN);
            return;
        }
        bool waits = info->wait.what && info->state != THREAD_STARVED;
        char *action = waits                           ? words_for_wait(facts, &info->wait)
                       : info->state == THREAD_STARVED ? g_strdup("still waits for a CPU")
                                                       : g_strdup("is still working");
        bool in_cycle = facts->verdict == VERDICT_DEADLOCK && info->wait.awaited_is_certain;
        struct moment *moment = add_at_end(
            story, thread, count == 0 || in_cycle ? WEIGHT_FAILURE : WEIGHT_CHAIN, action);
        if (!waits)
            return;
        if (moment)
            moment->awaited = info->wait.awaited;
        const struct mark *change = NULL;
        if (info->wait.address_count && facts->verdict != VERDICT_TIMEOUT)
            change = last_write(survey, info->wait.addresses[0], survey->newest + 1);
        while (change && change->step.thread == thread &&
               (change->step.kind == STEP_LOCK || change->step.kind == STEP_WAIT))
            change = last_write(survey, info->wait.addresses[0], change->index);
        story_add_step(story, change, WEIGHT_CHAIN);
        thread = info->wait.awaited;
    }
}

static void add_line(struct story *story, const struct printed_line *line)
{
    add(story, (struct moment){.kind = MOMENT_OUTPUT,
                               .at = line->at,
                               .index = line->index,
                               .thread = line->thread,
                               .action = g_strdup_printf("prints “%s”", line->text),
                               .awaited = NO_THREAD});
}

/* The first error of the failing process, and its last words. */
static void add_lines(struct story *story)
{
    const struct run_result *facts = story->survey->facts;
    const struct printed_line *first_error = NULL;
    const struct printed_line *line = NULL;
    int left = LINES_MAX - 1;
    const char *colon = strstr(facts->message, ": ");
    const char *gist = colon ? colon + 2 : facts->message;
    for (uint64_t age = 0; (line = survey_line(story->survey, age)); age++) {
        bool repeats_verdict = gist[0] && strstr(line->text, gist);
        if (repeats_verdict || !story->shown[line->thread] ||
            (story->culprit != NO_THREAD &&
             facts->threads[line->thread].process != facts->threads[story->culprit].process))
            continue;
        if (left-- > 0)
            add_line(story, line);
        else if (line->is_error || !first_error || !first_error->is_error)
            first_error = line->is_error || left == -1 ? line : first_error;
    }
    if (first_error)
        add_line(story, first_error);
}

static bool is_shared(const struct survey *survey, const struct mark *mark)
{
    for (const struct mark *other = before(survey, survey->newest + 1); other;
         other = before(survey, other->index))
        if (other->step.thread != mark->step.thread && touches(other, mark->step.address) &&
            (step_writes(other->step.kind) || step_writes(mark->step.kind)))
            return true;
    return false;
}

/* In a short run, all the steps by which threads affect each other fit, and in a narrow window
 * all steps do. Then there is no need to choose. */
static void add_all_if_few(struct story *story)
{
    const struct survey *survey = story->survey;
    const struct view_window *window = &survey->window;
    bool narrowed = window->from_ns || window->from_step || window->to_ns || window->to_step;
    if (survey->last_step || survey->newest - survey->oldest >= SHORT_RUN_STEPS)
        return;
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_autoptr(GPtrArray) shared = g_ptr_array_new();
    for (const struct mark *mark = before(survey, survey->newest + 1); mark;
         mark = before(survey, mark->index)) {
        if (!story->shown[mark->step.thread] || story_find(story, mark->index))
            continue;
        g_ptr_array_add(all, (void *)mark);
        if (mark->step.address && is_shared(survey, mark))
            g_ptr_array_add(shared, (void *)mark);
    }
    const GPtrArray *steps = narrowed && story->count + all->len <= MOMENTS_MAX ? all : shared;
    if (story->count + steps->len > MOMENTS_MAX)
        return;
    story->count_max = MOMENTS_MAX;
    for (guint i = 0; i < steps->len; i++)
        story_add_step(story, steps->pdata[i], WEIGHT_CONTEXT);
}

/* A test that ends with an exit status has found its fault by the time that it says so. */
static uint64_t complaint_of(const struct story *story)
{
    const struct printed_line *line = NULL;
    for (uint64_t age = 0; story->survey->facts->verdict == VERDICT_EXIT_STATUS &&
                           (line = survey_line(story->survey, age));
         age++)
        if (line->thread == story->culprit)
            return line->index;
    return survey_thread(story->survey, story->culprit)->last.index;
}

static void add_causes(struct story *story)
{
    const struct run_result *facts = story->survey->facts;
    const struct mark *last = &survey_thread(story->survey, story->culprit)->last;
    if (facts_is_hang(facts)) {
        add_waits(story);
        add_lines(story);
        add_stale_reads(story);
        add_chain(story, last, facts->verdict == VERDICT_TIMEOUT ? HOPS_MAX : 1);
        return;
    }
    add_evidence(story);
    if (story->expiry)
        add_expiry(story);
    add_lines(story);
    if (story->expiry)
        return;
    add_stale_reads(story);
    if (facts->evidence_count > 1) {
        add_chain(story, last, 1);
        return;
    }
    add_delay(story);
    const struct mark *origin = add_operands(story, complaint_of(story));
    if (origin)
        add_chain(story, origin, origin->step.thread == story->culprit ? 1 : 2);
    else
        add_chain(story, last, HOPS_MAX);
}

static int compare_moments(const void *left, const void *right)
{
    const struct moment *a = left;
    const struct moment *b = right;
    if (a->at.order != b->at.order)
        return a->at.order < b->at.order ? -1 : 1;
    if (a->kind != b->kind)
        return (int)a->kind - (int)b->kind;
    return a->rank - b->rank;
}

void story_tell(struct story *story)
{
    bool may_grow = story->count_max == MOMENTS_USUAL;
    if (story->culprit != NO_THREAD && !story->survey->ended)
        add_causes(story);
    else
        add_lines(story);
    if (may_grow)
        add_all_if_few(story);
    qsort(story->moments, story->count, sizeof story->moments[0], compare_moments);
}

/* A failure that the guest reports itself often follows from one of its own time limits. Of those
 * that ran out, one whose awaited thread was starved says most, and otherwise the first. */
static const struct expired_wait *blamed_expiry(const struct run_result *facts, uint32_t culprit)
{
    if (facts->verdict != VERDICT_RUNTIME_ERROR && facts->verdict != VERDICT_EXIT_STATUS &&
        facts->verdict != VERDICT_ASSERTION && facts->verdict != VERDICT_WRONG_RESULT)
        return NULL;
    const struct expired_wait *best = NULL;
    for (uint32_t i = 0; i < facts->expired_wait_count; i++) {
        const struct expired_wait *wait = &facts->expired_waits[i];
        if (!wait->wait.what || wait->wait.address_count == 0 ||
            facts->threads[wait->thread].process != facts->threads[culprit].process)
            continue;
        if (!best || (wait->wait.cause == DELAY_STARVED && best->wait.cause != DELAY_STARVED))
            best = wait;
    }
    return best;
}

static void find_culprit(struct story *story)
{
    const struct run_result *facts = story->survey->facts;
    story->culprit = facts_culprit(facts);
    story->expiry = story->culprit == NO_THREAD ? NULL : blamed_expiry(facts, story->culprit);
}

/* Gives false if the survey has all that the story needs. */
static bool list_needs(const struct story *story, uint64_t *last_step, uint64_t *wanted)
{
    const struct survey *survey = story->survey;
    if (story->culprit == NO_THREAD || survey->ended || survey->oldest <= 1 ||
        survey->newest - survey->oldest < SURVEY_STEPS - 1)
        return false;
    uint64_t focus = story->expiry ? story->expiry->step_index
                                   : survey_thread(survey, story->culprit)->last.index;
    bool lacks = focus && focus < survey->oldest + SURVEY_STEPS / 4;
    *last_step = lacks ? focus + SURVEY_STEPS / 4 : 0;
    for (uint32_t i = 0; i < survey->facts->evidence_count; i++) {
        uint64_t index = survey->facts->evidence[i].step_index;
        if (index) {
            *wanted++ = index;
            lacks |= index < survey->oldest;
        }
    }
    return lacks;
}

struct story *story_begin(const struct view_run *run, const struct view_window *window,
                          const uint64_t *wanted, struct problem *problem)
{
    struct story *story = g_new0(struct story, 1);
    story->count_max = MOMENTS_USUAL;
    story->survey = survey_take(run, window, 0, wanted);
    story->shown = window_threads(window, story->survey->facts, problem);
    if (!story->shown) {
        story_free(story);
        return NULL;
    }
    find_culprit(story);
    uint64_t needed[SURVEY_KEPT + 1] = {0};
    uint64_t last_step = 0;
    int count = 0;
    for (; wanted && wanted[count] && count < SURVEY_KEPT - EVIDENCE_MAX; count++)
        needed[count] = wanted[count];
    if (list_needs(story, &last_step, needed + count)) {
        survey_free(story->survey);
        story->survey = survey_take(run, window, last_step, needed);
        find_culprit(story);
    }
    return story;
}

void story_free(struct story *story)
{
    for (uint32_t i = 0; i < story->count; i++)
        g_free(story->moments[i].action);
    survey_free(story->survey);
    g_free(story->shown);
    g_free(story);
}
