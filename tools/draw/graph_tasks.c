/* The task graph. Too many tasks for a page fold into one node for each kernel and state. */
#include "draw/graph.h"

#include "support/values.h"

enum { NODES_MAX = 100, EDGES_MAX = 400 };

enum folding { FOLD_NONE, FOLD_BY_KERNEL, FOLD_BY_KIND };

struct bundle {
    const struct graph_task *first;
    uint32_t count, critical, timed;
    int64_t total_ns;
    Agnode_t *node;
};

struct link {
    uint32_t from, to, count;
    enum edge_kind kind;
    bool critical;
};

struct folded {
    GArray *bundles, *links;
};

static const struct {
    const char *fill, *ink;
} task_styles[] = {
    [TASK_WAITING] = {COLOUR_YELLOW, COLOUR_INK}, [TASK_READY] = {COLOUR_PURPLE, COLOUR_INK},
    [TASK_RUNNING] = {COLOUR_BLUE, COLOUR_PAPER}, [TASK_SKIPPED] = {COLOUR_PAPER, COLOUR_MUTED},
    [TASK_DONE] = {COLOUR_GREY, COLOUR_INK},
};

static const char *const edge_styles[] = {
    [EDGE_EXPLICIT] = "dotted", [EDGE_CREATOR] = "solid", [EDGE_TENSORMAP] = "dashed"};

/* Takes over the key. Gives the index that it has, growing the array for a new one. */
static uint32_t index_for(GHashTable *indices, char *key, GArray *array)
{
    gsize known = GPOINTER_TO_SIZE(g_hash_table_lookup(indices, key));
    if (known) {
        g_free(key);
        return (uint32_t)known - 1;
    }
    g_array_set_size(array, array->len + 1);
    g_hash_table_insert(indices, key, GSIZE_TO_POINTER(array->len));
    return array->len - 1;
}

static struct folded fold(const struct task_graph *tasks, enum folding folding)
{
    struct folded folded = {g_array_new(FALSE, TRUE, sizeof(struct bundle)),
                            g_array_new(FALSE, TRUE, sizeof(struct link))};
    g_autoptr(GHashTable) indices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree uint32_t *bundle_of = g_new(uint32_t, tasks->task_count);
    for (uint32_t i = 0; i < tasks->task_count; i++) {
        const struct graph_task *task = &tasks->tasks[i];
        char *key = g_strdup_printf("task %u %d %d %s", folding == FOLD_NONE ? i : 0, task->kind,
                                    task->state, folding == FOLD_BY_KERNEL ? task->name : "");
        bundle_of[i] = index_for(indices, key, folded.bundles);
        struct bundle *bundle = &g_array_index(folded.bundles, struct bundle, bundle_of[i]);
        bundle->first = bundle->first ? bundle->first : task;
        bundle->count++;
        bundle->critical += task->critical;
        if (task->started_ns != TASK_NEVER && task->ended_ns != TASK_NEVER) {
            bundle->timed++;
            bundle->total_ns += task->ended_ns - task->started_ns;
        }
    }
    for (uint32_t i = 0; i < tasks->edge_count; i++) {
        const struct graph_edge *edge = &tasks->edges[i];
        uint32_t from = bundle_of[edge->producer];
        uint32_t to = bundle_of[edge->consumer];
        uint32_t index = index_for(indices, g_strdup_printf("edge %u %u %d", from, to, edge->kind),
                                   folded.links);
        struct link *link = &g_array_index(folded.links, struct link, index);
        *link =
            (struct link){from, to, link->count + 1, edge->kind, link->critical || edge->critical};
    }
    return folded;
}

static void folded_free(struct folded *folded)
{
    g_array_unref(folded->bundles);
    g_array_unref(folded->links);
}

