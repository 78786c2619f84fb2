#include "host/workloads/random.h"

#include <inttypes.h>
#include <stdio.h>

#include "host/settings.h"
#include "port/machine.h"

/* No task's outputs take more, but for allocate_whole_heap. Up to that much of a heap is lost where
 * it wraps. */
enum { PIECE_BYTES_MAX = 3 * RT_HEAP_ALIGNMENT };

enum { STEP_NS = 100 };

static struct random_graph the_graph;

static int64_t pick(struct random_graph *graph, const int64_t choices[4])
{
    return choices[random_below(graph, 4)];
}

static void prepare(void)
{
    if (setting(HOST_OPTION_GRAPH_SEED) == HOST_OPTION_UNSET)
        setting_suggest(HOST_OPTION_GRAPH_SEED, (int64_t)machine_random(UINT32_MAX));
    struct random_graph *graph = &the_graph;
    graph->state = (uint64_t)setting(HOST_OPTION_GRAPH_SEED);
    setting_suggest(HOST_OPTION_CLUSTERS, 1 + random_below(graph, 4));
    setting_suggest(HOST_OPTION_AICPU_THREADS, 2 + random_below(graph, RT_SCHEDULERS_MAX));
    setting_suggest(HOST_OPTION_ROUNDS, pick(graph, (int64_t[]){1, 1, 2, 3}));
    /* With serial orchestration nothing retires while tasks are submitted. */
    if (!setting(HOST_OPTION_SERIAL_ORCHESTRATION)) {
        setting_suggest(HOST_OPTION_TENSORMAP, pick(graph, (int64_t[]){6, 8, 16, 1024}));
        for (uint32_t ring = 0; ring < RT_RINGS; ring++) {
            setting_suggest_for_ring(HOST_OPTION_TASK_WINDOW, ring,
                                     pick(graph, (int64_t[]){4, 4, 8, 64}));
            setting_suggest_for_ring(HOST_OPTION_HEAP, ring,
                                     pick(graph, (int64_t[]){6, 7, 12, 64}) * RT_HEAP_ALIGNMENT);
            setting_suggest_for_ring(HOST_OPTION_DEP_POOL, ring,
                                     pick(graph, (int64_t[]){16, 24, 40, 512}));
        }
    }
    printf("random: graph-seed=%" PRId64 " clusters=%" PRId64 " aicpu-threads=%" PRId64
           " rounds=%" PRId64 " task-window=%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 "\n",
           setting(HOST_OPTION_GRAPH_SEED), setting(HOST_OPTION_CLUSTERS),
           setting(HOST_OPTION_AICPU_THREADS), setting(HOST_OPTION_ROUNDS),
           setting_of_ring(HOST_OPTION_TASK_WINDOW, 0), setting_of_ring(HOST_OPTION_TASK_WINDOW, 1),
           setting_of_ring(HOST_OPTION_TASK_WINDOW, 2),
           setting_of_ring(HOST_OPTION_TASK_WINDOW, 3));
}

static uint32_t current_ring(const struct random_graph *graph)
{
    return graph->depth < RT_RINGS ? graph->depth : RT_RINGS - 1;
}

bool random_reserve(struct random_graph *graph, struct random_cost cost)
{
    uint32_t ring = current_ring(graph);
    const struct random_cost *held = &graph->held[ring];
    struct random_cost total = {held->tasks + cost.tasks, held->heap_bytes + cost.heap_bytes,
                                held->edges + cost.edges, held->records + cost.records};
    /* The rings share the tensormap. Each may take half of what the outer ones have left. */
    uint64_t records_left = (uint64_t)setting(HOST_OPTION_TENSORMAP);
    for (uint32_t outer = 0; outer < ring; outer++)
        records_left -= graph->held[outer].records;
    if (total.tasks >= (uint64_t)setting_of_ring(HOST_OPTION_TASK_WINDOW, ring) ||
        total.edges > (uint64_t)setting_of_ring(HOST_OPTION_DEP_POOL, ring) ||
        total.records > (records_left + 1) / 2)
        return false;
    if (cost.heap_bytes > 0 &&
        total.heap_bytes + PIECE_BYTES_MAX > (uint64_t)setting_of_ring(HOST_OPTION_HEAP, ring))
        return false;
    graph->held[ring] = total;
    return true;
}

