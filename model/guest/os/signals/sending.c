/* What a signal does when it is sent, and the queues in which it then waits. */
#include "guest/os/signals/signals.h"

#include "guest/os/signals/timers.h"

#include <string.h>

#define STOPPING_SIGNALS                                                                           \
    (signal_bit(SIGSTOP) | signal_bit(SIGTSTP) | signal_bit(SIGTTIN) | signal_bit(SIGTTOU))
#define HARMLESS_SIGNALS                                                                           \
    (signal_bit(SIGCHLD) | signal_bit(SIGURG) | signal_bit(SIGWINCH) | signal_bit(SIGCONT))
#define FAULT_SIGNALS                                                                              \
    (signal_bit(SIGSEGV) | signal_bit(SIGBUS) | signal_bit(SIGILL) | signal_bit(SIGTRAP) |         \
     signal_bit(SIGFPE) | signal_bit(SIGSYS))

enum default_action signal_default_action(int number)
{
    if (signal_bit(number) & HARMLESS_SIGNALS)
        return DEFAULT_IGNORES;
    return signal_bit(number) & STOPPING_SIGNALS ? DEFAULT_STOPS : DEFAULT_ENDS;
}

struct signal_action signal_action(const struct task *task, int number)
{
    return task->signals.actions ? task->signals.actions[number]
                                 : (struct signal_action){.handler = SIG_DFL};
}

static bool is_ignored(const struct task *task, int number)
{
    sighandler_t handler = signal_action(task, number).handler;
    return handler == SIG_IGN ||
           (handler == SIG_DFL && signal_default_action(number) == DEFAULT_IGNORES);
}

/* --- Queues --- */

static void remove_queued(struct task *task, struct signal_queue *queue,
                          struct queued_signal **link)
{
    struct queued_signal *removed = *link;
    int number = removed->info.si_signo;
    *link = removed->next;
    removed->next = task->signals.spare;
    task->signals.spare = removed;
    task->signals.queued--;

    const struct queued_signal *same = queue->oldest;
    while (same && same->info.si_signo != number)
        same = same->next;
    if (!same)
        queue->numbers &= ~signal_bit(number);
}

/* Removes the signals with these numbers, and those of this timer. */
static void discard_from(struct task *task, struct signal_queue *queue, signal_set numbers,
                         const struct timer *timer)
{
    for (struct queued_signal **link = &queue->oldest; *link;) {
        struct queued_signal *signal = *link;
        if (signal_bit(signal->info.si_signo) & numbers || (timer && signal->timer == timer)) {
            if (signal->timer)
                signal->timer->is_pending = false;
            remove_queued(task, queue, link);
        } else {
            link = &signal->next;
        }
    }
}

static void discard(struct task *task, signal_set numbers, const struct timer *timer)
{
    discard_from(task, &task->signals.pending, numbers, timer);
    for (struct thread *thread = task->process->threads; thread; thread = thread->next)
        discard_from(task, &thread->signals.pending, numbers, timer);
}

void signals_forget_timer(struct task *task, const struct timer *timer)
{
    discard(task, 0, timer);
}

static bool enqueue(struct task *task, struct signal_queue *queue,
                    const struct queued_signal *signal)
{
    int number = signal->info.si_signo;
    bool merges = number < FIRST_RESERVED_SIGNAL && signal->info.si_code != SI_TIMER;
    if (merges && queue->numbers & signal_bit(number))
        return true;
    if (!merges && !signal->timer && task->signals.queued >= SIGNALS_QUEUED_MAX)
        return false;

    struct queued_signal *copy = task->signals.spare;
    if (copy)
        task->signals.spare = copy->next;
    else
        copy = engine_allocate(sizeof *copy);
    *copy = *signal;
    copy->next = NULL;
    struct queued_signal **link = &queue->oldest;
    while (*link)
        link = &(*link)->next;
    *link = copy;
    queue->numbers |= signal_bit(number);
    task->signals.queued++;
    if (signal->timer)
        signal->timer->is_pending = true;
    return true;
}

/* In Linux's order: faults, and then by number. */
static bool dequeue(struct task *task, struct signal_queue *queue, signal_set wanted,
                    struct queued_signal *signal)
{
    signal_set ready = queue->numbers & wanted;
    if (!ready)
        return false;
    int number = __builtin_ctzll(ready & FAULT_SIGNALS ? ready & FAULT_SIGNALS : ready) + 1;
    struct queued_signal **link = &queue->oldest;
    while ((*link)->info.si_signo != number)
        link = &(*link)->next;
    *signal = **link;
    remove_queued(task, queue, link);
    return true;
}

bool signal_take(signal_set wanted, struct queued_signal *signal)
{
    struct task *task = this_task();
    if (!dequeue(task, &this_thread()->signals.pending, wanted, signal) &&
        !dequeue(task, &task->signals.pending, wanted, signal))
        return false;
    engine_progress();
    engine_acquire(task_signal_object(task));
    engine_wake(task_signal_object(task), 0);
    if (signal->info.si_signo == SIGCHLD && signal->sender && signal->info.si_code > 0)
        task_acquire(signal->sender);
    if (signal->timer)
        timer_signal_taken(signal->timer, &signal->info);
    return true;
}

