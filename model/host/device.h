/* The host's part of a run: set a device up, launch each round, and judge it. */
#ifndef A5DES_HOST_DEVICE_H
#define A5DES_HOST_DEVICE_H

#include "core/launch.h"
#include "host/workload.h"

/* How one round is to go. It starts out as the settings say. */
struct round_plan {
    struct rt_config config; /* its timeouts may be changed, and anything if it is to be refused */
    bool fails;              /* on purpose */
    bool thread_fails;       /* with -1, after which the host resets the device */
    bool config_refused;
    int32_t misreporting_core; /* or -1 */
};

struct workload {
    const char *name;
    void (*prepare)(void); /* or NULL; before the device is set up, so it may suggest settings */
    rt_orchestration *orchestrate;
    bool transfers; /* it may have kernels with async conditions */
    /* Both or neither. The judge sees each round once all its threads have left. */
    void (*plan_round)(struct round_plan *plan);
    void (*judge_round)(const struct rt_result *result);
};

/* Returns only if every round went as planned. */
void device_run(const struct workload *workload);

#endif
