/* Tasks whose kernel has upstream's calling convention. They also carry the timing tags. */
#include "host/workloads/random/graph.h"

#include <inttypes.h>

#include "core/adapter.h"
#include "port/machine.h"

enum { TENSORS = 2, KERNEL_NS = 8000 };
enum { SCALAR_TAG, SCALAR_CONDITIONS, SCALAR_TENSOR_HASHES, SCALARS = 2 + TENSORS };

struct tag {
    bool used;
    int64_t submitted_ns, first_end_ns, last_end_ns;
};

/* Of the round. The two sums are of the subtasks that were asked for, and of those that ran. */
static struct tag tags[RT_TIMING_TAGS];
static uint64_t submitted_sum, ran_sum;

/* Any condition on it holds from the start. */
static const uint32_t done_word = 1;

static uint64_t hash_tensor(const struct rt_upstream_tensor *tensor)
{
    const uint64_t fields[] = {tensor->buffer,        tensor->buffer_size, tensor->creator,
                               tensor->offset,        tensor->version,     tensor->rank,
                               tensor->type,          tensor->manual_dep,  tensor->dense,
                               tensor->address_space, tensor->extent};
    uint64_t hash = 0;
    for (uint32_t i = 0; i < COUNT_OF(fields); i++)
        hash = mix(hash + fields[i]);
    for (uint32_t axis = 0; axis < RT_RANK_MAX; axis++)
        hash = mix(mix(hash + tensor->shape[axis]) + tensor->strides[axis]);
    return hash;
}

static uint64_t hash_subtask(uint64_t task, uint32_t block, uint32_t blocks, uint32_t aiv)
{
    return mix(mix(mix(mix(task) + block) + blocks) + aiv);
}

static const void *address_in(const int64_t *args, uint32_t word)
{
    return (const void *)(uintptr_t)args[word]; /* NOLINT(performance-no-int-to-ptr) */
}

void random_await_upstream(int64_t *args, struct rt_upstream_condition condition, uint32_t count)
{
    const struct rt_upstream_block *block = address_in(args, RT_WORD_BLOCK);
    if (*block->condition_count != 0 || *block->error != 0 ||
        block->conditions_max != RT_CONDITIONS_MAX)
        workload_fail("a kernel in upstream's convention got no empty list of conditions");
    for (uint32_t i = 0; i < count && i < RT_CONDITIONS_MAX; i++)
        block->conditions[i] = condition;
    *block->condition_count = count;
}

void random_fail_upstream(int64_t *args, uint32_t code)
{
    const struct rt_upstream_block *block = address_in(args, RT_WORD_BLOCK);
    *block->error = code;
}

static void run_kernel(int64_t *args)
{
    const int64_t *scalars = args + TENSORS;
    const struct rt_upstream_block *block = address_in(args, RT_WORD_BLOCK);
    const struct rt_upstream_core *core = address_in(args, RT_WORD_CORE);
    for (uint32_t i = 0; i < TENSORS; i++)
        if (hash_tensor(address_in(args, i)) != (uint64_t)scalars[SCALAR_TENSOR_HASHES + i])
            workload_fail("a kernel in upstream's convention got other arguments than were given");
    uint32_t kind = block->index % 2 ? RT_UPSTREAM_COUNTER : RT_UPSTREAM_SDMA;
    random_await_upstream(args,
                          (struct rt_upstream_condition){.address = (uintptr_t)&done_word,
                                                         .post = kind == RT_UPSTREAM_SDMA ? 1 : 2,
                                                         .value = kind == RT_UPSTREAM_SDMA ? 2 : 1,
                                                         .kind = kind},
                          (uint32_t)scalars[SCALAR_CONDITIONS]);
    machine_lock();
    struct tag *tag = &tags[scalars[SCALAR_TAG]];
    int64_t now_ns = machine_timestamp();
    tag->first_end_ns = now_ns < tag->first_end_ns ? now_ns : tag->first_end_ns;
    tag->last_end_ns = now_ns > tag->last_end_ns ? now_ns : tag->last_end_ns;
    ran_sum += hash_subtask(block->task, block->index, block->count, core->aiv);
    machine_unlock();
}

void random_begin_upstream(void)
{
    submitted_sum = ran_sum = 0;
    for (uint32_t tag = 0; tag < RT_TIMING_TAGS; tag++)
        tags[tag] = (struct tag){.first_end_ns = INT64_MAX};
    workload_declare_kernel(RANDOM_UPSTREAM,
                            &(struct workload_kernel){"upstream", .duration_ns = KERNEL_NS,
                                                      .upstream_body = run_kernel});
}

/* Two or three rows of a matrix of any type, whole or every other column. Gives the hash of what
 * the kernel must see. */
