/* The file's tasks and edges, and the allocations between them. Upstream lists no allocation, but
 * each takes a task id: so every gap in a ring's counter is one. */
#include "support/values.h"
#include "workload/import/graph.h"

#include <inttypes.h>

uint32_t find_node(const struct graph *graph, uint64_t id)
{
    if (RT_TASK_RING(id) >= RT_RINGS || RT_TASK_INDEX(id) >= graph->ring_sizes[RT_TASK_RING(id)])
        return NO_INDEX;
    return graph->rings[RT_TASK_RING(id)][RT_TASK_INDEX(id)];
}

static bool count_id(struct graph *graph, uint64_t id, const char *path)
{
    uint32_t ring = RT_TASK_RING(id);
    if (ring >= RT_RINGS)
        return problem_set(graph->problem, IN_FILE(path),
                           "task id %" PRIu64 " is of ring %u, and there are only %d rings", id,
                           ring, RT_RINGS);
    uint64_t added = RT_TASK_INDEX(id) < graph->ring_sizes[ring]
                         ? 0
                         : UINT64_C(1) + RT_TASK_INDEX(id) - graph->ring_sizes[ring];
    if (graph->node_count + added > TASKS_MAX)
        return problem_set(graph->problem, IN_FILE(path),
                           "task id %" PRIu64 " implies more than the limit of %s tasks", id,
                           format_count(TASKS_MAX).text);
    graph->ring_sizes[ring] += (uint32_t)added;
    graph->node_count += (uint32_t)added;
    return true;
}

static bool count_ids(struct graph *graph)
{
    const char *path = graph->request->deps.path;
    for (uint32_t i = 0; i < graph->task_count; i++) {
        uint64_t id = g_array_index(graph->deps.tasks, struct deps_task, i).id;
        if (RT_TASK_RING(id) < RT_RINGS &&
            RT_TASK_INDEX(id) < graph->ring_sizes[RT_TASK_RING(id)]) {
            problem_set(graph->problem, IN_FILE(path),
                        "tasks[%u]: task %" PRIu64 " is repeated, or out of submit order", i, id);
            return problem_remedy(graph->problem, "use the file of one run, as it was captured");
        }
        if (!count_id(graph, id, path))
            return false;
    }
    for (guint i = 0; i < graph->deps.edges->len; i++)
        if (!count_id(graph, g_array_index(graph->deps.edges, struct deps_edge, i).producer, path))
            return false;
    /* Only the swimlane knows of an allocation that ends its ring and that no edge names. */
    for (guint i = 0; graph->swimlane.submits && i < graph->swimlane.submits->len; i++)
        if (!count_id(graph, g_array_index(graph->swimlane.submits, uint64_t, i),
                      graph->request->swimlane.path))
            return false;
    return true;
}

static void make_task_node(struct graph *graph, uint32_t index)
{
    struct deps_task *task = &g_array_index(graph->deps.tasks, struct deps_task, index);
    struct node *node = &graph->nodes[index];
    *node =
        (struct node){.id = task->id, .task = task, .position = index, .first_buffer = NO_INDEX};
    for (uint32_t i = 0; i < task->arg_count; i++)
        node->output_room += deps_arg_at(graph, task->first_arg + i)->kind == RT_OUTPUT;
    graph->rings[RT_TASK_RING(task->id)][RT_TASK_INDEX(task->id)] = index;
    /* The outermost scope is the runtime's, and is never manual. */
    task->manual &= RT_TASK_RING(task->id) > 0;
}

static void make_nodes(struct graph *graph)
{
    graph->nodes = g_new(struct node, graph->node_count);
    graph->order = g_new(uint32_t, graph->node_count);
    for (uint32_t ring = 0; ring < RT_RINGS; ring++) {
        graph->rings[ring] = g_new(uint32_t, graph->ring_sizes[ring]);
        for (uint32_t counter = 0; counter < graph->ring_sizes[ring]; counter++)
            graph->rings[ring][counter] = NO_INDEX;
    }
    for (uint32_t i = 0; i < graph->task_count; i++)
        make_task_node(graph, i);

    uint32_t count = graph->task_count;
    for (uint32_t ring = 0; ring < RT_RINGS; ring++)
        for (uint32_t counter = 0, earliest = 0; counter < graph->ring_sizes[ring]; counter++) {
            uint32_t *node = &graph->rings[ring][counter];
            if (*node != NO_INDEX) {
                earliest = *node + 1;
                continue;
            }
            graph->nodes[count] = (struct node){.id = task_id(ring, counter),
                                                .position = graph->task_count,
                                                .earliest = earliest,
                                                .output_room = RT_TENSORS_MAX,
                                                .first_buffer = NO_INDEX};
            *node = count++;
        }
}

