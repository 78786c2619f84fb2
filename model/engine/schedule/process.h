/* The test runner's cases, and their processes. */
#ifndef A5DES_ENGINE_SCHEDULE_PROCESS_H
#define A5DES_ENGINE_SCHEDULE_PROCESS_H

#include "engine/base/agenda.h"
#include "engine/engine.h"

struct process {
    uint32_t index;
    const struct process_spec *spec;
    struct process_info info;
    struct test_case *test_case;
    struct thread *threads, *main_thread;
    uint32_t live_threads, threads_started;
    struct host *devices;
    struct alarm start_alarm, kill_alarm;
    bool ended;
    bool is_child; /* the runner has not launched it, and does not see how it ends */
    struct process *forked_by;
    struct process *replacement; /* by exec, or NULL */
    const char *lineage;         /* a child's name, without that of its program */
    uint32_t children_made;

    /* What the parts above keep for it; NULL until they need to. */
    struct address_space *address_space;
    struct caches *caches;
    struct expired_waits *expired_waits;
};

struct test_case {
    uint32_t index, first_process;
    uint32_t live_processes; /* that the runner has launched */
    uint32_t live_threads;
    struct case_info *info;
    /* Threads, starts and kills that need nobody's help to happen. At 0 the case has hung. */
    uint32_t progress_sources;
    struct clock_room *clock_room;
    struct pause *pauses;
    struct alarm time_limit;
};

#endif