static uint64_t make_view(struct random_graph *graph, struct rt_tensor *view)
{
    static const uint8_t upstream_types[RT_TYPE_COUNT] = {0, 1,  6, 4,  3,  2,  7, 5,
                                                          9, 10, 8, 11, 12, 13, 14};
    enum { ROWS = 4, COLUMNS = 6 };
    enum rt_type type = random_below(graph, RT_TYPE_COUNT);
    uint32_t first = random_below(graph, 2), rows = ROWS - 1 - first;
    uint32_t step = 1 + random_below(graph, 2);
    struct rt_tensor whole =
        rt_tensor_make(graph->buffers[0].whole.buffer, type, 2, (uint32_t[]){ROWS, COLUMNS});
    whole = stock_rows(&whole, first, rows);
    *view = rt_tensor_slice(&whole, 1, 0, COLUMNS, step);
    view->version = random_below(graph, 3);
    view->manual_dep = random_one_in(graph, 2);
    return hash_tensor(&(struct rt_upstream_tensor){
        view->buffer, view->buffer_size, RT_NO_TASK, (uint64_t)first * COLUMNS, view->version, 2,
        upstream_types[type], view->manual_dep, .dense = step == 1, .shape = {rows, COLUMNS / step},
        .extent = rows * COLUMNS - step + 1, .strides = {COLUMNS, step}});
}

static void note_submitted(uint64_t id, uint32_t lanes, uint32_t blocks)
{
    for (uint32_t block = 0; block < blocks; block++)
        for (uint32_t lane = 0; lane < RT_LANES; lane++)
            if (lanes >> lane & 1)
                submitted_sum +=
                    hash_subtask(id, block, blocks, lane == RT_LANE_AIV1 && lanes != RANDOM_AIV1);
}

bool random_submit_upstream(struct random_graph *graph)
{
    if (!random_reserve(graph, (struct random_cost){.tasks = 1, .edges = 1}))
        return false;
    uint32_t lanes = 1 + random_below(graph, RANDOM_MIX);
    struct rt_task task = random_task_of(lanes, RANDOM_UPSTREAM);
    task.block_count = 1 + random_below(graph, 3);
    task.timing_tag = RANDOM_PICK(graph, uint8_t, 0, 1, 1, RT_TIMING_TAGS - 1);
    uint64_t scalars[SCALARS] = {task.timing_tag, RANDOM_PICK(graph, uint64_t, 0, 0, 1, 2)};
    struct rt_tensor views[TENSORS];
    struct rt_arg arguments[TENSORS];
    for (uint32_t i = 0; i < TENSORS; i++) {
        scalars[SCALAR_TENSOR_HASHES + i] = make_view(graph, &views[i]);
        arguments[i] = rt_no_dep(&views[i]);
    }
    struct rt_dependency predecessor = {random_async_predecessor(graph), true};
    task.args = arguments;
    task.arg_count = TENSORS;
    task.scalars = scalars;
    task.scalar_count = SCALARS;
    task.dependencies = &predecessor;
    task.dependency_count = scalars[SCALAR_CONDITIONS] != 0 && predecessor.task != RT_NO_TASK;

    struct tag *tag = &tags[task.timing_tag];
    tag->submitted_ns = tag->used ? tag->submitted_ns : machine_timestamp();
    tag->used = true;
    uint64_t id = random_submit(graph, &task);
    if (scalars[SCALAR_CONDITIONS] != 0)
        random_note_async(graph, id);
    note_submitted(id, lanes, task.block_count);
    return true;
}

/* The clocks of two CPUs may differ a little, so this allows half a kernel's time. */
static bool span_fits(struct rt_span span, const struct tag *tag)
{
    const int64_t slack_ns = KERNEL_NS / 2;
    return span.begin_ns >= tag->submitted_ns - slack_ns &&
           span.begin_ns <= tag->first_end_ns + slack_ns &&
           span.end_ns >= tag->last_end_ns - slack_ns &&
           span.end_ns <= machine_timestamp() + slack_ns;
}

void random_judge_upstream(const struct rt_result *result)
{
    if (ran_sum != submitted_sum)
        workload_fail("a kernel in upstream's convention was told a wrong task, block or core");
    for (uint32_t tag = 0; tag <= RT_TIMING_TAGS; tag++) {
        struct rt_span span = rt_result_span(result, tag);
        bool timed = tag != 0 && tag < RT_TIMING_TAGS && tags[tag].used;
        if (span.begun != timed || (timed && !span_fits(span, &tags[tag])))
            workload_fail("timing tag %u has a wrong span, from %" PRId64 " to %" PRId64 " ns", tag,
                          span.begin_ns, span.end_ns);
    }
}
