/* What a kernel is given, and how it defers its task's completion. Common subset of C11 and C++17.
 *
 * A kernel starts with an empty cache. Before it returns it must write back what it stored, and no
 * two kernels that can run at once may store to one cache line. */
#ifndef A5DES_CORE_KERNEL_H
#define A5DES_CORE_KERNEL_H

#include "core/error.h"
#include "core/tensor.h"
#include "port/port.h"

/* The three cores of a cluster. */
enum rt_lane { RT_LANE_AIC, RT_LANE_AIV0, RT_LANE_AIV1 };

enum {
    RT_LANES = 3,
    RT_KERNELS_MAX = 1024,
    RT_TENSORS_MAX = 32,
    RT_SCALARS_MAX = 16,
    RT_CONDITIONS_MAX = 64,
};

/* The part of a call that all subtasks of a task share. */
struct rt_arguments {
    uint64_t task;
    PORT_GM const struct rt_tensor *tensors; /* read them with rt_call_tensor */
    uint32_t tensor_spacing;
    uint32_t tensor_count;
    uint32_t scalar_count;
    uint32_t block_count;
    uint64_t scalars[RT_SCALARS_MAX];
};

enum rt_condition_kind {
    RT_CONDITION_COUNTER, /* the 32-bit word has reached `value` */
    RT_CONDITION_EVENT,   /* a DMA engine has set the 32-bit word to anything but 0 */
};

struct rt_condition {
    uint64_t address; /* whoever sets the word does so with release order */
    uint32_t value;
    uint32_t kind;
};

struct rt_conditions {
    uint32_t count;
    uint32_t error;
    struct rt_condition list[RT_CONDITIONS_MAX];
};

/* One subtask: one block of a task on one core. */
struct rt_call {
    PORT_GM const struct rt_arguments *arguments;
    PORT_GM struct rt_conditions *conditions;
    uint32_t kernel;
    uint32_t block;
    uint32_t token;
    uint8_t lane; /* enum rt_lane: which of the task's kernels this is */
    bool gated;   /* staged early: the core waits for the doorbell */
};

static inline PORT_AICORE PORT_GM const struct rt_tensor *
rt_call_tensor(PORT_GM const struct rt_call *call, uint32_t index)
{
    return call->arguments->tensors + (size_t)index * call->arguments->tensor_spacing;
}

/* Ends the run with this scheduler error once the kernel has returned. */
static inline PORT_AICORE void rt_call_fail(PORT_GM const struct rt_call *call, enum rt_error code)
{
    if (call->conditions->error == RT_OK)
        call->conditions->error = (uint32_t)code;
}

/* The core is free when the kernel returns, but the task completes only once this holds too. */
static inline PORT_AICORE void rt_call_await(PORT_GM const struct rt_call *call, uint32_t kind,
                                             uint64_t address, uint32_t value)
{
    PORT_GM struct rt_conditions *conditions = call->conditions;
    if (conditions->count >= RT_CONDITIONS_MAX) {
        rt_call_fail(call, RT_ERROR_ASYNC_WAIT_OVERFLOW);
        return;
    }
    PORT_GM struct rt_condition *condition = &conditions->list[conditions->count++];
    condition->address = address;
    condition->value = value;
    condition->kind = kind;
}

#endif
