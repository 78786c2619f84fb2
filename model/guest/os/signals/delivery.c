/* What a thread does with the signals that reach it: it runs handlers, stops, or ends the process.
 */
#include "guest/os/signals/signals.h"

#include "engine/processes.h"
#include "guest/os/files/files.h"
#include "guest/os/signals/cancellation.h"
#include "guest/os/signals/timers.h"

#include <string.h>

struct failure {
    enum verdict verdict;
    int number;
    const char *message;
};

/* A handler that is running. */
struct handler_frame {
    struct handler_frame *outer;
    struct guest_call interrupted;
    uintptr_t stack_begin, stack_end; /* a jump out of this range leaves it */
    const struct cleanup *cleanups;   /* of the interrupted code */
    const struct failure *failure;    /* that it handles, or NULL */
};

/* What the kernel puts on a handler's stack. */
struct handler_arguments {
    _Alignas(16) siginfo_t info;
    ucontext_t context;
};

enum handling { NONE_HANDLED, HANDLED_WITH_RESTART, HANDLED };

static bool is_on_stack(const stack_t *stack, uintptr_t sp)
{
    return sp - (uintptr_t)stack->ss_sp - 1 < stack->ss_size;
}

bool signals_on_alternate_stack(void)
{
    struct guest_call call;
    engine_get_call(&call);
    return is_on_stack(&this_thread()->signals.alternate_stack, call.caller.sp);
}

void signals_set_mask(signal_set mask)
{
    struct thread *thread = this_thread();
    thread->signals.mask = mask & ~(SIGNALS_UNBLOCKABLE | SIGNALS_RESERVED);
    if (signals_pending(thread) & ~thread->signals.mask)
        engine_interrupt(thread->number);
    signals_offer(this_task());
}

signal_set signals_begin_temporary_mask(const sigset_t *mask)
{
    struct thread_signals *state = &this_thread()->signals;
    signal_set earlier = state->mask;
    state->mask_is_temporary = mask != NULL;
    if (mask)
        signals_set_mask(signal_set_of(mask));
    return earlier;
}

void signals_end_temporary_mask(signal_set earlier)
{
    this_thread()->signals.mask_is_temporary = false;
    signals_set_mask(earlier);
}

/* --- Handlers --- */

static struct handler_arguments *place_arguments(struct handler_frame *frame, int flags)
{
    const stack_t *alternate = &this_thread()->signals.alternate_stack;
    bool is_there = is_on_stack(alternate, frame->interrupted.caller.sp);
    bool moves = flags & SA_ONSTACK && alternate->ss_size && !is_there;
    frame->stack_begin = moves || is_there ? (uintptr_t)alternate->ss_sp : 0;
    frame->stack_end = moves ? frame->stack_begin + alternate->ss_size
                             : engine_free_stack_top(&frame->interrupted.caller);

    size_t alignment = _Alignof(struct handler_arguments);
    struct handler_arguments *arguments =
        (struct handler_arguments *)(frame->stack_end / alignment * alignment) - 1;
    memset(arguments, 0, sizeof *arguments);
    arguments->context.uc_stack = *alternate;
    arguments->context.uc_stack.ss_flags = is_there             ? SS_ONSTACK
                                           : alternate->ss_size ? 0
                                                                : SS_DISABLE;
    engine_describe_registers(&frame->interrupted.caller, &arguments->context.uc_mcontext);
    return arguments;
}

static void run_handler(const siginfo_t *info, const struct failure *failure)
{
    struct thread *thread = this_thread();
    struct thread_signals *state = &thread->signals;
    int number = info->si_signo;
    struct signal_action action = signal_action(this_task(), number);
    if ((unsigned)action.flags & SA_RESETHAND)
        this_task()->signals.actions[number].handler = SIG_DFL;

    struct handler_frame frame = {
        .outer = state->innermost_handler, .cleanups = thread->cleanups, .failure = failure};
    engine_get_call(&frame.interrupted);
    struct handler_arguments *arguments = place_arguments(&frame, action.flags);
    arguments->info = *info;
    arguments->context.uc_sigmask.__val[0] = state->mask;

    /* The handler's own calls have nothing to do with the one that it interrupts. */
    struct thread_signals outside = *state;
    state->blocking = (struct blocking){0};
    state->awaited = 0;
    state->mask_is_temporary = false;
    state->innermost_handler = &frame;
    signals_set_mask(state->mask | action.mask |
                     (action.flags & SA_NODEFER ? 0 : signal_bit(number)));
    engine_call_handler((uintptr_t)arguments, (uintptr_t)action.handler, (uintptr_t)number,
                        (uintptr_t)&arguments->info, (uintptr_t)&arguments->context);
    state->innermost_handler = frame.outer;
    state->blocking = outside.blocking;
    state->awaited = outside.awaited;
    state->mask_is_temporary = outside.mask_is_temporary;
    signals_set_mask(signal_set_of(&arguments->context.uc_sigmask));
}