static void describe(GString *label, const struct bundle *bundle, enum folding folding)
{
    const struct graph_task *task = bundle->first;
    const char *kind = task_kind_name(task->kind);
    g_autoptr(GString) state = g_string_new(task_state_name(task->state));
    if (bundle->total_ns > 0)
        g_string_append_printf(state, " in %s%s",
                               format_duration(bundle->total_ns / bundle->timed).text,
                               bundle->count > 1 ? " on average" : "");
    if (bundle->count > 1) {
        graph_add_line(label, "%s × %s", format_count(bundle->count).text,
                       folding == FOLD_BY_KIND ? kind : task->name);
        graph_add_line(label, "%s", state->str);
        if (bundle->critical)
            graph_add_line(label, "%s on the critical path", format_count(bundle->critical).text);
        return;
    }
    graph_add_line(label, "%s", task->name);
    g_autoptr(GString) details = g_string_new(NULL);
    g_string_printf(details, "ring %u, task %u", (uint32_t)(task->id >> 32), (uint32_t)task->id);
    if (task->kind <= TASK_MIX)
        g_string_append_printf(details, ", %s", kind);
    if (task->blocks > 1)
        g_string_append_printf(details, " × %u", task->blocks);
    graph_add_line(label, "%s", details->str);
    if (task->state == TASK_RUNNING && task->subtasks > 1)
        g_string_append_printf(state, ", %u of %u parts done", task->subtasks_ended,
                               task->subtasks);
    graph_add_line(label, "%s", state->str);
}

static void mark_critical(void *object)
{
    picture_set(object, "color", COLOUR_ALARM);
    picture_set(object, "penwidth", "2.5");
    picture_set(object, "class", "critical");
}

static void draw(Agraph_t *body, const struct folded *folded, enum folding folding)
{
    struct bundle *bundles = (struct bundle *)(void *)folded->bundles->data;
    for (guint i = 0; i < folded->bundles->len; i++) {
        g_autoptr(GString) label = g_string_new(NULL);
        describe(label, &bundles[i], folding);
        enum task_state state = bundles[i].first->state;
        bundles[i].node =
            graph_add_node(body, "task", i, label, task_styles[state].fill, task_styles[state].ink);
        if (bundles[i].critical)
            mark_critical(bundles[i].node);
    }
    for (guint i = 0; i < folded->links->len; i++) {
        const struct link *link = &g_array_index(folded->links, struct link, i);
        Agedge_t *edge = agedge(body, bundles[link->from].node, bundles[link->to].node, NULL, TRUE);
        picture_set(edge, "style", "%s", edge_styles[link->kind]);
        picture_set(edge, "kind", "%s", edge_kind_name(link->kind));
        picture_set(edge, "tooltip", "%s", edge_kind_name(link->kind));
        if (link->count > 1)
            picture_set(edge, "label", "%s", format_count(link->count).text);
        if (link->critical)
            mark_critical(edge);
    }
}

static void add_totals(GString *title, const struct task_graph *tasks, enum folding folding)
{
    uint32_t done = 0;
    uint32_t critical = 0;
    for (uint32_t i = 0; i < tasks->task_count; i++) {
        done += tasks->tasks[i].state == TASK_DONE || tasks->tasks[i].state == TASK_SKIPPED;
        critical += tasks->tasks[i].critical;
    }
    graph_add_line(title, "%s of %s task%s done, %s on the critical path; %s %s%s",
                   format_count(done).text, format_count(tasks->task_count).text,
                   tasks->task_count == 1 ? "" : "s", format_count(critical).text,
                   format_count(tasks->edge_count).text,
                   tasks->edge_count == 1 ? "dependency" : "dependencies",
                   folding == FOLD_NONE ? "" : "; like tasks share a box");
}

const char *graph_draw_tasks(Agraph_t *body, const struct task_graph *tasks, GString *title)
{
    enum folding folding = tasks->task_count > NODES_MAX ? FOLD_BY_KERNEL : FOLD_NONE;
    struct folded folded = fold(tasks, folding);
    while (folding != FOLD_BY_KIND &&
           (folded.bundles->len > NODES_MAX || folded.links->len > EDGES_MAX)) {
        folded_free(&folded);
        folded = fold(tasks, ++folding);
    }
    draw(body, &folded, folding);
    folded_free(&folded);
    add_totals(title, tasks, folding);
    /* clang-format off */
    return LEGEND_SWATCH(COLOUR_GREY, "done")
           LEGEND_SWATCH(COLOUR_BLUE, "running")
           LEGEND_SWATCH(COLOUR_PURPLE, "ready")
           LEGEND_SWATCH(COLOUR_YELLOW, "waiting")
           LEGEND_SWATCH(COLOUR_PAPER, "skipped")
           "<td>——— creator  </td><td>– – – tensormap  </td><td>· · · · explicit  </td>"
           "<td><font color=\"" COLOUR_ALARM "\"><b>━━ critical path</b></font></td>";
    /* clang-format on */
}
