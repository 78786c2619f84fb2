/* Interrupting a thread, and the ways in which it can then leave the guest's call. */
#include "engine/interrupts.h"

#include "engine/base/time_math.h"
#include "engine/memory/models/model.h"
#include "engine/steps/stepping.h"
#include "engine/wait/liveness.h"

#include <string.h>

struct engine_timer {
    struct alarm alarm;
    struct test_case *test_case;
    void (*ring)(void *argument);
    void *argument;
};

void engine_interrupt(uint32_t id)
{
    struct thread *thread = machine_thread(id);
    track_everything();
    if (thread->state == THREAD_ENDED)
        return;
    thread->crossing.attention.interrupted = true;
    spin_spoil(thread);
    quiet_stop();
    if (!thread->suspended || !(thread->spin->parked || thread->suspension.interruptible))
        return;
    thread->steps->was_roused = true;
    thread_wake(thread, 0);
}

void engine_trap_calls(uint32_t id, bool on)
{
    machine_thread(id)->crossing.attention.traps_calls = on;
    quiet_stop();
}

bool engine_call_has_waited(void)
{
    return machine.current->crossing.has_waited;
}

static bool attend(struct thread *thread, bool before_call)
{
    if (machine.access_pending)
        step_finish_access();
    if (thread->crossing.attention.interrupted)
        model_drain(thread);
    struct step step = thread->step;
    thread->crossing.attention.interrupted = false;
    bool ends_wait = machine.spec->guests->interrupted(before_call);
    step.ordinal = thread->step.ordinal;
    thread->step = step;
    return ends_wait;
}

bool step_interrupt_wait(struct thread *thread)
{
    return attend(thread, false);
}

void step_interrupt_call(void *unused)
{
    (void)unused;
    struct thread *thread = machine.current;
    if (thread->crossing.attention.interrupted || thread->crossing.attention.traps_calls)
        attend(thread, true);
    if (thread->crossing.attention.is_tracked)
        tracking_note_call(thread);
}

static void ring_timer(struct alarm *alarm)
{
    struct engine_timer *timer = CONTAINER_OF(alarm, struct engine_timer, alarm);
    timer->test_case->progress_sources--;
    timer->ring(timer->argument);
    if (!timer->test_case->progress_sources)
        liveness_check(timer->test_case);
}

struct engine_timer *engine_timer_create(void (*ring)(void *argument), void *argument)
{
    struct engine_timer *timer = engine_allocate(sizeof *timer);
    *timer = (struct engine_timer){
        {.ring = ring_timer}, machine.current->process->test_case, ring, argument};
    return timer;
}

void engine_timer_set(struct engine_timer *timer, int64_t time_ns)
{
    timer->test_case->progress_sources -= timer->alarm.place != 0;
    agenda_set(&timer->alarm, time_max(time_ns, machine.now));
    timer->test_case->progress_sources += timer->alarm.place != 0;
}

void engine_get_call(struct guest_call *call)
{
    const struct crossing *crossing = &machine.current->crossing;
    memcpy(call->caller.preserved, crossing->preserved, sizeof crossing->preserved);
    call->caller.sp = crossing->guest_sp + sizeof(uintptr_t);
    call->caller.pc = engine_caller();
    call->engine_sp = crossing->engine_sp;
    call->depth = crossing->depth;
}

void engine_unwind_to(const struct guest_call *call)
{
    struct crossing *crossing = &machine.current->crossing;
    memcpy(crossing->preserved, call->caller.preserved, sizeof crossing->preserved);
    crossing->guest_sp = call->caller.sp - sizeof(uintptr_t);
    crossing->engine_sp = call->engine_sp;
    crossing->depth = call->depth;
}

void engine_jump(const struct guest_registers *to, uintptr_t value)
{
    gate_jump(to, value);
}

void engine_divert(uintptr_t function, uintptr_t argument)
{
    struct guest_call call;
    engine_get_call(&call);
    call.caller.sp = machine.current->crossing.guest_sp;
    call.caller.pc = function;
    engine_jump(&call.caller, argument);
}

void engine_call_handler(uintptr_t top, uintptr_t function, uintptr_t first, uintptr_t second,
                         uintptr_t third)
{
    struct thread *thread = machine.current;
    uintptr_t guest_sp = thread->crossing.guest_sp;
    thread->crossing.guest_sp = top;
    engine_call_guest(function, first, second, third);
    thread->crossing.guest_sp = guest_sp;
}

uintptr_t engine_free_stack_top(const struct guest_registers *caller)
{
    return caller->sp - sizeof(uintptr_t) - RED_ZONE_BYTES;
}
