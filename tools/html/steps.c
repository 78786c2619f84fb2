#include "explain/words.h"
#include "html/parts.h"
#include "support/values.h"
#include "symbols/symbols.h"

#include <inttypes.h>
#include <math.h>

/* More would make a browser slow to zoom. At full zoom, so many fill the view. */
enum { STEPS_SHOWN = 2000, STEPS_AT_FULL_ZOOM = 4 };

struct step_lanes {
    const char *id;
    const struct explanation *explanation;
    struct playback *playback;
    uint64_t first, last;
    GString **lanes; /* for each thread; NULL until it takes a step */
    uint32_t count;  /* of steps */
};

static void add_tooltip(GString *lane, const struct run_result *facts,
                        const struct step_record *record, const struct trace_event *event,
                        const char *action)
{
    page_add(lane, "title=\"step %" PRIu64 " at %s\n", record->index,
             format_duration(event->time_ns).text);
    page_add_text(lane, action);
    if (record->stale)
        page_add(lane, ", an old value");
    if (record->source && record->other != record->step.thread)
        page_add(lane, ", from step %" PRIu64, record->source);
    const char *place = words_for_place(facts, record->step.thread, &event->stack);
    if (place) {
        page_add(lane, "\nin ");
        page_add_text(lane, place);
    }
    page_add(lane, "\"");
}

static void observe(void *self, const struct trace_event *event)
{
    struct step_lanes *steps = self;
    const struct step_record *record = playback_follow(steps->playback, event);
    if (!record || record->index < steps->first || record->index > steps->last ||
        !steps->explanation->shown[record->step.thread])
        return;
    GString **lane = &steps->lanes[record->step.thread];
    if (!*lane)
        *lane = g_string_new(NULL);
    g_autofree char *action = words_for_step(steps->playback->facts, record);
    const struct event *lettered = explanation_find(steps->explanation, record->index);
    bool is_cause = lettered && lettered->weight >= WEIGHT_CHAIN;

    page_add(*lane, "<a class=\"step %s\" style=\"--at:%u\" ",
             weight_names[is_cause ? lettered->weight : WEIGHT_CONTEXT], steps->count++);
    if (is_cause)
        page_add(*lane, "href=\"#%s%c\" ", steps->id, lettered->letter);
    add_tooltip(*lane, steps->playback->facts, record, event, action);
    page_add(*lane, ">");
    if (lettered)
        page_add(*lane, "%c ", lettered->letter);
    page_add(*lane, "<span>");
    page_add_text(*lane, action);
    page_add(*lane, "</span></a>\n");
}

/* Threads may go on for long after the last step that matters, as those that poll do. */
static uint64_t last_of_interest(const struct explanation *explanation)
{
    uint64_t last = 0;
    for (uint32_t i = 0; i < explanation->event_count; i++)
        if (explanation->events[i]->weight >= WEIGHT_CHAIN)
            last = MAX(last, explanation->events[i]->record.index);
    uint64_t end = explanation->history->end.step;
    return last ? MIN(end, last + STEPS_SHOWN / 4) : end;
}

void page_add_steps(GString *body, const char *id, const struct view_run *run,
                    const struct explanation *explanation)
{
    const struct run_result *facts = explanation->facts;
    g_autoptr(playback_t) playback = playback_new(facts);
    g_autofree GString **lanes = g_new0(GString *, facts->thread_count + 1);
    uint64_t last = last_of_interest(explanation);
    uint64_t first = MAX(last - MIN(last, STEPS_SHOWN) + 1, explanation->history->begin.step);
    struct step_lanes steps = {id, explanation, playback, first, last, lanes, 0};
    run->repeat(run->self, &(struct observer){&steps, observe});
    if (steps.count == 0)
        return;

    g_autofree char *remark = g_strdup_printf(
        "%s to %s of %s, in order. Point at one for its time and line.", format_count(first).text,
        format_count(last).text, format_count(facts->steps).text);
    figure_begin(body, "Steps", remark, fmax(1, log2((double)steps.count / STEPS_AT_FULL_ZOOM)));
    page_add(body, "<div class=\"lanes\" style=\"--steps:%u\">", steps.count);
    for (uint32_t thread = 0; thread < facts->thread_count; thread++) {
        g_autoptr(GString) lane = lanes[thread];
        if (!lane)
            continue;
        page_add(body, "<div class=\"lane\"><b>");
        page_add_text(body, words_for_thread(facts, thread));
        g_string_append_printf(body, "</b><div>\n%s</div></div>\n", lane->str);
    }
    page_add(body, "</div>");
    figure_end(body);
}
