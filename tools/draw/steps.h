/* Steps and their edges as the data of a graph, which programs such as gvpr can query. */
#ifndef A5DES_DRAW_STEPS_H
#define A5DES_DRAW_STEPS_H

#include "draw/picture.h"
#include "explain/explanation.h"

/* Where a run's steps go. `prefix` starts every name, and keeps the runs of one graph apart. */
struct step_graph {
    Agraph_t *graph;
    const struct run_result *facts;
    const char *prefix;
    bool has_boxes; /* the threads' subgraphs are clusters */
};

/* The thread's subgraph, made on first use. */
Agraph_t *steps_thread(const struct step_graph *steps, uint32_t thread);
/* A node in its thread's subgraph, with `thread`, `step`, `time_ns`, `place` and a tooltip. There
 * is one for each step, however often it is asked for. `place` may be NULL. */
Agnode_t *steps_node(const struct step_graph *steps, uint32_t thread, struct instant at,
                     const char *place);
/* That for an event, also with `letter`, `action`, `variable` and `value`. */
Agnode_t *steps_event(const struct step_graph *steps, const struct explanation *explanation,
                      const struct event *event);
/* Gives the edge its `kind`, and a tooltip. */
void steps_type_edge(Agedge_t *edge, enum causal_kind kind);

#endif
