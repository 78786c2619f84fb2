#include "draw/steps.h"

#include "explain/words.h"
#include "support/values.h"

#include <inttypes.h>

Agraph_t *steps_thread(const struct step_graph *steps, uint32_t thread)
{
    const char *name = words_for_thread(steps->facts, thread);
    bool is_ambiguous = false;
    for (uint32_t other = 0; other < thread && !is_ambiguous; other++)
        is_ambiguous =
            g_str_equal(steps->facts->threads[other].name, steps->facts->threads[thread].name) &&
            words_for_thread(steps->facts, other) == name;
    g_autofree char *escaped = picture_escape(name);
    g_autofree char *number = is_ambiguous ? g_strdup_printf(" #%u", thread) : NULL;
    g_autofree char *id =
        g_strconcat(steps->has_boxes ? "cluster " : "", steps->prefix, escaped, number, NULL);
    Agraph_t *subgraph = agsubg(steps->graph, id, TRUE);
    picture_set_text(subgraph, "thread", name);
    return subgraph;
}

static Agnode_t *add_node(const struct step_graph *steps, const char *id, uint32_t thread,
                          struct instant at, const char *place, const char *action)
{
    const char *name = words_for_thread(steps->facts, thread);
    Agnode_t *node = agnode(steps_thread(steps, thread), (char *)id, TRUE);
    picture_set_text(node, "thread", name);
    picture_set(node, "step", "%" PRIu64, at.step);
    picture_set(node, "time_ns", "%" PRId64, at.time_ns);
    picture_set_text(node, "place", place ? place : "unknown");
    picture_set_tooltip(node, "%s, step %" PRIu64 " at %s%s%s%s%s", name, at.step,
                        format_duration(at.time_ns).text, action ? ": " : "", action ? action : "",
                        place ? ", in " : "", place ? place : "");
    return node;
}

Agnode_t *steps_node(const struct step_graph *steps, uint32_t thread, struct instant at,
                     const char *place)
{
    g_autofree char *id = g_strdup_printf("%sstep %" PRIu64, steps->prefix, at.step);
    Agnode_t *known = agnode(steps->graph, id, FALSE);
    return known ? known : add_node(steps, id, thread, at, place, NULL);
}

Agnode_t *steps_event(const struct step_graph *steps, const struct explanation *explanation,
                      const struct event *event)
{
    g_autofree char *id = event->kind == EVENT_STEP
                              ? g_strdup_printf("%sstep %" PRIu64, steps->prefix, event->at.step)
                              : g_strdup_printf("%sevent %c", steps->prefix, event->letter);
    Agnode_t *node = add_node(steps, id, event->thread, event->at, event->place,
                              explanation_sentence(explanation, event));
    picture_set(node, "letter", "%c", event->letter);
    picture_set(node, "class", "%s", weight_names[event->weight]);
    picture_set_text(node, "action", event->action);
    picture_set_text(node, "variable", event->variable);
    picture_set_text(node, "value", event->value);
    return node;
}

void steps_type_edge(Agedge_t *edge, enum causal_kind kind)
{
    static const char *const meanings[] = {
        [CAUSAL_NEXT] = "the same thread goes on",
        [CAUSAL_SAW] = "the later step sees the earlier",
        [CAUSAL_MISSED] = "the later step misses this write",
        [CAUSAL_CONFLICT] = "the two steps clash",
        [CAUSAL_OUTDATED] = "the write makes the check stale",
        [CAUSAL_AWAITS] = "waits for this thread",
    };
    picture_set(edge, "kind", "%s", causal_names[kind]);
    picture_set_tooltip(edge, "%s", meanings[kind]);
}
