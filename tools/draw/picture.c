#include "draw/picture.h"

#include "draw/draw.h"
#include "support/files.h"
#include "support/lettering.h"

#include <gvc.h>
#include <string.h>

const struct state_style state_styles[THREAD_STATE_COUNT] = {
    [THREAD_RUNNING] = {COLOUR_BLUE, COLOUR_PAPER}, [THREAD_SPINNING] = {COLOUR_YELLOW, COLOUR_INK},
    [THREAD_STARVED] = {COLOUR_PURPLE, COLOUR_INK}, [THREAD_ASLEEP] = {COLOUR_SKY, COLOUR_INK},
    [THREAD_BLOCKED] = {COLOUR_GREY, COLOUR_INK},   [THREAD_ENDED] = {COLOUR_PAPER, COLOUR_MUTED},
};

const char *view_path_format(const char *path)
{
    static const char *const formats[] = {"dot", "svg", "png", "json"};
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < G_N_ELEMENTS(formats); i++)
        if (g_ascii_strcasecmp(dot + 1, formats[i]) == 0)
            return formats[i];
    return "";
}

bool view_check_path(const char *option, const char *path, bool json_allowed,
                     struct problem *problem)
{
    const char *format = view_path_format(path);
    if (format[0] != '\0' && (json_allowed || strcmp(format, "json") != 0))
        return true;
    problem_set(problem, NOWHERE, "%s cannot write the format of \"%s\"", option, path);
    return problem_remedy(problem, json_allowed
                                       ? "end the name with .svg, .png, .dot, or .json for Perfetto"
                                       : "end the name with .svg, .png or .dot");
}

void picture_default(Agraph_t *graph, int kind, const char *name, const char *value)
{
    agattr(graph, kind, (char *)name, (char *)value);
}

Agraph_t *picture_new(const char *name, const char *layout)
{
    Agraph_t *graph = agopen((char *)name, Agdirected, NULL);
    picture_default(graph, AGRAPH, "layout", layout);
    picture_default(graph, AGRAPH, "fontname", FONT_PLAIN);
    picture_default(graph, AGNODE, "fontname", FONT_PLAIN);
    picture_default(graph, AGEDGE, "fontname", FONT_PLAIN);
    picture_default(graph, AGNODE, "shape", "box");
    /* An empty default is not written to the file, so it has to be Graphviz's own. */
    picture_default(graph, AGNODE, "label", "\\N");
    return graph;
}

void picture_set(void *object, const char *name, const char *value, ...)
{
    va_list arguments;
    va_start(arguments, value);
    g_autofree char *text = g_strdup_vprintf(value, arguments);
    va_end(arguments);
    agsafeset(object, (char *)name, text, (char *)"");
}

char *picture_escape(const char *text)
{
    GString *escaped = g_string_new(NULL);
    lettering_append_visible(escaped, text, strlen(text));
    g_string_replace(escaped, "\\", "\\\\", 0);
    return g_string_free(escaped, FALSE);
}

void picture_set_text(void *object, const char *name, const char *text)
{
    g_autofree char *escaped = picture_escape(text ? text : "");
    picture_set(object, name, "%s", escaped);
}

/* Graphviz reads both backslash escapes and character entities in what it shows. */
static void append_shown(GString *shown, const char *text)
{
    g_autofree char *escaped = picture_escape(text);
    g_autoptr(GString) line = g_string_new(escaped);
    g_string_replace(line, "&", "&amp;", 0);
    g_string_append(shown, line->str);
}

void picture_set_tooltip(void *object, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(GString) tooltip = g_string_new(NULL);
    append_shown(tooltip, text);
    picture_set(object, "tooltip", "%s", tooltip->str);
}

void picture_append_line(GString *label, const char *text, char alignment)
{
    append_shown(label, text);
    g_string_append_printf(label, "\\%c", alignment);
}

/* NULL for a problem. */
static GString *render(Agraph_t *graph, const char *format, struct problem *problem)
{
    /* One context for good: Graphviz cannot unload its font plug-in and load it again. */
    static GVC_t *context;
    if (!context)
        context = gvContext();
    /* Rendering to memory, since Graphviz exits when a write fails. */
    char *data = NULL;
    unsigned size = 0;
    GString *rendered = NULL;
    if (gvLayout(context, graph, agget(graph, (char *)"layout")) == 0 &&
        gvRenderData(context, graph, format, &data, &size) == 0) {
        rendered = g_string_new_len(data, size);
    } else {
        problem_set(problem, NOWHERE, "Graphviz could not render the picture");
        problem_remedy(problem, "install the graphviz package, or write a .dot file");
    }
    gvFreeRenderData(data);
    gvFreeLayout(context, graph);
    return rendered;
}

static bool write_graph(Agraph_t *graph, const char *path, struct problem *problem)
{
    if (!view_check_path("a picture", path, false, problem))
        return false;
    const char *format = view_path_format(path);
    if (strcmp(format, "dot") != 0) {
        g_autoptr(GString) rendered = render(graph, format, problem);
        return rendered && file_write(path, rendered->str, rendered->len, problem);
    }
    struct output *output = output_open(path, problem);
    if (!output)
        return false;
    agwrite(graph, output_stream(output));
    return output_commit(output, problem);
}

char *picture_svg(Agraph_t *graph, struct problem *problem)
{
    GString *rendered = render(graph, "svg", problem);
    agclose(graph);
    return rendered ? g_string_free(rendered, FALSE) : NULL;
}

bool picture_write(Agraph_t *graph, const char *path, struct problem *problem)
{
    bool written = write_graph(graph, path, problem);
    agclose(graph);
    return written;
}
