#include "engine/schedule/timed/quota.h"

#include "engine/base/profile.h"
#include "engine/base/time_math.h"

/* The future as long as the number of busy CPUs stays as it is. */
struct outlook {
    int64_t period_ns;
    int64_t first_end_ns;  /* of the anchor's period */
    int64_t first_service; /* left in it */
    int64_t period_service;
};

static struct outlook outlook_of(const struct host *host)
{
    int64_t period_ns = host->property[HOST_QUOTA_PERIOD];
    int64_t left_ns = period_ns - (host->anchor_ns + host->period_phase_ns) % period_ns;
    struct outlook outlook = {period_ns, host->anchor_ns + left_ns, left_ns, period_ns};
    if (host->busy_cpus) {
        int64_t budget_ns = time_max(0, host->quota_ns - host->quota_used_ns);
        outlook.first_service = time_min(left_ns, budget_ns / host->busy_cpus);
        outlook.period_service = time_max(1, time_min(period_ns, host->quota_ns / host->busy_cpus));
    }
    return outlook;
}

static int64_t service_at(const struct host *host, int64_t time_ns)
{
    if (!host->quota_ns)
        return time_ns;
    struct outlook outlook = outlook_of(host);
    if (time_ns < outlook.first_end_ns)
        return host->anchor_service + time_min(time_ns - host->anchor_ns, outlook.first_service);
    int64_t later_ns = time_ns - outlook.first_end_ns;
    return host->anchor_service + outlook.first_service +
           later_ns / outlook.period_ns * outlook.period_service +
           time_min(later_ns % outlook.period_ns, outlook.period_service);
}

static int64_t time_of(const struct host *host, int64_t service)
{
    if (!host->quota_ns || service == TIME_NEVER)
        return service;
    struct outlook outlook = outlook_of(host);
    int64_t wanted = time_max(0, service - host->anchor_service);
    if (wanted < outlook.first_service)
        return host->anchor_ns + wanted;
    wanted -= outlook.first_service;
    return time_add(time_multiply(wanted / outlook.period_service, outlook.period_ns),
                    outlook.first_end_ns + wanted % outlook.period_service);
}

static int64_t next_stop(const struct host *host, int64_t time_ns)
{
    if (!host->quota_ns)
        return TIME_NEVER;
    struct outlook outlook = outlook_of(host);
    if (time_ns < outlook.first_end_ns)
        return host->anchor_ns + outlook.first_service;
    return time_ns - (time_ns - outlook.first_end_ns) % outlook.period_ns + outlook.period_service;
}

/* --- The same, under the profile --- */

static int64_t running_at(const struct host *host, int64_t time_ns)
{
    return host->profile ? profile_running_at(host->profile, time_ns) : time_ns;
}

static int64_t when_it_has_run(const struct host *host, int64_t running_ns)
{
    return host->profile && running_ns != TIME_NEVER ? profile_time_of(host->profile, running_ns)
                                                     : running_ns;
}

int64_t quota_service_at(const struct host *host, int64_t time_ns)
{
    return service_at(host, running_at(host, time_ns));
}

int64_t quota_time_of(const struct host *host, int64_t service)
{
    return when_it_has_run(host, time_of(host, service));
}

int64_t quota_next_stop(const struct host *host, int64_t time_ns)
{
    int64_t stop_ns = when_it_has_run(host, next_stop(host, running_at(host, time_ns)));
    return host->profile ? time_min(stop_ns, profile_next_stop(host->profile, time_ns)) : stop_ns;
}

void quota_close_books(struct host *host)
{
    int64_t now_ns = running_at(host, machine.now);
    if (now_ns <= host->anchor_ns)
        return;
    struct outlook outlook = outlook_of(host);
    int64_t service = service_at(host, now_ns);
    if (now_ns < outlook.first_end_ns) {
        host->quota_used_ns += (service - host->anchor_service) * host->busy_cpus;
    } else {
        int64_t into_period_ns = (now_ns - outlook.first_end_ns) % outlook.period_ns;
        host->quota_used_ns = time_min(into_period_ns, outlook.period_service) * host->busy_cpus;
    }
    host->anchor_ns = now_ns;
    host->anchor_service = service;
}
