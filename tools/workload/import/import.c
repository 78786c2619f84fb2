#include "support/values.h"
#include "workload/import/graph.h"

void guess(struct graph *graph, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(graph->result->guesses, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

struct phrase counted(uint64_t count, const char *noun)
{
    struct phrase phrase;
    g_snprintf(phrase.text, sizeof phrase.text, "%s %s%s", format_count(count).text, noun,
               count == 1 ? "" : "s");
    return phrase;
}

struct phrase task_name(uint64_t id)
{
    struct phrase phrase;
    g_snprintf(phrase.text, sizeof phrase.text, "r%ut%u", RT_TASK_RING(id), RT_TASK_INDEX(id));
    return phrase;
}

static bool read_files(struct graph *graph)
{
    const struct import_request *request = graph->request;
    struct deps *deps = &graph->deps;
    if (!deps_read(&request->deps, deps, graph->problem) ||
        (request->swimlane.path &&
         !swimlane_read(&request->swimlane, &graph->swimlane, graph->problem)) ||
        (request->name_map.path &&
         !name_map_read(&request->name_map, &graph->name_map, graph->problem)))
        return false;
    if (deps->unknown_types > 0)
        guess(graph, "Element types: uint8 for %s of an unknown type.",
              counted(deps->unknown_types, "argument").text);
    if (deps->unknown_tensors > 0)
        guess(graph, "Tensors: the file does not list those of %s, so they are as large as used.",
              counted(deps->unknown_tensors, "argument").text);
    if (deps->empty_views > 0)
        guess(graph, "Shapes: one element for each empty axis of %s.",
              counted(deps->empty_views, "argument").text);
    return true;
}

static void free_graph(struct graph *graph)
{
    deps_clear(&graph->deps);
    swimlane_clear(&graph->swimlane);
    name_map_clear(&graph->name_map);
    for (uint32_t i = 0; graph->nodes && i < graph->task_count; i++)
        g_free(graph->nodes[i].subtask_ns);
    g_free(graph->nodes);
    for (uint32_t ring = 0; ring < RT_RINGS; ring++)
        g_free(graph->rings[ring]);
    g_free(graph->order);
    g_free(graph->edges);
    for (uint32_t id = 0; id < RT_KERNELS_MAX; id++)
        g_free(graph->kernels[id].name);
    g_array_unref(graph->buffers);
    g_free(graph->arg_buffers);
    g_array_unref(graph->scopes);
    submits_clear(&graph->submits);
    for (size_t id = 0; id < HOST_OPTION_COUNT; id++)
        g_free(graph->settings[id]);
    g_free(graph);
}

bool import_traces(const struct import_request *request, struct import_result *result,
                   struct problem *problem)
{
    *result = (struct import_result){.scenario = g_string_new(NULL),
                                     .guesses = g_ptr_array_new_with_free_func(g_free)};
    struct graph *graph = g_new0(struct graph, 1);
    graph->request = request;
    graph->result = result;
    graph->problem = problem;
    graph->buffers = g_array_new(false, false, sizeof(struct buffer));
    graph->scopes = g_array_new(false, false, sizeof(struct scope));
    submits_init(&graph->submits);

    bool fine = read_files(graph) && find_nodes(graph) && find_kernels(graph);
    if (fine) {
        time_subtasks(graph);
        find_buffers(graph);
        find_scopes(graph);
        shape_buffers(graph);
        match_edges(graph);
        find_limits(graph);
        write_scenario(graph);
    } else {
        import_result_clear(result);
    }
    free_graph(graph);
    return fine;
}

void import_result_clear(struct import_result *result)
{
    g_string_free(result->scenario, true);
    g_ptr_array_unref(result->guesses);
    *result = (struct import_result){0};
}
