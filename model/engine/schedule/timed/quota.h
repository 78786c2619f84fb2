/* When all of a host's CPUs stand still: by its profile, or because the busy ones have used the
 * budget of a quota's period. CPUs count in service time, which stands still with them, so any
 * number of periods passes in one calculation. With neither, service time is plain time. A quota's
 * periods count in the time that the profile leaves. */
#ifndef A5DES_ENGINE_SCHEDULE_TIMED_QUOTA_H
#define A5DES_ENGINE_SCHEDULE_TIMED_QUOTA_H

#include "engine/schedule/machine.h"

int64_t quota_service_at(const struct host *host, int64_t time_ns);
/* The first unthrottled moment with that much service. */
int64_t quota_time_of(const struct host *host, int64_t service);
/* When the stretch of service that holds `time_ns` may end. */
int64_t quota_next_stop(const struct host *host, int64_t time_ns);
/* Brings the books up to now. Due before the number of busy CPUs changes. */
void quota_close_books(struct host *host);

static inline bool host_can_stop(const struct host *host)
{
    return host->quota_ns || host->profile;
}

static inline int64_t service_now(const struct host *host)
{
    return host_can_stop(host) ? quota_service_at(host, machine.now) : machine.now;
}

#endif
