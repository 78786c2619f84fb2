/* Writes the records of records.h, if the process was asked for them. Nothing here is a step. */
#ifndef A5DES_HOST_RECORDER_H
#define A5DES_HOST_RECORDER_H

#include "core/launch.h"
#include "host/oracle/oracle.h"
#include "host/records.h"

void recorder_round(const struct rt_config *config, uint32_t round);
void recorder_kernel(int32_t id, const char *name);
void recorder_begin_submit(void);
void recorder_task(const struct oracle_request *request, const struct rt_task *task);
void recorder_subtask(enum record_kind kind, const struct oracle_subtask *subtask, uint32_t token);
void recorder_completed(uint64_t task, bool skipped);

#endif
