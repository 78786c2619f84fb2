/* The phases of a step: the thread announces it, offers the others their chance, and commits it.
 * The effect follows the commit at once. */
#ifndef A5DES_ENGINE_STEPS_STEPPING_H
#define A5DES_ENGINE_STEPS_STEPPING_H

#include "engine/base/hash.h"
#include "engine/steps/quiet.h"
#include "engine/steps/tracking.h"
#include "engine/wait/pause.h"
#include "engine/wait/spin.h"

/* A stack that no other thread has touched this long after its thread's latest spawn counts as
 * private, until one does. Plain and volatile accesses to it then take time but are no steps. */
enum { STEPPED_STACK_ACCESSES = 256 };

/* What steps keep for a thread from one to the next. */
struct thread_steps {
    uint32_t stack_accesses, unstepped_accesses; /* see access_is_private */
    bool stack_visited;                          /* or it is never to count as private */
    bool has_had_visitor;        /* another thread has come to a step on its stack */
    struct stamp stack_released; /* by its latest ordered write to its stack that was no step */
    bool step_was_offered;       /* false for a plain access of which the strategy is not told */
    /* The plain write of the previous step, which an aggregate's copy makes only after the next. */
    const uint64_t *written_word;
    uint64_t written_word_before, written_ordinal;

    uint64_t calls;             /* counted only for a tracker */
    uint32_t spurious_failures; /* in a row */
    const struct lock_request *lock_request;
    uint32_t waker, woken_at;
    bool was_roused;                              /* an interrupt ended its latest suspension */
    int64_t last_in_time_ns, expired_deadline_ns; /* of its tests of deadlines */
};

extern uint64_t step_alarm_at; /* the step that reaches the limit or the debugger's stop */

void time_reset(void);
void step_finish_access(void);
void step_alarm(void);
bool step_must_stop(void); /* see engine_stop_when */
#define STOPPED_MESSAGE "the time budget ran out before the run ended"
void step_visit_stack(uintptr_t address); /* another thread's */

/* Chooses whether a call that may fail or return for no reason does so this time. */
bool step_fails_spuriously(struct thread *thread);

enum wait_end { WAIT_WOKEN, WAIT_TIMED_OUT, WAIT_INTERRUPTED };

/* Suspends the thread within a step, unless it has been interrupted. */
enum wait_end step_suspend(struct thread *thread, struct suspension how);
/* The same for a wait, which is noted if its deadline ends it. */
enum wait_end step_wait(struct thread *thread, const struct suspension *how);
/* Due after WAIT_INTERRUPTED. Runs guest code, and gives whether the wait is to end. */
bool step_interrupt_wait(struct thread *thread);
void step_interrupt_call(void *unused); /* for gate_on_attention */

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
    thread->steps->unstepped_accesses = 0;
    if (!step_is_computing(kind) && !quiet_counts_as_plain(thread, kind, order))
        quiet_end_work(thread);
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
    if (unlikely(thread->spin->running_ahead))
        spin_run_ahead(thread, cost_ns);
    else if (machine.scheduler.runs_freely && machine.now + cost_ns < horizon.time_ns)
        machine.now += cost_ns;
    else
        machine.scheduler.offer(thread, cost_ns);
}

/* In place of the offer, for a step whose order among others cannot matter. */
static inline void step_pass(struct thread *thread, int64_t cost_ns)
{
    if (thread->spin->running_ahead)
        spin_run_ahead(thread, cost_ns);
    else
        machine.scheduler.pass(cost_ns);
}

static inline int64_t plain_step_ns(int64_t cost_ns)
{
    return machine.scheduler.times_every_step ? cost_ns : UNPHYSICAL_STEP_NS;
}

/* The same for a plain access, whether or not it is a step. */
static inline void step_pass_plainly(struct thread *thread, int64_t cost_ns)
{
    if (thread->spin->running_ahead)
        spin_run_ahead(thread, cost_ns);
    else
        machine.now += plain_step_ns(cost_ns);
}

/* `identity` stands for the step's object in the digest, and must not be an address. */
static inline void step_count(struct thread *thread, uint32_t identity)
{
    if (unlikely(++machine.steps >= step_alarm_at))
        step_alarm();
    uint64_t what = (uint64_t)identity << 32 | thread->step.thread << 8 | thread->step.kind;
    machine.digest = hash_mix(machine.digest, what + (uint64_t)machine.now * 0x10001);
    thread->step.ordinal++;
    if (unlikely(machine.pause_count))
        pauses_after_step(thread);
    if (unlikely(machine.strategy.tracker))
        tracking_note_step(thread);
}

static inline void step_commit(struct thread *thread, uint32_t identity)
{
    if (machine.strategy.taken)
        machine.strategy.taken(machine.strategy.self, &thread->step);
    step_count(thread, identity);
}

#endif
