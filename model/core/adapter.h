/* Calls a kernel that was written for upstream's runtime. Common subset of C11 and C++17.
 *
 * Such a kernel takes an array of words: the addresses of its tensors, its scalars, and at fixed
 * places the addresses of two contexts. The structures here have the layouts that it expects. */
#ifndef A5DES_CORE_ADAPTER_H
#define A5DES_CORE_ADAPTER_H

#include "core/aicore.h"

typedef void rt_upstream_kernel(PORT_GM int64_t *args);

enum { RT_WORD_BLOCK = 48, RT_WORD_CORE = 49, RT_WORDS = 50, RT_DMA_ENGINES = 2 };

struct RT_OWN_LINE rt_upstream_tensor {
    uint64_t buffer, buffer_size, creator, offset;
    uint32_t version, rank;
    uint8_t type;
    bool manual_dep, dense;
    uint8_t address_space;
    uint32_t shape[RT_RANK_MAX];
    uint64_t extent; /* in elements, from the first to the last */
    uint32_t strides[RT_RANK_MAX];
};

enum rt_upstream_condition_kind { RT_UPSTREAM_COUNTER, RT_UPSTREAM_SDMA, RT_UPSTREAM_URMA };

struct rt_upstream_condition {
    uint64_t address;
    uint64_t post; /* of SDMA: the 64-bit word at `address` counts up to this */
    uint32_t value, engine, kind;
};

struct RT_OWN_LINE rt_upstream_conditions {
    uint32_t count, error;
    struct rt_upstream_condition list[RT_CONDITIONS_MAX];
};

struct rt_upstream_block {
    uint32_t index, count;
    PORT_GM uint32_t *condition_count, *error;
    PORT_GM struct rt_upstream_condition *conditions;
    uint32_t conditions_max;
    uint64_t task;
};

struct rt_upstream_core {
    uint32_t aiv; /* 1 for a task's AIV1 kernel, and otherwise 0 */
    uint64_t dma_workspaces[RT_DMA_ENGINES];
};

/* One core's room for all that a kernel is given. On the chip it must be in global memory. */
struct rt_adapter {
    struct rt_upstream_conditions conditions;
    int64_t words[RT_WORDS];
    struct rt_upstream_block block;
    struct rt_upstream_core core;
    struct rt_upstream_tensor tensors[RT_TENSORS_MAX];
};

/* A constant table would need a data section, which an AICore's program does not have. */
static inline PORT_AICORE uint8_t rt_upstream_type(uint8_t type)
{
    /* Upstream's number for each enum rt_type, as one hexadecimal digit, from the right. */
    return (uint8_t)(UINT64_C(0xEDCB8A957234610) >> 4 * type & 0xF);
}

static inline PORT_AICORE void rt_adapter_describe(PORT_GM struct rt_upstream_tensor *to,
                                                   PORT_GM const struct rt_tensor *from)
{
    uint64_t elements = 1;
    uint64_t extent = 1;
    bool dense = true;
    for (uint32_t axis = RT_RANK_MAX; axis-- > 0;) {
        uint32_t length = axis < from->rank ? from->shape[axis] : 0;
        uint32_t stride = axis < from->rank ? from->strides[axis] : 0;
        to->shape[axis] = length;
        to->strides[axis] = stride;
        if (length != 0) {
            dense = dense && stride == elements;
            elements *= length;
            extent += (uint64_t)(length - 1) * stride;
        }
    }
    to->buffer = from->buffer;
    to->buffer_size = from->buffer_size;
    to->creator = from->creator;
    to->offset = from->offset;
    to->version = from->version;
    to->rank = from->rank;
    to->type = rt_upstream_type(from->type);
    to->manual_dep = from->manual_dep;
    to->dense = dense;
    to->address_space = 0;
    to->extent = extent;
}

static inline PORT_AICORE void rt_adapter_prepare(PORT_GM struct rt_adapter *adapter,
                                                  PORT_GM const struct rt_call *call,
                                                  PORT_GM const uint64_t *dma_workspaces)
{
    PORT_GM const struct rt_arguments *arguments = call->arguments;
    uint32_t tensor_count = arguments->tensor_count;
    for (uint32_t i = 0; i < tensor_count; i++) {
        rt_adapter_describe(&adapter->tensors[i], rt_call_tensor(call, i));
        adapter->words[i] = (int64_t)(uintptr_t)&adapter->tensors[i];
    }
    for (uint32_t i = 0; i < arguments->scalar_count; i++)
        adapter->words[tensor_count + i] = (int64_t)arguments->scalars[i];
    adapter->words[RT_WORD_BLOCK] = (int64_t)(uintptr_t)&adapter->block;
    adapter->words[RT_WORD_CORE] = (int64_t)(uintptr_t)&adapter->core;

    adapter->block.index = call->block;
    adapter->block.count = arguments->block_count;
    adapter->block.condition_count = &adapter->conditions.count;
    adapter->block.error = &adapter->conditions.error;
    adapter->block.conditions = adapter->conditions.list;
    adapter->block.conditions_max = RT_CONDITIONS_MAX;
    adapter->block.task = arguments->task;
    adapter->core.aiv = call->lane == RT_LANE_AIV1;
    for (uint32_t engine = 0; engine < RT_DMA_ENGINES; engine++)
        adapter->core.dma_workspaces[engine] = dma_workspaces ? dma_workspaces[engine] : 0;
    adapter->conditions.count = 0;
    adapter->conditions.error = RT_OK;

    /* The kernel takes all this for the scheduler's work, and may invalidate it. */
    port_core_write_back(&adapter->conditions, PORT_CACHE_LINE);
    port_core_write_back(adapter->words,
                         (uintptr_t)&adapter->tensors[tensor_count] - (uintptr_t)adapter->words);
    port_core_barrier();
}

/* The core polls 32-bit words, which rules out URMA's queues and posts beyond 2^32. */
static inline PORT_AICORE void rt_adapter_await(PORT_GM const struct rt_call *call,
                                                PORT_GM const struct rt_upstream_condition *wanted)
{
    if (wanted->kind == RT_UPSTREAM_COUNTER)
        rt_call_await(call, RT_CONDITION_COUNTER, wanted->address, wanted->value);
    else if (wanted->kind == RT_UPSTREAM_SDMA && wanted->post != 0 && wanted->post <= UINT32_MAX)
        rt_call_await(call, RT_CONDITION_COUNTER, wanted->address, (uint32_t)wanted->post);
    else
        rt_call_fail(call, RT_ERROR_ASYNC_COMPLETION_INVALID);
}

/* `dma_workspaces` is NULL, or has an address for each engine. */
static inline PORT_AICORE void rt_adapter_call(PORT_GM struct rt_adapter *adapter,
                                               PORT_GM const struct rt_call *call,
                                               rt_upstream_kernel *kernel,
                                               PORT_GM const uint64_t *dma_workspaces)
{
    rt_adapter_prepare(adapter, call, dma_workspaces);
    kernel(adapter->words);

    uint32_t count = adapter->conditions.count;
    if (adapter->conditions.error != RT_OK)
        call->conditions->error = adapter->conditions.error;
    else if (count > RT_CONDITIONS_MAX)
        rt_call_fail(call, RT_ERROR_ASYNC_WAIT_OVERFLOW);
    else
        for (uint32_t i = 0; i < count; i++)
            rt_adapter_await(call, &adapter->conditions.list[i]);
}

#endif
