/* alarm, setitimer and the timers of POSIX. */
#include "guest/os/signals/timers.h"

#include "guest/libc/signals/calls.h"

#include <sys/time.h>

/* A timer_t of 0 would look like none. */
enum { FIRST_TIMER_ID = 1 };

static bool is_zero(const struct timespec *time)
{
    return !time->tv_sec && !time->tv_nsec;
}

static struct itimerspec setting_of(const struct timer *timer)
{
    return (struct itimerspec){timespec_of(timer->period_ns), timespec_of(timer_time_left(timer))};
}

static int set(struct timer *timer, int flags, const struct itimerspec *wanted,
               struct itimerspec *old)
{
    engine_step(STEP_SIGNAL, task_signal_object(timer->task));
    int64_t due_ns = 0, period_end_ns = 0;
    if (!deadline_after(&wanted->it_value, &due_ns) ||
        !deadline_after(&wanted->it_interval, &period_end_ns))
        return fail_with(EINVAL);
    if (flags & TIMER_ABSTIME)
        deadline_at(timer->clock, &wanted->it_value, &due_ns);
    bool stops = is_zero(&wanted->it_value);
    bool repeats = !stops && !is_zero(&wanted->it_interval) && period_end_ns != TIME_NEVER;
    if (old)
        *old = setting_of(timer);
    engine_release(task_signal_object(timer->task));
    timer_set(timer, stops ? TIME_NEVER : due_ns, repeats ? period_end_ns - engine_now() : 0);
    return 0;
}

static struct itimerspec get(const struct timer *timer)
{
    /* The time left changes as the clock does. */
    engine_clock();
    return setting_of(timer);
}

/* --- The alarm --- */

static struct timer *alarm_timer(void)
{
    struct timer *timer = timer_find(this_task(), ALARM_TIMER_ID);
    return timer ? timer : timer_add(this_task(), ALARM_TIMER_ID);
}

static struct itimerval itimerval_of(struct itimerspec setting)
{
    struct itimerval result;
    TIMESPEC_TO_TIMEVAL(&result.it_interval, &setting.it_interval);
    TIMESPEC_TO_TIMEVAL(&result.it_value, &setting.it_value);
    if (!timerisset(&result.it_value) && !is_zero(&setting.it_value))
        result.it_value.tv_usec = 1;
    return result;
}

static bool is_valid(const struct timeval *time)
{
    return time->tv_sec >= 0 && time->tv_usec >= 0 && time->tv_usec < SECOND_NS / MICROSECOND_NS;
}

static int sim_getitimer(int which, struct itimerval *setting)
{
    if (which < ITIMER_REAL || which > ITIMER_PROF)
        return fail_with(EINVAL);
    *setting = which == ITIMER_REAL ? itimerval_of(get(alarm_timer())) : (struct itimerval){0};
    return 0;
}

static int sim_setitimer(int which, const struct itimerval *given, struct itimerval *old)
{
    struct itimerval setting = given ? *given : (struct itimerval){0};
    if (which < ITIMER_REAL || which > ITIMER_PROF || !is_valid(&setting.it_value) ||
        !is_valid(&setting.it_interval))
        return fail_with(EINVAL);
    if (which != ITIMER_REAL && timerisset(&setting.it_value))
        stop_unsupported("setitimer on CPU time");
    struct itimerspec wanted, earlier = {0};
    TIMEVAL_TO_TIMESPEC(&setting.it_interval, &wanted.it_interval);
    TIMEVAL_TO_TIMESPEC(&setting.it_value, &wanted.it_value);
    if (which == ITIMER_REAL)
        set(alarm_timer(), 0, &wanted, &earlier);
    if (old)
        *old = itimerval_of(earlier);
    return 0;
}

/* Linux rounds the time left to the nearest second, but never to 0. */
static unsigned sim_alarm(unsigned seconds)
{
    struct itimerspec old = {0};
    set(alarm_timer(), 0, &(struct itimerspec){.it_value.tv_sec = seconds}, &old);
    struct timespec left = old.it_value;
    return (unsigned)left.tv_sec +
           (left.tv_nsec >= SECOND_NS / 2 || (!left.tv_sec && left.tv_nsec));
}

static useconds_t sim_ualarm(useconds_t first, useconds_t period)
{
    struct itimerval setting = {{.tv_usec = period}, {.tv_usec = first}};
    if (sim_setitimer(ITIMER_REAL, &setting, &setting) != 0)
        return (useconds_t)-1;
    return (useconds_t)(setting.it_value.tv_sec * 1000000 + setting.it_value.tv_usec);
}

