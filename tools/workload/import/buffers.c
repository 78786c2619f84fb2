/* Works out which buffer each argument is a view of, and which task made it.
 *
 * The file gives an argument's address, but neither the address nor the size of an output. A
 * creator edge ties an address to its maker, but it is written only for the first mention of that
 * task, and never in a manual scope. The rest follows from how a ring's heap is used: a task's
 * outputs lie side by side, after those of the task before it. An address may be used again, so it
 * stands for its latest buffer only.
 *
 * In an automatic scope a maker is always one that the file's edges allow. So a wrong choice here
 * can misplace a tensor, but cannot add a pair of tasks. */
#include "workload/import/graph.h"

#include <string.h>

/* How far apart two outputs of a task may be, with unused ones between them. */
enum { OUTPUT_GAP_MAX = 16 << 20, LOOK_BACK_MAX = 64 };
/* The device allocator's page, and how many tensors an orchestration can be given. */
enum { EXTERNAL_GAP_MAX = 2 << 20, EXTERNALS_MAX = 256 };

struct address {
    uint64_t value, size;
    uint32_t external;   /* its buffer as an external tensor, or NO_INDEX */
    bool has_had_buffer; /* on a heap */
    bool in_creator_edge;
    bool is_external;
};

/* The earliest argument, or -1, for which a task's edges name a producer. */
struct mention {
    uint32_t task;
    int32_t arg;
};

struct search {
    struct graph *graph;
    GHashTable *addresses;
    bool ring_has_buffer[RT_RINGS];
    GTree *live;              /* address -> buffer */
    struct mention *mentions; /* by producer */
    uint32_t *descendants;    /* by node: the latest task of which it is a near ancestor */

    /* The argument in hand, and its neighbours on the heap. */
    uint32_t task;
    const struct deps_arg *arg;
    uint32_t lower, upper;
};

static gint compare_addresses(gconstpointer left, gconstpointer right)
{
    return ((uintptr_t)left > (uintptr_t)right) - ((uintptr_t)left < (uintptr_t)right);
}

static uint32_t buffer_in(GTreeNode *node)
{
    return node ? GPOINTER_TO_UINT(g_tree_node_value(node)) : NO_INDEX;
}

static struct address *address_of(struct search *search, const struct deps_arg *arg)
{
    struct address *address = g_hash_table_lookup(search->addresses, &arg->view.buffer);
    if (!address) {
        address = g_new(struct address, 1);
        *address = (struct address){.value = arg->view.buffer,
                                    .size = arg->view.buffer_size,
                                    .external = NO_INDEX,
                                    .is_external = arg->view.buffer % RT_HEAP_ALIGNMENT != 0};
        g_hash_table_add(search->addresses, address);
    }
    return address;
}

static void take_task(struct search *search, uint32_t task)
{
    const struct node *node = &search->graph->nodes[task];
    search->task = task;
    for (uint32_t i = 0; i < node->edge_count; i++) {
        const struct edge *edge = &search->graph->edges[node->first_edge + i];
        struct mention *mention = &search->mentions[edge->producer];
        if (mention->task != task || edge->arg < mention->arg)
            *mention = (struct mention){task, edge->arg};
    }
}

/* All its producers, and as many of theirs as a short search meets. */
static void mark_ancestors(struct search *search)
{
    const struct graph *graph = search->graph;
    uint32_t queue[LOOK_BACK_MAX] = {search->task};
    for (uint32_t next = 0, count = 1; next < count; next++) {
        const struct node *node = &graph->nodes[queue[next]];
        for (uint32_t i = 0; i < node->edge_count && (next == 0 || i < LOOK_BACK_MAX); i++) {
            uint32_t producer = graph->edges[node->first_edge + i].producer;
            if (search->descendants[producer] != search->task && count < LOOK_BACK_MAX)
                queue[count++] = producer;
            search->descendants[producer] = search->task;
        }
    }
}

