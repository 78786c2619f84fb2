/* The device's DMA engine, as a thread of the host. It delivers the outputs of tasks that complete
 * asynchronously, and then makes their conditions true. */
#ifndef A5DES_HOST_TRANSFER_H
#define A5DES_HOST_TRANSFER_H

#include "host/oracle/oracle.h"

/* The value of a task's transfer counter once its outputs have arrived. */
enum { TRANSFER_DONE = 1 };

void transfer_engine_start(void);
void transfer_engine_stop(void);
void transfer_begin(struct oracle_task *task, int64_t duration_ns);

#endif