static void leave_handler(struct thread_signals *state)
{
    descriptors_leave_call();
    engine_unwind_to(&state->innermost_handler->interrupted);
    state->innermost_handler = state->innermost_handler->outer;
}

void signals_leave_handlers(uintptr_t target_sp)
{
    struct thread_signals *state = &this_thread()->signals;
    while (state->innermost_handler && (target_sp < state->innermost_handler->stack_begin ||
                                        target_sp > state->innermost_handler->stack_end))
        leave_handler(state);
}

void signals_unwind_past_handler(void)
{
    struct thread_signals *state = &this_thread()->signals;
    if (state->innermost_handler) {
        leave_handler(state);
        engine_divert(process_helper("__pthread_unwind_next"), 0);
    }
}

bool signals_cleanup_is_interrupted(const struct cleanup *cleanup)
{
    const struct handler_frame *frame = this_thread()->signals.innermost_handler;
    return frame && frame->cleanups == cleanup;
}

/* --- Default actions --- */

/* Test frameworks catch a crash only to report it and raise it again. The place to show is then
 * the crash's and not theirs. */
static void fail_again_if_handling(int number)
{
    for (const struct handler_frame *frame = this_thread()->signals.innermost_handler; frame;
         frame = frame->outer) {
        if (frame->failure && frame->failure->number == number) {
            engine_unwind_to(&frame->interrupted);
            engine_fail(frame->failure->verdict, -number, "%s", frame->failure->message);
        }
    }
}

_Noreturn static void die(const struct queued_signal *signal)
{
    const struct task *task = this_task(), *sender = signal->sender;
    int number = signal->info.si_signo;
    /* To the runner, it is a failure when a test's own child kills it. */
    if (sender && sender != task && sender->launched != task)
        engine_process_die(number);
    fail_again_if_handling(number);

    char name[sizeof "SIGRTMIN+2147483647"];
    if (number < FIRST_RESERVED_SIGNAL)
        (void)snprintf(name, sizeof name, "SIG%s", sigabbrev_np(number));
    else
        (void)snprintf(name, sizeof name, "SIGRTMIN%+d", number - FIRST_REAL_TIME_SIGNAL);
    if (signal->timer)
        engine_fail(VERDICT_CRASH, -number, "a timer ran out, and its %s ended the process", name);
    if (sender != task)
        engine_fail(VERDICT_CRASH, -number, "%s from a child ended the process", name);
    if (number == SIGPIPE)
        engine_fail(VERDICT_CRASH, -number, "%s ended the process: nobody reads what it writes",
                    name);
    engine_fail(VERDICT_CRASH, -number, "the process sent itself signal %d (%s)", number, name);
}

/* The parent hears of a stop once no thread can run any more. */
static void note_if_all_have_stopped(struct task *task)
{
    if (!task->signals.stopped_by || task->signals.has_stopped)
        return;
    for (const struct thread *thread = task->process->threads; thread; thread = thread->next)
        if (!thread->signals.is_stopped)
            return;
    task->signals.has_stopped = true;
    task_tell_parent(task, CLD_STOPPED, task->signals.stopped_by);
}

static void stay_stopped(void)
{
    struct task *task = this_task();
    this_thread()->signals.is_stopped = true;
    engine_release(task_object(task));
    note_if_all_have_stopped(task);
    engine_wait(task_signal_object(task), "SIGCONT", NO_THREAD, TIME_NEVER);
    this_thread()->signals.is_stopped = false;
}