static bool is_ancestor(const struct search *search, uint32_t node)
{
    return node != NO_INDEX && search->descendants[node] == search->task;
}

static bool is_mentioned(const struct search *search, uint32_t producer)
{
    struct mention mention = search->mentions[producer];
    return mention.task == search->task && mention.arg < (int32_t)search->arg->position;
}

static bool in_manual_scope(const struct search *search)
{
    return search->graph->nodes[search->task].task->manual;
}

static bool can_make(const struct search *search, uint32_t producer)
{
    const struct node *nodes = search->graph->nodes;
    return producer != NO_INDEX && nodes[producer].output_room > 0 &&
           nodes[producer].rank < nodes[search->task].rank &&
           (in_manual_scope(search) || is_mentioned(search, producer));
}

static uint32_t add_buffer(struct search *search, uint32_t creator)
{
    struct graph *graph = search->graph;
    const struct rt_tensor *view = &search->arg->view;
    struct address *address = address_of(search, search->arg);
    struct buffer buffer = {.address = view->buffer,
                            .size = view->buffer_size,
                            .creator = creator,
                            .next = NO_INDEX,
                            .last_user = NO_INDEX};
    uint32_t index = graph->buffers->len;
    if (creator != NO_INDEX) {
        /* The file's size is that of the address's first buffer. */
        buffer.size = heap_rounded(
            MAX(address->has_had_buffer ? 0 : view->buffer_size, tensor_reach_bytes(view)));
        address->has_had_buffer = true;
        uint32_t *link = &graph->nodes[creator].first_buffer;
        while (*link != NO_INDEX && buffer_at(graph, *link)->address < buffer.address)
            link = &buffer_at(graph, *link)->next;
        buffer.next = *link;
        *link = index;
        graph->nodes[creator].output_room--;
    }
    g_array_append_val(graph->buffers, buffer);
    return index;
}

static void bring_to_life(struct search *search, uint32_t index)
{
    const struct buffer *buffer = buffer_at(search->graph, index);
    gpointer start = GSIZE_TO_POINTER(buffer->address);
    for (GTreeNode *next = g_tree_upper_bound(search->live, start);
         next && GPOINTER_TO_SIZE(g_tree_node_key(next)) - buffer->address < buffer->size;
         next = g_tree_upper_bound(search->live, start))
        g_tree_remove(search->live, g_tree_node_key(next));
    g_tree_insert(search->live, start, GUINT_TO_POINTER(index));
    search->ring_has_buffer[RT_TASK_RING(search->graph->nodes[buffer->creator].id)] = true;
}

static uint32_t buffer_of_creator(struct search *search, uint32_t creator)
{
    const struct graph *graph = search->graph;
    uint32_t index = graph->nodes[creator].first_buffer;
    while (index != NO_INDEX && buffer_at(graph, index)->address != search->arg->view.buffer)
        index = buffer_at(graph, index)->next;
    if (index == NO_INDEX && graph->nodes[creator].output_room > 0)
        index = add_buffer(search, creator);
    return index;
}

/* What the edges say for certain about the argument in hand. */
static uint32_t follow_edges(struct search *search)
{
    const struct graph *graph = search->graph;
    const struct node *node = &graph->nodes[search->task];
    struct address *address = address_of(search, search->arg);
    bool has_maker = in_manual_scope(search) && node->rank > 0 &&
                     (node->edge_count > 0 || search->arg->kind != RT_INPUT);
    for (uint32_t i = 0; i < node->edge_count; i++) {
        const struct edge *edge = &graph->edges[node->first_edge + i];
        const struct node *producer = &graph->nodes[edge->producer];
        if (edge->kind == EDGE_CREATOR && edge->arg == (int32_t)search->arg->position) {
            address->in_creator_edge = true;
            return buffer_of_creator(search, edge->producer);
        }
        has_maker |= is_mentioned(search, edge->producer) &&
                     (producer->output_room > 0 || producer->first_buffer != NO_INDEX);
    }
    address->is_external |= !has_maker;
    return NO_INDEX;
}

