#include "engine/schedule/timed/quota.h"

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

int64_t quota_service_at(const struct host *host, int64_t time_ns)
{
    struct outlook outlook = outlook_of(host);
    if (time_ns < outlook.first_end_ns)
        return host->anchor_service + time_min(time_ns - host->anchor_ns, outlook.first_service);
    int64_t later_ns = time_ns - outlook.first_end_ns;
    return host->anchor_service + outlook.first_service +
           later_ns / outlook.period_ns * outlook.period_service +
           time_min(later_ns % outlook.period_ns, outlook.period_service);
}

int64_t quota_time_of(const struct host *host, int64_t service)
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

int64_t quota_next_stop(const struct host *host, int64_t time_ns)
{
    if (!host->quota_ns)
        return TIME_NEVER;
    struct outlook outlook = outlook_of(host);
    if (time_ns < outlook.first_end_ns)
        return host->anchor_ns + outlook.first_service;
    return time_ns - (time_ns - outlook.first_end_ns) % outlook.period_ns + outlook.period_service;
}

void quota_close_books(struct host *host)
{
    if (machine.now <= host->anchor_ns)
        return;
    struct outlook outlook = outlook_of(host);
    int64_t service = quota_service_at(host, machine.now);
    if (machine.now < outlook.first_end_ns) {
        host->quota_used_ns += (service - host->anchor_service) * host->busy_cpus;
    } else {
        int64_t into_period_ns = (machine.now - outlook.first_end_ns) % outlook.period_ns;
        host->quota_used_ns = time_min(into_period_ns, outlook.period_service) * host->busy_cpus;
    }
    host->anchor_ns = machine.now;
    host->anchor_service = service;
}
