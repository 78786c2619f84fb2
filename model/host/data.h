/* Accesses to the data that tasks carry. They are the only ones of a kernel that the simulator and
 * the sanitizers observe, so a task's data is only as well ordered as the core made it. */
#ifndef A5DES_HOST_DATA_H
#define A5DES_HOST_DATA_H

#include "host/workload.h"

/* Reads the call as a kernel would, through its core's cache. Returns the task's id. */
uint64_t data_load_call(const struct rt_call *call, struct rt_call *seen);
/* Registers an async condition so many times. */
void data_await(const struct rt_call *call, struct rt_condition condition, uint32_t count);
void data_fail(const struct rt_call *call, uint32_t code);
/* Overwrites the number of conditions, as a kernel with a stray store might. */
void data_claim_conditions(const struct rt_call *call, uint32_t count);
void data_call_upstream_kernel(const struct rt_call *call, const struct workload_kernel *kernel);

uint64_t data_load_checksum(const uint64_t *checksum);
void data_store_checksum(uint64_t *checksum, uint64_t value);
/* With release order, as an async condition's word needs. */
void data_store_counter(void *counter, uint32_t value);
/* Stores the value as an integer of 1, 2, 4 or 8 bytes. */
void data_store_element(void *element, uint32_t bytes, int64_t value);

#endif
