/* What a process does with a signal, and the stack on which it does so. */
#include "guest/libc/signals/calls.h"

/* The kernel's; glibc's MINSIGSTKSZ asks the real machine. */
enum { ALTERNATE_STACK_BYTES_MIN = 2048 };

static int exchange_action(int number, const struct signal_action *action,
                           struct signal_action *old)
{
    if (!is_public_signal(number) || (action && signal_bit(number) & SIGNALS_UNBLOCKABLE))
        return fail_with(EINVAL);
    struct task *task = this_task();
    if (action) {
        engine_step(STEP_SIGNAL, task_signal_object(task));
        signals_deliver();
        engine_release(task_signal_object(task));
    }
    *old = signal_action(task, number);
    if (action)
        signal_set_action(task, number, action);
    return 0;
}

static int sim_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    struct signal_action wanted, earlier;
    if (action) {
        observe_read(action, sizeof *action);
        wanted = (struct signal_action){action->sa_handler, action->sa_flags,
                                        signal_set_of(&action->sa_mask) & ~SIGNALS_UNBLOCKABLE};
    }
    if (exchange_action(number, action ? &wanted : NULL, &earlier) != 0)
        return -1;
    if (old)
        OBSERVED_STORE(old, ((struct sigaction){.sa_handler = earlier.handler,
                                                .sa_flags = earlier.flags,
                                                .sa_mask = {{earlier.mask}}}));
    return 0;
}

static sighandler_t set_handler(int number, struct signal_action action)
{
    struct signal_action old;
    if (action.handler == SIG_ERR)
        number = 0;
    return exchange_action(number, &action, &old) == 0 ? old.handler : SIG_ERR;
}

static sighandler_t sim_signal(int number, sighandler_t handler)
{
    signal_set bit = is_signal(number) ? signal_bit(number) : 0;
    int flags = this_task()->signals.interrupting & bit ? 0 : SA_RESTART;
    return set_handler(number, (struct signal_action){handler, flags, bit});
}

/* What `signal` is in strict ISO C. */
static sighandler_t sim_sysv_signal(int number, sighandler_t handler)
{
    return set_handler(number,
                       (struct signal_action){handler, (int)(SA_RESETHAND | SA_NODEFER), 0});
}

static int sim_sigignore(int number)
{
    return set_handler(number, (struct signal_action){.handler = SIG_IGN}) == SIG_ERR ? -1 : 0;
}

static sighandler_t sim_sigset(int number, sighandler_t handler)
{
    struct signal_action old;
    bool holds = handler == SIG_HOLD;
    if (exchange_action(number, holds ? NULL : &(struct signal_action){.handler = handler}, &old))
        return SIG_ERR;
    sigset_t mask = {{signal_bit(number)}};
    sim_sigprocmask(holds ? SIG_BLOCK : SIG_UNBLOCK, &mask, &mask);
    return signal_set_of(&mask) & signal_bit(number) ? SIG_HOLD : old.handler;
}

static int sim_siginterrupt(int number, int interrupts)
{
    struct signal_action action;
    if (exchange_action(number, NULL, &action) != 0)
        return -1;
    signal_set *set = &this_task()->signals.interrupting;
    *set = interrupts ? *set | signal_bit(number) : *set & ~signal_bit(number);
    action.flags = interrupts ? action.flags & ~SA_RESTART : action.flags | SA_RESTART;
    return set_handler(number, action) == SIG_ERR ? -1 : 0;
}

static int sim_sigaltstack(const stack_t *stack, stack_t *old)
{
    stack_t *own = &this_thread()->signals.alternate_stack, earlier = *own;
    earlier.ss_flags = signals_on_alternate_stack() ? SS_ONSTACK : own->ss_size ? 0 : SS_DISABLE;
    if (stack) {
        if (earlier.ss_flags == SS_ONSTACK)
            return fail_with(EPERM);
        if (stack->ss_flags < 0)
            stop_unsupported("sigaltstack with SS_AUTODISARM");
        if (stack->ss_flags && stack->ss_flags != SS_DISABLE && stack->ss_flags != SS_ONSTACK)
            return fail_with(EINVAL);
        if (stack->ss_flags != SS_DISABLE && stack->ss_size < ALTERNATE_STACK_BYTES_MIN)
            return fail_with(ENOMEM);
        *own = stack->ss_flags == SS_DISABLE ? (stack_t){0} : *stack;
    }
    if (old)
        OBSERVED_STORE(old, earlier);
    return 0;
}

const struct import signal_action_imports[] = {
    IMPORT_AS("sigaction __sigaction", sim_sigaction, GATE_VALUE),
    IMPORT_AS("signal bsd_signal ssignal", sim_signal, GATE_VALUE),
    IMPORT_AS("sysv_signal __sysv_signal", sim_sysv_signal, GATE_VALUE),
    IMPORT(sigignore),
    IMPORT(sigset),
    IMPORT(siginterrupt),
    IMPORT(sigaltstack),
    {0},
};