static void follow_all_edges(struct search *search)
{
    struct graph *graph = search->graph;
    for (uint32_t task = 0; task < graph->task_count; task++) {
        const struct deps_task *given = graph->nodes[task].task;
        take_task(search, task);
        for (uint32_t i = given->first_arg; i < given->first_arg + given->arg_count; i++) {
            search->arg = deps_arg_at(graph, i);
            graph->arg_buffers[i] =
                search->arg->kind == RT_OUTPUT ? NO_INDEX : follow_edges(search);
        }
    }
}

static gint compare_address_records(gconstpointer left, gconstpointer right)
{
    const struct address *first = left, *second = right;
    return (first->value > second->value) - (first->value < second->value);
}

/* On hardware, external tensors are aligned like outputs. But they lie together, so one that
 * cannot be an output gives its neighbours away. */
static void find_external_runs(struct search *search)
{
    g_autoptr(GList) sorted =
        g_list_sort(g_hash_table_get_keys(search->addresses), compare_address_records);
    for (GList *first = sorted, *next; first; first = next) {
        bool has_external = false, has_output = false;
        uint64_t end = ((struct address *)first->data)->value, count = 0;
        for (next = first; next; next = next->next, count++) {
            const struct address *address = next->data;
            if (address->value - MIN(address->value, end) > EXTERNAL_GAP_MAX)
                break;
            end = MAX(end, address->value + address->size);
            has_external |= address->is_external;
            has_output |= address->in_creator_edge;
        }
        for (; has_external && !has_output && count <= EXTERNALS_MAX && first != next;
             first = first->next)
            ((struct address *)first->data)->is_external = true;
    }
}

static uint32_t creator_of(const struct search *search, uint32_t buffer)
{
    return buffer == NO_INDEX ? NO_INDEX : buffer_at(search->graph, buffer)->creator;
}

static bool precedes_in_ring(const struct search *search, uint32_t first, uint32_t second)
{
    const struct node *nodes = search->graph->nodes;
    return first != NO_INDEX && second != NO_INDEX &&
           RT_TASK_RING(nodes[first].id) == RT_TASK_RING(nodes[second].id) &&
           nodes[first].id < nodes[second].id;
}

static uint64_t gap_below(const struct search *search)
{
    if (search->lower == NO_INDEX)
        return UINT64_MAX;
    const struct buffer *lower = buffer_at(search->graph, search->lower);
    uint64_t distance = search->arg->view.buffer - lower->address;
    return distance - MIN(distance, lower->size);
}

static uint64_t gap_above(const struct search *search)
{
    if (search->upper == NO_INDEX)
        return UINT64_MAX;
    uint64_t distance = buffer_at(search->graph, search->upper)->address - search->arg->view.buffer;
    return distance - MIN(distance, search->arg->view.buffer_size);
}

static bool is_near_heap(const struct search *search, uint32_t ring)
{
    const uint32_t neighbours[] = {creator_of(search, search->lower),
                                   creator_of(search, search->upper)};
    const uint64_t gaps[] = {gap_below(search), gap_above(search)};
    for (size_t side = 0; side < G_N_ELEMENTS(gaps); side++)
        if (gaps[side] <= OUTPUT_GAP_MAX &&
            RT_TASK_RING(search->graph->nodes[neighbours[side]].id) == ring)
            return true;
    return false;
}

/* Whether the address can be the first that we learn of this producer's outputs. Once the heap has
 * wrapped, the buffer above may be of an earlier lap, and tells nothing. */
