/* How a thread stops and goes on, and the account of its time. */
#include "engine/schedule/thread.h"

#include "engine/base/time_math.h"
#include "engine/schedule/dispatch.h"
#include "engine/schedule/observe.h"
#include "engine/schedule/stack.h"
#include "engine/schedule/track.h"
#include "engine/simgrid/actors.h"

#include <stdio.h>
#include <string.h>

void wait_list_add(struct wait_list *list, struct thread *thread)
{
    thread->waiting_in = list;
    thread->wait_next = NULL;
    thread->wait_previous = list->last;
    *(list->last ? &list->last->wait_next : &list->first) = thread;
    list->last = thread;
    list->count++;
}

void wait_list_remove(struct thread *thread)
{
    struct wait_list *list = thread->waiting_in;
    if (!list)
        return;
    *(thread->wait_previous ? &thread->wait_previous->wait_next : &list->first) = thread->wait_next;
    *(thread->wait_next ? &thread->wait_next->wait_previous : &list->last) = thread->wait_previous;
    list->count--;
    thread->waiting_in = NULL;
}

static void add_present_state(const struct thread *thread, int64_t time_in_ns[THREAD_STATE_COUNT])
{
    int64_t elapsed_ns = time_max(0, machine.now - thread->account.state_since_ns);
    int64_t missed_ns = 0;
    if (machine.scheduler.times_every_step &&
        (thread->state == THREAD_RUNNING || thread->state == THREAD_SPINNING))
        missed_ns =
            time_max(0, elapsed_ns - (thread->use.cpu_ns - thread->account.state_since_cpu_ns));
    time_in_ns[thread->state] += elapsed_ns - missed_ns;
    time_in_ns[THREAD_STARVED] += missed_ns;
}

void thread_times(const struct thread *thread, int64_t time_in_ns[THREAD_STATE_COUNT])
{
    memcpy(time_in_ns, thread->account.time_in_ns, sizeof thread->account.time_in_ns);
    if (thread->state != THREAD_ENDED)
        add_present_state(thread, time_in_ns);
}

void thread_change_state(struct thread *thread, enum thread_state state)
{
    if (thread->use.load)
        return;
    add_present_state(thread, thread->account.time_in_ns);
    /* A short stretch replaces a long one only when that is well in the past. */
    int64_t starvation_ns = thread->account.starved_until_ns - thread->account.starved_from_ns;
    if (thread->state == THREAD_STARVED &&
        (machine.now - thread->account.state_since_ns > starvation_ns ||
         machine.now - thread->account.starved_until_ns > starvation_ns)) {
        thread->account.starved_from_ns = thread->account.state_since_ns;
        thread->account.starved_until_ns = machine.now;
    }
    thread->state = state;
    thread->account.state_since_ns = time_max(thread->account.state_since_ns, machine.now);
    thread->account.state_since_cpu_ns = thread->use.cpu_ns;
    if (machine.observer)
        observe_state(thread);
}

void thread_set_can_progress_alone(struct thread *thread, bool can_progress_alone)
{
    thread->process->test_case->progress_sources +=
        (uint32_t)can_progress_alone - (uint32_t)thread->can_progress_alone;
    thread->can_progress_alone = can_progress_alone;
}

void thread_set_timer(struct thread *thread, int64_t time_ns)
{
    agenda_set(&thread->alarm, time_ns);
    if (machine.scheduler.set_timer)
        machine.scheduler.set_timer(thread, time_ns);
}

void thread_stop(struct thread *thread, const struct suspension *how)
{
    thread->suspended = true;
    thread->suspension = *how;
    thread->suspended_ns = machine.now;
    if (how->list)
        wait_list_add(how->list, thread);

    int64_t alarm_ns = machine.scheduler.suspend(thread, how);
    /* A parked loop's alarm only has it look at the clock again. */
    if (how->rouse || how->is_scripted || alarm_ns == TIME_NEVER)
        agenda_set(&thread->alarm, time_max(alarm_ns, machine.now));
    else
        thread_set_timer(thread, time_max(alarm_ns, machine.now));
    thread_set_state(thread, how->state);
    bool ends = how->deadline_ns != TIME_NEVER || (how->work_ns && how->work_ns != TIME_NEVER);
    thread_set_can_progress_alone(thread, ends && !how->repeats_forever);
}

bool thread_suspend(struct thread *thread, const struct suspension *how)
{
    thread_stop(thread, how);
    dispatch(thread);
    thread->suspension.what = NULL;
    return !thread->timed_out;
}

void thread_end_suspension(struct thread *thread, bool timed_out)
{
    thread->suspended = false;
    thread->timed_out = timed_out;
    if (thread->suspension.list)
        wait_list_remove(thread);
    agenda_cancel(&thread->alarm);
    if (thread->suspension.ended)
        thread->suspension.ended(thread);
    thread_set_can_progress_alone(thread, true);
}

void thread_resume(struct thread *thread)
{
    if (!thread->suspended)
        return;
    thread_end_suspension(thread, false);
    machine.scheduler.resume(thread);
}

void thread_ring(struct alarm *alarm)
{
    struct thread *thread = CONTAINER_OF(alarm, struct thread, alarm);
    /* It is no longer among the object's waiters. */
    if (thread->waiting_in && thread->step.kind == STEP_RESUME)
        track_object(USE_WRITE, thread->step.address);
    if (thread->suspended)
        thread_end_suspension(thread, true);
    machine.scheduler.ring(thread);
}

void thread_wake(struct thread *waiter, uintptr_t address)
{
    if (machine.observer && machine.current)
        observe_wake(waiter, address);
    thread_resume(waiter);
}

void thread_release(struct thread *thread)
{
    engine_stack_give_back(thread->engine_stack);
    if (thread->actor)
        actor_give_back(thread->actor);
    thread->actor = NULL;
}

const char *thread_name(struct thread *thread)
{
    if (!thread->name && thread->number) {
        char name[sizeof "thread 4294967295"];
        snprintf(name, sizeof name, "thread %u", thread->number);
        thread->name = engine_copy_text(name);
    }
    return thread->name ? thread->name : "main";
}

const char *thread_title(struct thread *thread)
{
    if (!thread->process->is_child)
        return thread_name(thread);
    char title[512];
    snprintf(title, sizeof title, "%s/%s", thread->process->info.name, thread_name(thread));
    return engine_copy_text(title);
}
