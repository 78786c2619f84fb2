/* Writes the records of records.h, if the process was asked for them. Nothing here is a step. */
#ifndef A5DES_HOST_RECORDER_H
#define A5DES_HOST_RECORDER_H

#include "core/launch.h"
#include "host/oracle/oracle.h"
#include "host/records.h"

void recorder_round(const struct rt_config *config, uint32_t round);
void recorder_kernel(int32_t id, const char *name);
void recorder_task(const struct oracle_request *request, const struct rt_task *task);
void recorder_subtask(enum record_kind kind, const struct oracle_subtask *subtask, uint32_t token);
void recorder_completed(uint64_t task, bool skipped, uint32_t scheduler);
/* The phase ends now. */
void recorder_phase(struct record_phase phase);
void recorder_measured(const struct workload_measured *measured);

#endif
