#include "report/children.h"

#include "explain/words.h"
#include "report/report.h"

enum { CHILDREN_SHOWN_MAX = 6 };

static json_t *describe(const struct run_result *run, const struct process_info *child)
{
    json_t *item = json_object();
    json_put(item, "name", json_text(child->name));
    json_put(item, "left_running", json_boolean(child->abandoned));
    if (child->abandoned)
        return item;
    json_put(item, "verdict", json_text(verdict_name(child->verdict)));
    json_put(item, "status", json_integer(child->status));
    json_put(item, "message", json_text(child->message));
    if (child->verdict != VERDICT_EXIT_STATUS && child->failed_thread < run->thread_count) {
        json_put(item, "place",
                 json_text(words_for_place(run, child->failed_thread, &child->stack)));
        json_put(item, "stack", report_stack(run, child->failed_thread, &child->stack));
    }
    return item;
}

json_t *children_of_run(const struct run_result *run)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < run->process_count; i++)
        if (run->processes[i].abandoned || run->processes[i].verdict != VERDICT_PASS)
            json_array_append_new(list, describe(run, &run->processes[i]));
    return list;
}

static void add_child(const json_t *child, struct text *text)
{
    if (json_get_flag(child, "left_running")) {
        text_line(text, "  %s was left running", json_get_text(child, "name"));
    } else if (!json_has(child, "stack")) {
        text_line(text, "  %s", json_get_text(child, "message"));
    } else {
        text_line(text, "  %s: %s", json_get_text(child, "name"), json_get_text(child, "message"));
        if (json_has(child, "place"))
            text_line(text, "    %s", json_get_text(child, "place"));
    }
}

/* Crashes come first: an exit status is often only an answer to the parent. */
void children_as_text(const json_t *report, struct text *text)
{
    const json_t *children = json_object_get(report, "children");
    size_t shown = 0;
    if (json_array_size(children) == 0)
        return;
    text_heading(text, "Child processes that did not end well:");
    for (int crashes = true; crashes >= false; crashes--)
        JSON_FOR_EACH (child, children)
            if (json_has(child, "stack") == crashes && ++shown <= CHILDREN_SHOWN_MAX)
                add_child(child, text);
    if (shown > CHILDREN_SHOWN_MAX)
        text_line(text, "  and %zu more; --json lists them", shown - CHILDREN_SHOWN_MAX);
}
