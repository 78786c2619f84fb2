#include "sweep/output/page.h"

#include "html/page.h"
#include "session/subject.h"
#include "support/isolate.h"
#include "support/options/arguments.h"
#include "sweep/confirm.h"
#include "sweep/output/report.h"
#include "sweep/tally/unfinished.h"
#include "sweep/workers/interrupt.h"

/* Each takes several more runs, and up to a megabyte. */
enum { GROUPS_DRAWN_MAX = 10 };

struct entry {
    const json_t *part, *group;
    struct simulation *simulation; /* NULL if the run is not to be drawn */
    char id[16];
};

static int draw_in_child(void *context, GByteArray *reply)
{
    const struct entry *entry = context;
    uint64_t seed = json_get_count(entry->group, "seed");
    struct problem problem;
    struct subject subject;
    g_autoptr(GString) section = g_string_new(NULL);
    bool done = subject_from_simulation(&subject, entry->simulation, seed, &problem);
    if (done) {
        struct view_run run = subject_view(&subject);
        subject_end_at_check(&subject, true);
        done = page_add_run(section, entry->id, &run, &(struct view_window){0}, &problem);
    }
    subject_clear(&subject);
    g_byte_array_append(reply, (const guint8 *)section->str, (guint)section->len);
    return done ? STATUS_OK : command_refuse(&problem);
}

static void add_name(GString *body, const json_t *report, const struct entry *entry)
{
    struct text text = text_new(NULL);
    sweep_add_group_name(&text, report, entry->part, entry->group);
    g_autofree char *name = text_take(&text);
    page_add_text(body, name);
}

static void add_row(GString *body, const json_t *report, const struct entry *entry)
{
    page_add(body, "<tr><td><a href=\"#%s\">", entry->id);
    add_name(body, report, entry);
    page_add(body, "</a></td><td>");
    page_add_text(body, json_get_text(entry->group, "message"));
    JSON_FOR_EACH (place, json_object_get(entry->group, "places")) {
        page_add(body, "<div class=\"faint\">in ");
        page_add_text(body, json_string_value(place));
        page_add(body, "</div>");
    }
    struct text text = text_new(NULL);
    if (sweep_measures_rate(entry->part))
        sweep_add_rate(&text, entry->group);
    g_autofree char *rate = text_take(&text);
    page_add(body, "</td><td class=\"short\">%s</td><td class=\"short\">%s</td></tr>\n",
             format_count(json_get_count(entry->group, "count")).text, rate);
}

static void add_section(GString *body, const json_t *report, struct entry *entry)
{
    page_add(body, "<h2 id=\"%s\">", entry->id);
    add_name(body, report, entry);
    page_add(body, "</h2>\n");
    page_add_command(body, "Replay:", json_get_text(entry->group, "replay"));
    g_autoptr(GByteArray) drawn = g_byte_array_new();
    bool is_drawn = entry->simulation && !interrupt_signal() &&
                    isolate(draw_in_child, entry, drawn) == STATUS_OK;
    struct text text = text_new(NULL);
    sweep_add_files(&text, entry->group);
    g_string_prepend(text.string, json_get_text(entry->group, "report"));
    g_autofree char *details = text_take(&text);
    page_add_report(body, "The run's report", details, !is_drawn);
    if (is_drawn)
        g_string_append_len(body, (const char *)drawn->data, drawn->len);
}

static GArray *list_groups(const json_t *parts, const GPtrArray *simulations)
{
    uint32_t drawn = 0;
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(struct entry));
    JSON_FOR_EACH (part, parts) {
        JSON_FOR_EACH (group, json_object_get(part, "groups")) {
            /* To draw a run that was cut off would take several times its budget. */
            const json_t *cut_off =
                unfinished_find(json_object_get(part, "unfinished"), json_get_count(group, "seed"));
            bool draws =
                simulations && drawn < GROUPS_DRAWN_MAX && !is_unrepeated(group) && !cut_off;
            drawn += draws;
            struct entry entry = {part, group, draws ? simulations->pdata[part_index] : NULL, ""};
            snprintf(entry.id, sizeof entry.id, "group%u", entries->len + 1);
            g_array_append_val(entries, entry);
        }
    }
    return entries;
}

bool sweep_page_write(const json_t *report, const GPtrArray *simulations, const char *path,
                      struct problem *problem)
{
    json_auto_t *parts = sweep_report_parts(report);
    g_autoptr(GArray) entries = list_groups(parts, simulations);
    g_autoptr(GString) body = g_string_new(NULL);
    if (entries->len > 0) {
        page_add(body, "<table><thead><tr><th>Failure</th><th>Message</th><th>Runs</th>"
                       "<th>Rate</th></tr></thead><tbody>\n");
        for (guint i = 0; i < entries->len; i++)
            add_row(body, report, &g_array_index(entries, struct entry, i));
        page_add(body, "</tbody></table>\n");
    }
    struct text text = text_new(NULL);
    sweep_report_as_text(report, &text);
    g_autofree char *whole = text_take(&text);
    page_add_report(body, "The sweep's report", whole,
                    entries->len == 0 || json_has(report, "stopped"));
    for (guint i = 0; i < entries->len; i++)
        add_section(body, report, &g_array_index(entries, struct entry, i));

    uint64_t runs = json_get_count(report, "runs");
    g_autofree char *title =
        g_strdup_printf("%s: %s of %s run%s failed", json_get_text(report, "scenario"),
                        format_count(json_get_count(report, "failures")).text,
                        format_count(runs).text, plural(runs));
    return page_write(title, body, path, problem);
}
