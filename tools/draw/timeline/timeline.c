/* The pages: one run's timeline, and two runs' together. */
#include "draw/draw.h"
#include "draw/perfetto.h"
#include "draw/timeline/panel.h"
#include "explain/comparison.h"

#include "support/values.h"

#include <string.h>

enum { LANES_USUAL = 12, LANES_CHOSEN = 48, LANES_COMPARED = 6 };
enum { TEXT_WIDTH = PAGE_WIDTH - 2 * PAGE_MARGIN };

static double draw_title(struct canvas *canvas, const struct view_run *run,
                         const struct run_result *facts, double size, double top)
{
    bool passed = facts->verdict == VERDICT_PASS;
    struct point at = {PAGE_MARGIN, top + size * 0.7};
    struct text_style style = {
        .size = size, .colour = passed ? COLOUR_BLUE : COLOUR_ALARM, .bold = true};
    at.x += canvas_text(canvas, at, style, "%s", verdict_name(facts->verdict)) + size * 0.7;
    style = (struct text_style){.size = size, .colour = COLOUR_INK, .width_max = 760};
    canvas_text(canvas, at, style, "%s", run->title);
    at.x = PAGE_WIDTH - PAGE_MARGIN;
    style = (struct text_style){.size = 11, .colour = COLOUR_MUTED, .alignment = ALIGN_RIGHT};
    canvas_text(canvas, at, style, "status %d · %s · %s steps · %s thread%s", facts->status,
                format_duration(facts->virtual_ns).text, format_count(facts->steps).text,
                format_count(facts->thread_count).text, facts->thread_count == 1 ? "" : "s");
    return top + size * 1.5;
}

static double draw_sentence(struct canvas *canvas, const char *text, bool bold, double top)
{
    struct text_style style = {
        .size = 13, .colour = COLOUR_INK, .bold = bold, .width_max = TEXT_WIDTH};
    if (text[0] == '\0')
        return top;
    return top + canvas_paragraph(canvas, (struct point){PAGE_MARGIN, top}, style, 2, text);
}

static double draw_findings(struct canvas *canvas, const struct explanation *explanation, double y)
{
    for (guint i = 0; i < explanation->findings->len; i++)
        y = draw_sentence(canvas, g_array_index(explanation->findings, struct run_finding, i).text,
                          false, y);
    return y;
}

static double draw_footer(struct canvas *canvas, const struct view_run *run,
                          const struct panel *panel, double top)
{
    struct text_style style = {.size = 10, .colour = COLOUR_MUTED, .width_max = TEXT_WIDTH};
    g_autoptr(GString) text = g_string_new(NULL);
    if (panel->activity->too_many_arrows)
        g_string_append(text,
                        "Crowded arrows are left out: narrow with --from, --to or --threads.  ");
    if (panel->facts->timing_approximate)
        g_string_append(text, "The timing of a counted loop is approximate.  ");
    if (run->command)
        g_string_append_printf(text, "Replay: %s", run->command);
    if (text->len == 0)
        return top;
    return top + canvas_paragraph(canvas, (struct point){PAGE_MARGIN, top}, style, 2, text->str);
}

static Agraph_t *draw_page(const struct view_run *run, const struct explanation *explanation)
{
    bool are_chosen = explanation->history->window.threads;
    struct panel *panel = panel_new(run, explanation, are_chosen ? LANES_CHOSEN : LANES_USUAL);
    struct canvas canvas = canvas_new("timeline", PAGE_WIDTH);
    double y = draw_title(&canvas, run, panel->facts, 20, 14);
    y = draw_sentence(&canvas, panel->facts->message, true, y);
    y = draw_findings(&canvas, panel->explanation, y);
    y = panel_draw_axis(&canvas, panel, y + 10);
    y = panel_draw_lanes(&canvas, panel, "", y);
    y = panel_draw_legend(&canvas, y + 2);
    y = panel_draw_table(&canvas, panel, y + 8);
    y = draw_footer(&canvas, run, panel, y + 6);
    panel_free(panel);
    return canvas_finish(&canvas, y + 10);
}

char *view_timeline_svg(const struct view_run *run, const struct explanation *explanation,
                        struct problem *problem)
{
    return picture_svg(draw_page(run, explanation), problem);
}

bool view_timeline(const struct view_run *run, const struct view_window *window, const char *path,
                   struct problem *problem)
{
    if (!view_check_path("--timeline", path, true, problem))
        return false;
    if (strcmp(view_path_format(path), "json") == 0)
        return perfetto_write(run, 1, window, path, problem);
    struct explanation *explanation = explanation_new(run, window, problem);
    if (!explanation)
        return false;
    bool written = picture_write(draw_page(run, explanation), path, problem);
    explanation_free(explanation);
    return written;
}

static bool draw_comparison(const struct view_run *runs, struct panel **panels,
                            const char *headline, const char *path, struct problem *problem)
{
    struct canvas canvas = canvas_new("comparison", PAGE_WIDTH);
    double y = draw_sentence(&canvas, headline, true, 12);
    for (int i = 0; i < 2; i++) {
        canvas_box(&canvas, (struct box){PAGE_MARGIN, y + 6, TEXT_WIDTH, 2}, COLOUR_INK);
        y = draw_title(&canvas, &runs[i], panels[i]->facts, 16, y + 12);
        y = draw_sentence(&canvas, panels[i]->facts->message, false, y);
        y = draw_findings(&canvas, panels[i]->explanation, y);
        y = panel_draw_axis(&canvas, panels[i], y + 2);
        y = panel_draw_lanes(&canvas, panels[i], i ? "other " : "", y);
        y = panel_draw_table(&canvas, panels[i], y);
    }
    y = panel_draw_legend(&canvas, y + 10);
    return canvas_write(&canvas, y + 10, path, problem);
}

bool view_compare_timeline(const struct view_run *run, const struct view_run *other,
                           const struct view_window *window, const char *path,
                           struct problem *problem)
{
    const struct view_run runs[] = {*run, *other};
    if (!view_check_path("--timeline", path, true, problem))
        return false;
    if (strcmp(view_path_format(path), "json") == 0)
        return perfetto_write(runs, 2, window, path, problem);
    struct comparison comparison;
    if (!comparison_make(&comparison, runs, window, problem))
        return false;
    uint64_t parting = comparison.parting;
    uint32_t budget = window->threads ? LANES_CHOSEN : LANES_COMPARED;
    struct panel *panels[] = {panel_new(run, comparison.sides[0], budget),
                              panel_new(other, comparison.sides[1], budget)};
    g_autofree char *headline =
        parting ? g_strdup_printf("The two runs take the same first %s steps, and part at step "
                                  "%" G_GUINT64_FORMAT ".",
                                  format_count(parting - 1).text, parting)
                : g_strdup("The two runs take the same steps in the same order.");
    bool written = draw_comparison(runs, panels, headline, path, problem);
    panel_free(panels[0]);
    panel_free(panels[1]);
    comparison_clear(&comparison);
    return written;
}
