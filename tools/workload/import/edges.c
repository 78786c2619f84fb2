/* Turns the graph into submits, derives their edges by the core's rules, and mends what differs
 * from the file. An edge that the file lacks shows a view with manual_dep, which upstream does not
 * record. An edge that we lack is made explicit; most come from a heap address used twice. */
#include "workload/import/graph.h"

#include <string.h>

enum { PASSES_MAX = 16, UNUSED_OUTPUT_ELEMENTS = RT_HEAP_ALIGNMENT / sizeof(float) };

/* What the file says of one producer of the consumer in hand. */
struct pair {
    uint32_t consumer;
    uint32_t tensormap_args; /* a bit for each argument */
};

struct matching {
    struct graph *graph;
    struct pair *pairs; /* by the producer's rank */
    uint32_t consumer;  /* a rank */
    bool *tracked;      /* by argument of the submits: the file shows it in the tensormap */
    bool *manual;       /* likewise: it is to have manual_dep */
    uint32_t marks;
    GArray *derived; /* of struct graph_edge: the pairs of the latest pass */
};

static const struct node *node_at(const struct graph *graph, uint32_t rank)
{
    return &graph->nodes[graph->order[rank]];
}

/* Outputs take the buffers in the order of their addresses. */
static struct submit_arg next_output(struct graph *graph, uint32_t *next_buffer, uint32_t number)
{
    struct submit_arg arg = {.kind = RT_OUTPUT};
    if (*next_buffer == NO_INDEX) {
        arg.tensor = rt_tensor_make(NO_INDEX, RT_FLOAT32, 1, (uint32_t[]){UNUSED_OUTPUT_ELEMENTS});
        return arg;
    }
    struct buffer *buffer = buffer_at(graph, *next_buffer);
    buffer->number = number;
    arg.tensor = buffer->whole;
    arg.tensor.buffer = *next_buffer;
    *next_buffer = buffer->next;
    return arg;
}

static struct submit_arg view_argument(const struct graph *graph, uint32_t index)
{
    const struct buffer *buffer = buffer_at(graph, graph->arg_buffers[index]);
    struct submit_arg arg = {deps_arg_at(graph, index)->view, deps_arg_at(graph, index)->kind};
    arg.tensor.buffer = graph->arg_buffers[index];
    arg.tensor.buffer_size = buffer->whole.buffer_size;
    arg.tensor.creator =
        buffer->creator == NO_INDEX ? RT_NO_TASK : graph->nodes[buffer->creator].id;
    return arg;
}

static void add_allocation(struct graph *graph, const struct node *node)
{
    uint32_t next_buffer = node->first_buffer, outputs = 0;
    submits_add(&graph->submits,
                (struct submit){.id = node->id, .kernels = RT_DUMMY, .allocation = true});
    do
        submits_add_arg(&graph->submits, next_output(graph, &next_buffer, outputs++));
    while (next_buffer != NO_INDEX);
}

static void add_task(struct graph *graph, const struct node *node)
{
    const struct deps_task *task = node->task;
    struct submit submit = {.id = task->id,
                            .blocks = task->blocks,
                            .manual = task->manual,
                            .early_dispatch = task->early_dispatch};
    memcpy(submit.kernels, task->kernels, sizeof submit.kernels);
    submits_add(&graph->submits, submit);
    uint32_t next_buffer = node->first_buffer, outputs = 0;
    for (uint32_t i = task->first_arg; i < task->first_arg + task->arg_count; i++)
        submits_add_arg(&graph->submits, deps_arg_at(graph, i)->kind == RT_OUTPUT
                                             ? next_output(graph, &next_buffer, outputs++)
                                             : view_argument(graph, i));
}

/* The index among the submits' arguments of the one that an edge names, or NO_INDEX. */
static uint32_t argument_of_edge(const struct graph *graph, const struct edge *edge)
{
    const struct node *node = &graph->nodes[edge->consumer];
    for (uint32_t i = 0; i < node->task->arg_count; i++)
        if ((int32_t)deps_arg_at(graph, node->task->first_arg + i)->position == edge->arg)
            return submit_at(&graph->submits, node->rank)->first_arg + i;
    return NO_INDEX;
}

