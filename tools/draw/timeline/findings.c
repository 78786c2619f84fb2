/* The sentences above a timeline. Each states what was measured in the run, and no guess. */
#include "draw/timeline/panel.h"

#include "explain/facts.h"
#include "explain/words.h"
#include "support/lettering.h"
#include "support/values.h"
#include "symbols/symbols.h"

/* A wait for a CPU is worth a sentence from this share of the time shown, unless it is as
 * short as any wake-up. */
enum { STARVED_MIN_NS = 1000000 };
#define STARVED_SHARE_MIN 0.1
/* A crowd on the CPUs is, from this many threads for each. */
enum { CROWD_MIN = 2 };

static void find_expiry(const struct panel *panel, GPtrArray *findings)
{
    const struct expired_wait *expiry = panel->story->expiry;
    if (!expiry)
        return;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s gave up after waiting %s",
                    story_thread_name(panel->story, expiry->thread),
                    format_duration(expiry->time_ns - expiry->wait.since_ns).text);
    if (expiry->wait.awaited != NO_THREAD)
        g_string_append_printf(text, " for %s",
                               story_thread_name(panel->story, expiry->wait.awaited));
    if (expiry->wait.cause == DELAY_STARVED)
        g_string_append_printf(text, ", which was ready to answer but went without a CPU for %s",
                               format_duration(expiry->awaited_starved_ns).text);
    else if (expiry->wait.cause != DELAY_UNKNOWN && expiry->wait.awaited != NO_THREAD)
        g_string_append(text, ", which was not short of a CPU");
    g_ptr_array_add(findings, g_string_free(g_string_append_c(text, '.'), FALSE));
    const struct moment *unheard = story_find(panel->story, panel->story->unheard);
    if (unheard)
        g_ptr_array_add(findings,
                        g_strdup_printf("It then %s (%c), which no other thread ever reads.",
                                        unheard->action, story_letter(panel->story, unheard)));
}

static bool find_cycle(const struct panel *panel, GPtrArray *findings)
{
    const struct story *story = panel->story;
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t i = story->count; panel->facts->verdict == VERDICT_DEADLOCK && i-- > 0;) {
        const struct moment *moment = &story->moments[i];
        if (moment->kind == MOMENT_END && moment->awaited != NO_THREAD &&
            panel->facts->threads[moment->thread].wait.awaited_is_certain)
            g_string_append_printf(text, "%s %s, and so for %s. ",
                                   story_thread_name(panel->story, moment->thread), moment->action,
                                   story_thread_name(panel->story, moment->awaited));
    }
    if (text->len > 0)
        g_ptr_array_add(findings, g_strndup(text->str, text->len - 1));
    return text->len > 0;
}

static void find_hang(const struct panel *panel, GPtrArray *findings)
{
    const struct run_result *facts = panel->facts;
    uint32_t culprit = panel->story->culprit;
    if (!facts_is_hang(facts) || culprit == NO_THREAD || !facts->threads[culprit].wait.what)
        return;
    const struct thread_info *thread = &facts->threads[culprit];
    struct source_frame frame = symbols_at_stack(facts, culprit, &thread->stack);
    uint32_t waiters = 0;
    for (uint32_t i = 0; i < facts->thread_count; i++)
        waiters += facts->threads[i].wait.what && facts->threads[i].wait.awaited == culprit;
    GString *text = g_string_new(NULL);
    if (waiters > 1)
        g_string_printf(text, "%s threads wait for %s, which is", format_count(waiters).text,
                        story_thread_name(panel->story, culprit));
    else
        g_string_printf(text, "%s is", story_thread_name(panel->story, culprit));
    g_string_append_printf(text, " still in %s", symbols_describe(&frame));
    if (thread->state == THREAD_STARVED) {
        g_string_append(text, " and has no CPU");
    } else if (thread->wait.awaited != NO_THREAD) {
        g_string_append_printf(text, ", waiting for %s",
                               story_thread_name(panel->story, thread->wait.awaited));
        if (facts->threads[thread->wait.awaited].state == THREAD_ENDED)
            g_string_append(text, ", which has ended");
        else if (thread->wait.cause != DELAY_UNKNOWN)
            g_string_append_printf(text, ", which %s", words_for_delay(thread->wait.cause));
    }
    g_ptr_array_add(findings, g_string_free(g_string_append_c(text, '.'), FALSE));
}

