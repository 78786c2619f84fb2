/* Who runs next, and what time that takes. A physical run has the timed scheduler, where CPUs and
 * their run queues decide. Any other has the picked one, where the strategy does. */
#ifndef A5DES_ENGINE_SCHEDULE_SCHEDULER_H
#define A5DES_ENGINE_SCHEDULE_SCHEDULER_H

#include "engine/schedule/host.h"
#include "engine/schedule/thread.h"

enum { UNPHYSICAL_STEP_NS = 1 };

/* What becomes of a computation. */
enum work_plan {
    WORK_TAKES_NO_TIME,
    WORK_IS_DONE, /* the clock has moved on, and nothing else was due meanwhile */
    WORK_SUSPENDS,
};

struct scheduler {
    void (*begin_run)(void);
    void (*add_host)(struct host *host); /* may be NULL */
    /* The running thread stops running. May be NULL. */
    void (*leave)(void);
    /* Lets time pass until some thread can run. `from` is NULL for the first. */
    struct thread *(*next)(const struct thread *from);

    /* The running thread pays for a step; at an offer, others may run first. */
    void (*offer)(struct thread *thread, int64_t cost_ns);
    void (*pass)(int64_t cost_ns);
    enum work_plan (*plan_work)(int64_t duration_ns);

    /* Gives the time of the thread's alarm. */
    int64_t (*suspend)(struct thread *thread, const struct suspension *how);
    void (*resume)(struct thread *thread); /* by another thread */
    void (*ring)(struct thread *thread);   /* by its alarm */
    void (*remove)(struct thread *thread);
    /* The suspended thread now waits for nothing but that time, or until then. May be NULL. */
    void (*set_timer)(struct thread *thread, int64_t time_ns);

    /* The seeded lengths of a cost, of a sleep, and of a timer's lateness. */
    int64_t (*cost_ns)(const struct host *host, enum host_property cost);
    int64_t (*sleep_ns)(const struct host *host, int64_t duration_ns);
    int64_t (*lateness_ns)(const struct host *host);
    /* How long a store may stay hidden from the threads of a host with these properties. */
    int64_t (*store_delay_ns)(const int64_t *property);
    int64_t (*cpu_time_ns)(const struct thread *thread);
    uint64_t (*choose_waiter)(uint32_t count);

    /* Every step takes its cost and can be preempted, whether or not its order matters. */
    bool times_every_step;
    /* A thread that could only block is not run to find that out, which would waste a choice. */
    bool skips_futile_turns;
    /* An offer short of the horizon only moves the clock, so that callers may skip it. */
    bool runs_freely;
};

struct scheduler timed_scheduler(const struct strategy *strategy);
struct scheduler picked_scheduler(void);

#endif