static bool can_begin(struct search *search, uint32_t producer)
{
    if (!can_make(search, producer) || search->graph->nodes[producer].first_buffer != NO_INDEX)
        return false;
    uint32_t above = creator_of(search, search->upper);
    uint32_t ring = RT_TASK_RING(search->graph->nodes[producer].id);
    if (in_manual_scope(search) && search->ring_has_buffer[ring] && !is_near_heap(search, ring))
        return false;
    return !precedes_in_ring(search, producer, creator_of(search, search->lower)) &&
           !(is_ancestor(search, above) && precedes_in_ring(search, above, producer));
}

/* The oldest such producer, since arguments are taken from the lowest address up. */
static uint32_t mentioned_beginner(struct search *search, bool allocation)
{
    const struct graph *graph = search->graph;
    const struct node *node = &graph->nodes[search->task];
    uint32_t best = NO_INDEX;
    for (uint32_t i = 0; i < node->edge_count; i++) {
        uint32_t producer = graph->edges[node->first_edge + i].producer;
        if (!graph->nodes[producer].task == allocation && can_begin(search, producer) &&
            (best == NO_INDEX || graph->nodes[producer].rank < graph->nodes[best].rank))
            best = producer;
    }
    return best;
}

/* In a manual scope the maker need not be among the task's producers at all. */
static uint32_t unmentioned_beginner(struct search *search)
{
    const struct graph *graph = search->graph;
    uint32_t rank = graph->nodes[search->task].rank;
    for (uint32_t back = 1; back <= MIN(rank, LOOK_BACK_MAX); back++) {
        uint32_t producer = graph->order[rank - back];
        if (!graph->nodes[producer].task && can_begin(search, producer))
            return producer;
    }
    return NO_INDEX;
}

static uint32_t choose_maker(struct search *search)
{
    uint32_t below = creator_of(search, search->lower), above = creator_of(search, search->upper);
    bool adjoins = gap_below(search) == 0 && can_make(search, below);
    if (adjoins && search->graph->nodes[below].task && is_ancestor(search, below))
        return below;
    uint32_t maker = mentioned_beginner(search, false);
    if (maker == NO_INDEX && adjoins &&
        buffer_at(search->graph, search->lower)->last_user == search->task)
        maker = below;
    if (maker == NO_INDEX)
        maker = mentioned_beginner(search, true);
    if (maker == NO_INDEX && in_manual_scope(search))
        maker = unmentioned_beginner(search);
    if (maker == NO_INDEX && can_make(search, above) &&
        gap_above(search) <=
            (can_make(search, below) ? MIN(gap_below(search), OUTPUT_GAP_MAX) : OUTPUT_GAP_MAX))
        maker = above;
    if (maker == NO_INDEX && can_make(search, below) && gap_below(search) <= OUTPUT_GAP_MAX)
        maker = below;
    return maker;
}

/* Whether the heap may have come round to this buffer's address again. In a manual scope, a task
 * must still follow the one whose output it uses; of an allocation, only a newer one can tell. */
static bool is_outdated(struct search *search, uint32_t index)
{
    const struct node *nodes = search->graph->nodes;
    const struct buffer *buffer = buffer_at(search->graph, index);
    if (!in_manual_scope(search))
        return !is_mentioned(search, buffer->creator);
    if (is_ancestor(search, buffer->creator) || buffer->last_user == search->task)
        return false;
    if (nodes[buffer->creator].task)
        return true;
    return !is_ancestor(search, buffer->last_user) &&
           (precedes_in_ring(search, buffer->creator, unmentioned_beginner(search)) ||
            (gap_below(search) == 0 &&
             precedes_in_ring(search, buffer->creator, creator_of(search, search->lower))));
}

static uint32_t find_on_heap(struct search *search)
{
    gpointer key = GSIZE_TO_POINTER(search->arg->view.buffer);
    GTreeNode *from = g_tree_lower_bound(search->live, key);
    search->lower = buffer_in(from ? g_tree_node_previous(from) : g_tree_node_last(search->live));
    search->upper = buffer_in(g_tree_upper_bound(search->live, key));
    uint32_t present = buffer_in(g_tree_lookup_node(search->live, key));
    if (present != NO_INDEX && !is_outdated(search, present))
        return present;
    uint32_t maker = choose_maker(search);
    if (maker == NO_INDEX)
        return in_manual_scope(search) ? present : NO_INDEX;
    uint32_t buffer = buffer_of_creator(search, maker);
    bring_to_life(search, buffer);
    return buffer;
}

