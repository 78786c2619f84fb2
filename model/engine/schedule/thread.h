/* A simulated thread's life: its start, its waits and its end. */
#ifndef A5DES_ENGINE_SCHEDULE_THREAD_H
#define A5DES_ENGINE_SCHEDULE_THREAD_H

#include "engine/schedule/machine.h"

struct thread *thread_create(struct process *process, struct host *host, struct thread *parent,
                             void (*start)(void *argument), void *argument);
void thread_end(struct thread *thread);
/* The running thread ends, and leaves the kernel to clear up. */
void thread_exit(struct thread *thread, enum host_property cost);
void thread_release(struct thread *thread); /* its stack and its actor */
const char *thread_name(struct thread *thread);

void thread_change_state(struct thread *thread, enum thread_state state);
static inline void thread_set_state(struct thread *thread, enum thread_state state)
{
    if (thread->state != state)
        thread_change_state(thread, state);
}
/* Its times in each state, the present one included. */
void thread_times(const struct thread *thread, int64_t time_in_ns[THREAD_STATE_COUNT]);
void thread_set_can_progress_alone(struct thread *thread, bool can_progress_alone);

/* Stops the running thread until it is resumed (true), or its work or deadline is over (false). */
bool thread_suspend(struct thread *thread, const struct suspension *how);
/* The same for a thread that is not running, in an unphysical run. */
void thread_stop(struct thread *thread, const struct suspension *how);
void thread_resume(struct thread *thread);
void thread_finish_work(struct thread *thread);
void thread_ring(struct alarm *alarm);
int64_t thread_alarm_slack(struct alarm *alarm); /* 0 unless it ends a sleep or a timed wait */

void wait_list_add(struct wait_list *list, struct thread *thread);
void wait_list_remove(struct thread *thread);

#endif