void random_note_task(struct random_graph *graph, uint64_t task)
{
    graph->recent_tasks[graph->tasks++ % COUNT_OF(graph->recent_tasks)] = task;
}

void random_add_buffer(struct random_graph *graph, const struct rt_tensor *whole)
{
    if (graph->buffer_count == RANDOM_BUFFERS_MAX)
        return;
    struct random_buffer *buffer = &graph->buffers[graph->buffer_count++];
    buffer->whole = *whole;
    buffer->depth = graph->depth;
    buffer->history_count = buffer->recorded_writes = 0;
}

static void begin_scope(struct random_graph *graph)
{
    bool manual = graph->manual[graph->depth] || random_one_in(graph, 6);
    graph->manual[++graph->depth] = manual;
    if (graph->depth < RT_RINGS)
        graph->held[graph->depth] = (struct random_cost){0};
    rt_scope_begin(graph->rt, manual ? RT_SCOPE_MANUAL : RT_SCOPE_AUTO);
}

static void end_scope(struct random_graph *graph)
{
    while (graph->buffers[graph->buffer_count - 1].depth == graph->depth)
        graph->buffer_count--;
    graph->depth--;
    rt_scope_end(graph->rt);
}

static void expect_element(struct random_graph *graph, const struct rt_tensor *tensor,
                           uint32_t expected)
{
    uint64_t found = rt_get_tensor_data(graph->rt, tensor, (uint32_t[]){0, 0});
    if ((uint32_t)found != expected && !rt_is_fatal(graph->rt))
        workload_fail("the orchestrator read %u from a tensor that should hold %u", (uint32_t)found,
                      expected);
}

static bool allocate(struct random_graph *graph)
{
    if (!random_reserve(graph, (struct random_cost){.tasks = 1, .heap_bytes = RT_HEAP_ALIGNMENT}))
        return false;
    struct rt_tensor tensor = stock_output(RT_INT32, RANDOM_SIDE, RANDOM_SIDE);
    struct rt_arg output = {&tensor, RT_OUTPUT, random_one_in(graph, 4), graph->tasks};
    random_note_task(graph, rt_alloc_tensors(graph->rt, &output, 1));
    if (output.fill)
        expect_element(graph, &tensor, (uint32_t)output.fill_value);
    random_add_buffer(graph, &tensor);
    return true;
}

/* Takes all or nearly all of the heap, which fits only once every earlier piece has gone. */
static bool allocate_whole_heap(struct random_graph *graph)
{
    uint32_t ring = current_ring(graph);
    int64_t heap_bytes = setting_of_ring(HOST_OPTION_HEAP, ring);
    uint32_t units = (uint32_t)(heap_bytes / RT_HEAP_ALIGNMENT);
    if (ring == 0 || graph->held[ring].heap_bytes > 0 || setting(HOST_OPTION_SERIAL_ORCHESTRATION))
        return allocate(graph);
    if (!random_reserve(graph, (struct random_cost){.tasks = 1}))
        return false;
    graph->held[ring].heap_bytes = (uint64_t)heap_bytes;
    struct rt_tensor tensor =
        stock_output(RT_UINT8, units - (units > 1 && random_one_in(graph, 2)), RT_HEAP_ALIGNMENT);
    random_note_task(graph, rt_alloc_tensors(graph->rt, (struct rt_arg[]){rt_output(&tensor)}, 1));
    return true;
}

static void submit_guarded(struct random_graph *graph, struct rt_tensor *flag, int32_t value)
{
    enum rt_comparison comparison = (enum rt_comparison)random_below(graph, RT_LE + 1);
    int32_t constant = value - 1 + (int32_t)random_below(graph, 3);
    const bool holds[] = {
        [RT_EQ] = value == constant, [RT_NE] = value != constant, [RT_GT] = value > constant,
        [RT_LT] = value < constant,  [RT_GE] = value >= constant, [RT_LE] = value <= constant,
    };
    random_submit_task(graph, &(struct random_guard){
                                  flag,
                                  {.tensor = flag, .comparison = comparison, .constant = constant},
                                  holds[comparison] ? WORKLOAD_MUST_RUN : WORKLOAD_MUST_SKIP,
                              });
}

