#include "engine/steps/stepping.h"

#include "engine/base/time_math.h"
#include "engine/memory/models/model.h"
#include "engine/schedule/choice.h"
#include "engine/schedule/stack.h"
#include "engine/wait/diagnosis.h"
#include "engine/wait/timed_waits.h"

#include <inttypes.h>

uint64_t step_alarm_at;
static bool (*stop_condition)(void);

void step_finish_access(void)
{
    machine.access_pending = false;
    model_finish_guest_access();
    observe_flush();
}

static uint64_t steps_max(void)
{
    uint64_t wanted = machine.spec->steps_max ? machine.spec->steps_max : ENGINE_STEPS_DEFAULT_MAX;
    return wanted < UINT32_MAX ? wanted : UINT32_MAX - 1;
}

void engine_stop_when(bool (*condition)(void))
{
    stop_condition = condition;
}

bool step_must_stop(void)
{
    return stop_condition && stop_condition();
}

void step_alarm(void)
{
    uint64_t limit = steps_max(), stop = machine.spec->break_at_step;
    if (machine.steps > limit) {
        machine.steps = limit;
        engine_reach_limit(LIMIT_STEPS, STATUS_TIMED_OUT, "more than %" PRIu64 " steps", limit);
    }
    if (step_must_stop()) {
        step_alarm_at = 0;
        if (machine.steps == 0)
            return;
        machine.steps--; /* as a limit on steps does, so that one repeats this run */
        engine_reach_limit(LIMIT_TIME_BUDGET, STATUS_TIMED_OUT, STOPPED_MESSAGE);
    }
    if (stop && machine.steps == stop)
        engine_debug_break();
    step_alarm_at = stop > machine.steps && stop <= limit ? stop : limit + 1;
}

void step_visit_stack(uintptr_t address)
{
    struct thread *owner = stack_owner(address);
    if (!owner)
        return;
    owner->steps->has_had_visitor = true;
    if (owner->steps->stack_visited)
        return;
    owner->steps->stack_visited = true;
    permits_revoke_all_of(owner);
    /* It may poll its stack without our knowing, and its stores there have passed no buffer. */
    if (owner->steps->stack_accesses >= STEPPED_STACK_ACCESSES) {
        spin_wake(owner, address);
        buffers_drain_in_order(owner);
    }
}

/* A loop that retries has to get through in the end. */
bool step_fails_spuriously(struct thread *thread)
{
    uint32_t *failures = &thread->steps->spurious_failures;
    bool fails = *failures < MISSES_MAX && choose(CHOICE_SPURIOUS, 2);
    *failures = fails ? *failures + 1 : 0;
    thread->view_changed |= fails;
    return fails;
}

enum wait_end step_suspend(struct thread *thread, struct suspension how)
{
    if (thread->crossing.attention.interrupted)
        return WAIT_INTERRUPTED;
    how.interruptible = true;
    thread->steps->was_roused = false;
    thread->crossing.has_waited = true;
    if (!thread_suspend(thread, &how))
        return WAIT_TIMED_OUT;
    return thread->steps->was_roused ? WAIT_INTERRUPTED : WAIT_WOKEN;
}

enum wait_end step_wait(struct thread *thread, const struct suspension *how)
{
    spin_progress(thread);
    struct suspension slack = *how;
    if (how->deadline_ns != TIME_NEVER)
        slack.deadline_ns = time_add(how->deadline_ns, machine.scheduler.lateness_ns(thread->host));
    timed_waits_block(thread, how->what, how->deadline_ns);
    enum wait_end end = step_suspend(thread, slack);
    timed_waits_resume(thread, end == WAIT_TIMED_OUT);
    if (end == WAIT_TIMED_OUT)
        diagnosis_note_expired_wait(thread, how->what);
    return end;
}

uint64_t engine_step_index(void)
{
    return machine.steps;
}

uintptr_t engine_call_guest(uintptr_t function, uintptr_t first, uintptr_t second, uintptr_t third)
{
    struct thread *thread = machine.current;
    struct crossing outer = thread->crossing;
    thread->crossing.depth++;
    uintptr_t result = gate_call_guest(function, first, second, third);
    outer.attention = thread->crossing.attention;
    thread->crossing = outer;
    /* The callee's progress, such as a sort's, may lie in frames that a spin's state leaves out. */
    track(RESOURCE_PROGRESS, USE_WRITE, thread->step.thread);
    spin_progress(thread);
    return result;
}
