#include "explain/survey.h"

#include "explain/facts.h"

#include <string.h>

static struct survey_thread *thread_of(struct survey *survey, uint32_t thread)
{
    if (thread >= survey->threads->len)
        g_array_set_size(survey->threads, thread + 1);
    return &g_array_index(survey->threads, struct survey_thread, thread);
}

static int64_t length_ns(const struct idle_gap *idle_gap)
{
    return idle_gap->to.time_ns - idle_gap->from.time_ns;
}

static void note_activity(struct survey *survey, struct instant at)
{
    struct idle_gap idle_gap = {survey->last_activity, at};
    survey->last_activity = at;
    /* The list is sorted, longest first, so most steps stop at the first test. */
    for (int i = SURVEY_IDLE_GAPS - 1;
         i >= 0 && length_ns(&idle_gap) > length_ns(&survey->idle_gaps[i]); i--) {
        if (i + 1 < SURVEY_IDLE_GAPS)
            survey->idle_gaps[i + 1] = survey->idle_gaps[i];
        survey->idle_gaps[i] = idle_gap;
    }
}

static void note_step(struct survey *survey, const struct trace_event *event,
                      struct glimpse glimpse)
{
    struct survey_thread *thread = thread_of(survey, event->step.thread);
    uint32_t depth = MIN(thread->span_depth, SPAN_DEPTH_MAX);
    if (thread->last.index && glimpse.starved_ns > thread->longest_delay_ns) {
        thread->longest_delay_ns = glimpse.starved_ns;
        thread->before_delay = thread->last;
        thread->after_delay = survey->now;
    }
    thread->last = (struct mark){
        .at = survey->now,
        .index = event->index,
        .step = event->step,
        .value = event->value,
        .other = event->other,
        .stale = event->stale,
        .source = glimpse.source,
        .last_news = glimpse.news ? event->index : thread->last.last_news,
        .span = depth ? thread->spans[depth - 1] : NULL,
    };
    note_activity(survey, survey->now);
    for (int i = 0; i < SURVEY_KEPT && survey->kept[i].index; i++)
        if (survey->kept[i].index == event->index)
            survey->kept[i] = thread->last;
    if (survey->last_step && event->index > survey->last_step)
        return;
    survey->marks[event->index % SURVEY_STEPS] = thread->last;
    survey->newest = event->index;
    if (!survey->oldest)
        survey->oldest = event->index;
    else if (survey->newest - survey->oldest >= SURVEY_STEPS)
        survey->oldest = survey->newest - SURVEY_STEPS + 1;
}

/* A line may come in several writes, and a write may hold several lines. */
static void note_output(struct survey *survey, const struct trace_event *event)
{
    struct survey_thread *thread = thread_of(survey, event->step.thread);
    for (const char *text = event->text, *end = text + event->value; text < end;) {
        const char *newline = memchr(text, '\n', (size_t)(end - text));
        size_t size = (size_t)((newline ? newline : end) - text);
        bool is_open = thread->open_line && survey->line_count - thread->open_line < SURVEY_LINES;
        if (size > 0 && !is_open) {
            survey->lines[survey->line_count % SURVEY_LINES] =
                (struct printed_line){survey->now,    event->index,      event->step.thread,
                                      event->step.pc, event->other == 2, ""};
            thread->open_line = ++survey->line_count;
        }
        if (size > 0) {
            char *line = survey->lines[(thread->open_line - 1) % SURVEY_LINES].text;
            size_t used = strlen(line);
            memcpy(line + used, text, MIN(size, SURVEY_LINE_BYTES - 1 - used));
        }
        if (newline)
            thread->open_line = 0;
        text += size + (newline != NULL);
    }
}

static void note_span(struct survey *survey, const struct trace_event *event)
{
    struct survey_thread *thread = thread_of(survey, event->step.thread);
    if (event->kind == TRACE_SPAN_END) {
        thread->span_depth -= thread->span_depth > 0;
        return;
    }
    if (thread->span_depth < SPAN_DEPTH_MAX)
        thread->spans[thread->span_depth] = g_intern_string(event->text);
    thread->span_depth++;
    thread->has_spans = true;
}

static void begin_window(struct survey *survey, int64_t time_ns)
{
    survey->begun = true;
    survey->begin = (struct instant){survey->window.from_step ? time_ns : survey->window.from_ns,
                                     survey->now.order, survey->now.step};
    survey->last_activity = survey->begin;
}

static void end_window(struct survey *survey, int64_t next_ns)
{
    int64_t to_ns = survey->window.to_ns;
    survey->ended = true;
    survey->end = (struct instant){to_ns && to_ns < next_ns ? to_ns : next_ns,
                                   survey->now.order + 1, survey->now.step};
    note_activity(survey, survey->end);
}