static uint32_t find_buffer(struct search *search)
{
    struct address *address = address_of(search, search->arg);
    bool on_heap =
        address->in_creator_edge || (!address->is_external && address->external == NO_INDEX);
    uint32_t buffer = on_heap ? find_on_heap(search) : NO_INDEX;
    if (buffer != NO_INDEX)
        return buffer;
    if (address->external == NO_INDEX)
        address->external = add_buffer(search, NO_INDEX);
    return address->external;
}

/* Inputs first: a task's output is mostly read, and an allocation's is mostly written. */
static gint compare_args(gconstpointer left, gconstpointer right, gpointer graph)
{
    const struct deps_arg *first = deps_arg_at(graph, *(const uint32_t *)left);
    const struct deps_arg *second = deps_arg_at(graph, *(const uint32_t *)right);
    if ((first->kind == RT_INPUT) != (second->kind == RT_INPUT))
        return first->kind == RT_INPUT ? -1 : 1;
    return (first->view.buffer > second->view.buffer) - (first->view.buffer < second->view.buffer);
}

static void resolve_task(struct search *search, uint32_t task)
{
    struct graph *graph = search->graph;
    const struct deps_task *given = graph->nodes[task].task;
    uint32_t args[RT_TENSORS_MAX];
    for (uint32_t i = 0; i < given->arg_count; i++)
        args[i] = given->first_arg + i;
    g_qsort_with_data(args, (gint)given->arg_count, sizeof *args, compare_args, graph);
    take_task(search, task);
    mark_ancestors(search);
    for (uint32_t i = 0; i < given->arg_count; i++) {
        search->arg = deps_arg_at(graph, args[i]);
        if (search->arg->kind == RT_OUTPUT)
            continue;
        if (graph->arg_buffers[args[i]] == NO_INDEX)
            graph->arg_buffers[args[i]] = find_buffer(search);
        struct buffer *buffer = buffer_at(graph, graph->arg_buffers[args[i]]);
        buffer->last_user = task;
        buffer->size = MAX(buffer->size, tensor_reach_bytes(&search->arg->view));
    }
}

void find_buffers(struct graph *graph)
{
    g_autoptr(GHashTable) addresses =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autoptr(GTree) live = g_tree_new(compare_addresses);
    g_autofree struct mention *mentions = g_new(struct mention, graph->node_count + 1);
    memset(mentions, UINT8_MAX, graph->node_count * sizeof *mentions);
    g_autofree uint32_t *descendants = g_new0(uint32_t, graph->node_count + 1);
    struct search search = {.descendants = descendants,
                            .graph = graph,
                            .addresses = addresses,
                            .live = live,
                            .mentions = mentions};
    graph->arg_buffers = g_new(uint32_t, graph->deps.args->len);

    follow_all_edges(&search);
    find_external_runs(&search);
    guint certain = graph->buffers->len, inferred = 0;
    for (uint32_t rank = 0; rank < graph->node_count; rank++) {
        const struct node *node = &graph->nodes[graph->order[rank]];
        if (node->task)
            resolve_task(&search, graph->order[rank]);
        for (uint32_t i = node->first_buffer; i != NO_INDEX; i = buffer_at(graph, i)->next)
            bring_to_life(&search, i);
    }
    for (guint i = certain; i < graph->buffers->len; i++)
        inferred += buffer_at(graph, i)->creator != NO_INDEX;
    if (inferred > 0)
        guess(graph, "Makers: no edge names the task that made %s, so heap addresses decided.",
              counted(inferred, "tensor").text);
}
