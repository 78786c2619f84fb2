/* Blocking signals, and waiting for them. */
#include "guest/libc/signals/calls.h"

/* A poll of the pending signals: a loop that opens its mask now and then is woken by a new one. */
static void look_at_signals(void)
{
    engine_step(STEP_WAIT, task_signal_object(this_task()));
}

static int sim_pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    if (set && how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK)
        return EINVAL;
    signal_set given = set ? read_signal_set(set) : 0;
    look_at_signals();
    signals_deliver();
    signal_set mask = this_thread()->signals.mask;
    if (old)
        OBSERVED_STORE(&old->__val[0], mask);
    if (set)
        signals_set_mask(how == SIG_BLOCK     ? mask | given
                         : how == SIG_UNBLOCK ? mask & ~given
                                              : given);
    signals_deliver();
    return 0;
}

int sim_sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
    int error = sim_pthread_sigmask(how, set, old);
    return error ? fail_with(error) : 0;
}

static int change_one(int how, int number)
{
    return is_public_signal(number) ? sim_sigprocmask(how, &(sigset_t){{signal_bit(number)}}, NULL)
                                    : fail_with(EINVAL);
}

static int sim_sighold(int number)
{
    return change_one(SIG_BLOCK, number);
}

static int sim_sigrelse(int number)
{
    return change_one(SIG_UNBLOCK, number);
}

static int sim_sigpending(sigset_t *set)
{
    look_at_signals();
    signal_set pending = signals_pending(this_thread()) & this_thread()->signals.mask;
    OBSERVED_STORE(&set->__val[0], pending);
    return 0;
}

static int wait_for_handler(const sigset_t *mask)
{
    look_at_signals();
    if (mask)
        signals_deliver();
    signal_set earlier = signals_begin_temporary_mask(mask);
    const char *call = mask ? "sigsuspend" : "pause";
    while (block_on(task_signal_object(this_task()), call, TIME_NEVER, false) == BLOCK_WOKEN)
        continue;
    signals_end_temporary_mask(earlier);
    return fail_with(EINTR);
}

int sim_pause(void)
{
    return wait_for_handler(NULL);
}

static int sim_sigsuspend(const sigset_t *mask)
{
    return mask ? wait_for_handler(&(sigset_t){{read_signal_set(mask)}}) : fail_with(EFAULT);
}

static int sim_sigpause(int number)
{
    if (!is_public_signal(number))
        return fail_with(EINVAL);
    return wait_for_handler(&(sigset_t){{this_thread()->signals.mask & ~signal_bit(number)}});
}

/* Gives an error number. */
static int take_signal(signal_set wanted, int64_t deadline_ns, struct queued_signal *signal)
{
    struct thread_signals *state = &this_thread()->signals;
    wanted &= ~SIGNALS_UNBLOCKABLE;
    look_at_signals();
    for (enum block_result result = BLOCK_WOKEN; !signal_take(wanted, signal);) {
        if (result != BLOCK_WOKEN || deadline_ns == TRY_ONLY)
            return result == BLOCK_INTERRUPTED ? EINTR : EAGAIN;
        state->awaited = wanted;
        result = block_on(task_signal_object(this_task()), "sigwait", deadline_ns, false);
        state->awaited = 0;
    }
    /* Others may have been left for this thread. */
    signals_set_mask(state->mask);
    return 0;
}

int sim_sigtimedwait(const sigset_t *set, siginfo_t *info, const struct timespec *timeout)
{
    int64_t deadline_ns = TIME_NEVER;
    if (timeout && !deadline_after(timeout, &deadline_ns))
        return fail_with(EINVAL);
    if (timeout && !timeout->tv_sec && !timeout->tv_nsec)
        deadline_ns = TRY_ONLY;
    struct queued_signal signal;
    int error = take_signal(read_signal_set(set), deadline_ns, &signal);
    if (error)
        return fail_with(error);
    if (signal.info.si_code == SI_TKILL) /* as glibc does */
        signal.info.si_code = SI_USER;
    if (info)
        OBSERVED_STORE(info, signal.info);
    return signal.info.si_signo;
}

static int sim_sigwaitinfo(const sigset_t *set, siginfo_t *info)
{
    return sim_sigtimedwait(set, info, NULL);
}

static int sim_sigwait(const sigset_t *set, int *number)
{
    struct queued_signal signal;
    while (take_signal(read_signal_set(set), TIME_NEVER, &signal) == EINTR)
        continue;
    OBSERVED_STORE(number, signal.info.si_signo);
    return 0;
}

const struct import signal_mask_imports[] = {
    IMPORT(pthread_sigmask),
    IMPORT(sigprocmask),
    IMPORT(sighold),
    IMPORT(sigrelse),
    IMPORT(sigpending),
    IMPORT(pause),
    IMPORT(sigsuspend),
    IMPORT_AS("__xpg_sigpause", sim_sigpause, GATE_VALUE),
    IMPORT(sigtimedwait),
    IMPORT(sigwaitinfo),
    IMPORT(sigwait),
    IMPORT_AS("__libc_current_sigrtmin __libc_current_sigrtmax", NULL, GATE_VALUE),
    {0},
};