static bool check_edge(struct graph *graph, guint index, struct edge edge)
{
    const struct deps_edge *given = &g_array_index(graph->deps.edges, struct deps_edge, index);
    struct place place = IN_FILE(graph->request->deps.path);
    const struct node *producer = &graph->nodes[edge.producer];
    if (edge.consumer >= graph->task_count)
        problem_set(graph->problem, place, "edges[%u]: its succ %" PRIu64 " is not among the tasks",
                    index, given->consumer);
    else if ((producer->task ? producer->position + 1 : producer->earliest) > edge.consumer)
        problem_set(graph->problem, place,
                    "edges[%u]: task %" PRIu64 " waits for %" PRIu64 ", which is not earlier",
                    index, given->consumer, given->producer);
    else
        return true;
    return problem_remedy(graph->problem, "use the file of one run, as it was captured");
}

static gint compare_consumers(gconstpointer left, gconstpointer right, gpointer unused)
{
    const struct edge *first = left, *second = right;
    (void)unused;
    return (first->consumer > second->consumer) - (first->consumer < second->consumer);
}

static bool link_edges(struct graph *graph)
{
    guint count = graph->deps.edges->len;
    graph->edges = g_new(struct edge, count);
    for (guint i = 0; i < count; i++) {
        struct deps_edge given = g_array_index(graph->deps.edges, struct deps_edge, i);
        struct edge edge = {find_node(graph, given.producer), find_node(graph, given.consumer),
                            given.kind, given.arg, given.retains};
        if (!check_edge(graph, i, edge))
            return false;
        struct node *producer = &graph->nodes[edge.producer];
        producer->position = MIN(producer->position, edge.consumer);
        graph->edges[i] = edge;
    }
    g_qsort_with_data(graph->edges, (gint)count, sizeof *graph->edges, compare_consumers, NULL);
    for (guint i = count; i-- > 0;) {
        graph->nodes[graph->edges[i].consumer].first_edge = i;
        graph->nodes[graph->edges[i].consumer].edge_count++;
    }
    return true;
}

/* Where the swimlane says, and otherwise as late as the edges and the ring's order allow. */
static void place_allocations(struct graph *graph)
{
    const GArray *submits = graph->swimlane.submits;
    for (guint i = 0, position = 0; submits && i < submits->len; i++) {
        struct node *node = &graph->nodes[find_node(graph, g_array_index(submits, uint64_t, i))];
        if (node->task)
            position = node->position + 1;
        else
            node->position = CLAMP(position, node->earliest, node->position);
    }
    for (uint32_t ring = 0; ring < RT_RINGS; ring++)
        for (uint32_t counter = graph->ring_sizes[ring], latest = UINT32_MAX; counter-- > 0;) {
            struct node *node = &graph->nodes[graph->rings[ring][counter]];
            latest = node->position = MIN(node->position, latest);
        }
}

/* Among allocations at one position, outer rings go first: so no inner scope has to end. */
static gint compare_nodes(gconstpointer left, gconstpointer right, gpointer nodes)
{
    const struct node *first = (struct node *)nodes + *(const uint32_t *)left;
    const struct node *second = (struct node *)nodes + *(const uint32_t *)right;
    if (first->position != second->position)
        return first->position < second->position ? -1 : 1;
    if (!first->task != !second->task)
        return first->task ? 1 : -1;
    return (first->id > second->id) - (first->id < second->id);
}

void order_nodes(struct graph *graph)
{
    for (uint32_t i = 0; i < graph->node_count; i++)
        graph->order[i] = i;
    g_qsort_with_data(graph->order, (gint)graph->node_count, sizeof *graph->order, compare_nodes,
                      graph->nodes);
    for (uint32_t rank = 0; rank < graph->node_count; rank++)
        graph->nodes[graph->order[rank]].rank = rank;
}

bool find_nodes(struct graph *graph)
{
    graph->task_count = graph->deps.tasks->len;
    if (!count_ids(graph))
        return false;
    make_nodes(graph);
    if (!link_edges(graph))
        return false;
    place_allocations(graph);
    order_nodes(graph);

    graph->result->tasks = graph->task_count;
    graph->result->allocations = graph->node_count - graph->task_count;
    if (graph->result->allocations > 0)
        guess(graph, "Allocations: put back %s, one for each task id that the file leaves out.",
              format_count(graph->result->allocations).text);
    return true;
}