signal_set signals_pending(const struct thread *thread)
{
    return thread->signals.pending.numbers | thread->process->task->signals.pending.numbers;
}

/* --- Who takes a signal --- */

static signal_set accepted_by(const struct thread *thread)
{
    return thread->number == NO_THREAD ? 0 : ~thread->signals.mask | thread->signals.awaited;
}

/* As on Linux, the main thread is asked first. */
void signals_offer(struct task *task)
{
    signal_set unclaimed = task->signals.pending.numbers;
    for (struct thread *thread = task->process->threads; thread && unclaimed;
         thread = thread->next) {
        if (accepted_by(thread) & unclaimed)
            engine_interrupt(thread->number);
        unclaimed &= ~accepted_by(thread);
    }
}

static void interrupt_all(const struct task *task)
{
    for (struct thread *thread = task->process->threads; thread; thread = thread->next)
        if (thread->number != NO_THREAD)
            engine_interrupt(thread->number);
}

/* Whether a thread will act on the signal as soon as it runs, other than in sigwait. */
static bool is_unblocked(const struct task *task, const struct thread *target, int number)
{
    for (const struct thread *thread = task->process->threads; thread; thread = thread->next)
        if ((!target || thread == target) && accepted_by(thread) & signal_bit(number))
            return !(thread->signals.awaited & signal_bit(number));
    return false;
}

void signals_stop_task(struct task *task, int number)
{
    if (!task->signals.stopped_by)
        task->signals.stopped_by = number;
    interrupt_all(task);
}

static void continue_task(struct task *task)
{
    discard(task, STOPPING_SIGNALS, NULL);
    if (!task->signals.stopped_by)
        return;
    task->signals.stopped_by = 0;
    task->signals.has_stopped = false;
    interrupt_all(task);
    task_tell_parent(task, CLD_CONTINUED, SIGCONT);
}

static void doom(struct task *task, const struct queued_signal *signal)
{
    task->signals.fatal = memcpy(engine_allocate(sizeof *signal), signal, sizeof *signal);
    interrupt_all(task);
}

bool signal_send(struct task *task, struct thread *thread, const struct queued_signal *signal)
{
    int number = signal->info.si_signo;
    if (task->signals.fatal)
        return true;
    if (number == SIGCONT)
        continue_task(task);
    else if (signal_default_action(number) == DEFAULT_STOPS)
        discard(task, signal_bit(SIGCONT), NULL);

    /* A blocked signal is kept, since its action may have changed by the time that it is taken. */
    const struct thread *first = thread ? thread : task->process->threads;
    if (is_ignored(task, number) && !(first && first->signals.mask & signal_bit(number)))
        return true;
    bool ends = signal_action(task, number).handler == SIG_DFL &&
                signal_default_action(number) == DEFAULT_ENDS;
    if (number == SIGKILL ||
        (ends && !task->signals.stopped_by && is_unblocked(task, thread, number))) {
        doom(task, signal);
        return true;
    }

    if (!enqueue(task, thread ? &thread->signals.pending : &task->signals.pending, signal))
        return false;
    if (!thread)
        signals_offer(task);
    else if (accepted_by(thread) & signal_bit(number))
        engine_interrupt(thread->number);
    engine_wake(task_signal_object(task), 0);
    return true;
}

struct queued_signal signal_from_here(int number, int code)
{
    struct queued_signal signal = {.info = {.si_signo = number, .si_code = code},
                                   .sender = this_task()};
    signal.info.si_pid = task_pid(this_task());
    signal.info.si_uid = GUEST_USER_ID;
    return signal;
}

void signal_raise_now(int number)
{
    struct queued_signal signal = signal_from_here(number, SI_USER);
    signal_send(this_task(), this_thread(), &signal);
}

/* --- Actions --- */

void signal_set_action(struct task *task, int number, const struct signal_action *action)
{
    if (!task->signals.actions)
        task->signals.actions = engine_allocate(NSIG * sizeof *task->signals.actions);
    task->signals.actions[number] = *action;
    if (is_ignored(task, number))
        discard(task, signal_bit(number), NULL);
    timers_resume(task);
}

void signals_inherit(struct task *child, const struct task *parent)
{
    size_t size = NSIG * sizeof *parent->signals.actions;
    child->signals.interrupting = parent->signals.interrupting;
    if (parent->signals.actions)
        child->signals.actions = memcpy(engine_allocate(size), parent->signals.actions, size);
}

void signals_reset_handlers(struct task *task)
{
    task->signals.interrupting = 0;
    for (int number = 1; task->signals.actions && number < NSIG; number++) {
        struct signal_action *action = &task->signals.actions[number];
        *action = (struct signal_action){.handler = action->handler == SIG_IGN ? SIG_IGN : SIG_DFL};
    }
}
