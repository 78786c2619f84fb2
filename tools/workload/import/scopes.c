/* Puts scopes around the tasks. A task's ring gives its depth, but not where one scope ends and the
 * next begins. We end a scope where none of its tensors is used again. */
#include "workload/import/graph.h"

enum { MODEST_SCOPE_TASKS = 256, DEEPEST = RT_RINGS - 1 };

enum mode { EITHER, AUTOMATIC, MANUAL };

struct nesting {
    struct graph *graph;
    uint8_t *depths;     /* by rank */
    uint32_t *last_uses; /* by rank: the last rank that uses one of its outputs, or its own */
};

static uint32_t last_user(const struct graph *graph, const struct node *node)
{
    uint32_t last = NO_INDEX;
    for (uint32_t i = node->first_buffer; i != NO_INDEX; i = buffer_at(graph, i)->next)
        if (last == NO_INDEX || buffer_at(graph, i)->last_user > last)
            last = buffer_at(graph, i)->last_user;
    return last;
}

/* An allocation ends the scopes of deeper rings, so move it to where their tensors are done with.
 */
static void hoist_allocations(struct graph *graph, uint32_t ring, uint32_t *free_positions)
{
    g_autofree uint32_t *reaches = g_new0(uint32_t, graph->task_count + 2);
    for (uint32_t i = 0; i < graph->node_count; i++) {
        const struct node *node = &graph->nodes[i];
        uint32_t last = last_user(graph, node);
        if (RT_TASK_RING(node->id) > ring && last != NO_INDEX)
            reaches[node->position + 1] = MAX(reaches[node->position + 1], last);
    }
    free_positions[0] = 0;
    for (uint32_t position = 1, reach = 0; position <= graph->task_count; position++) {
        reach = MAX(reach, reaches[position]);
        free_positions[position] = reach < position ? position : free_positions[position - 1];
    }
    for (uint32_t counter = 0; counter < graph->ring_sizes[ring]; counter++) {
        struct node *node = &graph->nodes[graph->rings[ring][counter]];
        if (!node->task && free_positions[node->position] >= node->earliest)
            node->position = free_positions[node->position];
    }
}

/* The last ring stands for every depth from there on, so a manual scope can nest in it. An
 * allocation between two such tasks belongs with them. */
static void find_depths(struct nesting *nesting)
{
    const struct graph *graph = nesting->graph;
    uint32_t manual_end = NO_INDEX;
    for (uint32_t rank = 0; rank < graph->node_count; rank++) {
        const struct node *node = &graph->nodes[graph->order[rank]];
        uint32_t last = last_user(graph, node);
        nesting->last_uses[rank] = last == NO_INDEX ? rank : graph->nodes[last].rank;
        nesting->depths[rank] = (uint8_t)RT_TASK_RING(node->id);
        if (nesting->depths[rank] < DEEPEST || (node->task && !node->task->manual)) {
            manual_end = NO_INDEX;
        } else if (node->task) {
            for (uint32_t inside = MIN(manual_end, rank); inside <= rank; inside++)
                nesting->depths[inside]++;
            manual_end = rank + 1;
        }
    }
}

/* What the node asks of the scope of that depth around it. */
static enum mode mode_needed(const struct nesting *nesting, uint32_t rank, uint32_t depth)
{
    const struct deps_task *task = nesting->graph->nodes[nesting->graph->order[rank]].task;
    if (task && !task->manual)
        return AUTOMATIC;
    return task && nesting->depths[rank] == depth ? MANUAL : EITHER;
}

static bool follows_previous(const struct graph *graph, uint32_t rank)
{
    const struct node *node = &graph->nodes[graph->order[rank]];
    for (uint32_t i = 0; i < node->edge_count; i++)
        if (graph->edges[node->first_edge + i].producer == graph->order[rank - 1])
            return true;
    return false;
}

/* Chains and runs of unrelated tasks stay together, up to a size, since people write them so. */
static struct scope next_scope(const struct nesting *nesting, uint32_t begin, uint32_t limit,
                               uint32_t depth)
{
    const struct graph *graph = nesting->graph;
    enum mode mode = EITHER;
    uint32_t reach = begin, clean_end = NO_INDEX, end = begin;
    bool has_own = false, has_links = false;
    for (; end < limit && nesting->depths[end] >= depth; end++) {
        enum mode needed = mode_needed(nesting, end, depth);
        bool is_clean = reach < end;
        if (is_clean && has_own &&
            (end - begin >= MODEST_SCOPE_TASKS || (has_links && !follows_previous(graph, end))))
            break;
        if (is_clean)
            clean_end = MIN(clean_end, end);
        if (needed != EITHER && mode != EITHER && needed != mode) {
            end = MIN(end, clean_end);
            break;
        }
        if (needed != EITHER) {
            mode = needed;
            clean_end = NO_INDEX;
        }
        reach = MAX(reach, nesting->last_uses[end]);
        has_own |= nesting->depths[end] == depth;
        has_links |= reach > end || graph->nodes[graph->order[end]].edge_count > 0;
    }
    return (struct scope){begin, end, depth, mode == MANUAL};
}

static void add_scope(struct nesting *nesting, struct scope scope)
{
    struct graph *graph = nesting->graph;
    uint32_t index = graph->scopes->len;
    g_array_append_val(graph->scopes, scope);
    for (uint32_t rank = scope.begin; rank < scope.end;) {
        if (nesting->depths[rank] == scope.depth) {
            graph->nodes[graph->order[rank++]].scope = index;
            continue;
        }
        struct scope inner = next_scope(nesting, rank, scope.end, scope.depth + 1);
        inner.manual |= scope.manual;
        add_scope(nesting, inner);
        rank = inner.end;
    }
}

/* Upstream does not check that a tensor stays within its scope. One that cannot becomes external,
 * and its maker keeps an output that nothing uses. */
static uint32_t detach_escapes(struct graph *graph, struct node *node)
{
    uint32_t end = g_array_index(graph->scopes, struct scope, node->scope).end, count = 0;
    for (uint32_t *link = &node->first_buffer; *link != NO_INDEX;) {
        struct buffer *buffer = buffer_at(graph, *link);
        if (graph->nodes[buffer->last_user].rank < end) {
            link = &buffer->next;
            continue;
        }
        *link = buffer->next;
        buffer->creator = NO_INDEX;
        count++;
    }
    return count;
}

void find_scopes(struct graph *graph)
{
    g_autofree uint32_t *free_positions = g_new(uint32_t, graph->task_count + 1);
    for (uint32_t ring = DEEPEST; ring-- > 0;)
        hoist_allocations(graph, ring, free_positions);
    order_nodes(graph);

    g_autofree uint8_t *depths = g_new0(uint8_t, graph->node_count + 1);
    g_autofree uint32_t *last_uses = g_new0(uint32_t, graph->node_count + 1);
    struct nesting nesting = {graph, depths, last_uses};
    find_depths(&nesting);
    add_scope(&nesting, (struct scope){.end = graph->node_count});
    if (graph->scopes->len > 1)
        guess(graph,
              "Scopes: %s, as deep as the tasks' rings, ending where their tensors are done with.",
              counted(graph->scopes->len - 1, "scope").text);

    uint32_t escapes = 0;
    for (uint32_t i = 0; i < graph->node_count; i++)
        escapes += detach_escapes(graph, &graph->nodes[i]);
    if (escapes > 0)
        guess(graph, "Outputs used after their scope must have ended: %s made external.",
              counted(escapes, "tensor").text);
}
