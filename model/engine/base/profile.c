#include "engine/base/profile.h"

#include "engine/base/time_math.h"

/* The host runs at the start of each tick. A stretch's last tick may be a short one. */
static int64_t running_in_tick(const struct profile_stretch *stretch, int64_t left_ns)
{
    return time_min(left_ns, PROFILE_TICK_NS) * stretch->share / PROFILE_WHOLE_SHARE;
}

static int64_t running_within(const struct profile_stretch *stretch, int64_t length_ns,
                              int64_t elapsed_ns)
{
    int64_t ticks = elapsed_ns / PROFILE_TICK_NS;
    return ticks * stretch->share +
           time_min(elapsed_ns % PROFILE_TICK_NS,
                    running_in_tick(stretch, length_ns - ticks * PROFILE_TICK_NS));
}

static int64_t running_after(const struct profile_stretch *stretch, int64_t length_ns)
{
    return stretch->running_before_ns + running_within(stretch, length_ns, length_ns);
}

void profile_add_up(struct profile_stretch *stretches, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++)
        stretches[i].running_before_ns =
            running_after(&stretches[i - 1], stretches[i].begin_ns - stretches[i - 1].begin_ns);
}

static const struct profile_stretch *first_repeated(const struct host_profile *profile)
{
    return &profile->stretches[profile->first_repeated];
}

static int64_t length_of(const struct host_profile *profile, const struct profile_stretch *stretch)
{
    if (stretch + 1 < profile->stretches + profile->count)
        return stretch[1].begin_ns - stretch->begin_ns;
    return profile->period_ns
               ? first_repeated(profile)->begin_ns + profile->period_ns - stretch->begin_ns
               : TIME_NEVER;
}

static int64_t running_in_period(const struct host_profile *profile)
{
    const struct profile_stretch *last = &profile->stretches[profile->count - 1];
    return running_after(last, length_of(profile, last)) -
           first_repeated(profile)->running_before_ns;
}

static int64_t periods_before(const struct host_profile *profile, int64_t time_ns)
{
    return profile->period_ns
               ? time_max(0, time_ns - first_repeated(profile)->begin_ns) / profile->period_ns
               : 0;
}

/* The last stretch that begins no later, by either measure. */
static const struct profile_stretch *find(const struct host_profile *profile, int64_t time_ns,
                                          int64_t running_ns)
{
    uint32_t low = 0;
    for (uint32_t high = profile->count; high - low > 1;) {
        uint32_t middle = (low + high) / 2;
        const struct profile_stretch *stretch = &profile->stretches[middle];
        if (stretch->begin_ns <= time_ns && stretch->running_before_ns <= running_ns)
            low = middle;
        else
            high = middle;
    }
    return &profile->stretches[low];
}

int64_t profile_running_at(const struct host_profile *profile, int64_t time_ns)
{
    int64_t periods = periods_before(profile, time_ns);
    time_ns -= periods * profile->period_ns;
    const struct profile_stretch *stretch = find(profile, time_ns, TIME_NEVER);
    return (periods ? periods * running_in_period(profile) : 0) + stretch->running_before_ns +
           running_within(stretch, length_of(profile, stretch), time_ns - stretch->begin_ns);
}

int64_t profile_time_of(const struct host_profile *profile, int64_t running_ns)
{
    int64_t periods = 0, repeated_ns = running_ns - first_repeated(profile)->running_before_ns;
    if (profile->period_ns && repeated_ns >= 0) {
        int64_t each_ns = running_in_period(profile);
        if (!each_ns)
            return TIME_NEVER;
        periods = repeated_ns / each_ns;
        running_ns -= periods * each_ns;
    }
    const struct profile_stretch *stretch = find(profile, TIME_NEVER, running_ns);
    if (!stretch->share)
        return TIME_NEVER;
    int64_t left_ns = running_ns - stretch->running_before_ns;
    int64_t within_ns = time_add(time_multiply(left_ns / stretch->share, PROFILE_TICK_NS),
                                 left_ns % stretch->share);
    return time_add(time_multiply(periods, profile->period_ns),
                    time_add(stretch->begin_ns, within_ns));
}

int64_t profile_next_stop(const struct host_profile *profile, int64_t time_ns)
{
    int64_t in_first_period_ns = time_ns - periods_before(profile, time_ns) * profile->period_ns;
    const struct profile_stretch *stretch = find(profile, in_first_period_ns, TIME_NEVER);
    int64_t elapsed_ns = in_first_period_ns - stretch->begin_ns;
    int64_t left_ns = length_of(profile, stretch) - elapsed_ns;
    if (stretch->share == PROFILE_WHOLE_SHARE)
        return time_add(time_ns, left_ns);
    int64_t into_tick_ns = elapsed_ns % PROFILE_TICK_NS;
    return time_ns - into_tick_ns + running_in_tick(stretch, left_ns + into_tick_ns);
}
