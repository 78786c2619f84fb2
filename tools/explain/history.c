#include "explain/history.h"

#include <string.h>
#include <unistd.h>

static struct thread_history *thread_of(struct history *history, uint32_t thread)
{
    if (thread >= history->threads->len)
        g_array_set_size(history->threads, thread + 1);
    return &g_array_index(history->threads, struct thread_history, thread);
}

static int64_t length_ns(const struct idle_gap *gap)
{
    return gap->to.time_ns - gap->from.time_ns;
}

static void note_activity(struct history *history, struct instant at)
{
    struct idle_gap idle_gap = {history->last_activity, at};
    history->last_activity = at;
    /* The list is sorted, longest first, so most steps stop at the first test. */
    for (int i = HISTORY_IDLE_GAPS - 1;
         i >= 0 && length_ns(&idle_gap) > length_ns(&history->idle_gaps[i]); i--) {
        if (i + 1 < HISTORY_IDLE_GAPS)
            history->idle_gaps[i + 1] = history->idle_gaps[i];
        history->idle_gaps[i] = idle_gap;
    }
}

static void note_step(struct history *history, const struct step_record *record)
{
    struct thread_history *thread = thread_of(history, record->step.thread);
    if (thread->last.index && record->starved_ns > thread->longest_delay_ns) {
        thread->longest_delay_ns = record->starved_ns;
        /* A poller loses nothing until there is something to see. */
        const struct step_record *source =
            record->source > thread->last.index ? history_at(history, record->source) : NULL;
        thread->costly_delay_ns =
            source ? MIN(record->starved_ns, record->at.time_ns - source->at.time_ns)
                   : record->starved_ns;
        thread->before_delay = thread->last;
        thread->after_delay = record->at;
    }
    thread->last = *record;
    note_activity(history, record->at);
    if (history->last_step && record->index > history->last_step)
        return;
    history->records[record->index % HISTORY_STEPS] = *record;
    history->newest = record->index;
    if (!history->oldest)
        history->oldest = record->index;
    else if (history->newest - history->oldest >= HISTORY_STEPS)
        history->oldest = history->newest - HISTORY_STEPS + 1;
}

/* A line may come in several writes, and a write may hold several lines. */
static void note_output(struct history *history, const struct trace_event *event)
{
    struct thread_history *thread = thread_of(history, event->step.thread);
    for (const char *text = event->text, *end = text + event->value; text < end;) {
        const char *newline = memchr(text, '\n', (size_t)(end - text));
        size_t size = (size_t)((newline ? newline : end) - text);
        bool is_open = thread->open_line && history->line_count - thread->open_line < HISTORY_LINES;
        if (size > 0 && !is_open) {
            history->lines[history->line_count % HISTORY_LINES] =
                (struct printed_line){history->playback->now, event->step.thread,
                                      thread->last.index, event->other == STDERR_FILENO, ""};
            thread->open_line = ++history->line_count;
        }
        if (size > 0) {
            char *line = history->lines[(thread->open_line - 1) % HISTORY_LINES].text;
            size_t used = strlen(line);
            memcpy(line + used, text, MIN(size, HISTORY_LINE_BYTES - 1 - used));
        }
        if (newline)
            thread->open_line = 0;
        text += size + (newline != NULL);
    }
}

static void begin_window(struct history *history, int64_t time_ns)
{
    history->begun = true;
    history->begin = (struct instant){history->window.from_step ? time_ns : history->window.from_ns,
                                      history->playback->now.order, history->playback->now.step};
    history->last_activity = history->begin;
}

static void end_window(struct history *history, int64_t next_ns)
{
    int64_t to_ns = history->window.to_ns;
    history->ended = true;
    history->end = (struct instant){to_ns && to_ns < next_ns ? to_ns : next_ns,
                                    history->playback->now.order + 1, history->playback->now.step};
    note_activity(history, history->end);
    for (uint32_t i = 0; i < history->threads->len; i++)
        thread_of(history, i)->last_delay_ns =
            playback_starved_ns(history->playback, i, history->end.time_ns);
}

