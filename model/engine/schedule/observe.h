/* Tells the observer. Nothing here may change the run. */
#ifndef A5DES_ENGINE_SCHEDULE_OBSERVE_H
#define A5DES_ENGINE_SCHEDULE_OBSERVE_H

#include "engine/base/compiler.h"
#include "engine/schedule/machine.h"

/* What a read saw. */
struct source {
    uint32_t thread; /* NO_THREAD for memory as it began */
    uint32_t epoch;
    uint32_t site; /* of the write: see struct access */
    bool stale;
};

void observe_reset(void);
void observe_access(const struct thread *thread, uint64_t value, const struct source *source);
/* A write whose value the guest has yet to put there; observe_flush tells it. */
void observe_write_later(const struct thread *thread);
void observe_flush(void);
void observe_forget_value(void); /* that write has faulted: tells it with no value */
void observe_refused_step(const struct thread *thread);
void observe_state(const struct thread *thread);
void observe_wake(const struct thread *waiter, uintptr_t address);
struct cpu;
void observe_run_queue(const struct cpu *cpu);
/* Fills in the time and the running thread. */
void observe_event(struct trace_event event);

static inline void observe_step(const struct thread *thread, uint64_t value, uint32_t other,
                                uint32_t other_epoch)
{
    if (unlikely(machine.observer))
        observe_access(thread, value, &(struct source){.thread = other, .epoch = other_epoch});
}

#endif
