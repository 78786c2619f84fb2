/* Which kernels each task runs, and their names. */
#include "workload/import/graph.h"

#include <inttypes.h>

enum { NAME_CHARACTERS_MAX = 100 };

/* What the swimlane holds of one task. */
struct sighting {
    uint32_t rows[2];   /* on AIVs, on AICs */
    int32_t kernels[2]; /* likewise, where rows name them */
    bool submitted;
};

static bool different_runs(struct graph *graph)
{
    problem_within(graph->problem, IN_FILE(graph->request->swimlane.path),
                   "this file and %s are from different runs", graph->request->deps.path);
    return problem_remedy(graph->problem,
                          "give the swimlane of the same test case, or import without one");
}

static bool collect_sightings(struct graph *graph, struct sighting *sightings)
{
    const struct swimlane *swimlane = &graph->swimlane;
    for (guint i = 0; i < swimlane->rows->len; i++) {
        const struct core_row *row = &g_array_index(swimlane->rows, struct core_row, i);
        uint32_t node = find_node(graph, row->task);
        if (node >= graph->task_count)
            return problem_set(graph->problem, NOWHERE, "only the swimlane has task %" PRIu64,
                               row->task);
        sightings[node].rows[row->on_aic]++;
        sightings[node].kernels[row->on_aic] = MAX(row->kernel, 0);
    }
    for (guint i = 0, latest = 0; i < swimlane->submits->len; i++) {
        uint32_t node = find_node(graph, g_array_index(swimlane->submits, uint64_t, i));
        sightings[node].submitted = true;
        if (node < latest)
            return problem_set(graph->problem, NOWHERE,
                               "they submit task %" PRIu64 " at different points",
                               graph->nodes[node].id);
        latest = node < graph->task_count ? node : latest;
    }
    for (guint i = 0; i < swimlane->skips->len; i++) {
        uint32_t node = find_node(graph, g_array_index(swimlane->skips, uint64_t, i));
        if (node < graph->task_count)
            graph->nodes[node].skipped = true;
    }
    return true;
}

/* Older files lack the kernels or the block count, which the rows then tell. */
static void complete_task(struct deps_task *task, const struct sighting *seen, bool has_swimlane)
{
    uint32_t aiv_rows = seen->rows[false], aic_rows = seen->rows[true];
    if (!task->has_kernels) {
        if (aic_rows > 0)
            task->kernels[RT_LANE_AIC] = seen->kernels[true];
        if (aiv_rows > 0 || !has_swimlane)
            task->kernels[RT_LANE_AIV0] = seen->kernels[false];
        if (aic_rows > 0 && aiv_rows > aic_rows)
            task->kernels[RT_LANE_AIV1] = seen->kernels[false];
    }
    uint32_t lanes = MAX(lanes_used(task->kernels), 1);
    if (task->blocks == 0)
        task->blocks = CLAMP((aic_rows + aiv_rows + lanes - 1) / lanes, 1, RT_BLOCKS_MAX);
}

static void complete_tasks(struct graph *graph, const struct sighting *sightings)
{
    bool has_swimlane = graph->swimlane.rows != NULL;
    uint32_t without_kernels = 0, without_blocks = 0;
    for (uint32_t i = 0; i < graph->task_count; i++) {
        struct deps_task *task = graph->nodes[i].task;
        without_kernels += !task->has_kernels;
        without_blocks += task->blocks == 0;
        complete_task(task, &sightings[i], has_swimlane);
        for (uint32_t lane = 0; lane < RT_LANES; lane++)
            if (task->kernels[lane] != RT_NO_KERNEL)
                graph->kernels[task->kernels[lane]].used = true;
    }
    if (without_kernels > 0)
        guess(graph, "Kernels: the file names none for %s, so they %s.",
              counted(without_kernels, "task").text,
              has_swimlane ? "follow the swimlane's rows" : "run kernel 0 on an AIV");
    if (without_blocks > 0)
        guess(graph, "Blocks: the file gives no count for %s, so they %s.",
              counted(without_blocks, "task").text,
              has_swimlane ? "follow the swimlane's rows" : "have one each");
}

