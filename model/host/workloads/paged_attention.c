/* Attention over a paged key-value cache, with a running softmax. Each stretch of a sequence's
 * blocks goes through four stages, and the last of them chains the stretches together. */
#include "host/settings.h"
#include "host/workloads/stock.h"

enum { QK, SOFTMAX, PV, UPDATE };
enum { HEADS = 16, HEAD_SIZE = 128, BLOCK_SIZE = 128, UNROLLED_BLOCKS = 64, CACHE_PAGES = 1024 };
/* Estimates, for one block. Each further block of a stretch adds an eighth. */
enum { QK_NS = 2500, SOFTMAX_NS = 1700, PV_NS = 2500, UPDATE_NS = 1700, FURTHER_BLOCK_SHARE = 8 };

struct batch {
    struct rt_tensor queries, keys, values, block_table, lengths, output;
    uint32_t stretch; /* blocks that one task covers */
};

struct sequence {
    uint32_t index;
    struct rt_tensor query, output;
    struct rt_tensor weighted_sum, sum, maximum;
};

static void declare_kernels(uint32_t stretch)
{
    int64_t eighths = FURTHER_BLOCK_SHARE + stretch - 1;
    stock_kernel(QK, "qk_matmul", QK_NS * eighths / FURTHER_BLOCK_SHARE);
    stock_kernel(SOFTMAX, "softmax_prepare", SOFTMAX_NS * eighths / FURTHER_BLOCK_SHARE);
    stock_kernel(PV, "pv_matmul", PV_NS * eighths / FURTHER_BLOCK_SHARE);
    stock_kernel(UPDATE, "online_update", UPDATE_NS);
}

static void fill_batch(struct batch *batch, uint32_t sequences, uint32_t blocks)
{
    batch->queries = stock_external("query", RT_BFLOAT16, sequences * HEADS, HEAD_SIZE);
    batch->keys = stock_external("key_cache", RT_BFLOAT16, CACHE_PAGES * BLOCK_SIZE, HEAD_SIZE);
    batch->values = stock_external("value_cache", RT_BFLOAT16, CACHE_PAGES * BLOCK_SIZE, HEAD_SIZE);
    batch->block_table = stock_external("block_table", RT_UINT32, sequences, blocks);
    batch->lengths = stock_external("context_lens", RT_UINT32, sequences, 1);
    batch->output = stock_external("out", RT_FLOAT32, sequences * HEADS, HEAD_SIZE);
}

static void fill_tables(const struct batch *batch, uint32_t sequence, uint32_t blocks)
{
    uint32_t *pages = (uint32_t *)(uintptr_t)batch->block_table.buffer + (size_t)sequence * blocks;
    for (uint32_t block = 0; block < blocks; block++)
        pages[block] = (sequence * blocks + block) % CACHE_PAGES;
    ((uint32_t *)(uintptr_t)batch->lengths.buffer)[sequence] = blocks * BLOCK_SIZE;
}

static void submit_stretch(struct rt_orchestrator *rt, const struct batch *batch,
                           struct sequence *sequence, uint32_t first_block, uint32_t blocks)
{
    /* A kernel that covers several blocks finds their pages for itself. */
    struct rt_tensor keys = batch->keys;
    struct rt_tensor values = batch->values;
    if (batch->stretch == 1) {
        uint32_t page = (uint32_t)rt_get_tensor_data(rt, &batch->block_table,
                                                     (uint32_t[]){sequence->index, first_block});
        keys = stock_rows(&batch->keys, page * BLOCK_SIZE, BLOCK_SIZE);
        values = stock_rows(&batch->values, page * BLOCK_SIZE, BLOCK_SIZE);
    }
    struct rt_tensor scores = stock_output(RT_FLOAT32, HEADS, blocks * BLOCK_SIZE);
    struct rt_tensor weights = stock_output(RT_BFLOAT16, HEADS, blocks * BLOCK_SIZE);
    struct rt_tensor maximum = stock_output(RT_FLOAT32, HEADS, 1);
    struct rt_tensor sum = maximum;
    struct rt_tensor weighted_sum = stock_output(RT_FLOAT32, HEADS, HEAD_SIZE);

