/* When a host with a profile runs. Its CPUs keep their clock rate, and together run for their share
 * of every 10 µs, as under a hypervisor. So every cost and every computation is slowed alike. */
#ifndef A5DES_ENGINE_BASE_PROFILE_H
#define A5DES_ENGINE_BASE_PROFILE_H

#include "engine/platform.h"

/* A share is then a number of nanoseconds. */
enum { PROFILE_TICK_NS = PROFILE_WHOLE_SHARE };

void profile_add_up(struct profile_stretch *stretches, uint32_t count); /* sets running_before_ns */

/* For how long the host has run by then. */
int64_t profile_running_at(const struct host_profile *profile, int64_t time_ns);
/* The first moment at which it has run for so long, and runs on; or TIME_NEVER. */
int64_t profile_time_of(const struct host_profile *profile, int64_t running_ns);
/* For a moment at which it runs: when it may stop. */
int64_t profile_next_stop(const struct host_profile *profile, int64_t time_ns);

#endif
