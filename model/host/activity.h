/* What an AICPU thread is doing, worked out from the calls that the core makes to its port. Each
 * stretch of work is charged the platform's cost and recorded. All calls are about the calling
 * thread, and none is a step. */
#ifndef A5DES_HOST_ACTIVITY_H
#define A5DES_HOST_ACTIVITY_H

#include "core/launch.h"

void activity_begin_round(const struct rt_config *config);
/* The first call of an AICPU thread; the last index is the orchestrator's. */
void activity_enter(uint32_t thread);

/* --- A scheduler --- */

void activity_dispatch(uint64_t task);
void activity_finish_subtask(void);
void activity_complete_task(uint64_t task, bool skipped);

/* --- The orchestrator --- */

void activity_note_phase(enum port_phase phase);
void activity_note_use(enum port_resource resource, uint32_t ring, uint64_t used);
void activity_take_slot(void);
void activity_end_submit(uint64_t task);
void activity_access_tensor(void);

/* --- In polling loops, where only the first turn may write anything --- */

void activity_poll(void);
void activity_spin(void);

/* How much of a resource the device has. */
uint64_t activity_capacity(enum port_resource resource, uint32_t ring);

#endif
