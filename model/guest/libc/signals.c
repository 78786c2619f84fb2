/* Process ids, and as much of signals as needs no interruption of a running thread. */
#include "guest/libc/calls.h"

enum { INIT_PID = 1, RUNNER_PID = 100, FIRST_PID = 1000, FIRST_THREAD_ID = 100000 };

pid_t sim_getpid(void)
{
    return FIRST_PID + (pid_t)engine_process();
}

pid_t sim_gettid(void)
{
    bool is_main = this_thread()->handle == this_process()->main_thread;
    return is_main ? sim_getpid() : FIRST_THREAD_ID + (pid_t)engine_thread();
}

static pid_t sim_getppid(void)
{
    uint32_t parent = engine_parent_process();
    if (parent == NO_PROCESS)
        return RUNNER_PID;
    return process_has_ended(parent) ? INIT_PID : FIRST_PID + (pid_t)parent;
}

static int sim_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    struct process *process = this_process();
    if (number <= 0 || number >= NSIG || (action && (number == SIGKILL || number == SIGSTOP)))
        return fail_with(EINVAL);
    if (!process->signal_actions)
        process->signal_actions = engine_allocate(NSIG * sizeof *process->signal_actions);
    struct sigaction previous = process->signal_actions[number];
    if (action)
        process->signal_actions[number] = *action;
    if (old)
        *old = previous;
    return 0;
}

static sighandler_t sim_signal(int number, sighandler_t handler)
{
    struct sigaction action = {.sa_handler = handler};
    return sim_sigaction(number, &action, &action) == 0 ? action.sa_handler : SIG_ERR;
}

/* SIG_DFL means that the signal ends the process. */
static sighandler_t handler_of(const struct process *process, int number)
{
    bool is_set = process && process->signal_actions;
    sighandler_t handler = is_set ? process->signal_actions[number].sa_handler : SIG_DFL;
    bool harmless =
        number == SIGCHLD || number == SIGURG || number == SIGWINCH || number == SIGCONT;
    if (handler == SIG_DFL && (number == SIGSTOP || number == SIGTSTP))
        stop_unsupported("a signal that stops a process");
    return number == 0 || (handler == SIG_DFL && harmless) ? SIG_IGN : handler;
}

static int sim_raise(int number)
{
    if (number < 0 || number >= NSIG)
        return fail_with(EINVAL);
    sighandler_t handler = handler_of(this_process(), number);
    if (handler == SIG_DFL)
        engine_fail(VERDICT_CRASH, -number, "the process sent itself signal %d", number);
    if (handler != SIG_IGN) {
        siginfo_t details = {.si_signo = number};
        void *copy = heap_copy(&details, sizeof details);
        engine_call_guest((uintptr_t)handler, (uintptr_t)number, (uintptr_t)copy, 0);
        heap_recycle((uintptr_t)copy);
    }
    return 0;
}

static int sim_kill(pid_t pid, int number)
{
    if (pid == sim_getpid())
        return sim_raise(number);
    if (number < 0 || number >= NSIG)
        return fail_with(EINVAL);
    if (pid <= 0)
        stop_unsupported("kill of a process group");
    if (pid == INIT_PID || pid == RUNNER_PID)
        return number == 0 ? 0 : fail_with(EPERM);
    uint32_t target = (uint32_t)(pid - FIRST_PID);
    const struct process *process = process_find(target);
    bool in_case = process ? process->case_number == engine_case()
                           : target != NO_PROCESS && target == engine_parent_process();
    if (!in_case || process_has_ended(target))
        return fail_with(ESRCH);
    sighandler_t handler = handler_of(process, number);
    if (handler == SIG_DFL)
        engine_process_kill(target);
    else if (handler != SIG_IGN)
        stop_unsupported("kill with a signal that the other process handles");
    return 0;
}

static int sim_pthread_kill(pthread_t handle, int number)
{
    if (!thread_find(handle))
        return ESRCH;
    if (number != 0 && handle != sim_pthread_self())
        stop_unsupported("pthread_kill of another thread");
    return sim_raise(number) == 0 ? 0 : EINVAL;
}

/* No signal ever arrives unasked, so a mask has nothing to hold back. */
static int change_mask(int how, const sigset_t *set, sigset_t *old)
{
    (void)how, (void)set;
    return old ? sigemptyset(old) : 0;
}

const struct import signal_imports[] = {
    IMPORT(getpid),
    IMPORT(gettid),
    IMPORT(getppid),
    IMPORT(sigaction),
    IMPORT_AS("signal __sysv_signal", sim_signal, GATE_VALUE),
    IMPORT(raise),
    IMPORT(kill),
    IMPORT(pthread_kill),
    IMPORT_AS("sigprocmask pthread_sigmask", change_mask, GATE_VALUE),
    IMPORT_SUCCEEDING("sigaltstack"),
    {0},
};
