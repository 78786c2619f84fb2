/* Ring sizes and timeouts. The files hold none, so the runtime's defaults stay unless the graph
 * could outgrow them. */
#include "support/values.h"
#include "workload/import/graph.h"

enum resource { SLOTS, HEAP, EDGES, RECORDS, RESOURCE_COUNT };

struct demand {
    uint64_t of[RT_RINGS][RESOURCE_COUNT];
};

struct limits {
    char **settings; /* the graph's */
    GString *raised; /* those above the defaults, as attributes */
};

static void set_limit(struct limits *limits, enum host_option_id id, const char *value, bool raised)
{
    limits->settings[id] = g_strdup(value);
    if (raised)
        g_string_append_printf(limits->raised, " %s=\"%s\"", host_options[id].name, value);
}

static void add_demand(const struct graph *graph, uint32_t rank, uint64_t *demand)
{
    demand[SLOTS]++;
    demand[EDGES] += graph->nodes[graph->order[rank]].edge_count;
    for (uint32_t i = 0; i < submit_at(&graph->submits, rank)->arg_count; i++) {
        const struct submit_arg *arg = submit_arg_at(&graph->submits, rank, i);
        if (arg->kind == RT_OUTPUT)
            demand[HEAP] += heap_rounded(arg->tensor.buffer_size);
        demand[RECORDS] += arg->kind == RT_INOUT || arg->kind == RT_OUTPUT_EXISTING;
    }
}

/* A ring frees nothing of a scope until that has ended. */
static void measure(const struct graph *graph, struct demand *most, struct demand *total)
{
    for (guint i = 0; i < graph->scopes->len; i++) {
        struct scope scope = g_array_index(graph->scopes, struct scope, i);
        uint64_t demand[RESOURCE_COUNT] = {0};
        if (scope.depth >= RT_RINGS)
            continue;
        for (uint32_t rank = scope.begin; rank < scope.end; rank++)
            if (RT_TASK_RING(submit_at(&graph->submits, rank)->id) == scope.depth)
                add_demand(graph, rank, demand);
        for (uint32_t resource = 0; resource < RESOURCE_COUNT; resource++) {
            most->of[scope.depth][resource] =
                MAX(most->of[scope.depth][resource], demand[resource]);
            total->of[scope.depth][resource] += demand[resource];
        }
    }
}

static int64_t size_for(enum host_option_id id, uint64_t needed)
{
    int64_t size = host_options[id].fallback;
    while ((uint64_t)size <= needed && size < host_options[id].max)
        size *= 2;
    return size;
}

/* Gives whether the graph as a whole can fill one of the rings. */
static bool set_ring_sizes(struct limits *limits, enum host_option_id id, enum resource resource,
                           const struct demand *most, const struct demand *total)
{
    enum value_type type = resource == HEAP ? VALUE_SIZE : VALUE_INTEGER;
    g_autoptr(GString) sizes = g_string_new(NULL);
    bool raised = false, fills = false;
    for (uint32_t ring = 0; ring < RT_RINGS; ring++) {
        /* A heap that wraps can waste as much as its largest request. */
        uint64_t needed = most->of[ring][resource] * (resource == HEAP && ring > 0 ? 2 : 1) + 1;
        int64_t size = size_for(id, needed);
        raised |= size > host_options[id].fallback;
        fills |= total->of[ring][resource] + 1 >= (uint64_t)size;
        g_string_append_printf(sizes, "%s%s", ring > 0 ? "," : "", format_value(type, size).text);
    }
    set_limit(limits, id, raised ? sizes->str : format_value(type, host_options[id].fallback).text,
              raised);
    return fills;
}

static bool set_tensormap_size(struct limits *limits, const struct demand *most,
                               const struct demand *total)
{
    uint64_t needed = 0, all = 0;
    for (uint32_t ring = 0; ring < RT_RINGS; ring++) {
        needed += most->of[ring][RECORDS];
        all += total->of[ring][RECORDS];
    }
    int64_t size = size_for(HOST_OPTION_TENSORMAP, needed);
    set_limit(limits, HOST_OPTION_TENSORMAP, format_value(VALUE_INTEGER, size).text,
              size > host_options[HOST_OPTION_TENSORMAP].fallback);
    return all >= (uint64_t)size;
}

static void set_timeout(struct limits *limits, enum host_option_id id, double longest_wait_ns)
{
    if (2 * longest_wait_ns < (double)host_options[id].fallback)
        return;
    int64_t seconds = (int64_t)MIN(2 * longest_wait_ns / 1e9 + 1, (double)HOST_DAY / 1e9);
    set_limit(limits, id, format_value(VALUE_DURATION, seconds * HOST_SECOND).text, true);
}

void find_limits(struct graph *graph)
{
    struct demand most = {0}, total = {0};
    g_autoptr(GString) raised = g_string_new(NULL);
    struct limits limits = {graph->settings, raised};
    measure(graph, &most, &total);
    bool fills = set_ring_sizes(&limits, HOST_OPTION_TASK_WINDOW, SLOTS, &most, &total);
    fills |= set_ring_sizes(&limits, HOST_OPTION_HEAP, HEAP, &most, &total);
    fills |= set_ring_sizes(&limits, HOST_OPTION_DEP_POOL, EDGES, &most, &total);
    fills |= set_tensormap_size(&limits, &most, &total);
    set_timeout(&limits, HOST_OPTION_SCHEDULER_TIMEOUT, (double)graph->longest_ns);
    /* At hardware's speeds the oldest task of a full ring never takes long. */
    if (fills && graph->longest_ns > HOST_MILLISECOND)
        set_timeout(&limits, HOST_OPTION_RECLAIM_TIMEOUT, graph->serial_ns);
    if (raised->len > 0)
        guess(graph, "Limits: the graph could outgrow the defaults, so%s.", raised->str);
}
