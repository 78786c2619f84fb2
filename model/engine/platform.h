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

struct platform_host {
    const char *name;
    const char *role; /* or NULL */
    uint32_t cores;
    int64_t cycles_per_second;
    int64_t property[HOST_PROPERTY_COUNT];
};

/* Hosts are sorted by HOST_ORDER, then by name. Processes start on the first. */
struct platform {
    const struct platform_host *hosts;
    uint32_t host_count;
};

#endif