    rt_submit(rt, &(struct rt_task){RT_AIC(QK), ARGS(rt_input(&sequence->query), rt_input(&keys),
                                                     rt_output(&scores))});
    rt_submit(rt, &(struct rt_task){RT_AIV(SOFTMAX), ARGS(rt_input(&scores), rt_output(&weights),
                                                          rt_output(&maximum), rt_output(&sum))});
    rt_submit(rt, &(struct rt_task){RT_AIC(PV), ARGS(rt_input(&weights), rt_input(&values),
                                                     rt_output(&weighted_sum))});
    rt_submit(rt, &(struct rt_task){
                      RT_AIV(UPDATE),
                      ARGS(rt_input(&maximum), rt_input(&sum), rt_input(&weighted_sum),
                           rt_inout(&sequence->maximum), rt_inout(&sequence->sum),
                           rt_inout(&sequence->weighted_sum), rt_inout(&sequence->output))});
}

static void submit_sequence(struct rt_orchestrator *rt, const struct batch *batch, uint32_t index)
{
    uint64_t length = rt_get_tensor_data(rt, &batch->lengths, (uint32_t[]){index, 0});
    uint32_t blocks = (uint32_t)(length / BLOCK_SIZE);
    struct sequence sequence = {
        .index = index,
        .query = stock_rows(&batch->queries, index * HEADS, HEADS),
        .output = stock_rows(&batch->output, index * HEADS, HEADS),
        .weighted_sum = stock_output(RT_FLOAT32, HEADS, HEAD_SIZE),
        .sum = stock_output(RT_FLOAT32, HEADS, 1),
        .maximum = stock_output(RT_FLOAT32, HEADS, 1),
    };
    struct rt_arg accumulators[] = {rt_output(&sequence.weighted_sum), rt_output(&sequence.sum),
                                    rt_output(&sequence.maximum)};
    rt_scope_begin(rt, RT_SCOPE_AUTO);
    rt_alloc_tensors(rt, accumulators, COUNT_OF(accumulators));
    for (uint32_t block = 0; block < blocks; block += batch->stretch) {
        if (batch->stretch == 1)
            rt_scope_begin(rt, RT_SCOPE_AUTO);
        uint32_t left = blocks - block;
        submit_stretch(rt, batch, &sequence, block, left < batch->stretch ? left : batch->stretch);
        if (batch->stretch == 1)
            rt_scope_end(rt);
    }
    rt_scope_end(rt);
}

static void submit_batch(struct rt_orchestrator *rt, uint32_t stretch)
{
    uint32_t sequences = (uint32_t)setting(HOST_OPTION_SEQUENCES);
    uint32_t blocks = (uint32_t)setting(HOST_OPTION_BLOCKS);
    declare_kernels(blocks < stretch ? blocks : stretch);
    struct batch batch = {.stretch = stretch};
    fill_batch(&batch, sequences, blocks);
    for (uint32_t index = 0; index < sequences && !rt_is_fatal(rt); index++) {
        fill_tables(&batch, index, blocks);
        submit_sequence(rt, &batch, index);
    }
}

static void orchestrate(struct rt_orchestrator *rt, const struct rt_inputs *inputs)
{
    (void)inputs;
    submit_batch(rt, 1);
}

static void orchestrate_unrolled(struct rt_orchestrator *rt, const struct rt_inputs *inputs)
{
    (void)inputs;
    submit_batch(rt, UNROLLED_BLOCKS);
}

const struct workload paged_attention_workload = {"paged-attention", .orchestrate = orchestrate};
const struct workload paged_attention_unroll_workload = {"paged-attention-unroll",
                                                         .orchestrate = orchestrate_unrolled};
