#include "report/report.h"

#include "explain/words.h"

#include <string.h>

/* With these, a report stays on one screen however many threads there are. */
enum { CYCLE_SHOWN_MAX = 6, GROUPS_SHOWN_MAX = 6, EXPIRED_SHOWN_MAX = 2, VARIABLES_SHOWN_MAX = 2 };
enum { STARVED_PERCENT_SHOWN_MIN = 50 };

static void add_place(struct text *text, const json_t *item)
{
    if (json_has(item, "place"))
        text_add(text, " in %s", json_get_text(item, "place"));
}

/* "mutex on pool.lock" */
static void add_wait(struct text *text, const json_t *item)
{
    text_add(text, "%s", json_get_text(item, json_has(item, "wait") ? "wait" : "state"));
    JSON_FOR_EACH (variable, json_object_get(item, "variables")) {
        if (variable_index < VARIABLES_SHOWN_MAX)
            text_add(text, "%s%s", variable_index ? ", " : " on ", json_string_value(variable));
        else if (variable_index == VARIABLES_SHOWN_MAX)
            text_add(text, " and more");
    }
}

const char *report_delay_words(const char *name)
{
    enum delay_cause cause = DELAY_SLOW;
    while (cause != DELAY_UNKNOWN && strcmp(name, delay_cause_name(cause)) != 0)
        cause--;
    return words_for_delay[cause];
}

/* "for AICore 7 (inferred), which is starved of CPU" */
static void add_awaited(struct text *text, const json_t *awaited, const char *verb)
{
    if (json_get_flag(awaited, "held_at_fork")) {
        text_add(text, "for %s, which ", json_get_text(awaited, "thread"));
        text_styled(text, STYLE_STRONG, "held it at the fork, and is not in this process");
        return;
    }
    const char *delay = json_get_text(awaited, "delay");
    bool is_stuck = strcmp(delay, delay_cause_name(DELAY_STUCK)) == 0;
    text_add(text, "for %s%s, which %s%s ", json_get_text(awaited, "thread"),
             json_get_flag(awaited, "certain") ? "" : " (inferred)",
             json_get_flag(awaited, "waits") && !is_stuck ? "waits in turn for one that " : "",
             verb);
    bool has_ended = strcmp(json_get_text(awaited, "state"), thread_state_name(THREAD_ENDED)) == 0;
    text_styled(text, STYLE_STRONG, "%s%s", report_delay_words(delay),
                has_ended ? ": it has ended" : "");
}

static void add_cycle(struct text *text, const json_t *cycle)
{
    if (json_array_size(cycle) == 0)
        return;
    text_heading(text, "Cycle:");
    JSON_FOR_EACH (item, cycle) {
        if (item_index == CYCLE_SHOWN_MAX)
            text_line(text, "  and so on, through %zu threads in all", item_count);
        if (item_index >= CYCLE_SHOWN_MAX)
            continue;
        text_add(text, "  %s", json_get_text(item, "thread"));
        add_place(text, item);
        text_add(text,
                 " waits for %s: ", json_get_text(json_object_get(item, "awaited"), "thread"));
        add_wait(text, item);
        text_end(text);
    }
}

/* Says so when the example's awaited thread does not speak for all. */
static void add_other_delays(struct text *text, const json_t *group)
{
    const char *shown = json_get_text(json_object_get(group, "awaited"), "delay");
    const char *delay = NULL;
    json_t *count = NULL;
    json_object_foreach (json_object_get(group, "delays"), delay, count)
        if (strcmp(delay, shown) != 0 && json_integer_value(count) > 0)
            text_add(text, "; %s for a %s one",
                     format_count((uint64_t)json_integer_value(count)).text, delay);
}

