#include "host/data.h"

#include <stdatomic.h>

#include "core/adapter.h"

uint64_t data_load_call(const struct rt_call *call, struct rt_call *seen)
{
    *seen = *call;
    if (!seen->arguments)
        workload_fail("a core ran a call that had not been filled in");
    return seen->arguments->task;
}

void data_await(const struct rt_call *call, struct rt_condition condition, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        rt_call_await(call, condition.kind, condition.address, condition.value);
}

void data_fail(const struct rt_call *call, uint32_t code)
{
    rt_call_fail(call, (enum rt_error)code);
}

void data_claim_conditions(const struct rt_call *call, uint32_t count)
{
    call->conditions->count = count;
}

void data_call_upstream_kernel(const struct rt_call *call, const struct workload_kernel *kernel)
{
    struct rt_adapter adapter;
    rt_adapter_call(&adapter, call, kernel->upstream_body, NULL);
}

uint64_t data_load_checksum(const uint64_t *checksum)
{
    return *checksum;
}

void data_store_checksum(uint64_t *checksum, uint64_t value)
{
    *checksum = value;
}

void data_store_counter(void *counter, uint32_t value)
{
    atomic_store_explicit((_Atomic uint32_t *)counter, value, memory_order_release);
}

void data_store_element(void *element, uint32_t bytes, int64_t value)
{
    if (bytes == sizeof(int8_t))
        *(int8_t *)element = (int8_t)value;
    else if (bytes == sizeof(int16_t))
        *(int16_t *)element = (int16_t)value;
    else if (bytes == sizeof(int32_t))
        *(int32_t *)element = (int32_t)value;
    else
        *(int64_t *)element = value;
}
