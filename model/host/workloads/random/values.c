/* Steps whose tensors hold real values: allocations, predicates and the orchestrator's accesses. */
#include "host/workloads/random/graph.h"

#include <inttypes.h>

static uint32_t bytes_of(enum rt_type type)
{
    return 1U << (type - RT_INT8);
}

static enum rt_type pick_integer_type(struct random_graph *graph)
{
    return RANDOM_PICK(graph, enum rt_type, RT_INT8, RT_INT16, RT_INT32, RT_INT64);
}

static void expect_element(struct random_graph *graph, const struct rt_tensor *tensor, uint32_t row,
                           uint32_t column, uint64_t expected)
{
    /* An access waits for the writers even so. */
    struct rt_tensor view = *tensor;
    view.manual_dep = random_one_in(graph, 2);
    expected &= UINT64_MAX >> (64 - 8 * bytes_of(tensor->type));
    uint64_t found = rt_get_tensor_data(graph->rt, &view, (uint32_t[]){row, column});
    if (found != expected && !rt_is_fatal(graph->rt))
        workload_fail("the orchestrator read %" PRIu64 " from a tensor that should hold %" PRIu64,
                      found, expected);
}

/* Takes all or nearly all of the heap, which fits only once every earlier piece has gone. */
static bool allocate_whole_heap(struct random_graph *graph, uint32_t ring)
{
    if (!random_reserve(graph, (struct random_cost){.tasks = 1}))
        return false;
    graph->held[ring].heap_bytes = (uint64_t)setting_of_ring(HOST_OPTION_HEAP, ring);
    uint32_t units = (uint32_t)(graph->held[ring].heap_bytes / RT_HEAP_ALIGNMENT);
    random_allocate_units(graph, units - (units > 1 && random_one_in(graph, 2)));
    return true;
}

bool random_allocate_tensor(struct random_graph *graph)
{
    uint32_t ring = random_ring(graph);
    if (random_one_in(graph, 3) && ring != 0 && graph->held[ring].heap_bytes == 0 && graph->retires)
        return allocate_whole_heap(graph, ring);
    if (!random_reserve(graph, (struct random_cost){.tasks = 1, .heap_bytes = RT_HEAP_ALIGNMENT}))
        return false;
    struct rt_tensor tensor = stock_output(pick_integer_type(graph), RANDOM_SIDE, RANDOM_SIDE);
    struct rt_arg output = {&tensor, RT_OUTPUT, random_one_in(graph, 6), graph->state};
    random_allocate(graph, &output);
    if (output.fill) {
        expect_element(graph, &tensor, 0, 0, output.fill_value);
        expect_element(graph, &tensor, RANDOM_SIDE - 1, RANDOM_SIDE - 1, output.fill_value);
    }
    random_add_buffer(graph, &tensor);
    return true;
}

static void submit_guarded(struct random_graph *graph, struct rt_tensor *row, uint32_t column,
                           int64_t value)
{
    enum rt_comparison comparison = (enum rt_comparison)random_below(graph, RT_LE + 1);
    int64_t constant = value - 1 + random_below(graph, 3);
    const bool holds[] = {
        [RT_EQ] = value == constant, [RT_NE] = value != constant, [RT_GT] = value > constant,
        [RT_LT] = value < constant,  [RT_GE] = value >= constant, [RT_LE] = value <= constant,
    };
    random_submit_any(graph, &(struct random_guard){
                                 row,
                                 {row, {0, column}, comparison, constant},
                                 holds[comparison] ? WORKLOAD_MUST_RUN : WORKLOAD_MUST_SKIP,
                             });
}

/* This task's own two elements of the round's flags. */
static struct rt_tensor flag_row(const struct random_graph *graph, enum rt_type type)
{
    uint32_t shape[] = {graph->tasks + 1, RANDOM_FLAG_BYTES / bytes_of(type)};
    struct rt_tensor flags = rt_tensor_make((uintptr_t)graph->flags, type, 2, shape);
    return rt_tensor_window(&flags, (uint32_t[]){graph->tasks, 0}, (uint32_t[]){1, 2});
}

/* A task stores a value, which a predicate and the orchestrator then use. */
bool random_pass_value(struct random_graph *graph)
{
    bool allocated = random_one_in(graph, 2);
    struct random_cost cost = {1, allocated ? RT_HEAP_ALIGNMENT : 0, 0, !allocated};
    if (graph->manual[graph->depth] || !random_reserve(graph, cost))
        return false;
    enum rt_type type = pick_integer_type(graph);
    /* Both signs, in the element's highest byte. */
    int64_t value = ((int64_t)random_below(graph, 241) - 120) * (1LL << 8 * (bytes_of(type) - 1));
    uint32_t column = allocated ? 0 : random_below(graph, 2);
    struct rt_tensor row = allocated ? stock_output(type, 1, 2) : flag_row(graph, type);
    struct rt_tensor written = rt_tensor_slice(&row, 1, column, column + 1, 1);
    /* The filled neighbour shows a read that is too wide. */
    struct rt_arg argument = allocated ? (struct rt_arg){&row, RT_OUTPUT, true, 0x55555555}
                                       : rt_output_existing(&written);
    workload_describe_task(&(struct workload_task){.stores = true, .value = value});
    random_submit(graph, &(struct rt_task){RT_AIV(RANDOM_MEDIUM), ARGS(argument),
                                           .allow_early_resolve = random_one_in(graph, 2)});
    submit_guarded(graph, &row, column, value);
    if (setting(HOST_OPTION_SERIAL_ORCHESTRATION) || random_one_in(graph, 2))
        return true;
    if (!allocated || random_one_in(graph, 2))
        expect_element(graph, &row, 0, column, (uint64_t)value);
    /* Only the readers of an allocated tensor hold a write back. */
    if (allocated) {
        rt_set_tensor_data(graph->rt, &row, (uint32_t[]){0, 0}, (uint64_t)(value + 2));
        expect_element(graph, &row, 0, 1, argument.fill_value);
        submit_guarded(graph, &row, 0, value + 2);
    }
    return true;
}
