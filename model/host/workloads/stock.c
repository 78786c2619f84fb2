#include "host/workloads/stock.h"

void stock_kernel(int32_t id, const char *name, int64_t duration_ns)
{
    workload_declare_kernel(id, &(struct workload_kernel){.name = name,
                                                          .duration_ns = duration_ns,
                                                          .spread_ns = duration_ns / 10});
}

struct rt_tensor stock_output(enum rt_type type, uint32_t rows, uint32_t columns)
{
    return rt_tensor_make(0, type, 2, (uint32_t[]){rows, columns});
}

struct rt_tensor stock_external(const char *name, enum rt_type type, uint32_t rows,
                                uint32_t columns)
{
    struct rt_tensor tensor = stock_output(type, rows, columns);
    tensor.buffer = (uintptr_t)workload_buffer(name, tensor.buffer_size);
    return tensor;
}

struct rt_tensor stock_rows(const struct rt_tensor *matrix, uint32_t first, uint32_t count)
{
    return rt_tensor_window(matrix, (uint32_t[]){first, 0}, (uint32_t[]){count, matrix->shape[1]});
}
