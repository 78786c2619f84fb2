/* What a launcher on the host passes to the two programs of an a5 device.
 * Common subset of C11 and C++17. */
#ifndef A5DES_PORT_A5_DEVICE_H
#define A5DES_PORT_A5_DEVICE_H

#include <stdarg.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { A5_CLUSTERS = 36 };

/* The argument of aicore_kernel_0_mix_aic and aicore_kernel_0_mix_aiv. Both fields are addresses
 * in global memory. */
struct a5_aicore_arguments {
    uint64_t links;   /* rt_launch.links */
    uint64_t kernels; /* by kernel id, the address of a function that takes the rt_call */
};

struct a5_aicpu_arguments {
    struct rt_launch *launch;
    uint64_t cluster_windows[A5_CLUSTERS];          /* each cluster's 3 MiB, as halResMap gave it */
    void (*log)(const char *format, va_list items); /* or NULL */
    uint32_t launched_threads; /* at least aicpu_thread_count; the same in every round */
};

/* One thread calls this once, before the first round. The arguments must last. */
int a5_aicpu_init(void *aicpu_arguments);
/* Every launched thread calls this once in each round. Those that arrive after the roles are
 * taken return 0 at once; the others return what rt_aicpu_main does. */
int a5_aicpu_exec(void *aicpu_arguments);

#ifdef __cplusplus
}
#endif

#endif
