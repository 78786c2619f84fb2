/* A task's arguments as one hash: the same at its submit and in each of its kernels. */
#ifndef A5DES_HOST_ARGUMENTS_H
#define A5DES_HOST_ARGUMENTS_H

#include "core/orchestration.h"

uint64_t arguments_hash_of_task(const struct rt_task *task);
uint64_t arguments_hash_of_call(const struct rt_call *call);

#endif
