/* What every part of the engine needs of a run: its settings, its clock and its threads. Each part
 * keeps the rest of its state to itself, and clears it in a reset function that run.c calls. */
#ifndef A5DES_ENGINE_SCHEDULE_MACHINE_H
#define A5DES_ENGINE_SCHEDULE_MACHINE_H

#include "engine/base/arena.h"
#include "engine/schedule/scheduler.h"

#include <assert.h>

enum { STATUS_TIMED_OUT = 124 };

struct machine {
    struct thread *current; /* NULL between threads, where a crash would be our own */
    int64_t now;
    int64_t latest_ns; /* that any thread has reached */
    uint64_t steps, digest;
    /* The last hook left work for after the guest's access: restore a stale value, or report a
     * write. */
    bool access_pending;
    VECTOR(struct thread *) threads;

    /* These stay as they are throughout the run. */
    const struct run_spec *spec;
    struct scheduler scheduler;
    struct strategy strategy;
    const struct observer *observer;
    bool is_exact;
    enum memory_model memory;
    uint32_t pause_count;
    enum volatile_mode volatiles;
    bool races; /* every data race ends the run */
    bool keeps_stacks, tells_sources, skips_actors, has_quiet_accesses;
};

extern struct machine machine;

/* The step limit keeps step numbers within 32 bits, so they serve as epochs. */
static inline uint32_t machine_epoch(void)
{
    return (uint32_t)machine.steps;
}

static inline struct thread *machine_thread(uint32_t id)
{
    assert(id < machine.threads.count);
    return machine.threads.items[id];
}

#endif
