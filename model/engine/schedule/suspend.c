/* How a thread stops and goes on, and the books on its time. */
#include "engine/cpus/cpu.h"
#include "engine/cpus/placement.h"
#include "engine/run/observe.h"
#include "engine/schedule/choice.h"
#include "engine/schedule/dispatch.h"
#include "engine/schedule/thread.h"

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
    int64_t elapsed_ns = time_max(0, machine.now - thread->state_since_ns);
    int64_t missed_ns = 0;
    if (machine.physical && (thread->state == THREAD_RUNNING || thread->state == THREAD_SPINNING))
        missed_ns = time_max(0, elapsed_ns - (thread->cpu_ns - thread->state_since_cpu_ns));
    time_in_ns[thread->state] += elapsed_ns - missed_ns;
    time_in_ns[THREAD_STARVED] += missed_ns;
}

void thread_times(const struct thread *thread, int64_t time_in_ns[THREAD_STATE_COUNT])
{
    memcpy(time_in_ns, thread->time_in_ns, sizeof thread->time_in_ns);
    if (thread->state != THREAD_ENDED)
        add_present_state(thread, time_in_ns);
}

void thread_change_state(struct thread *thread, enum thread_state state)
{
    if (thread->load)
        return;
    add_present_state(thread, thread->time_in_ns);
    /* A short stretch replaces a long one only when that is well in the past. */
    int64_t starvation_ns = thread->starved_until_ns - thread->starved_from_ns;
    if (thread->state == THREAD_STARVED &&
        (machine.now - thread->state_since_ns > starvation_ns ||
         machine.now - thread->starved_until_ns > starvation_ns)) {
        thread->starved_from_ns = thread->state_since_ns;
        thread->starved_until_ns = machine.now;
    }
    thread->state = state;
    thread->state_since_ns = time_max(thread->state_since_ns, machine.now);
    thread->state_since_cpu_ns = thread->cpu_ns;
    if (machine.observer)
        observe_state(thread);
}

void thread_set_can_progress_alone(struct thread *thread, bool can_progress_alone)
{
    thread->process->test_case->progress_sources +=
        (uint32_t)can_progress_alone - (uint32_t)thread->can_progress_alone;
    thread->can_progress_alone = can_progress_alone;
}

void thread_stop(struct thread *thread, const struct suspension *how)
{
    thread->suspended = true;
    thread->suspension = *how;
    thread->suspended_ns = machine.now;
    if (how->list)
        wait_list_add(how->list, thread);

    int64_t alarm_ns = how->deadline_ns;
    if (!machine.physical) {
        dispatch_disable(thread);
        if (how->work_ns)
            alarm_ns = time_min(alarm_ns, time_add(machine.now, how->work_ns));
    } else if (how->work_ns) {
        cpu_burn(thread, how->work_ns, how->yields);
    } else {
        placement_leave(thread);
    }
    agenda_set(&thread->alarm, alarm_ns == TIME_NEVER ? alarm_ns : time_max(alarm_ns, machine.now));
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

static void end_suspension(struct thread *thread, bool timed_out)
{
    thread->suspended = false;
    thread->timed_out = timed_out;
    if (thread->suspension.list)
        wait_list_remove(thread);
    agenda_cancel(&thread->alarm);
    spin_stop_watching(thread);
    thread_set_can_progress_alone(thread, true);
}

void thread_finish_work(struct thread *thread)
{
    end_suspension(thread, true);
    cpu_stop_yielding(thread);
}

/* Gives false for a thread that has yet to find a CPU. */
static bool make_runnable(struct thread *thread)
{
    if (!machine.physical) {
        dispatch_enable(thread);
        thread_set_state(thread, THREAD_RUNNING);
        return true;
    }
    if (thread->cpu)
        cpu_rouse(thread);
    bool on_cpu = thread->cpu && thread->cpu->head == thread;
    thread_set_state(thread, on_cpu ? THREAD_RUNNING : THREAD_STARVED);
    return thread->cpu != NULL;
}

void thread_resume(struct thread *thread)
{
    if (!thread->suspended)
        return;
    end_suspension(thread, false);
    const struct host *host = thread->host;
    if (!make_runnable(thread))
        agenda_set(&thread->alarm,
                   machine.now + choose_around(host->property[HOST_WAKE_LATENCY], host));
}

void thread_ring(struct alarm *alarm)
{
    struct thread *thread = CONTAINER_OF(alarm, struct thread, alarm);
    if (thread->suspended)
        end_suspension(thread, true);
    if (!make_runnable(thread))
        placement_arrive(thread);
}

int64_t thread_alarm_slack(struct alarm *alarm)
{
    if (alarm->ring != thread_ring)
        return 0;
    const struct thread *thread = CONTAINER_OF(alarm, struct thread, alarm);
    return thread->suspension.work_ns ? 0 : thread->host->property[HOST_TIMER_SLACK];
}
