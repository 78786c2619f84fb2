/* Timers that send a signal: those of timer_create, and the one behind alarm and setitimer. As on
 * Linux, one whose signal is pending or ignored does not ring again, and only counts its periods.
 */
#ifndef A5DES_GUEST_OS_SIGNALS_TIMERS_H
#define A5DES_GUEST_OS_SIGNALS_TIMERS_H

#include "guest/os/processes/task.h"

enum { ALARM_TIMER_ID = -1 };

struct timer {
    struct timer *next;
    struct task *task;
    int id;
    clockid_t clock;
    int number;            /* of its signal; 0 for none */
    struct thread *thread; /* that takes it, or NULL for any */
    union sigval value;
    uintptr_t callback; /* for SIGEV_THREAD */

    int64_t due_ns; /* TIME_NEVER while it is not set */
    int64_t period_ns;
    int overruns; /* of the signal last taken */
    bool is_wound, is_pending;
    struct engine_timer *alarm;
};

struct timer *timer_add(struct task *task, int id);
struct timer *timer_find(const struct task *task, int id); /* or NULL */
void timer_remove(struct timer *timer);
void timer_set(struct timer *timer, int64_t due_ns, int64_t period_ns);
int64_t timer_time_left(const struct timer *timer); /* 0 if it is not set */

void timer_signal_taken(struct timer *timer, siginfo_t *info);
/* After a change of a signal's action. */
void timers_resume(struct task *task);
/* Any time. exec keeps the alarm. */
void timers_remove_all(struct task *task, bool keeps_alarm);

#endif