/* A task stores a value, which a predicate and the orchestrator then use. */
static bool pass_value(struct random_graph *graph, const struct rt_tensor *flags)
{
    bool allocated = random_one_in(graph, 2);
    struct random_cost cost = {1, allocated ? RT_HEAP_ALIGNMENT : 0, 0, !allocated};
    if (graph->manual[graph->depth] || !random_reserve(graph, cost))
        return false;
    struct rt_tensor flag =
        allocated ? stock_output(RT_INT32, 1, 1) : stock_rows(flags, graph->tasks, 1);
    int32_t value = (int32_t)graph->tasks - 8;
    workload_describe_task(&(struct workload_task){.stores = true, .value = value});
    struct rt_arg argument = rt_argument(allocated ? RT_OUTPUT : RT_OUTPUT_EXISTING, &flag);
    random_note_task(
        graph, rt_submit(graph->rt, &(struct rt_task){RT_AIV(RANDOM_MEDIUM), ARGS(argument)}));
    submit_guarded(graph, &flag, value);
    if (setting(HOST_OPTION_SERIAL_ORCHESTRATION) || random_one_in(graph, 2))
        return true;
    expect_element(graph, &flag, (uint32_t)value);
    /* Only the readers of an allocated tensor hold a write back. */
    if (allocated) {
        rt_set_tensor_data(graph->rt, &flag, (uint32_t[]){0, 0}, (uint32_t)(value + 2));
        submit_guarded(graph, &flag, value + 2);
    }
    return true;
}

/* False if the scope had no room for the step. */
static bool take_step(struct random_graph *graph, const struct rt_tensor *flags)
{
    switch (random_below(graph, 16)) {
    case 0:
    case 1:
        if (graph->depth < RANDOM_DEPTH_MAX)
            begin_scope(graph);
        return true;
    case 2:
        if (graph->depth > 0)
            end_scope(graph);
        return true;
    case 3:
        return random_one_in(graph, 3) ? allocate_whole_heap(graph) : allocate(graph);
    case 4:
        return pass_value(graph, flags);
    default:
        return random_submit_task(graph, NULL);
    }
}

static void declare_kernels(void)
{
    workload_declare_kernel(RANDOM_QUICK, &(struct workload_kernel){.name = "quick"});
    workload_declare_kernel(
        RANDOM_MEDIUM, &(struct workload_kernel){"medium", .duration_ns = 3000, .spread_ns = 2000});
    workload_declare_kernel(
        RANDOM_SLOW, &(struct workload_kernel){"slow", .duration_ns = 40000, .spread_ns = 30000});
    workload_declare_kernel(RANDOM_ASYNC,
                            &(struct workload_kernel){"async", .duration_ns = 1000, .conditions = 2,
                                                      .transfer_ns = 10000});
}

static void orchestrate(struct rt_orchestrator *rt, const struct rt_inputs *inputs)
{
    (void)inputs;
    declare_kernels();
    struct random_graph *graph = &the_graph;
    graph->rt = rt;
    graph->state = mix((uint64_t)setting(HOST_OPTION_GRAPH_SEED)) + workload_round();
    graph->tasks = graph->async_tasks = graph->buffer_count = 0;
    graph->held[0] = (struct random_cost){0};
    static const char *const names[] = {"x", "y", "z"};
    for (uint32_t i = 0; i < COUNT_OF(names); i++) {
        struct rt_tensor whole = stock_external(names[i], RT_FLOAT32, RANDOM_SIDE, RANDOM_SIDE);
        random_add_buffer(graph, &whole);
    }
    uint32_t tasks = (uint32_t)setting(HOST_OPTION_TASKS);
    struct rt_tensor flags = stock_external("flags", RT_INT32, tasks + 1, 1);

    while (graph->tasks < tasks && !rt_is_fatal(rt)) {
        /* The simulator cannot see this file's writes. Without this it would take steps that only
         * read the runtime for a spin. */
        workload_compute(STEP_NS);
        if (take_step(graph, &flags))
            continue;
        if (graph->depth > 0)
            end_scope(graph);
        begin_scope(graph);
        /* Depths from the last ring's on share that ring, so a new scope there frees nothing. */
        if (graph->depth >= RT_RINGS)
            end_scope(graph);
    }
    while (graph->depth > 0)
        end_scope(graph);
}

const struct workload random_workload = {"random", prepare, orchestrate, .transfers = true};
