/* The sets of CPUs of a run, made from the platform's hosts when a thread first needs them. */
#ifndef A5DES_ENGINE_CPUS_HOST_H
#define A5DES_ENGINE_CPUS_HOST_H

#include "engine/schedule/machine.h"

#define NO_HOST UINT32_MAX

uint32_t host_find(const char *name_or_role);
struct host *host_get(uint32_t index, struct process *process); /* the process may be NULL */
enum memory_model hosts_memory_model(void);

#endif
