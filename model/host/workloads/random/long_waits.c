/* Steps with kernels so long that the device comes to rest around them. Then it is certain what
 * the runtime must have done, whatever the schedule. */
#include "host/workloads/random/graph.h"

#include "host/oracle/oracle.h"

/* A long kernel lasts eight pauses. */
enum { PAUSES_IN_TIMEOUT = 32, PAUSES_IN_LONG_KERNEL = 8, SMALLEST_SCOPE = 3 };

void random_pause(const struct random_graph *graph)
{
    workload_compute(graph->timeout_ns / PAUSES_IN_TIMEOUT);
}

static uint32_t subtasks_of(const struct rt_task *task)
{
    uint32_t kernels = 0;
    for (uint32_t lane = 0; lane < RT_LANES; lane++)
        kernels += task->kernels[lane] != RT_NO_KERNEL;
    return kernels * (task->block_count ? task->block_count : 1);
}

enum place { QUEUED, ON_CORES, STARTED };

static uint64_t submit_and_expect(struct random_graph *graph, const struct rt_task *task,
                                  enum place expected, const char *rule)
{
    uint64_t id = random_submit(graph, task);
    random_pause(graph);
    struct oracle_progress progress = oracle_progress_of(id);
    uint32_t all = subtasks_of(task);
    if (!rt_is_fatal(graph->rt) && (progress.dispatched != (expected == QUEUED ? 0 : all) ||
                                    progress.started != (expected == STARTED ? all : 0)))
        workload_fail(
            "%s, but of its %u subtasks %u were dispatched and %u started; if a change to "
            "the core means to alter that, set policy=off",
            rule, all, progress.dispatched, progress.started);
    return id;
}

/* Long tasks take all cores of one kind, and then a quick one comes. */
static void check_cores_are_used(struct random_graph *graph)
{
    uint32_t lanes = RANDOM_PICK(graph, uint32_t, RANDOM_AIC, RANDOM_AIV, RANDOM_MIX);
    struct rt_task task = random_task_of(lanes, RANDOM_LONG);
    for (uint32_t left = random_room(lanes), turn = 0; left > 0; left -= task.block_count, turn++) {
        task.block_count = turn ? left : 1 + random_below(graph, left);
        task.sync_start = random_one_in(graph, 3);
        submit_and_expect(graph, &task, STARTED, "a ready task should take idle cores");
    }
    task = random_task_of(lanes, RANDOM_QUICK);
    task.block_count = 1 + random_below(graph, random_room(lanes));
    task.sync_start = random_one_in(graph, 3);
    if (task.sync_start && task.block_count > 1)
        submit_and_expect(graph, &task, QUEUED, "a ready sync-start task should await idle cores");
    else
        submit_and_expect(graph, &task, ON_CORES, "with no idle core, a task should be pending");
}

/* The long producer starts in one of several ways, before or after its consumer is submitted. */
static void check_tasks_are_staged(struct random_graph *graph)
{
    struct rt_task task = random_task_of(RANDOM_PICK(graph, uint32_t, 0, RANDOM_AIV), RANDOM_SLOW);
    task.allow_early_resolve = true;
    struct rt_dependency producers[2] = {{0, random_one_in(graph, 2)}};
    producers[0].task =
        random_one_in(graph, 4) ? random_allocate_units(graph, 1) : random_submit(graph, &task);
    task = (struct rt_task){RT_AIC(RANDOM_LONG), .dependencies = producers, .dependency_count = 1,
                            .allow_early_resolve = true};
    producers[1] = (struct rt_dependency){random_submit(graph, &task), random_one_in(graph, 2)};
    if (random_one_in(graph, 2))
        random_pause(graph);

    uint32_t lanes = RANDOM_PICK(graph, uint32_t, RANDOM_AIC, RANDOM_AIV, RANDOM_MIX);
    task = random_task_of(lanes, RANDOM_QUICK);
    task.block_count = 1 + random_below(graph, random_room(lanes));
    task.sync_start = random_one_in(graph, 2);
    task.dependencies = producers;
    task.dependency_count = COUNT_OF(producers);
    submit_and_expect(graph, &task, ON_CORES, "a task whose producers allow it should be staged");
}

void random_check_policy(struct random_graph *graph)
{
    /* Until a scheduler has begun, the others do not know of its idle cores. */
    random_pause(graph);
    random_enter_depth(graph, 1);
    (random_one_in(graph, 2) ? check_cores_are_used : check_tasks_are_staged)(graph);
    random_end_scope(graph);
    if (random_one_in(graph, 2))
        workload_compute(graph->timeout_ns / PAUSES_IN_TIMEOUT * PAUSES_IN_LONG_KERNEL);
}

/* Each task of the chain takes a piece of the heap and a record, and frees them in its turn. */
static struct rt_tensor submit_patient_chain(struct random_graph *graph)
{
    struct rt_tensor matrix = stock_external("chain", RT_INT32, SMALLEST_SCOPE, 1);
    struct rt_dependency previous = {RT_NO_TASK, true};
    random_enter_depth(graph, 1);
    for (uint32_t i = 0; i < SMALLEST_SCOPE; i++) {
        struct rt_tensor output = stock_output(RT_INT32, 1, 1), row = stock_rows(&matrix, i, 1);
        previous.task = random_submit(
            graph, &(struct rt_task){RT_AIC(RANDOM_PATIENT),
                                     ARGS(rt_output(&output), rt_output_existing(&row)),
                                     .dependencies = &previous, .dependency_count = i > 0});
    }
    random_enter_depth(graph, 1);
    return matrix;
}

/* Things take longer than any timeout, but something moves within each. So none may expire. */
void random_try_patience(struct random_graph *graph)
{
    uint32_t units = (uint32_t)(setting_of_ring(HOST_OPTION_HEAP, 1) / RT_HEAP_ALIGNMENT);
    uint32_t way = units < SMALLEST_SCOPE ? 0 : random_below(graph, 4);
    if (way == 0) {
        for (uint32_t i = 0; i < SMALLEST_SCOPE; i++) {
            random_enter_depth(graph, 1);
            random_allocate_units(graph, 1);
            workload_compute(graph->timeout_ns / 5 * 3);
        }
        return;
    }
    struct rt_tensor matrix = submit_patient_chain(graph);
    if (way == 1 && random_can_fill_tensormap(graph)) {
        random_fill_tensormap(graph, 0);
    } else if (way == 2) {
        for (uint32_t row = 0; row < SMALLEST_SCOPE; row++) {
            struct rt_tensor view = stock_rows(&matrix, row, 1);
            rt_get_tensor_data(graph->rt, &view, (uint32_t[]){0, 0});
        }
    } else {
        random_allocate_units(graph, units);
    }
}