static struct submit_arg *argument(const struct graph *graph, uint32_t index)
{
    return &g_array_index(graph->submits.args, struct submit_arg, index);
}

static bool writes_to(const struct submit_arg *arg, uint64_t buffer)
{
    return (arg->kind == RT_INOUT || arg->kind == RT_OUTPUT_EXISTING) &&
           arg->tensor.buffer == buffer;
}

static void find_tracked(struct matching *matching)
{
    const struct graph *graph = matching->graph;
    for (guint i = 0; i < graph->deps.edges->len; i++) {
        const struct edge *edge = &graph->edges[i];
        uint32_t reader = edge->kind == EDGE_TENSORMAP ? argument_of_edge(graph, edge) : NO_INDEX;
        if (reader == NO_INDEX)
            continue;
        matching->tracked[reader] = true;
        const struct rt_tensor *read = &argument(graph, reader)->tensor;
        const struct submit *writer = submit_at(&graph->submits, graph->nodes[edge->producer].rank);
        for (uint32_t arg = writer->first_arg; arg < writer->first_arg + writer->arg_count; arg++)
            matching->tracked[arg] |=
                writes_to(argument(graph, arg), read->buffer) &&
                rt_tensor_overlap(read, &argument(graph, arg)->tensor) != RT_DISJOINT;
    }
}

static void take_consumer(struct matching *matching, uint32_t rank)
{
    const struct graph *graph = matching->graph;
    const struct node *node = node_at(graph, rank);
    matching->consumer = rank;
    for (uint32_t i = 0; i < node->edge_count; i++) {
        const struct edge *edge = &graph->edges[node->first_edge + i];
        struct pair *pair = &matching->pairs[graph->nodes[edge->producer].rank];
        uint32_t arg = edge->kind == EDGE_TENSORMAP ? argument_of_edge(graph, edge) : NO_INDEX;
        if (pair->consumer != rank)
            *pair = (struct pair){.consumer = rank};
        if (arg != NO_INDEX)
            pair->tensormap_args |= 1U << (arg - submit_at(&graph->submits, rank)->first_arg);
    }
}

static uint32_t untracked_write(const struct matching *matching, const struct derived_edge *edge)
{
    const struct submit *writer = submit_at(&matching->graph->submits, edge->producer);
    for (uint32_t i = writer->first_arg; i < writer->first_arg + writer->arg_count; i++) {
        const struct submit_arg *arg = argument(matching->graph, i);
        if (!matching->tracked[i] && !arg->tensor.manual_dep &&
            writes_to(arg, edge->written->buffer) && arg->tensor.offset == edge->written->offset)
            return i;
    }
    return NO_INDEX;
}

static void mark_manual(struct matching *matching, uint32_t arg)
{
    matching->marks += !matching->manual[arg];
    matching->manual[arg] = true;
}

/* Either end of a surplus edge may be the view with manual_dep. Blame one that has no edge. */
static void blame_surplus(void *context, const struct derived_edge *edge)
{
    struct matching *matching = context;
    struct graph_edge derived = {.producer = edge->producer, .consumer = edge->consumer};
    if (edge->first)
        g_array_append_val(matching->derived, derived);
    if (edge->kind != EDGE_TENSORMAP)
        return;
    if (matching->consumer != edge->consumer)
        take_consumer(matching, edge->consumer);
    struct pair pair = matching->pairs[edge->producer];
    bool has_pair = pair.consumer == edge->consumer;
    if (has_pair && pair.tensormap_args >> edge->arg & 1)
        return;
    uint32_t reader = submit_at(&matching->graph->submits, edge->consumer)->first_arg + edge->arg;
    uint32_t culprit = matching->tracked[reader] ? untracked_write(matching, edge) : reader;
    if (culprit == NO_INDEX && !has_pair)
        culprit = reader;
    if (culprit != NO_INDEX)
        mark_manual(matching, culprit);
}

