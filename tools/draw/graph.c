#include "draw/graph.h"

#include "draw/draw.h"
#include "explain/waits.h"
#include "support/lettering.h"

enum { LINE_EMS_MAX = 80 };

void graph_add_line(GString *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *whole = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *text = lettering_fit(whole, 1, LINE_EMS_MAX);
    picture_append_line(label, text, 'n');
}

Agnode_t *graph_add_node(Agraph_t *body, const char *kind, uint32_t number, const GString *label,
                         const char *fill, const char *ink)
{
    g_autofree char *name = g_strdup_printf("%s%u", kind, number);
    Agnode_t *node = agnode(body, name, TRUE);
    picture_set(node, "label", "%s", label->str);
    picture_set(node, "fillcolor", "%s", fill);
    picture_set(node, "fontcolor", "%s", ink);
    return node;
}

static void set_legend(Agraph_t *graph, const char *cells)
{
    g_autofree char *table = g_strdup_printf("<table border=\"0\"><tr>%s</tr></table>", cells);
    char *html = agstrdup_html(graph, table);
    agset(graph, (char *)"label", html);
    agstrfree(graph, html);
}

static Agraph_t *graph_new(void)
{
    Agraph_t *graph = picture_new("a5des", "dot");
    picture_default(graph, AGRAPH, "rankdir", "LR");
    picture_default(graph, AGRAPH, "nodesep", "0.15");
    picture_default(graph, AGRAPH, "ranksep", "0.35");
    picture_default(graph, AGRAPH, "fontsize", "10");
    picture_default(graph, AGRAPH, "label", "");
    /* Crossings are not worth minutes of search, nor a PNG more than a gigabyte. */
    picture_default(graph, AGRAPH, "mclimit", "0.5");
    picture_default(graph, AGRAPH, "nslimit", "4");
    picture_default(graph, AGRAPH, "size", "100,100");
    picture_default(graph, AGNODE, "style", "filled,rounded");
    picture_default(graph, AGNODE, "color", COLOUR_MUTED);
    picture_default(graph, AGNODE, "fontsize", "10");
    picture_default(graph, AGEDGE, "color", COLOUR_MUTED);
    picture_default(graph, AGEDGE, "fontsize", "9");
    picture_default(graph, AGEDGE, "arrowsize", "0.7");
    return graph;
}

static const char *draw_causes(Agraph_t *body, const struct view_run *run, GString *title)
{
    struct problem none; /* only a window can be refused */
    struct explanation *explanation = explanation_begin(run, &(struct view_window){0}, NULL, &none);
    explanation->is_brief = true;
    explanation_finish(explanation, run);
    const char *legend = graph_draw_causes(body, explanation, title);
    explanation_free(explanation);
    return legend;
}

static const char *draw_tasks(Agraph_t *body, const struct run_result *result, GString *title)
{
    struct task_graph *tasks = task_graph_of_run(result);
    if (!tasks) {
        g_autoptr(GString) label = g_string_new(NULL);
        graph_add_line(label, "The run has no tasks.");
        graph_add_node(body, "note", 0, label, COLOUR_PAPER, COLOUR_INK);
        return "<td> </td>";
    }
    const char *legend = graph_draw_tasks(body, tasks, title);
    task_graph_free(tasks);
    return legend;
}

static bool write_graph(const struct view_run *run, bool of_tasks, const char *path,
                        struct problem *problem)
{
    const struct run_result *result = run->repeat(run->self, &facts_idle_observer);
    Agraph_t *graph = graph_new();
    Agraph_t *body = agsubg(graph, (char *)"cluster_run", TRUE);
    g_autoptr(GString) title = g_string_new(NULL);
    graph_add_line(title, "%s: %s", run->title, verdict_name(result->verdict));
    if (result->message[0])
        graph_add_line(title, "%s", result->message);
    picture_set(body, "labelloc", "t");
    picture_set(body, "fontsize", "13");
    picture_set(body, "peripheries", "0");
    if (of_tasks || waits_culprit(result) == NO_THREAD)
        set_legend(graph, draw_tasks(body, result, title));
    else if (facts_is_hang(result) || result->failed_thread == NO_THREAD)
        set_legend(graph, graph_draw_waits(body, result, title));
    else
        set_legend(graph, draw_causes(body, run, title));
    picture_set(body, "label", "%s", title->str);
    return picture_write(graph, path, problem);
}

bool view_graph(const struct view_run *run, const char *path, struct problem *problem)
{
    return write_graph(run, false, path, problem);
}

bool view_task_graph(const struct view_run *run, const char *path, struct problem *problem)
{
    return write_graph(run, true, path, problem);
}
