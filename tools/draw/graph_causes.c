/* The chain of causes: the events that lead to a failure, in a box for each thread. */
#include "draw/graph.h"

#include "draw/steps.h"
#include "explain/words.h"

static Agnode_t *draw_event(const struct step_graph *steps, const struct explanation *explanation,
                            const struct event *event)
{
    static const char *const fills[] = {COLOUR_PAPER, COLOUR_SKY, COLOUR_ALARM};
    Agraph_t *thread = steps_thread(steps, event->thread);
    g_autoptr(GString) label = g_string_new(NULL);
    graph_add_line(label, "%s", words_for_thread(steps->facts, event->thread));
    picture_set(thread, "label", "%s", label->str);
    picture_set(thread, "labeljust", "l");
    picture_set(thread, "style", "filled");
    picture_set(thread, "color", COLOUR_BAND);
    picture_set(thread, "peripheries", "1");
    picture_set(thread, "fontsize", "11");

    const char *remark = explanation_remark(explanation, event);
    graph_add_line(g_string_truncate(label, 0), "%c: %s", event->letter, event->action);
    if (remark)
        graph_add_line(label, "%s", remark);
    if (event->place)
        graph_add_line(label, "in %s", event->place);
    Agnode_t *node = steps_event(steps, explanation, event);
    picture_set(node, "label", "%s", label->str);
    picture_set(node, "fillcolor", "%s", fills[event->weight]);
    picture_set(node, "fontcolor", event->weight == WEIGHT_FAILURE ? COLOUR_PAPER : COLOUR_INK);
    return node;
}

static void draw_edge(Agraph_t *body, Agnode_t *from, Agnode_t *to, enum causal_kind kind)
{
    Agedge_t *edge = agedge(body, from, to, NULL, TRUE);
    steps_type_edge(edge, kind);
    if (kind == CAUSAL_NEXT) {
        picture_set(edge, "weight", "10");
        return;
    }
    picture_set(edge, "label", " %s", causal_names[kind]);
    picture_set(edge, "color", kind == CAUSAL_SAW ? COLOUR_INK : COLOUR_ALARM);
    picture_set(edge, "style", kind == CAUSAL_SAW ? "solid" : "dashed");
    picture_set(edge, "penwidth", "1.6");
}

const char *graph_draw_causes(Agraph_t *body, const struct explanation *explanation, GString *title)
{
    /* One ranking across the boxes, so that every edge points down the page. */
    picture_default(agroot(body), AGRAPH, "rankdir", "TB");
    picture_default(agroot(body), AGRAPH, "newrank", "true");
    picture_default(agroot(body), AGRAPH, "ranksep", "0.2");
    struct step_graph steps = {body, explanation->facts, "", true};
    Agnode_t *nodes[EVENTS_MAX];
    for (uint32_t i = 0; i < explanation->event_count; i++)
        nodes[i] = draw_event(&steps, explanation, explanation->events[i]);
    EDGES_FOR_EACH (edge, explanation)
        if (edge->to && (edge->kind != CAUSAL_SAW || edge->from->thread != edge->to->thread))
            draw_edge(body, nodes[edge->from->letter - 'A'], nodes[edge->to->letter - 'A'],
                      edge->kind);
    for (guint i = 0; i < explanation->findings->len; i++)
        graph_add_line(title, "%s",
                       g_array_index(explanation->findings, struct run_finding, i).text);
    /* clang-format off */
    return LEGEND_SWATCH(COLOUR_ALARM, "the failure")
           LEGEND_SWATCH(COLOUR_SKY, "leads to it")
           LEGEND_SWATCH(COLOUR_PAPER, "context");
    /* clang-format on */
}
