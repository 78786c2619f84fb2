/* The host's part of a run: set a device up, launch each round, and judge it. */
#ifndef A5DES_HOST_DEVICE_H
#define A5DES_HOST_DEVICE_H

#include "host/workload.h"

struct workload {
    const char *name;
    void (*prepare)(void); /* or NULL; before the device is set up, so it may suggest settings */
    rt_orchestration *orchestrate;
    bool transfers; /* it may have kernels with async conditions */
};

/* Returns only if every round succeeded. */
void device_run(const struct workload *workload);

#endif
