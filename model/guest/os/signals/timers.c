#include "guest/os/signals/timers.h"

#include "guest/os/signals/signals.h"

#include <limits.h>

/* How many times it has been due, from due_ns up to now. */
static int64_t expiries(const struct timer *timer)
{
    int64_t late_ns = engine_now() - timer->due_ns;
    if (late_ns < 0)
        return 0;
    return timer->period_ns ? late_ns / timer->period_ns + 1 : 1;
}

static int64_t next_due(const struct timer *timer)
{
    if (!expiries(timer))
        return timer->due_ns;
    return timer->period_ns ? timer->due_ns + expiries(timer) * timer->period_ns : TIME_NEVER;
}

static void wind(struct timer *timer, int64_t due_ns)
{
    timer->due_ns = due_ns;
    timer->is_wound = timer->number && due_ns != TIME_NEVER;
    engine_timer_set(timer->alarm, timer->is_wound ? due_ns : TIME_NEVER);
}

static void ring(void *argument)
{
    struct timer *timer = argument;
    timer->is_wound = false;
    struct queued_signal signal = {.info = {.si_signo = timer->number, .si_code = SI_KERNEL},
                                   .timer = timer};
    if (timer->id != ALARM_TIMER_ID) {
        signal.info.si_code = SI_TIMER;
        signal.info.si_timerid = timer->id;
        signal.info.si_value = timer->value;
    }
    if (!timer->is_pending)
        signal_send(timer->task, timer->thread, &signal);
}

struct timer *timer_add(struct task *task, int id)
{
    struct timer *timer = engine_allocate(sizeof *timer);
    *timer = (struct timer){.next = task->timers,
                            .task = task,
                            .id = id,
                            .number = SIGALRM,
                            .due_ns = TIME_NEVER,
                            .alarm = engine_timer_create(ring, timer)};
    return task->timers = timer;
}

struct timer *timer_find(const struct task *task, int id)
{
    struct timer *timer = task->timers;
    while (timer && timer->id != id)
        timer = timer->next;
    return timer;
}

void timer_set(struct timer *timer, int64_t due_ns, int64_t period_ns)
{
    /* A SIGALRM that is already pending stays so. */
    if (timer->id != ALARM_TIMER_ID)
        signals_forget_timer(timer->task, timer);
    timer->period_ns = period_ns;
    timer->overruns = 0;
    wind(timer, due_ns);
}

void timer_remove(struct timer *timer)
{
    timer_set(timer, TIME_NEVER, 0);
    struct timer **link = &timer->task->timers;
    while (*link != timer)
        link = &(*link)->next;
    *link = timer->next;
}

int64_t timer_time_left(const struct timer *timer)
{
    int64_t due_ns = timer->is_wound ? timer->due_ns : next_due(timer);
    return due_ns == TIME_NEVER ? 0 : MAX(due_ns - engine_now(), 1);
}

void timer_signal_taken(struct timer *timer, siginfo_t *info)
{
    timer->is_pending = false;
    if (timer->is_wound)
        return;
    timer->overruns = (int)CLAMP(expiries(timer) - 1, 0, INT_MAX);
    if (timer->id != ALARM_TIMER_ID)
        info->si_overrun = timer->overruns;
    wind(timer, next_due(timer));
}

void timers_resume(struct task *task)
{
    for (struct timer *timer = task->timers; timer; timer = timer->next)
        if (!timer->is_wound && !timer->is_pending)
            wind(timer, next_due(timer));
}

void timers_remove_all(struct task *task, bool keeps_alarm)
{
    for (struct timer *timer = task->timers; timer; timer = timer->next)
        if (!keeps_alarm || timer->id != ALARM_TIMER_ID)
            timer_remove(timer);
}
