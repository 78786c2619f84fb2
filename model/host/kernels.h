/* The kernels that workloads declare. kernels.c also runs them, as port_core_run. */
#ifndef A5DES_HOST_KERNELS_H
#define A5DES_HOST_KERNELS_H

#include "host/workload.h"

/* Gives a kernel that was never declared its defaults. For the orchestrator's thread. */
const struct workload_kernel *kernel_for_submit(int32_t id);

#endif
