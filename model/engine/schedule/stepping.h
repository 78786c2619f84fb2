/* The phases of a step: the thread announces it, offers the others their chance, and commits it.
 * The effect follows the commit at once. */
#ifndef A5DES_ENGINE_SCHEDULE_STEPPING_H
#define A5DES_ENGINE_SCHEDULE_STEPPING_H

#include "engine/schedule/dispatch.h"
#include "engine/schedule/pause.h"

/* A stack that no other thread has touched this long after its thread's latest spawn counts as
 * private, until one does. Plain and volatile accesses to it then take time but are no steps. */
enum { STEPPED_STACK_ACCESSES = 256 };

void step_finish_access(void);
void step_alarm(void);
void step_visit_stack(uintptr_t address); /* another thread's */
void step_offer_slowly(struct thread *thread, int64_t cost_ns);
int64_t step_kernel_cost(const struct host *host, enum host_property cost);

/* Blocks within a step; notes a wait that its deadline ends. Gives whether it was woken. */
bool step_wait(struct thread *thread, const struct suspension *how);
/* The running thread's step ends another's wait. */
void step_wake(struct thread *waiter, uintptr_t address);

static inline uintptr_t step_note_depth(struct thread *thread)
{
    uintptr_t sp = thread->crossing.guest_sp;
    if (unlikely(sp < thread->stack_low))
        thread->stack_low = sp;
    return sp;
}

static inline struct thread *step_announce(enum step_kind kind, uintptr_t address, size_t size,
                                           enum step_order order)
{
    struct thread *thread = machine.current;
    if (unlikely(machine.access_pending))
        step_finish_access();
    uintptr_t sp = step_note_depth(thread);
    if (address - STACKS_BEGIN < ENGINE_GUEST_SPACE_BEGIN - STACKS_BEGIN &&
        !is_on_own_stack(thread, address))
        step_visit_stack(address);
    thread->unstepped_accesses = 0;
    thread->step.kind = kind;
    thread->step.pc = *(const uintptr_t *)sp;
    thread->step.address = address;
    thread->step.size = size > UINT32_MAX ? UINT32_MAX : (uint32_t)size;
    thread->step.order = order;
    if (unlikely(machine.pause_count))
        pauses_before_step(thread);
    return thread;
}

static inline int64_t step_call_cost(const struct thread *thread)
{
    return thread->step_ns + thread->host->property[HOST_CALL_COST];
}

static inline void step_offer(struct thread *thread, int64_t cost_ns)
{
    if (likely(machine.now + cost_ns < machine.horizon && machine.plainly_timed &&
               !thread->spin.running_ahead))
        machine.now += cost_ns;
    else
        step_offer_slowly(thread, cost_ns);
}

/* Time passes in an unphysical run only so that a thread which never waits cannot hold up a timer
 * for ever: by a nanosecond a step, and faster once nobody has waited for a long while. */
static inline void step_tick(void)
{
    enum { SLOW_STEPS = 1 << 22, FAST_TICK_NS = 100 };
    machine.now += machine.steps - machine.steps_at_jump < SLOW_STEPS ? 1 : FAST_TICK_NS;
}

/* In place of the offer, for a step whose order among others cannot matter. */
static inline void step_pass(struct thread *thread, int64_t cost_ns)
{
    if (thread->spin.running_ahead)
        spin_run_ahead(thread, cost_ns);
    else if (machine.physical)
        machine.now += cost_ns;
    else
        step_tick();
}

/* `identity` stands for the step's object in the digest, and must not be an address. */
static inline void step_count(struct thread *thread, uint32_t identity)
{
    if (unlikely(++machine.steps >= machine.step_alarm))
        step_alarm();
    uint64_t what = (uint64_t)identity << 32 | thread->step.thread << 8 | thread->step.kind;
    machine.digest = hash_mix(machine.digest, what + (uint64_t)machine.now * 0x10001);
    thread->step.ordinal++;
    if (unlikely(machine.pause_count))
        pauses_after_step(thread);
}

static inline void step_commit(struct thread *thread, uint32_t identity)
{
    if (machine.strategy.taken)
        machine.strategy.taken(machine.strategy.self, &thread->step);
    step_count(thread, identity);
}

#endif
