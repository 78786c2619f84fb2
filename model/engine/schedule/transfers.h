/* Transfers between hosts. In a physical run they slow each other where they share a link. */
#ifndef A5DES_ENGINE_SCHEDULE_TRANSFERS_H
#define A5DES_ENGINE_SCHEDULE_TRANSFERS_H

#include "engine/schedule/thread.h"

void transfers_reset(void);
/* Suspends the running thread until the bytes have arrived. No signal ends that. */
void transfer_wait(struct thread *thread, uint32_t to_host, uint64_t bytes);
void transfer_cancel(struct thread *thread); /* if it has one */

#endif
