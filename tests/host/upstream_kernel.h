#ifndef A5DES_TESTS_HOST_UPSTREAM_KERNEL_H
#define A5DES_TESTS_HOST_UPSTREAM_KERNEL_H

#include "core/orchestration.h"

enum { UPSTREAM_CUBE = 2, UPSTREAM_VECTOR, UPSTREAM_TEST_BYTES = 9 * PORT_CACHE_LINE };

void upstream_cube_kernel(int64_t *args);
void upstream_vector_kernel(int64_t *args);
/* Submits a task of those kernels, and raises a fatal error unless they all did their part. */
void upstream_test_orchestrate(struct rt_orchestrator *rt, void *buffer);

#endif
