#include "engine/schedule/observe.h"

#include "engine/base/time_math.h"
#include "engine/schedule/gate.h"
#include "engine/schedule/timed/cpu.h"
#include "engine/schedule/verdict.h"

#include <string.h>

/* What a write sets off, such as wake-ups, is told after the write itself. */
static VECTOR(struct trace_event) untold;
static uint64_t told_steps;

void observe_reset(void)
{
    told_steps = 0;
    untold.items = NULL;
    untold.count = untold.capacity = 0;
}

static void tell(const struct trace_event *event)
{
    /* While the observer works, a crash is not the guest's. */
    struct thread *current = machine.current;
    machine.current = NULL;
    machine.observer->event(machine.observer->self, event);
    machine.current = current;
}

static void flush(bool with_value)
{
    uint32_t count = untold.count;
    if (!count)
        return;
    untold.count = 0;
    struct trace_event *write = &untold.items[0];
    size_t size = write->step.size < sizeof write->value ? write->step.size : sizeof write->value;
    if (with_value)
        memcpy(&write->value, (const void *)write->step.address, size);
    for (uint32_t i = 0; i < count; i++)
        tell(&untold.items[i]);
}

void observe_flush(void)
{
    flush(verdict_so_far() != VERDICT_CRASH);
}

void observe_forget_value(void)
{
    flush(false);
}

static void tell_in_order(const struct trace_event *event)
{
    if (untold.count)
        *VECTOR_PUSH(untold) = *event;
    else
        tell(event);
}

static struct trace_event event_about(const struct thread *thread, enum trace_kind kind)
{
    struct trace_event event = {.kind = kind,
                                .time_ns = machine.now,
                                .index = machine.steps,
                                .step.thread = NO_THREAD,
                                .cpu = NO_CPU,
                                .other = NO_THREAD,
                                .digest = machine.digest};
    if (thread) {
        event.step = thread->step;
        event.time_ns = time_max(machine.now, thread->account.state_since_ns);
        event.cpu = thread->cpu ? thread->cpu->index : NO_CPU;
        event.state = thread->state;
    }
    return event;
}

static struct trace_event step_event(const struct thread *thread)
{
    struct trace_event event = event_about(thread, TRACE_STEP);
    event.step.ordinal--;
    gate_backtrace(thread, &event.stack);
    told_steps = machine.steps;
    return event;
}

void observe_access(const struct thread *thread, uint64_t value, const struct source *source)
{
    struct trace_event event = step_event(thread);
    event.value = value;
    event.other = source->thread;
    event.other_index = source->epoch;
    event.stale = source->stale;
    tell_in_order(&event);
}

void observe_refused_step(const struct thread *thread)
{
    if (told_steps != machine.steps)
        observe_step(thread, 0, NO_THREAD, 0);
}

void observe_write_later(const struct thread *thread)
{
    observe_flush();
    *VECTOR_PUSH(untold) = step_event(thread);
    machine.access_pending = true;
}

void observe_state(const struct thread *thread)
{
    struct trace_event event = event_about(thread, TRACE_STATE);
    tell_in_order(&event);
}

void observe_wake(const struct thread *waiter, uintptr_t address)
{
    struct trace_event event = event_about(machine.current, TRACE_WAKE);
    event.step.address = address;
    event.other = waiter->step.thread;
    tell_in_order(&event);
}

void observe_run_queue(const struct cpu *cpu)
{
    if (!machine.observer)
        return;
    struct trace_event event = event_about(NULL, TRACE_RUN_QUEUE);
    event.cpu = cpu->index;
    event.value = cpu->count;
    tell_in_order(&event);
}

void observe_event(struct trace_event event)
{
    if (!machine.observer)
        return;
    observe_flush();
    struct trace_event told = event_about(machine.current, event.kind);
    told.value = event.value;
    told.capacity = event.capacity;
    told.text = event.text;
    if (event.kind == TRACE_OUTPUT)
        told.other = event.other;
    tell(&told);
}
