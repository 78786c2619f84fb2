/* --log: a run as text. */
#include "explain/words.h"
#include "report/views.h"
#include "support/lettering.h"
#include "symbols/symbols.h"

#include <inttypes.h>
#include <string.h>

enum { NAME_COLUMN_MAX = 32, ACTION_COLUMN = 44, NS_PER_SECOND = 1000000000 };

struct log {
    FILE *out;
    const struct view_window *window;
    const struct run_result *facts;
    const bool *shown;
    char **names;
    int name_width;
    struct playback *playback;
    GString *line, *action;
};

static void pad_to(GString *line, gsize start, glong width)
{
    for (glong used = g_utf8_strlen(line->str + start, -1); used < width; used++)
        g_string_append_c(line, ' ');
}

static void print_line(struct log *log, const struct trace_event *event)
{
    GString *line = log->line;
    if (event->kind == TRACE_STEP)
        g_string_printf(line, "%8" PRIu64, event->index);
    else
        g_string_printf(line, "%8s", "");
    g_string_append_printf(line, " %3" PRId64 ".%09" PRId64 "  ", event->time_ns / NS_PER_SECOND,
                           event->time_ns % NS_PER_SECOND);
    gsize start = line->len;
    g_string_append(line, log->names[event->step.thread]);
    pad_to(line, start, log->name_width);
    g_string_append(line, "  ");
    start = line->len;
    lettering_append_visible(line, log->action->str, log->action->len);
    if (event->kind == TRACE_STEP && event->stack.count) {
        struct source_frame frame = symbols_at_stack(log->facts, event->step.thread, &event->stack);
        const char *place = symbols_describe(&frame);
        pad_to(line, start, ACTION_COLUMN);
        g_string_append(line, "  ");
        lettering_append_visible(line, place, strlen(place));
    }
    fprintf(log->out, "%s\n", line->str);
}

static void describe_step(struct log *log, const struct step_record *record)
{
    g_autofree char *words = words_for_step(log->facts, record);
    g_string_assign(log->action, words);
    if (record->stale)
        g_string_append(log->action, ", an old value");
    if (record->source && record->other != record->step.thread)
        g_string_append_printf(log->action, ", from step %" PRIu64, record->source);
}

/* Gives false for an event that gets no line. */
static bool describe(struct log *log, const struct trace_event *event,
                     const struct step_record *record)
{
    switch (event->kind) {
    case TRACE_STEP:
        describe_step(log, record);
        return true;
    case TRACE_STATE:
        g_string_printf(log->action, "[%s]", words_for_state[event->state]);
        /* Where a strategy picks the order, CPUs play no part. */
        return event->state != THREAD_RUNNING &&
               (log->facts->physical || event->state != THREAD_STARVED);
    case TRACE_OUTPUT:
        g_string_assign(log->action, "prints \"");
        g_string_append_len(log->action, event->text, (gssize)event->value);
        g_string_append_c(log->action, '"');
        return true;
    case TRACE_SPAN_BEGIN:
        g_string_printf(log->action, "[begins %s]", event->text);
        return true;
    default:
        return false;
    }
}

static void observe(void *self, const struct trace_event *event)
{
    struct log *log = self;
    const struct step_record *record = playback_follow(log->playback, event);
    if (event->step.thread < log->facts->thread_count && log->shown[event->step.thread] &&
        window_holds(log->window, log->playback->now.time_ns, event->index) && !ferror(log->out) &&
        describe(log, event, record))
        print_line(log, event);
}

bool view_log(const struct view_run *run, const struct view_window *window, FILE *out,
              struct problem *problem)
{
    g_autoptr(facts_copy) outcome = facts_gather(run, NULL);
    g_autoptr(playback_t) playback = playback_new(outcome);
    const struct run_result *facts = playback->facts;
    g_autofree bool *shown = window_threads(window, facts, problem);
    if (!shown)
        return false;
    g_auto(GStrv) names = g_new0(char *, facts->thread_count + 1);
    glong widest = (glong)strlen("thread");
    for (uint32_t i = 0; i < facts->thread_count; i++) {
        names[i] = lettering_visible(words_for_thread(facts, i));
        widest = shown[i] ? MAX(widest, g_utf8_strlen(names[i], -1)) : widest;
    }
    g_autoptr(GString) line = g_string_new(NULL);
    g_autoptr(GString) action = g_string_new(NULL);
    struct log log = {out,      window, facts, shown, names, (int)MIN(widest, NAME_COLUMN_MAX),
                      playback, line,   action};
    fprintf(out, "%8s %13s  %-*s  %-*s  %s\n", "step", "seconds", log.name_width, "thread",
            ACTION_COLUMN, "what it does", "where");
    run->repeat(run->self, &(struct observer){&log, observe});
    return true;
}
