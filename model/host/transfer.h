/* The device's DMA engine, as a thread of the host. It delivers the outputs of tasks that complete
 * asynchronously, and then makes their conditions true. */
#ifndef A5DES_HOST_TRANSFER_H
#define A5DES_HOST_TRANSFER_H

#include "host/oracle/oracle.h"

/* A task's word is either a counter, which stays one short of this until the outputs have arrived,
 * or an event, which then becomes 1. */
enum { TRANSFER_COUNT = 3 };
bool transfer_is_counted(const struct oracle_task *task);

void transfer_engine_start(void);
void transfer_engine_stop(void);
void transfer_begin(struct oracle_task *task, int64_t duration_ns);

#endif
