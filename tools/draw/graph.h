/* --graph: pictures that Graphviz lays out itself. */
#ifndef A5DES_DRAW_GRAPH_H
#define A5DES_DRAW_GRAPH_H

#include "draw/picture.h"
#include "explain/explanation.h"
#include "workload/workload.h"

/* Each draws into `body`, adds its lines to `title`, and gives its legend as HTML table cells. */
const char *graph_draw_tasks(Agraph_t *body, const struct task_graph *tasks, GString *title);
const char *graph_draw_causes(Agraph_t *body, const struct explanation *explanation,
                              GString *title);
const char *graph_draw_waits(Agraph_t *body, const struct run_result *run, GString *title);

void graph_add_line(GString *label, const char *format, ...) PRINTF_LIKE(2);
Agnode_t *graph_add_node(Agraph_t *body, const char *kind, uint32_t number, const GString *label,
                         const char *fill, const char *ink);

#define LEGEND_SWATCH(colour, words)                                                               \
    "<td bgcolor=\"" colour "\" width=\"20\" border=\"1\"></td><td>" words "  </td>"

#endif