/* --- SIGEV_THREAD. As in glibc, a helper waits for a reserved signal and starts the threads. ---
 */

static void serve_timers(void *record)
{
    thread_adopt(record);
    struct thread_signals *state = &this_thread()->signals;
    state->mask = ~SIGNALS_UNBLOCKABLE;
    state->awaited = signal_bit(FIRST_RESERVED_SIGNAL);
    for (struct queued_signal signal;;) {
        while (!signal_take(state->awaited, &signal))
            block_on(task_signal_object(this_task()), "timer", TIME_NEVER, false);
        if (!signal.timer)
            continue;
        pthread_t handle = 0;
        posix_thread_create(&handle, NULL, signal.timer->callback,
                            (uintptr_t)signal.timer->value.sival_ptr);
        sim_pthread_detach(handle);
    }
}

static struct thread *timer_helper(void)
{
    struct process *process = this_process();
    if (!process->timer_helper) {
        struct thread *helper = process->timer_helper = thread_add(process);
        helper->signals.mask = ~SIGNALS_UNBLOCKABLE;
        helper->number = engine_spawn(serve_timers, helper, 0, NULL, (struct stack_request){0});
        engine_name_thread(helper->number, NULL, "timers");
    }
    return process->timer_helper;
}

/* --- POSIX timers --- */

static bool choose_notification(struct timer *timer, const struct sigevent *event)
{
    timer->value = event->sigev_value;
    timer->number = event->sigev_signo;
    switch (event->sigev_notify) {
    case SIGEV_NONE:
        timer->number = 0;
        return true;
    case SIGEV_SIGNAL:
        return is_signal(timer->number);
    case SIGEV_THREAD_ID:
        timer->thread = task_find_thread(timer->task, event->_sigev_un._tid);
        return timer->thread && is_signal(timer->number);
    case SIGEV_THREAD:
        timer->number = FIRST_RESERVED_SIGNAL;
        timer->callback = (uintptr_t)event->sigev_notify_function;
        timer->thread = timer_helper();
        return true;
    default:
        return false;
    }
}

static int sim_timer_create(clockid_t clock, const struct sigevent *event, timer_t *handle)
{
    int64_t unused_ns = 0;
    if (clock_measures_cpu_time(clock))
        stop_unsupported("timer_create on CPU time");
    if (!deadline_at(clock, &(struct timespec){0}, &unused_ns))
        return fail_with(EINVAL);
    if (!clock_has_timers(clock))
        return fail_with(ENOTSUP);
    engine_progress();
    struct timer *timer = timer_add(this_task(), FIRST_TIMER_ID + this_task()->timers_created++);
    timer->clock = clock;
    timer->value.sival_int = timer->id;
    if (event && !choose_notification(timer, event)) {
        timer_remove(timer);
        return fail_with(EINVAL);
    }
    OBSERVED_STORE(handle, (timer_t)(intptr_t)timer->id);
    return 0;
}

static struct timer *find(timer_t handle)
{
    intptr_t id = (intptr_t)handle;
    return id >= FIRST_TIMER_ID && id <= INT32_MAX ? timer_find(this_task(), (int)id) : NULL;
}

static int sim_timer_settime(timer_t handle, int flags, const struct itimerspec *setting,
                             struct itimerspec *old)
{
    struct timer *timer = find(handle);
    if (!timer || !setting)
        return fail_with(EINVAL);
    observe_read(setting, sizeof *setting);
    struct itimerspec wanted = *setting;
    return set(timer, flags, &wanted, old);
}

static int sim_timer_gettime(timer_t handle, struct itimerspec *setting)
{
    if (!find(handle))
        return fail_with(EINVAL);
    struct itimerspec found = get(find(handle));
    OBSERVED_STORE(setting, found);
    return 0;
}

static int sim_timer_getoverrun(timer_t handle)
{
    return find(handle) ? find(handle)->overruns : fail_with(EINVAL);
}

static int sim_timer_delete(timer_t handle)
{
    engine_step(STEP_SIGNAL, task_signal_object(this_task()));
    if (!find(handle))
        return fail_with(EINVAL);
    timer_remove(find(handle));
    return 0;
}

const struct import timer_imports[] = {
    IMPORT(alarm),         IMPORT(ualarm),
    IMPORT(setitimer),     IMPORT(getitimer),
    IMPORT(timer_create),  IMPORT(timer_settime),
    IMPORT(timer_gettime), IMPORT(timer_getoverrun),
    IMPORT(timer_delete),  {0},
};
