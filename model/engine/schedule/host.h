/* The sets of CPUs of a run, made from the platform's hosts when a thread first needs them. */
#ifndef A5DES_ENGINE_SCHEDULE_HOST_H
#define A5DES_ENGINE_SCHEDULE_HOST_H

#include "engine/schedule/process.h"

#define NO_HOST UINT32_MAX

/* A set of CPUs: a shared host, or one process's copy of a dedicated one. */
struct host {
    const struct platform_host *spec;
    const int64_t *property;
    uint32_t index, owner;
    struct host *next;
    struct cpu *cpus; /* only in physical runs */
    uint32_t cpu_count, busy_cpus, runnable, idle_hint;
    int64_t step_ns;
    const struct host_profile *profile; /* or NULL */
    int64_t quota_ns;
    /* The quota's books at the latest change of busy_cpus. */
    int64_t anchor_ns, anchor_service, quota_used_ns, period_phase_ns;
};

void hosts_reset(void);
uint32_t host_find(const char *name_or_role);
struct host *host_get(uint32_t index, struct process *process); /* the process may be NULL */

#endif
