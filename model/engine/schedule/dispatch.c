#include "engine/schedule/dispatch.h"

#include "engine/base/compiler.h"
#include "engine/base/time_math.h"
#include "engine/schedule/machine.h"
#include "engine/schedule/process.h"
#include "engine/schedule/verdict.h"
#include "engine/simgrid/actors.h"

#include <stdlib.h>

static struct dispatch_hooks hooks;
static void *driver_context, *paused_context;
static uint64_t handovers;
/* The thread whose stack we stand on, even while no thread is current. */
static struct thread *carrier;

struct alarm *dispatch_take_alarm(void)
{
    struct alarm *alarm = agenda_next();
    if (!alarm)
        verdict_end(VERDICT_LIMIT, STATUS_TIMED_OUT, "virtual time has run out, after 292 years");
    agenda_cancel(alarm);
    return alarm;
}

static void hand_over(void **from_context, struct thread *to)
{
    if (unlikely(to->process->address_space))
        hooks.switch_memory(to->process);
    carrier = to;
    gate_crossing = &to->crossing;
    if (machine.skips_actors) {
        context_switch(from_context, to->context);
        return;
    }
    if (!to->actor)
        to->actor = actor_take(to->host->index, thread_name(to));
    actor_switch(from_context, to->actor, &to->context);
}

void dispatch_rename(struct thread *thread)
{
    struct actor *actor = thread->actor;
    if (!actor)
        return;
    thread->actor = actor_take(thread->host->index, thread_name(thread));
    actor_give_back(actor);
    if (thread == carrier)
        actor_switch(&thread->context, thread->actor, &thread->context);
}

static struct thread *choose_next(const struct thread *from)
{
    struct thread *next = machine.scheduler.next(from);
    thread_set_state(next, THREAD_RUNNING);
    return next;
}

void dispatch(struct thread *from)
{
    machine.current = NULL;
    machine.latest_ns = time_max(machine.latest_ns, machine.now);
    if (machine.scheduler.leave)
        machine.scheduler.leave();
    hooks.before_switch(from);
    struct thread *next = choose_next(from);
    if (next != from) {
        if (from->state == THREAD_ENDED)
            thread_release(from);
        handovers++;
        hand_over(&from->context, next);
    }
    machine.current = from;
}

bool dispatch_stands_on(const struct thread *thread)
{
    return thread == carrier;
}

struct thread *dispatch_carrier(void)
{
    return carrier;
}

uint64_t dispatch_handovers(void)
{
    return handovers;
}

static void start_first_thread(void)
{
    void *abandoned;
    hooks.set_up();
    hand_over(&abandoned, choose_next(NULL));
}

/* Setting up has a context of its own, so that it can end the run as any thread can. */
void dispatch_run(const struct dispatch_hooks *given)
{
    static _Alignas(16) char stack[256 << 10];
    carrier = NULL;
    handovers = 0;
    hooks = *given;
    context_switch(&driver_context, context_create(stack + sizeof stack, start_first_thread));
}

void dispatch_pause(void)
{
    struct thread *current = machine.current;
    machine.current = NULL;
    context_switch(&paused_context, driver_context);
    machine.current = current;
}

void dispatch_go_on(void)
{
    context_switch(&driver_context, paused_context);
}

void dispatch_end_run(void)
{
    void *abandoned;
    machine.current = NULL;
    context_switch(&abandoned, driver_context);
    abort();
}