static void observe(void *self, const struct trace_event *event)
{
    struct history *history = self;
    int64_t time_ns = MAX(history->playback->now.time_ns, event->time_ns);
    if (!history->begun && !window_is_before(&history->window, time_ns, event->index))
        begin_window(history, time_ns);
    if (history->begun && !history->ended &&
        window_is_after(&history->window, time_ns, event->index))
        end_window(history, time_ns);
    const struct step_record *record = playback_follow(history->playback, event);
    for (int i = 0; record && i < HISTORY_KEPT && history->kept[i].index; i++)
        if (history->kept[i].index == record->index)
            history->kept[i] = *record;
    if (event->step.thread == NO_THREAD || !history->begun || history->ended)
        return;
    if (record || (event->kind == TRACE_STATE && event->state == THREAD_BLOCKED))
        thread_of(history, event->step.thread)->last_active = history->playback->now.order;
    if (record)
        note_step(history, record);
    else if (event->kind == TRACE_OUTPUT)
        note_output(history, event);
}

struct history *history_take(const struct view_run *run, const struct view_window *window,
                             uint64_t last_step, const uint64_t *kept)
{
    struct history *history = g_new0(struct history, 1);
    history->window = *window;
    history->last_step = last_step;
    for (int i = 0; kept && i < HISTORY_KEPT && kept[i]; i++)
        history->kept[i].index = kept[i];
    history->records = g_new0(struct step_record, HISTORY_STEPS);
    history->lines = g_new0(struct printed_line, HISTORY_LINES);
    history->threads = g_array_new(FALSE, TRUE, sizeof(struct thread_history));
    history->playback = playback_new(NULL);
    history->facts = facts_gather(run, &(struct observer){history, observe});

    int64_t end_ns = MAX(history->facts->virtual_ns, history->playback->now.time_ns);
    if (!history->begun)
        begin_window(history, end_ns);
    if (!history->ended) {
        end_window(history, end_ns);
        history->ended = history->end.time_ns < end_ns;
    }
    thread_of(history, history->facts->thread_count);
    return history;
}

void history_free(struct history *history)
{
    facts_free(history->facts);
    g_free(history->records);
    g_free(history->lines);
    g_array_unref(history->threads);
    playback_free(history->playback);
    g_free(history);
}

const struct step_record *history_at(const struct history *history, uint64_t index)
{
    if (index == 0)
        return NULL;
    if (history->records[index % HISTORY_STEPS].index == index)
        return &history->records[index % HISTORY_STEPS];
    for (int i = 0; i < HISTORY_KEPT; i++)
        if (history->kept[i].index == index && history->kept[i].at.order)
            return &history->kept[i];
    return NULL;
}

const struct thread_history *history_thread(const struct history *history, uint32_t thread)
{
    return &g_array_index(history->threads, struct thread_history,
                          MIN(thread, history->facts->thread_count));
}

const struct printed_line *history_line(const struct history *history, uint64_t age)
{
    if (age >= MIN(history->line_count, HISTORY_LINES))
        return NULL;
    return &history->lines[(history->line_count - 1 - age) % HISTORY_LINES];
}

const struct step_record *history_before(const struct history *history, uint64_t index)
{
    for (index = MIN(MAX(index, 1) - 1, history->newest); index >= MAX(history->oldest, 1); index--)
        if (history_at(history, index))
            return history_at(history, index);
    return NULL;
}

const struct step_record *history_after(const struct history *history, uint64_t index)
{
    for (index = MAX(index + 1, history->oldest); index <= history->newest; index++)
        if (history_at(history, index))
            return history_at(history, index);
    return NULL;
}

const struct step_record *history_own_before(const struct history *history, uint32_t thread,
                                             uint64_t index)
{
    HISTORY_BACK_FROM (record, history, index)
        if (record->step.thread == thread)
            return record;
    return NULL;
}

const struct step_record *history_find(const struct history *history, const struct step *step)
{
    HISTORY_BACK_FROM (record, history, HISTORY_END)
        if (record->step.thread == step->thread && record->step.ordinal == step->ordinal)
            return record->step.pc == step->pc ? record : NULL;
    return NULL;
}

const struct step_record *history_last_write(const struct history *history, uintptr_t address,
                                             uint64_t before)
{
    HISTORY_BACK_FROM (record, history, before)
        if (record_touches(record, address) && step_writes(record->step.kind))
            return record;
    return NULL;
}

bool history_is_on_own_stack(const struct history *history, const struct step_record *record)
{
    const struct thread_info *thread = &history->facts->threads[record->step.thread];
    return thread->stack_begin <= record->step.address && record->step.address < thread->stack_end;
}
