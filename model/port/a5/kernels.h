/* How an AICore finds a kernel and calls it. Common subset of C11 and C++17. */
#ifndef A5DES_PORT_A5_KERNELS_H
#define A5DES_PORT_A5_KERNELS_H

#include "core/adapter.h"
#include "port/a5/device.h"

/* `core` is a logical index. */
static inline PORT_AICORE void a5_run_kernel(PORT_GM const struct a5_aicore_arguments *arguments,
                                             uint64_t core, PORT_GM const struct rt_call *call)
{
    typedef void own_kernel(PORT_GM const struct rt_call *);
    PORT_GM const uint64_t *own = (PORT_GM const uint64_t *)arguments->kernels;
    PORT_GM const uint64_t *upstream = (PORT_GM const uint64_t *)arguments->upstream_kernels;
    if (upstream && upstream[call->kernel])
        rt_adapter_call((PORT_GM struct rt_adapter *)arguments->adapters + core, call,
                        (rt_upstream_kernel *)upstream[call->kernel], arguments->dma_workspaces);
    else
        ((own_kernel *)own[call->kernel])(call);
}

#endif