static void find_conflicts(const struct panel *panel, GPtrArray *findings)
{
    const struct story *story = panel->story;
    for (uint32_t i = story->count; i-- > 0;) {
        const struct moment *late = &story->moments[i];
        const struct moment *early = story_find(story, late->conflict);
        if (!early)
            continue;
        int64_t gap_ns = late->at.time_ns - early->at.time_ns;
        g_autofree char *gap = axis_time_matters(&panel->axis, gap_ns, late->index - early->index)
                                   ? g_strconcat(format_duration(gap_ns).text, " ", NULL)
                                   : g_strdup("");
        const char *ending =
            panel->facts->verdict == VERDICT_DATA_RACE ? ", and nothing orders the two" : "";
        if (late->weight != WEIGHT_FAILURE)
            ending = ", without having seen that write";
        g_ptr_array_add(findings,
                        g_strdup_printf("%s %s (%c) %safter %s %s (%c)%s.",
                                        story_thread_name(panel->story, late->thread), late->action,
                                        story_letter(story, late), gap,
                                        story_thread_name(panel->story, early->thread),
                                        early->action, story_letter(story, early), ending));
        return;
    }
}

static bool is_in_story(const struct story *story, uint32_t thread)
{
    for (uint32_t i = 0; i < story->count; i++)
        if (story->moments[i].thread == thread && story->moments[i].weight != WEIGHT_CONTEXT)
            return true;
    return false;
}

/* How much of the time along the chain went on waiting for a CPU before seeing a write. */
static bool find_slow_handovers(const struct panel *panel, GPtrArray *findings)
{
    const struct story *story = panel->story;
    int64_t sum_ns = 0;
    uint32_t count = 0;
    for (uint32_t i = 0; i < story->count; i++) {
        const struct moment *moment = &story->moments[i];
        const struct moment *source = story_find(story, moment->source);
        if (!source || source->thread == moment->thread)
            continue;
        const GArray *intervals =
            panel->activity->lanes[panel->lanes.of_thread[moment->thread]].intervals;
        double x = axis_x(&panel->axis, moment->at);
        int64_t gap_ns = moment->at.time_ns - source->at.time_ns;
        for (guint j = 0; j < intervals->len; j++) {
            const struct state_interval *interval =
                &g_array_index(intervals, struct state_interval, j);
            if (interval->state == THREAD_STARVED && ABS(interval->to_x - x) < COLUMN_WIDTH &&
                interval->length_ns > gap_ns / 2) {
                sum_ns += gap_ns;

                count++;
            }
        }
    }
    if (count < 2 || panel->facts->verdict != VERDICT_TIMEOUT)
        return false;
    g_ptr_array_add(
        findings,
        g_strdup_printf("There is progress, but the last %u hand-overs took %s each on average: "
                        "whoever's turn it is has to wait for a CPU first.",
                        count, format_duration(sum_ns / count).text));
    return true;
}

static bool find_delay(const struct panel *panel, GPtrArray *findings)
{
    const struct story *story = panel->story;
    for (const struct moment *end = story->moments; end < story->moments + story->count; end++) {
        if (end->kind != MOMENT_DELAY)
            continue;
        const struct survey_thread *thread = survey_thread(story->survey, end->thread);
        const char *span = thread->before_delay.span;
        g_ptr_array_add(
            findings,
            g_strdup_printf("%s%s%s%s was ready to run, but went %s without a CPU (%c to %c).",
                            span ? "During " : "", span ? span : "", span ? ", " : "",
                            story_thread_name(story, end->thread),
                            format_duration(thread->longest_delay_ns).text,
                            story_letter(story, story_find(story, thread->before_delay.index)),
                            story_letter(story, end)));
        return true;
    }
    return false;
}

static bool find_starvation(const struct panel *panel, GPtrArray *findings)
{
    const struct survey *survey = panel->story->survey;
    uint32_t worst = NO_THREAD;
    int64_t longest_ns =
        MAX(STARVED_MIN_NS,
            (int64_t)(STARVED_SHARE_MIN * (double)(survey->end.time_ns - survey->begin.time_ns)));
    for (uint32_t i = 0; i < panel->activity->lane_count; i++) {
        const struct lane *lane = lanes_at(&panel->lanes, i);
        int64_t length_ns = panel->activity->lanes[i].longest_starved_ns;
        if (length_ns > longest_ns && is_in_story(panel->story, lane->thread)) {
            worst = lane->thread;
            longest_ns = length_ns;
        }
    }
    if (worst != NO_THREAD)
        g_ptr_array_add(findings, g_strdup_printf("%s was ready to run, but went %s without a CPU.",
                                                  story_thread_name(panel->story, worst),
                                                  format_duration(longest_ns).text));
    return worst != NO_THREAD;
}

