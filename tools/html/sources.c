#include "html/parts.h"
#include "symbols/symbols.h"

enum { LINES_AROUND = 3 };

static void add_line(GString *body, uint32_t number, const char *text, bool is_marked)
{
    g_autoptr(GString) line = g_string_new(text);
    g_string_replace(line, "\t", "    ", 0);
    page_add(body, is_marked ? "<mark><i>%5u</i>  " : "<i>%5u</i>  ", number);
    page_add_text(body, g_strchomp(line->str));
    page_add(body, is_marked ? "</mark>\n" : "\n");
}

static void add_source(GString *body, const struct source_frame *frame)
{
    g_autofree char *path = g_path_is_absolute(frame->path) || !frame->folder
                                ? g_strdup(frame->path)
                                : g_build_filename(frame->folder, frame->path, NULL);
    g_autofree char *text = NULL;
    g_auto(GStrv) lines = NULL;
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && g_file_get_contents(path, &text, NULL, NULL))
        lines = g_strsplit(text, "\n", -1);
    uint32_t count = lines ? g_strv_length(lines) : 0;
    count -= count && lines[count - 1][0] == '\0';
    if (count < frame->line) {
        page_add(body, "<p class=\"faint\">The source is not at ");
        page_add_text(body, path);
        page_add(body, ".</p>");
        return;
    }
    page_add(body, "<pre>");
    for (uint32_t number = frame->line - MIN(frame->line - 1, LINES_AROUND);
         number <= MIN(count, frame->line + LINES_AROUND); number++)
        add_line(body, number, lines[number - 1], number == frame->line);
    page_add(body, "</pre>");
}

static void add_event(GString *body, const char *id, const struct explanation *explanation,
                      const struct event *event)
{
    page_add(body, "<div class=\"event %s\" id=\"%s%c\"><b class=\"letter\">%c</b> <b>",
             weight_names[event->weight], id, event->letter, event->letter);
    page_add_text(body, explanation_thread(explanation, event->thread));
    page_add(body, ":</b> ");
    page_add_text(body, explanation_sentence(explanation, event));
    if (event->place) {
        page_add(body, " <span class=\"faint\">in ");
        page_add_text(body, event->place);
        page_add(body, "</span>");
        struct source_frame frame =
            symbols_at_stack(explanation->facts, event->thread, &event->stack);
        if (frame.line)
            add_source(body, &frame);
    }
    page_add(body, "</div>\n");
}

void page_add_sources(GString *body, const char *id, const struct explanation *explanation)
{
    bool is_first = true;
    for (uint32_t i = 0; i < explanation->event_count; i++) {
        if (explanation->events[i]->weight < WEIGHT_CHAIN)
            continue;
        if (is_first)
            page_add(body, "<h3>How it came to this</h3>\n");
        is_first = false;
        add_event(body, id, explanation, explanation->events[i]);
    }
}
