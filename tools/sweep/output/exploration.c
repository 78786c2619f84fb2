/* What an exploration has shown, in words. */
#include "sweep/output/report.h"

#include "support/values.h"

#include <string.h>

static void add_list(struct text *text, const json_t *list)
{
    JSON_FOR_EACH (item, list)
        text_line(text, "  - %s", json_get_text(item, "text"));
}

static const char *reason_to_stop(const json_t *part)
{
    const char *stopped = json_get_text(part, "stopped");
    if (strcmp(stopped, "time-budget") == 0)
        return "the time budget ran out";
    if (strcmp(stopped, "first-failure") == 0)
        return "it stopped at the first failure";
    if (strcmp(stopped, "interrupt") == 0)
        return "it was interrupted";
    return strcmp(stopped, "error") == 0 ? "it stopped at an error" : "not every run was asked for";
}

void sweep_add_exploration(struct text *text, const json_t *part)
{
    const json_t *state = json_object_get(part, "exploration");
    const json_t *gaps = json_object_get(state, "gaps");
    uint64_t executions = json_get_count(state, "executions");
    uint64_t branches = json_get_count(state, "branches_left");
    if (!state && !json_has(part, "complete"))
        return;
    if (json_get_flag(part, "complete")) {
        text_styled(text, STYLE_STRONG, "Complete:");
        text_line(text, " %s distinct execution%s, and there is no other, given that",
                  format_count(executions).text, plural(executions));
        add_list(text, json_object_get(state, "assumptions"));
        return;
    }
    text_styled(text, STYLE_STRONG, "Not complete:");
    text_add(text, " %s distinct execution%s", format_count(executions).text, plural(executions));
    if (json_get_flag(state, "over") && json_array_size(gaps) > 0) {
        text_line(text, ", and there may be others, because");
    } else {
        text_add(text, " so far; %s", reason_to_stop(part));
        if (branches)
            text_add(text, ", with at least %s run%s to go", format_count(branches).text,
                     plural(branches));
        text_line(text, "%s", json_array_size(gaps) > 0 ? ". Besides," : ".");
    }
    add_list(text, gaps);
    if (strcmp(json_get_text(part, "stopped"), "time-budget") == 0)
        text_line(text, "Make the test smaller, or bound it with --preemptions 2 or fewer.");
}