static void find_crowd(const struct panel *panel, GPtrArray *findings)
{
    const struct run_result *facts = panel->facts;
    uint32_t cpus = facts_shared_cpus(facts);
    if (cpus == 0 || panel->activity->queue.peak < (uint64_t)CROWD_MIN * cpus)
        return;
    double running = 0;
    double spinning = 0;
    for (uint32_t i = 0; i < facts->thread_count; i++) {
        running += (double)facts->threads[i].time_in_ns[THREAD_RUNNING];
        spinning += (double)facts->threads[i].time_in_ns[THREAD_SPINNING];
    }
    GString *text = g_string_new(NULL);
    g_string_printf(text, "Up to %s threads compete for %s",
                    format_count(panel->activity->queue.peak).text, facts_cpus(facts));
    if (facts->load_threads)
        g_string_append_printf(text, ", with a background load of %s",
                               format_count(facts->load_threads).text);
    else if (spinning > running)
        g_string_append_printf(text, ", and %s of the run's CPU time goes on spinning",
                               lettering_share(spinning / (running + spinning)).text);
    g_ptr_array_add(findings, g_string_free(g_string_append_c(text, '.'), FALSE));
}

static void find_last_words(const struct panel *panel, GPtrArray *findings)
{
    const struct story *story = panel->story;
    for (uint32_t i = story->count; panel->facts->verdict == VERDICT_EXIT_STATUS && i-- > 0;) {
        if (story->moments[i].kind == MOMENT_OUTPUT) {
            g_ptr_array_add(findings, g_strdup_printf("It %s.", story->moments[i].action));
            return;
        }
    }
}

/* How many threads run the same code as this step's, if none of them ever took this step. */
static uint32_t peers_without(const struct survey *survey, const struct step *step)
{
    const struct run_result *facts = survey->facts;
    const struct process_info *home = &facts->processes[facts->threads[step->thread].process];
    g_autofree bool *is_peer = g_new0(bool, facts->thread_count);
    uint32_t peers = 0;
    for (uint32_t i = 0; i < facts->thread_count; i++) {
        is_peer[i] = i != step->thread &&
                     facts->processes[facts->threads[i].process].image_path == home->image_path &&
                     facts_group(facts, i) == facts_group(facts, step->thread);
        peers += is_peer[i];
    }
    for (uint64_t index = 1; index <= facts->steps; index++) {
        const struct mark *mark = survey_mark(survey, index);
        if (!mark && index < survey->oldest)
            return 0;
        if (mark && is_peer[mark->step.thread] &&
            mark->step.pc -
                    facts->processes[facts->threads[mark->step.thread].process].image_base ==
                step->pc - home->image_base)
            return 0;
    }
    return survey->last_step ? 0 : peers;
}

static void find_operand(const struct panel *panel, GPtrArray *findings)
{
    const struct story *story = panel->story;
    const struct moment *read = story_find(story, story->operand);
    const struct moment *write = read ? story_find(story, read->source) : NULL;
    if (read && !read->source)
        g_ptr_array_add(findings, g_strdup_printf("%s %s (%c) before any thread has written it.",
                                                  story_thread_name(story, read->thread),
                                                  read->action, story_letter(story, read)));
    if (!write)
        return;
    struct source_frame frame = symbols_at_stack(panel->facts, write->thread, &write->stack);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s %s (%c). That value comes from %s",
                    story_thread_name(story, read->thread), read->action, story_letter(story, read),
                    frame.function);
    if (write->thread != read->thread)
        g_string_append_printf(text, " in %s", story_thread_name(story, write->thread));
    if (write->span)
        g_string_append_printf(text, ", during %s", write->span);
    g_string_append_printf(text, " (%c)", story_letter(story, write));
    uint32_t peers = peers_without(story->survey, &write->step);
    if (peers > 1)
        g_string_append_printf(text, ", a path that none of the %u like threads took", peers);
    g_ptr_array_add(findings, g_string_free(g_string_append_c(text, '.'), FALSE));
}

GPtrArray *panel_findings(const struct panel *panel)
{
    GPtrArray *findings = g_ptr_array_new_with_free_func(g_free);
    find_last_words(panel, findings);
    guint before = findings->len;
    find_conflicts(panel, findings);
    find_expiry(panel, findings);
    if (!find_cycle(panel, findings))
        find_hang(panel, findings);
    const struct expired_wait *expiry = panel->story->expiry;
    bool starved = expiry ? expiry->wait.cause == DELAY_STARVED
                          : find_slow_handovers(panel, findings) || find_delay(panel, findings) ||
                                find_starvation(panel, findings);
    if (findings->len == before)
        find_operand(panel, findings);
    if (starved || panel->facts->verdict == VERDICT_TIMEOUT ||
        panel->facts->verdict == VERDICT_PASS)
        find_crowd(panel, findings);
    return findings;
}