static enum handling deliver(void)
{
    struct task *task = this_task();
    const struct thread_signals *state = &this_thread()->signals;
    enum handling handling = NONE_HANDLED;
    for (struct queued_signal signal;;) {
        if (task->signals.fatal)
            die(task->signals.fatal);
        if (task->signals.stopped_by) {
            stay_stopped();
            continue;
        }
        if (!signal_take(~(state->mask | state->awaited), &signal))
            return handling;

        int number = signal.info.si_signo;
        struct signal_action action = signal_action(task, number);
        if (action.handler == SIG_DFL && signal_default_action(number) == DEFAULT_ENDS)
            die(&signal);
        if (action.handler == SIG_DFL && signal_default_action(number) == DEFAULT_STOPS)
            signals_stop_task(task, number);
        if (action.handler == SIG_DFL || action.handler == SIG_IGN)
            continue;
        if (handling == NONE_HANDLED)
            handling = action.flags & SA_RESTART ? HANDLED_WITH_RESTART : HANDLED;
        run_handler(&signal.info, NULL);
    }
}

void signals_deliver(void)
{
    deliver();
}

/* A signal that comes before the call has blocked might as well have come before the call, and that
 * is the order in which programs lose it. */
static bool makes_call_fail(enum handling handling, bool had_waited)
{
    const struct thread_signals *state = &this_thread()->signals;
    if (handling == NONE_HANDLED || !(had_waited || state->mask_is_temporary))
        return false;
    return handling == HANDLED || !(state->blocking.manner & BLOCK_RESTARTS);
}

bool signals_interrupted(bool before_call)
{
    struct thread *thread = this_thread();
    if (thread->signals.is_stopped)
        return true;
    bool had_waited = engine_call_has_waited();
    enum handling handling = deliver();
    cancellation_check(before_call);

    struct blocking *blocking = &thread->signals.blocking;
    bool cancelled = blocking->manner & BLOCK_CANCELLABLE && cancellation_is_due(thread);
    if (!cancelled && !(blocking->manner & BLOCK_FAILS))
        return false;
    blocking->was_ended = true;
    blocking->result =
        cancelled || makes_call_fail(handling, had_waited) ? BLOCK_INTERRUPTED : BLOCK_WOKEN;
    return true;
}

/* --- Failures that a program may catch --- */

static bool has_handler(const struct task *task, int number)
{
    sighandler_t handler = signal_action(task, number).handler;
    return handler != SIG_DFL && handler != SIG_IGN;
}

void signals_abort(enum verdict verdict, const char *message)
{
    fail_again_if_handling(SIGABRT);
    if (has_handler(this_task(), SIGABRT)) {
        struct queued_signal signal = signal_from_here(SIGABRT, SI_TKILL);
        this_thread()->signals.mask &= ~signal_bit(SIGABRT);
        run_handler(&signal.info, &(struct failure){verdict, SIGABRT, message});
    }
    engine_fail(verdict, -SIGABRT, "%s", message);
}

bool signals_catches_fault(int number, bool stack_overflowed)
{
    const struct thread *thread = this_thread();
    if (!thread || !has_handler(this_task(), number) || thread->signals.mask & signal_bit(number))
        return false;
    return !stack_overflowed || (signal_action(this_task(), number).flags & SA_ONSTACK &&
                                 thread->signals.alternate_stack.ss_size);
}

bool signals_expects_interrupt(void)
{
    const struct task *task = this_task();
    return task->launched != task || task->children || task->timers || task->signals.actions ||
           this_thread()->cancellation.asynchronous;
}

bool signals_awaits_handler(uint32_t process)
{
    const struct task *task = process_find(process)->task;
    const struct timer *timer = task->timers;
    while (timer && !(timer->is_wound && has_handler(task, timer->number)))
        timer = timer->next;
    return timer != NULL;
}

void signals_faulted(const siginfo_t *info, const char *message)
{
    run_handler(info, &(struct failure){VERDICT_CRASH, info->si_signo, message});
}

/* --- A thread's life --- */

void signals_begin_thread(void)
{
    const struct thread *thread = this_thread();
    const struct task_signals *shared = &this_task()->signals;
    if (shared->fatal || shared->stopped_by || signals_pending(thread) & ~thread->signals.mask)
        engine_interrupt(thread->number);
}

void signals_end_thread(void)
{
    deliver();
    thread_remove(this_thread());
    signals_set_mask(~(signal_set)0);
    note_if_all_have_stopped(this_task());
}
