#include "explain/story.h"

#include "explain/clues.h"
#include "explain/facts.h"
#include "explain/words.h"
#include "symbols/symbols.h"

#include <stdlib.h>
#include <string.h>

/* What fits on one screen. */
enum { MOMENTS_USUAL = 12, HOPS_MAX = 4, OPERANDS_MAX = 2, LINES_MAX = 3, SHORT_RUN_STEPS = 2000 };

struct moment *story_add(struct story *story, struct moment moment)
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
    return story_add(story, (struct moment){.kind = MOMENT_STEP,
                                            .weight = weight,
                                            .at = mark->at,
                                            .index = mark->index,
                                            .thread = mark->step.thread,
                                            .step = mark->step,
                                            .value = mark->value,
                                            .other = mark->other,
                                            .remark = mark->stale ? "an old value" : NULL,
                                            .span = mark->span,
                                            .source = mark->source,
                                            .awaited = NO_THREAD});
}

void story_revisit(struct moment *moment, const struct run_result *then,
                   const struct backtrace *stack)
{
    if (moment->stack.count == 0)
        moment->stack = symbols_unwind(then, moment->thread, stack);
    g_autofree char *words = words_for_step(then, &moment->step, moment->value, moment->other);
    /* An access that failed never took place, so it has no value. */
    char *value = moment->weight == WEIGHT_FAILURE ? g_strrstr(words, " = ") : NULL;
    if (value)
        *value = '\0';
    moment->action = g_strconcat(words, moment->is_parting ? " (the runs part here)" : "", NULL);
}

struct moment *story_add_at_end(struct story *story, uint32_t thread, enum weight weight,
                                char *action)
{
    const struct survey *survey = story->survey;
    return story_add(story, (struct moment){.kind = MOMENT_END,
                                            .weight = weight,
                                            .at = survey->end,
                                            .index = survey->facts->steps,
                                            .thread = thread,
                                            .stack = survey->facts->threads[thread].stack,
                                            .action = action,
                                            .awaited = NO_THREAD});
}

static void add_line(struct story *story, const struct printed_line *line)
{
    story_add(story, (struct moment){.kind = MOMENT_OUTPUT,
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
        bool repeats_verdict =
            line->thread == story->culprit && gist[0] && strstr(line->text, gist);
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

/* Such as the passing of a std::thread's arguments. */
static bool is_library_business(const struct survey *survey, const struct mark *mark)
{
    return (mark->step.kind == STEP_READ || mark->step.kind == STEP_WRITE) &&
           symbols_at(survey->facts, mark->step.thread, mark->step.pc).library;
}

static bool is_shared(const struct survey *survey, const struct mark *mark)
{
    for (const struct mark *other = survey_before(survey, survey->newest + 1); other;
         other = survey_before(survey, other->index))
        if (other->step.thread != mark->step.thread && mark_touches(other, mark->step.address) &&
            (step_writes(other->step.kind) || step_writes(mark->step.kind)) &&
            !is_library_business(survey, other))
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
    for (const struct mark *mark = survey_before(survey, survey->newest + 1); mark;
         mark = survey_before(survey, mark->index)) {
        if (!story->shown[mark->step.thread] || story_find(story, mark->index))
            continue;
        g_ptr_array_add(all, (void *)mark);
        if (mark->step.address && is_shared(survey, mark) && !is_library_business(survey, mark))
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
        clues_add_waits(story);
        add_lines(story);
        clues_add_stale_reads(story);
        /* A thread that nobody in particular holds up waits because of what it last read. */
        if (facts->verdict == VERDICT_DEADLOCK &&
            !facts->threads[story->culprit].wait.awaited_is_certain)
            clues_add_operands(story, last->index, 1);
        clues_add_chain(story, last, facts->verdict == VERDICT_TIMEOUT ? HOPS_MAX : 1);
        return;
    }
    clues_add_evidence(story);
    if (story->expiry)
        clues_add_expiry(story);
    add_lines(story);
    if (story->expiry)
        return;
    clues_add_stale_reads(story);
    if (facts->evidence_count > 1) {
        clues_add_chain(story, last, 1);
        return;
    }
    int operands = clues_add_delay(story) ? 1 : OPERANDS_MAX;
    const struct mark *origin = clues_add_operands(story, complaint_of(story), operands);
    if (origin)
        clues_add_chain(story, origin, 1);
    else
        clues_add_chain(story, last, HOPS_MAX);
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
