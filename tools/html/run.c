#include "draw/draw.h"
#include "html/parts.h"
#include "report/report.h"

#include <string.h>

enum { TIMELINE_DOUBLINGS = 3 };

void figure_begin(GString *body, const char *title, const char *remark, double doublings)
{
    page_add(body,
             "<figure><figcaption><span><b>%s</b> <span class=\"faint\">%s</span></span>"
             "<label title=\"or Ctrl and the wheel\">Zoom <input type=\"range\" min=\"0\" "
             "max=\"%.2f\" step=\"0.25\" value=\"0\" autocomplete=\"off\"></label></figcaption>\n"
             "<div class=\"view\">",
             title, remark, doublings);
}

void figure_end(GString *body)
{
    page_add(body, "</div></figure>\n");
}

bool page_add_run(GString *body, const char *id, const struct view_run *run,
                  const struct view_window *window, struct problem *problem)
{
    struct explanation *explanation = explanation_new(run, window, problem);
    if (!explanation)
        return false;
    g_autofree char *svg = view_timeline_svg(run, explanation, problem);
    if (svg) {
        figure_begin(body, "Timeline", "", TIMELINE_DOUBLINGS);
        /* Graphviz has escaped its text. What precedes this element is only for a file. */
        g_string_append(body, strstr(svg, "<svg"));
        figure_end(body);
        page_add_steps(body, id, run, explanation);
        page_add_sources(body, id, explanation);
    }
    explanation_free(explanation);
    return svg != NULL;
}

bool page_write_run(const struct view_run *run, const struct view_window *window,
                    const json_t *report, const char *path, struct problem *problem)
{
    struct text text = text_new(NULL);
    report_as_text(report, OUTPUT_BRIEF, &text);
    g_autofree char *words = text_take(&text);
    g_autofree char *title = g_strconcat(run->title, ": ", json_get_text(report, "verdict"), NULL);
    g_autoptr(GString) body = g_string_new(NULL);
    page_add_command(body, "Replay:", json_get_text(report, "replay"));
    page_add_report(body, "The run's report", words, json_has(report, "divergence"));
    return page_add_run(body, "event", run, window, problem) &&
           page_write(title, body, path, problem);
}