static void observe(void *self, const struct trace_event *event)
{
    struct survey *survey = self;
    if (survey->ended)
        return;
    int64_t time_ns = MAX(survey->now.time_ns, event->time_ns);
    if (!survey->begun && !window_is_before(&survey->window, time_ns, event->index))
        begin_window(survey, time_ns);
    if (survey->begun && window_is_after(&survey->window, time_ns, event->index)) {
        end_window(survey, time_ns);
        return;
    }
    instant_advance(&survey->now, event);
    struct glimpse glimpse = sights_follow(survey->sights, event);
    if (event->step.thread == NO_THREAD)
        return;
    if (event->kind == TRACE_STEP || (event->kind == TRACE_STATE && event->state == THREAD_BLOCKED))
        thread_of(survey, event->step.thread)->last_deed = survey->now.order;
    if (event->kind == TRACE_SPAN_BEGIN || event->kind == TRACE_SPAN_END)
        note_span(survey, event);
    else if (survey->begun && event->kind == TRACE_STEP)
        note_step(survey, event, glimpse);
    else if (survey->begun && event->kind == TRACE_OUTPUT)
        note_output(survey, event);
}

struct survey *survey_take(const struct view_run *run, const struct view_window *window,
                           uint64_t last_step, const uint64_t *wanted)
{
    struct survey *survey = g_new0(struct survey, 1);
    survey->window = *window;
    survey->last_step = last_step;
    for (int i = 0; wanted && i < SURVEY_KEPT && wanted[i]; i++)
        survey->kept[i].index = wanted[i];
    survey->marks = g_new0(struct mark, SURVEY_STEPS);
    survey->lines = g_new0(struct printed_line, SURVEY_LINES);
    survey->threads = g_array_new(FALSE, TRUE, sizeof(struct survey_thread));
    survey->sights = sights_new();
    survey->facts = facts_gather(run, &(struct observer){survey, observe});

    int64_t end_ns = MAX(survey->facts->virtual_ns, survey->now.time_ns);
    if (!survey->begun)
        begin_window(survey, end_ns);
    if (!survey->ended) {
        end_window(survey, end_ns);
        survey->ended = survey->end.time_ns < end_ns;
    }
    thread_of(survey, survey->facts->thread_count);
    return survey;
}

void survey_free(struct survey *survey)
{
    facts_free(survey->facts);
    g_free(survey->marks);
    g_free(survey->lines);
    g_array_unref(survey->threads);
    g_array_unref(survey->sights);
    g_free(survey);
}

const struct mark *survey_mark(const struct survey *survey, uint64_t index)
{
    if (index == 0)
        return NULL;
    if (survey->marks[index % SURVEY_STEPS].index == index)
        return &survey->marks[index % SURVEY_STEPS];
    for (int i = 0; i < SURVEY_KEPT; i++)
        if (survey->kept[i].index == index && survey->kept[i].at.order)
            return &survey->kept[i];
    return NULL;
}

const struct survey_thread *survey_thread(const struct survey *survey, uint32_t thread)
{
    return &g_array_index(survey->threads, struct survey_thread,
                          MIN(thread, survey->facts->thread_count));
}

const struct printed_line *survey_line(const struct survey *survey, uint64_t age)
{
    if (age >= MIN(survey->line_count, SURVEY_LINES))
        return NULL;
    return &survey->lines[(survey->line_count - 1 - age) % SURVEY_LINES];
}

bool mark_reads(const struct mark *mark)
{
    return mark->step.kind == STEP_READ || mark->step.kind == STEP_LOAD ||
           mark->step.kind == STEP_UPDATE;
}

bool mark_touches(const struct mark *mark, uintptr_t address)
{
    return address - mark->step.address < MAX(mark->step.size, 1);
}

const struct mark *survey_before(const struct survey *survey, uint64_t index)
{
    for (index = MIN(index - 1, survey->newest); index >= MAX(survey->oldest, 1); index--)
        if (survey_mark(survey, index))
            return survey_mark(survey, index);
    return NULL;
}

const struct mark *survey_after(const struct survey *survey, uint64_t index)
{
    for (index = MAX(index + 1, survey->oldest); index <= survey->newest; index++)
        if (survey_mark(survey, index))
            return survey_mark(survey, index);
    return NULL;
}

const struct mark *survey_last_write(const struct survey *survey, uintptr_t address, uint64_t index)
{
    const struct mark *mark = survey_before(survey, index);
    while (mark && !(mark_touches(mark, address) && step_writes(mark->step.kind)))
        mark = survey_before(survey, mark->index);
    return mark;
}

bool mark_is_on_own_stack(const struct run_result *facts, const struct mark *mark)
{
    const struct thread_info *thread = &facts->threads[mark->step.thread];
    return thread->stack_begin <= mark->step.address && mark->step.address < thread->stack_end;
}
