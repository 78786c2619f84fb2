/* A container's CPU quota. Once its busy CPUs have used the period's budget, all of them stand
 * still until the period ends. CPUs count in service time, which stands still with them, so any
 * number of periods passes in one calculation. With no quota, service time is plain time. */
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

static inline int64_t service_now(const struct host *host)
{
    return host->quota_ns ? quota_service_at(host, machine.now) : machine.now;
}

#endif
