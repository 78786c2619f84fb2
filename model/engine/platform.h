/* A platform as the engine uses it, read through SimGrid's API.
 * In a normalised platform file, each of our host properties except text is a decimal integer:
 * nanoseconds, thousandths, a count, 0 or 1, or the index of a keyword. */
#ifndef A5DES_ENGINE_PLATFORM_H
#define A5DES_ENGINE_PLATFORM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum memory_model { MEMORY_DEFAULT, MEMORY_SC, MEMORY_TSO, MEMORY_WEAK };

enum host_property {
    HOST_ORDER,
    HOST_DEDICATED,
    HOST_MEMORY_MODEL,
    HOST_PRIVATE_CACHES,
    HOST_STEP_CYCLES,
    HOST_MEMORY_LATENCY,
    HOST_JITTER,
    HOST_TIME_SLICE,
    HOST_YIELD_COST,
    HOST_CALL_COST,
    HOST_WAKE_LATENCY,
    HOST_WAKE_PREEMPTION,
    HOST_THREAD_START_COST,
    HOST_THREAD_END_COST,
    HOST_PROCESS_END_COST,
    HOST_PROCESS_START_SPREAD,
    HOST_QUOTA,
    HOST_QUOTA_PERIOD,
    HOST_TIMER_SLACK,
    HOST_SLEEP_STRETCH_MIN,
    HOST_SLEEP_STRETCH_MAX,
    HOST_DEMOTE_AFTER,
    HOST_DEMOTED_SHARE,
    HOST_STEAL_INTERVAL,
    HOST_STEAL_MIN,
    HOST_STEAL_MAX,
    HOST_PROPERTY_COUNT,
};

enum property_type {
    PROPERTY_DURATION,
    PROPERTY_RATIO,
    PROPERTY_COUNT,
    PROPERTY_SWITCH,
    PROPERTY_KEYWORD,
};

struct property_info {
    const char *name;
    enum property_type type;
    int64_t fallback, min, max;
    const char *const *keywords; /* ends with NULL */
    const char *meaning;
};

extern const struct property_info host_properties[HOST_PROPERTY_COUNT];

/* Text: a second name for the host, by which guests and scenarios place threads on it. */
#define HOST_ROLE_PROPERTY "role"
/* Durations that only guests read, through a5des_platform_ns. */
#define HOST_GUEST_PROPERTY_PREFIX "guest."

/* What speed_file and state_file together leave of a host's time. As a property: `count`,
 * `first_repeated` and `period_ns`, and then `begin_ns` and `share` of each stretch. */
#define HOST_PROFILE_PROPERTY "profile"
enum { PROFILE_WHOLE_SHARE = 10000 };

struct profile_stretch {
    int64_t begin_ns; /* the first one's is 0 */
    int64_t share;    /* of the time in which the CPUs run, up to PROFILE_WHOLE_SHARE */
    int64_t running_before_ns;
};

struct host_profile {
    const struct profile_stretch *stretches;
    uint32_t count; /* 0 for a host that always runs */
    uint32_t first_repeated;
    int64_t period_ns; /* 0 if the last stretch lasts for ever */
};

struct platform_host {
    const char *name;
    const char *role; /* or NULL */
    uint32_t cores;
    int64_t cycles_per_second;
    int64_t property[HOST_PROPERTY_COUNT];
    struct host_profile profile;
};

/* Hosts are sorted by HOST_ORDER, then by name. Processes start on the first. */
struct platform {
    const struct platform_host *hosts;
    uint32_t host_count;
};

#endif
