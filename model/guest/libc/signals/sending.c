/* The calls that send a signal. One that a thread sends itself is handled before they return. */
#include "guest/libc/signals/calls.h"

#include "engine/processes.h"

/* Signal 0 only asks whether the target is there, which a loop may poll. */
static void take_step(const void *object, int number)
{
    engine_step(number ? STEP_SIGNAL : STEP_WAIT, object);
}

static int send_to(struct task *task, struct thread *thread, const struct queued_signal *signal)
{
    if (!signal->info.si_signo || task->has_ended)
        return 0;
    engine_release(task_signal_object(task));
    return signal_send(task, thread, signal) ? 0 : EAGAIN;
}

static int finish(int error)
{
    signals_deliver();
    return error ? fail_with(error) : 0;
}

/* A scenario's process may start after the one that it is the parent of. */
static int send_to_unstarted(uint32_t process, int number)
{
    if (process != this_task()->scenario_parent || task_has_ended(process))
        return ESRCH;
    if (number && signal_default_action(number) == DEFAULT_STOPS)
        stop_unsupported("a signal that stops a process which has not started");
    if (number && signal_default_action(number) == DEFAULT_ENDS)
        engine_process_kill(process);
    return 0;
}

static int send_to_process(pid_t pid, const struct queued_signal *signal)
{
    int number = signal->info.si_signo;
    if (pid == INIT_PID || pid == RUNNER_PID)
        return number || pid == INIT_PID ? EPERM : 0; /* init is root's */
    struct task *task = task_find(pid);
    take_step(!task ? NULL : number ? task_signal_object(task) : task_object(task), number);
    task = task_find(pid);
    if (task)
        return send_to(task, NULL, signal);
    return pid < FIRST_PID ? ESRCH : send_to_unstarted((uint32_t)(pid - FIRST_PID), number);
}

/* With group 0, to every process of the case but the caller's. */
static int send_to_group(pid_t group, const struct queued_signal *signal)
{
    engine_step(STEP_SIGNAL, NULL);
    int error = ESRCH;
    for (struct task *task = task_next(NULL); task; task = task_next(task)) {
        if (group ? task->group == group : task != this_task()) {
            send_to(task, NULL, signal);
            error = 0;
        }
    }
    return error;
}

int sim_kill(pid_t pid, int number)
{
    if (number && !is_signal(number))
        return fail_with(EINVAL);
    struct queued_signal signal = signal_from_here(number, SI_USER);
    if (pid > 0)
        return finish(send_to_process(pid, &signal));
    if (pid == INT32_MIN)
        return fail_with(ESRCH);
    return finish(send_to_group(pid == -1 ? 0 : pid ? -pid : this_task()->group, &signal));
}

static int sim_killpg(pid_t group, int number)
{
    return group < 0 ? fail_with(EINVAL) : sim_kill(-group, number);
}

static int sim_sigqueue(pid_t pid, int number, union sigval value)
{
    if (number && !is_signal(number))
        return fail_with(EINVAL);
    struct queued_signal signal = signal_from_here(number, SI_QUEUE);
    signal.info.si_value = value;
    return finish(pid > 0 ? send_to_process(pid, &signal) : ESRCH);
}

int sim_tgkill(pid_t pid, pid_t id, int number)
{
    if (pid <= 0 || id <= 0 || (number && !is_signal(number)))
        return fail_with(EINVAL);
    struct task *task = task_find(pid);
    engine_step(STEP_SIGNAL, task ? task_signal_object(task) : NULL);
    struct thread *thread = task ? task_find_thread(task, id) : NULL;
    struct queued_signal signal = signal_from_here(number, SI_TKILL);
    return finish(thread ? send_to(task, thread, &signal) : ESRCH);
}

/* As in glibc, a thread that has ended takes any signal until it is joined. */
static int send_to_handle(pthread_t handle, const struct queued_signal *signal)
{
    int number = signal->info.si_signo;
    struct thread *thread = thread_find(handle);
    if (number && !is_public_signal(number))
        return EINVAL;
    if (!thread)
        return ESRCH;
    take_step(task_signal_object(this_task()), number);
    int error = thread->ended ? 0 : send_to(this_task(), thread, signal);
    signals_deliver();
    return error;
}

static int sim_pthread_kill(pthread_t handle, int number)
{
    struct queued_signal signal = signal_from_here(number, SI_TKILL);
    return send_to_handle(handle, &signal);
}

static int sim_pthread_sigqueue(pthread_t handle, int number, union sigval value)
{
    struct queued_signal signal = signal_from_here(number, SI_QUEUE);
    signal.info.si_value = value;
    return send_to_handle(handle, &signal);
}

static int sim_raise(int number)
{
    int error = sim_pthread_kill(this_thread()->handle, number);
    return error ? fail_with(error) : 0;
}

const struct import signal_imports[] = {
    IMPORT(kill),
    IMPORT(killpg),
    IMPORT(sigqueue),
    IMPORT(tgkill),
    IMPORT(pthread_kill),
    IMPORT(pthread_sigqueue),
    IMPORT_AS("raise gsignal", sim_raise, GATE_VALUE),
    {0},
};
