/* Clues in waits: those that ran out, and those that never end. */
#include "explain/clues.h"

#include "explain/words.h"

enum { WAITS_MAX = 4 };

static bool is_open_write(const struct story *story, const struct mark *mark, uint32_t thread)
{
    return mark->step.thread == thread && step_writes(mark->step.kind) &&
           !mark_is_on_own_stack(story->survey->facts, mark);
}

/* The waiter's write just before the wait, if the awaited thread has to do with that variable. */
static const struct mark *find_request(const struct story *story)
{
    const struct expired_wait *expiry = story->expiry;
    const struct mark *request = survey_before(story->survey, expiry->step_index + 1);
    for (int steps = 0; request; request = survey_before(story->survey, request->index)) {
        if (request->step.thread != expiry->thread || request->at.time_ns > expiry->wait.since_ns)
            continue;
        if (++steps > CHECK_STEPS_MAX)
            return NULL;
        if (is_open_write(story, request, expiry->thread))
            break;
    }
    for (const struct mark *mark = survey_after(story->survey, 0); request && mark;
         mark = survey_after(story->survey, mark->index))
        if (mark->step.thread == expiry->wait.awaited && mark_touches(mark, request->step.address))
            return request;
    return NULL;
}

static void add_late_answer(struct story *story, const struct mark *request)
{
    const struct expired_wait *expiry = story->expiry;
    for (const struct mark *mark = survey_after(story->survey, request->index); mark;
         mark = survey_after(story->survey, mark->index)) {
        if (mark->step.thread != expiry->wait.awaited)
            continue;
        if (mark->source == request->index && mark->last_news == mark->index)
            story_add_step(story, mark, WEIGHT_CHAIN);
        if (step_writes(mark->step.kind) && mark_touches(mark, expiry->wait.addresses[0]) &&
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
    const struct mark *write = survey_after(survey, story->expiry->step_index);
    uint64_t steps = 0;
    for (; write && !is_open_write(story, write, story->expiry->thread);
         write = survey_after(survey, write->index))
        steps += write->step.thread == story->expiry->thread;
    if (!write || steps > CHECK_STEPS_MAX || story_find(story, write->index))
        return;
    const struct mark *reader = survey_after(survey, write->index);
    while (reader && (reader->step.thread == write->step.thread ||
                      !mark_touches(reader, write->step.address)))
        reader = survey_after(survey, reader->index);
    struct moment *moment = story_add_step(story, write, WEIGHT_CHAIN);
    if (reader) {
        story_add_step(story, reader, WEIGHT_CHAIN);
    } else if (moment && !survey->last_step) {
        moment->remark = "no other thread ever reads this";
        story->unheard = write->index;
    }
}

void clues_add_expiry(struct story *story)
{
    const struct expired_wait *expiry = story->expiry;
    const struct mark *last = survey_before(story->survey, expiry->step_index + 1);
    if (!last)
        return;
    g_autofree char *wait = words_for_wait(story->survey->facts, &expiry->wait);
    story_add(story, (struct moment){.kind = MOMENT_GIVE_UP,
                                     .weight = WEIGHT_FAILURE,
                                     .at = {MAX(expiry->time_ns, last->at.time_ns), last->at.order,
                                            last->index},
                                     .index = expiry->step_index,
                                     .thread = expiry->thread,
                                     .stack = expiry->stack,
                                     .action = g_strdup("gives up waiting"),
                                     .remark = g_intern_string(wait),
                                     .awaited = expiry->wait.awaited});
    const struct mark *request = find_request(story);
    struct moment *asking = story_add_step(story, request, WEIGHT_CHAIN);
    if (asking) {
        asking->remark = "the request";
        add_late_answer(story, request);
    }
    if (expiry->wait.cause != DELAY_STARVED)
        add_reaction(story);
}

void clues_add_waits(struct story *story)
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
        struct moment *moment = story_add_at_end(
            story, thread, count == 0 || in_cycle ? WEIGHT_FAILURE : WEIGHT_CHAIN, action);
        if (!waits)
            return;
        if (moment)
            moment->awaited = info->wait.awaited;
        const struct mark *change = NULL;
        if (info->wait.address_count && facts->verdict != VERDICT_TIMEOUT)
            change = survey_last_write(survey, info->wait.addresses[0], survey->newest + 1);
        while (change && change->step.thread == thread &&
               (change->step.kind == STEP_LOCK || change->step.kind == STEP_WAIT))
            change = survey_last_write(survey, info->wait.addresses[0], change->index);
        struct moment *last_change = story_add_step(story, change, WEIGHT_CHAIN);
        if (change && last_change && change->step.kind != STEP_LOCK)
            last_change->remark =
                change->step.kind == STEP_SIGNAL ? "the last signal" : "the last change";
        thread = info->wait.awaited;
    }
}
