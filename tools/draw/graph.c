#include "draw/graph.h"

#include "draw/draw.h"
#include "explain/facts.h"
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

bool view_graph(const struct view_run *run, const char *path, struct problem *problem)
{
    if (!view_check_path("--graph", path, false, problem))
        return false;
    const struct run_result *result = run->repeat(run->self, &facts_idle_observer);
    struct task_graph *tasks = facts_is_hang(result) ? NULL : task_graph_of_run(result);

    Agraph_t *graph = graph_new();
    Agraph_t *body = agsubg(graph, (char *)"cluster_run", TRUE);
    g_autoptr(GString) title = g_string_new(NULL);
    graph_add_line(title, "%s: %s", run->title, verdict_name(result->verdict));
    if (result->message[0])
        graph_add_line(title, "%s", result->message);
    set_legend(graph, tasks ? graph_draw_tasks(body, tasks, title)
                            : graph_draw_waits(body, result, title));
    picture_set(body, "label", "%s", title->str);
    picture_set(body, "labelloc", "t");
    picture_set(body, "fontsize", "13");
    picture_set(body, "peripheries", "0");
    if (tasks)
        task_graph_free(tasks);
    return picture_write(graph, path, problem);
}
