/* What a launcher on the host passes to the two programs of an a5 device.
 * Common subset of C11 and C++17. */
#ifndef A5DES_PORT_A5_DEVICE_H
#define A5DES_PORT_A5_DEVICE_H

#include <stdarg.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { A5_CLUSTERS = 36, A5_NAME_SIZE = 128 };

/* The argument of aicore_kernel_0_mix_aic and aicore_kernel_0_mix_aiv. Every field is an address
 * in global memory, or 0. */
struct a5_aicore_arguments {
    uint64_t links;   /* rt_launch.links */
    uint64_t kernels; /* by kernel id, the address of a function that takes the rt_call */
    /* By kernel id, the address of one in upstream's convention, or 0 to use the table above. */
    uint64_t upstream_kernels;
    uint64_t adapters;          /* for those: a struct rt_adapter for each core */
    uint64_t dma_workspaces[2]; /* what their get_dma_workspace gives for SDMA and URMA */
    uint64_t never;             /* must be 0: see aicore.cce */
};

struct a5_aicpu_arguments {
    struct rt_launch *launch;
    uint64_t cluster_windows[A5_CLUSTERS];          /* each cluster's 3 MiB, as halResMap gave it */
    void (*log)(const char *format, va_list items); /* or NULL */
    uint32_t launched_threads; /* at least aicpu_thread_count; the same in every round */
};

/* In global memory, for the launcher to read back. */
struct a5_orchestration {
    uint64_t function; /* for rt_launch.orchestration */
    uint64_t library;
};

/* An orchestration function comes as an AArch64 shared library that links to liba5des-aicpu.so. */
struct a5_load_arguments {
    const void *image; /* the library's bytes, in global memory */
    uint64_t image_size;
    struct a5_orchestration *loaded;
    char symbol[A5_NAME_SIZE]; /* or empty, for aicpu_orchestration_entry */
    char folder[A5_NAME_SIZE]; /* on the device, where a file may be written and run */
};

/* Each launch brings its arguments in a buffer of its own, so no entry keeps a pointer to them.
 * An entry that fails returns -1. */

/* One thread calls this once, before any other entry. */
int a5_aicpu_init(void *aicpu_arguments);
/* One thread calls these between rounds. Any number of libraries can be loaded at once. Unloading
 * uses only `loaded`. */
int a5_aicpu_load(void *load_arguments);
int a5_aicpu_unload(void *load_arguments);
/* Every launched thread calls this once in each round. Those that arrive after the roles are
 * taken return 0 at once; the others return what rt_aicpu_main does. */
int a5_aicpu_exec(void *aicpu_arguments);

#ifdef __cplusplus
}
#endif

#endif
