#include "engine/platform.h"

#define MICROSECOND INT64_C(1000)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)
#define HOUR (3600 * SECOND)

static const char *const memory_models[] = {"default", "sc", "tso", "weak", NULL};

/* The defaults describe x86-64 Linux with a 250 Hz tick. The time slice, and the costs of a yield
 * and of starting and ending, are fitted to runs of scenarios/programs/handshake.c. */
const struct property_info host_properties[HOST_PROPERTY_COUNT] = {
    [HOST_ORDER] = {"order", PROPERTY_COUNT, 0, 0, INT32_MAX, NULL,
                    "rank among the hosts, by default the place in the file; processes start on "
                    "the first"},
    [HOST_DEDICATED] = {"dedicated", PROPERTY_SWITCH, 0, 0, 1, NULL,
                        "a device: each process gets its own set of these cores"},
    [HOST_MEMORY_MODEL] = {"memory-model", PROPERTY_KEYWORD, MEMORY_TSO, MEMORY_SC, MEMORY_WEAK,
                           memory_models, "the weakest among the hosts is the run's default"},
    [HOST_PRIVATE_CACHES] = {"private-caches", PROPERTY_SWITCH, 0, 0, 1, NULL,
                             "threads that attach a cache get an incoherent write-back one"},
    [HOST_STEP_CYCLES] = {"step-cycles", PROPERTY_COUNT, 8, 1, 1000000, NULL,
                          "cycles, at the host's speed, for a step and the code around it"},
    [HOST_MEMORY_LATENCY] = {"memory-latency", PROPERTY_DURATION, 80, 1, MILLISECOND, NULL,
                             "time for a store to reach another CPU"},
    [HOST_JITTER] = {"jitter", PROPERTY_RATIO, 200, 0, 1000, NULL,
                     "seeded spread, either way, of the kernel's costs and latencies"},
    [HOST_TIME_SLICE] = {"time-slice", PROPERTY_DURATION, 4 * MILLISECOND, MICROSECOND, 10 * SECOND,
                         NULL, "how long a thread keeps a CPU that others want"},
    [HOST_YIELD_COST] = {"yield-cost", PROPERTY_DURATION, 3 * MICROSECOND, 1, SECOND, NULL,
                         "CPU time for a yield that passes the CPU on"},
    [HOST_CALL_COST] = {"call-cost", PROPERTY_DURATION, 30, 0, SECOND, NULL,
                        "CPU time for a library call such as a lock or a clock read"},
    [HOST_WAKE_LATENCY] = {"wake-latency", PROPERTY_DURATION, 30 * MICROSECOND, 0, SECOND, NULL,
                           "time from a wake-up or a thread's creation to its run queue"},
    [HOST_WAKE_PREEMPTION] = {"wake-preemption", PROPERTY_RATIO, 500, 0, 1000, NULL,
                              "share of wake-ups that take a busy CPU at once, not at the end "
                              "of its slice"},
    [HOST_THREAD_START_COST] = {"thread-start-cost", PROPERTY_DURATION, 20 * MICROSECOND, 0, SECOND,
                                NULL, "CPU time to create a thread"},
    [HOST_THREAD_END_COST] = {"thread-end-cost", PROPERTY_DURATION, 25 * MICROSECOND, 0, SECOND,
                              NULL, "CPU time to clear up after a thread"},
    [HOST_PROCESS_END_COST] = {"process-end-cost", PROPERTY_DURATION, 300 * MICROSECOND, 0, SECOND,
                               NULL, "CPU time to clear up after a process that exits"},
    [HOST_PROCESS_START_SPREAD] = {"process-start-spread", PROPERTY_DURATION, MILLISECOND, 0, HOUR,
                                   NULL, "processes started together begin within this span"},
    [HOST_QUOTA] = {"quota", PROPERTY_DURATION, 0, 0, HOUR, NULL,
                    "CPU time that all threads together get in each period; 0 for no limit"},
    [HOST_QUOTA_PERIOD] = {"quota-period", PROPERTY_DURATION, 100 * MILLISECOND, MILLISECOND,
                           10 * SECOND, NULL, "the quota's period"},
    [HOST_TIMER_SLACK] = {"timer-slack", PROPERTY_DURATION, 50 * MICROSECOND, 0, SECOND, NULL,
                          "a sleep or a timed wait ends up to this much late"},
    [HOST_SLEEP_STRETCH_MIN] = {"sleep-stretch-min", PROPERTY_RATIO, 1000, 1000, 1000000, NULL,
                                "least factor by which a sleep is stretched"},
    [HOST_SLEEP_STRETCH_MAX] = {"sleep-stretch-max", PROPERTY_RATIO, 1000, 1000, 1000000, NULL,
                                "greatest factor by which a sleep is stretched"},
    [HOST_DEMOTE_AFTER] = {"demote-after", PROPERTY_DURATION, 0, 0, HOUR, NULL,
                           "CPU time without a sleep after which a thread's priority drops; 0 "
                           "for never"},
    [HOST_DEMOTED_SHARE] = {"demoted-share", PROPERTY_RATIO, 250, 1, 1000, NULL,
                            "a demoted thread's part of a time slice; every wake-up preempts it"},
    [HOST_STEAL_INTERVAL] = {"steal-interval", PROPERTY_DURATION, 0, 0, 1000 * HOUR, NULL,
                             "mean time between thefts of one virtual CPU; 0 for none"},
    [HOST_STEAL_MIN] = {"steal-min", PROPERTY_DURATION, MILLISECOND, 1, HOUR, NULL,
                        "shortest theft"},
    [HOST_STEAL_MAX] = {"steal-max", PROPERTY_DURATION, 10 * MILLISECOND, 1, HOUR, NULL,
                        "longest theft"},
};
