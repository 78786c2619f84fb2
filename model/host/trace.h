/* Passes what the core and the workload report on to the oracle, the records and the timeline.
 * trace.c has the port's trace calls for the sim and threads ports alike. */
#ifndef A5DES_HOST_TRACE_H
#define A5DES_HOST_TRACE_H

#include "core/launch.h"

void trace_begin_round(const struct rt_config *config, uint32_t round);

#endif