/* A view that leaves the tensormap no longer hides older writes, so more edges can turn up. If that
 * goes on for too long, every view leaves it. */
static void remove_surplus(struct matching *matching)
{
    struct graph *graph = matching->graph;
    for (uint32_t pass = 0, marks = UINT32_MAX; matching->marks != marks; pass++) {
        marks = matching->marks;
        matching->consumer = NO_INDEX;
        g_array_set_size(matching->derived, 0);
        submits_derive(&graph->submits, blame_surplus, matching);
        for (guint i = 0; i < graph->submits.args->len; i++) {
            if (pass == PASSES_MAX && argument(graph, i)->kind != RT_OUTPUT)
                mark_manual(matching, i);
            argument(graph, i)->tensor.manual_dep = matching->manual[i];
        }
    }
    if (matching->marks > 0)
        guess(graph, "Manual dependencies: manual-dep on %s for which the file lacks edges.",
              counted(matching->marks, "argument").text);
}

/* `met` holds, by the producer's rank, the latest consumer that is known to wait for it. */
static void add_dependencies(struct graph *graph, uint32_t rank, bool given, uint32_t *met)
{
    const struct node *node = node_at(graph, rank);
    for (uint32_t i = 0; i < node->edge_count; i++) {
        const struct edge *edge = &graph->edges[node->first_edge + i];
        const struct node *producer = &graph->nodes[edge->producer];
        if (given ? edge->kind != EDGE_EXPLICIT : met[producer->rank] == rank)
            continue;
        met[producer->rank] = rank;
        struct rt_dependency dependency = {producer->id, !given || !edge->retains};
        g_array_append_val(graph->submits.dependencies, dependency);
        submit_at(&graph->submits, rank)->dependency_count++;
        ++*(given ? &graph->result->explicit_edges : &graph->result->added_edges);
    }
}

static void add_missing(struct graph *graph, const GArray *pairs)
{
    g_autofree uint32_t *met = g_new0(uint32_t, graph->node_count + 1);
    for (uint32_t rank = 0, next = 0; rank < graph->node_count; rank++) {
        for (; next < pairs->len && g_array_index(pairs, struct graph_edge, next).consumer == rank;
             next++)
            met[g_array_index(pairs, struct graph_edge, next).producer] = rank;
        submit_at(&graph->submits, rank)->first_dependency = graph->submits.dependencies->len;
        add_dependencies(graph, rank, true, met);
        add_dependencies(graph, rank, false, met);
    }
    if (graph->result->added_edges > 0)
        guess(graph,
              "Added edges: %s that the arguments do not explain became <after retain=\"off\">. "
              "Upstream finds such false edges where a heap address is used again.",
              counted(graph->result->added_edges, "edge").text);
}

void match_edges(struct graph *graph)
{
    for (uint32_t rank = 0; rank < graph->node_count; rank++)
        (node_at(graph, rank)->task ? add_task : add_allocation)(graph, node_at(graph, rank));
    guint arg_count = graph->submits.args->len, unused = 0;
    for (guint i = 0; i < arg_count; i++)
        unused += argument(graph, i)->tensor.buffer == NO_INDEX;
    if (unused > 0)
        guess(graph, "Sizes: 1 KiB for %s that no task uses.", counted(unused, "output").text);

    g_autofree struct pair *pairs = g_new0(struct pair, graph->node_count + 1);
    g_autofree bool *tracked = g_new0(bool, arg_count + 1);
    g_autofree bool *manual = g_new0(bool, arg_count + 1);
    g_autoptr(GArray) derived = g_array_new(false, false, sizeof(struct graph_edge));
    struct matching matching = {
        .derived = derived, .graph = graph, .pairs = pairs, .tracked = tracked, .manual = manual};
    find_tracked(&matching);
    remove_surplus(&matching);
    add_missing(graph, derived);
}