static void add_group(struct text *text, const json_t *group)
{
    uint64_t count = json_get_count(group, "count");
    if (count == 1)
        text_add(text, "  %s", json_get_text(group, "thread"));
    else
        text_add(text, "  %s x %s", format_count(count).text, json_get_text(group, "kind"));
    add_place(text, group);
    text_add(text, ": ");
    add_wait(text, group);
    text_end(text);

    if (!json_has(group, "awaited"))
        return;
    text_add(text, count == 1 ? "      it waits " : "      one waits ");
    add_awaited(text, json_object_get(group, "awaited"), "is");
    add_other_delays(text, group);
    text_end(text);
}

static void add_groups(struct text *text, const json_t *report)
{
    const json_t *groups = json_object_get(report, "waiting");
    uint64_t total = 0;
    uint64_t hidden = 0;
    double starved = 0;
    JSON_FOR_EACH (group, groups) {
        total += json_get_count(group, "count");
        starved += (double)json_get_count(group, "count") *
                   json_real_value(json_object_get(group, "starved_share"));
        hidden += group_index < GROUPS_SHOWN_MAX ? 0 : json_get_count(group, "count");
    }
    if (total == 0)
        return;
    bool others = json_has(report, "loop") || json_array_size(json_object_get(report, "cycle"));
    double percent = 100 * starved / (double)total;
    /* No CPU would have ended a deadlock. */
    if (strcmp(json_get_text(report, "verdict"), verdict_name(VERDICT_DEADLOCK)) == 0)
        percent = 0;
    g_autofree char *share =
        g_strdup_printf(", without a CPU %.1f %% of the time", MIN(percent, 99.9));
    text_heading(text, "%s threads (%s)%s:", others ? "Other waiting" : "Waiting",
                 format_count(total).text, percent >= STARVED_PERCENT_SHOWN_MIN ? share : "");
    for (size_t i = 0; i < MIN(json_array_size(groups), GROUPS_SHOWN_MAX); i++)
        add_group(text, json_array_get(groups, i));
    if (hidden)
        text_line(text, "  and %s more elsewhere; --json lists them", format_count(hidden).text);
}

static void add_expired_wait(struct text *text, const json_t *item)
{
    int64_t expired_ns = json_get_integer(item, "expired_ns");
    text_add(text, "  %s", json_get_text(item, "thread"));
    add_place(text, item);
    text_add(text, ": ");
    add_wait(text, item);
    text_line(text, "; gave up at %s, after %s", format_duration(expired_ns).text,
              format_duration(expired_ns - json_get_integer(item, "since_ns")).text);
    if (!json_has(item, "awaited"))
        return;
    const json_t *awaited = json_object_get(item, "awaited");
    text_add(text, "      it waited ");
    add_awaited(text, awaited, "was");
    if (strcmp(json_get_text(awaited, "delay"), delay_cause_name(DELAY_STARVED)) == 0)
        text_add(text, " for %s", format_duration(json_get_integer(awaited, "starved_ns")).text);
    text_end(text);
}

static int64_t awaited_starved_ns(const json_t *item)
{
    return json_get_integer(json_object_get(item, "awaited"), "starved_ns");
}

/* One for each place: the wait whose awaited thread had starved the longest, or else the first.
 * The others have often only followed from it. */
static void add_expired_waits(struct text *text, const json_t *waits)
{
    json_auto_t *by_place = json_object();
    JSON_FOR_EACH (item, waits) {
        const json_t *chosen = json_object_get(by_place, json_get_text(item, "place"));
        if (!chosen || awaited_starved_ns(item) > awaited_starved_ns(chosen))
            json_object_set(by_place, json_get_text(item, "place"), item);
    }
    size_t left = json_object_size(by_place);
    if (left > 0)
        text_heading(text, "Waits that ran out:");
    const char *place = NULL;
    json_t *shown = NULL;
    json_object_foreach (by_place, place, shown)
        if (left-- <= EXPIRED_SHOWN_MAX)
            add_expired_wait(text, shown);
}

void report_waits_as_text(const json_t *report, struct text *text)
{
    add_cycle(text, json_object_get(report, "cycle"));
    add_groups(text, report);
    add_expired_waits(text, json_object_get(report, "expired_waits"));
}