static bool check_rows(struct graph *graph, const struct deps_task *task,
                       const struct sighting *seen)
{
    uint32_t aics = task->kernels[RT_LANE_AIC] != RT_NO_KERNEL;
    const uint32_t lanes[2] = {lanes_used(task->kernels) - aics, aics};
    for (int on_aic = 0; on_aic < 2; on_aic++)
        if (seen->rows[on_aic] > lanes[on_aic] * task->blocks)
            return problem_set(graph->problem, NOWHERE,
                               "task %" PRIu64 " has %s on %s in the swimlane, and %u in the graph",
                               task->id, counted(seen->rows[on_aic], "subtask").text,
                               on_aic ? "AICs" : "AIVs", lanes[on_aic] * task->blocks);
    return true;
}

static bool lists_every_submit(const struct graph *graph, const struct sighting *sightings)
{
    for (uint32_t i = 0; i < graph->task_count; i++)
        if (!sightings[i].submitted && sightings[i].rows[false] + sightings[i].rows[true] > 0)
            return false;
    return graph->swimlane.submits->len > 0;
}

/* Upstream can lose records, so some may be missing; but not most. */
static bool compare_runs(struct graph *graph, const struct sighting *sightings)
{
    const struct swimlane *swimlane = &graph->swimlane;
    bool all_submits = lists_every_submit(graph, sightings);
    uint64_t skipped = 0, unseen = 0, lost_rows = 0;
    for (uint32_t i = 0; i < graph->task_count; i++) {
        struct node *node = &graph->nodes[i];
        uint32_t rows = sightings[i].rows[false] + sightings[i].rows[true];
        uint32_t expected = lanes_used(node->task->kernels) * node->task->blocks;
        if (!check_rows(graph, node->task, &sightings[i]))
            return false;
        if (all_submits && !sightings[i].submitted)
            return problem_set(graph->problem, NOWHERE, "only the graph has task %" PRIu64,
                               node->id);
        bool absent = rows == 0 && expected > 0;
        unseen += absent && !node->skipped && !sightings[i].submitted;
        node->skipped = absent && (node->skipped || !swimlane->has_scheduler_phases);
        skipped += node->skipped;
        lost_rows += node->skipped ? 0 : expected - rows;
    }
    if (2 * unseen > graph->task_count || lost_rows > swimlane->rows->len)
        return problem_set(graph->problem, NOWHERE,
                           "most of the graph has no rows in the swimlane");
    if (skipped > 0)
        guess(graph, "Predicates: one that is always false for %s that no core ran.",
              counted(skipped, "task").text);
    if (lost_rows > 0)
        guess(graph, "Lost rows: the swimlane lacks %s, which the scenario runs all the same.",
              counted(lost_rows, "subtask").text);
    return true;
}

static char *printable_name(const char *given)
{
    GString *name = g_string_new(NULL);
    for (uint32_t count = 0; *given && count < NAME_CHARACTERS_MAX; count++) {
        gunichar character = g_utf8_get_char(given);
        g_string_append_unichar(name, g_unichar_isgraph(character) ? character : ' ');
        given = g_utf8_next_char(given);
    }
    return g_strstrip(g_string_free(name, false));
}

static void name_kernels(struct graph *graph)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    uint32_t unnamed = 0;
    for (uint32_t id = 0; id < RT_KERNELS_MAX; id++) {
        if (!graph->kernels[id].used)
            continue;
        const char *given = graph->name_map.names_kernels ? graph->name_map.kernels[id] : NULL;
        g_autofree char *printable = printable_name(given ? given : "");
        GString *name = g_string_new(printable);
        unnamed += name->len == 0;
        if (name->len == 0)
            g_string_printf(name, "kernel%u", id);
        while (g_hash_table_contains(taken, name->str))
            g_string_append_printf(name, ".%u", id);
        graph->kernels[id].name = g_string_free(name, false);
        g_hash_table_add(taken, graph->kernels[id].name);
    }
    if (unnamed > 0 && graph->request->name_map.path)
        guess(graph, "Names: the name map has none for %s; it may be from a different run.",
              counted(unnamed, "kernel").text);
}

bool find_kernels(struct graph *graph)
{
    bool has_swimlane = graph->swimlane.rows != NULL;
    g_autofree struct sighting *sightings = g_new0(struct sighting, graph->node_count + 1);
    if (has_swimlane && !collect_sightings(graph, sightings))
        return different_runs(graph);
    complete_tasks(graph, sightings);
    if (has_swimlane && !compare_runs(graph, sightings))
        return different_runs(graph);

    graph->clusters = graph->swimlane.clusters;
    if (graph->clusters == 0) {
        graph->clusters = RT_CLUSTERS_MAX;
        guess(graph, "Device: a whole chip of %d clusters.", RT_CLUSTERS_MAX);
    }
    name_kernels(graph);
    return true;
}
