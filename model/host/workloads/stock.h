/* The workloads that options.h names, and what they share. */
#ifndef A5DES_HOST_STOCK_H
#define A5DES_HOST_STOCK_H

#include "host/device.h"

extern const struct workload vector_workload, bgemm_workload;
extern const struct workload paged_attention_workload, paged_attention_unroll_workload;
extern const struct workload spmd_multiblock_mix_workload, spmd_sync_start_workload;
extern const struct workload random_workload, fatal_workload;

#define COUNT_OF(array) ((uint32_t)(sizeof(array) / sizeof((array)[0])))
/* The two fields of an rt_task that list its arguments. */
#define ARGS(...)                                                                                  \
    .args = (struct rt_arg[]){__VA_ARGS__}, .arg_count = COUNT_OF(((struct rt_arg[]){__VA_ARGS__}))

/* Its time varies by a tenth either way. */
void stock_kernel(int32_t id, const char *name, int64_t duration_ns);
/* A matrix that a submit will allocate. */
struct rt_tensor stock_output(enum rt_type type, uint32_t rows, uint32_t columns);
struct rt_tensor stock_external(const char *name, enum rt_type type, uint32_t rows,
                                uint32_t columns);
struct rt_tensor stock_rows(const struct rt_tensor *matrix, uint32_t first, uint32_t count);

#endif
