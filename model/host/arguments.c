#include "host/arguments.h"

#include "host/mix.h"

static uint64_t hash_scalars(uint32_t blocks, const uint64_t *scalars, uint32_t count)
{
    uint64_t hash = mix(blocks);
    for (uint32_t i = 0; i < count && i < RT_SCALARS_MAX; i++)
        hash = mix(hash + scalars[i]);
    return hash + count;
}

static uint64_t add_tensor(uint64_t hash, const struct rt_tensor *tensor)
{
    return mix(mix(hash + tensor->buffer) + tensor->offset + ((uint64_t)tensor->shape[0] << 32));
}

uint64_t arguments_hash_of_task(const struct rt_task *task)
{
    uint32_t blocks = task->block_count ? task->block_count : 1;
    uint64_t hash = hash_scalars(blocks, task->scalars, task->scalar_count);
    for (uint32_t i = 0; i < task->arg_count; i++)
        hash = add_tensor(hash, task->args[i].tensor);
    return hash;
}

uint64_t arguments_hash_of_call(const struct rt_call *call)
{
    const struct rt_arguments *arguments = call->arguments;
    uint64_t hash =
        hash_scalars(arguments->block_count, arguments->scalars, arguments->scalar_count);
    for (uint32_t i = 0; i < arguments->tensor_count && i < RT_TENSORS_MAX; i++)
        hash = add_tensor(hash, rt_call_tensor(call, i));
    return hash;
}
