#include "engine/schedule/stepping.h"

#include "engine/memory/store_history.h"
#include "engine/run/diagnosis.h"
#include "engine/run/observe.h"
#include "engine/run/verdict.h"
#include "engine/schedule/choice.h"
#include "engine/schedule/stack.h"
#include "engine/schedule/thread.h"

#include <inttypes.h>

void step_finish_access(void)
{
    machine.access_pending = false;
    stale_take_back();
    observe_flush();
}

static uint64_t steps_max(void)
{
    uint64_t wanted = machine.spec->steps_max ? machine.spec->steps_max : ENGINE_STEPS_DEFAULT_MAX;
    return wanted < UINT32_MAX ? wanted : UINT32_MAX - 1;
}

void step_alarm(void)
{
    uint64_t limit = steps_max(), stop = machine.spec->break_at_step;
    if (machine.steps > limit) {
        machine.steps = limit;
        engine_fail(VERDICT_LIMIT, STATUS_TIMED_OUT, "more than %" PRIu64 " steps", limit);
    }
    if (stop && machine.steps == stop)
        engine_debug_break();
    machine.step_alarm = stop > machine.steps && stop <= limit ? stop : limit + 1;
}

void step_visit_stack(uintptr_t address)
{
    struct thread *owner = stack_owner(address);
    if (!owner || owner->stack_visited)
        return;
    owner->stack_visited = true;
    /* It may poll its stack without our knowing. */
    if (owner->stack_accesses >= STEPPED_STACK_ACCESSES)
        spin_wake(owner, address);
}

static void hold_if_asked(struct thread *thread)
{
    int64_t hold_ns = machine.strategy.hold(machine.strategy.self, &thread->step, machine.now);
    if (hold_ns > 0)
        thread_suspend(thread, &(struct suspension){.state = THREAD_STARVED,
                                                    .deadline_ns = time_add(machine.now, hold_ns),
                                                    .awaited = NO_THREAD});
}

void step_offer_slowly(struct thread *thread, int64_t cost_ns)
{
    if (thread->spin.running_ahead) {
        spin_run_ahead(thread, cost_ns);
    } else if (!machine.physical) {
        step_tick();
        dispatch_offer(thread);
    } else {
        machine.now += cost_ns;
        if (machine.strategy.hold)
            hold_if_asked(thread);
        if (machine.now >= machine.horizon)
            dispatch_preempt(thread);
    }
}

int64_t step_kernel_cost(const struct host *host, enum host_property cost)
{
    return machine.physical ? choose_around(host->property[cost], host) : 0;
}

bool step_wait(struct thread *thread, const struct suspension *how)
{
    spin_progress(thread);
    struct suspension slack = *how;
    if (machine.physical && how->deadline_ns != TIME_NEVER)
        slack.deadline_ns =
            time_add(how->deadline_ns, choose_between(0, thread->host->property[HOST_TIMER_SLACK]));
    if (thread_suspend(thread, &slack))
        return true;
    diagnosis_note_expired_wait(thread, how->what, thread->suspended_ns);
    return false;
}

void step_wake(struct thread *waiter, uintptr_t address)
{
    if (machine.observer)
        observe_wake(waiter, address);
    thread_resume(waiter);
}

uint64_t engine_step_index(void)
{
    return machine.steps;
}

__attribute__((noinline, used)) void engine_debug_break(void)
{
    __asm__ volatile("" ::: "memory");
}
