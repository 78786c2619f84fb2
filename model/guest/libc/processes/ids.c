/* Process ids, groups and sessions. A case starts in the runner's group and session. */
#include "guest/libc/processes/calls.h"
#include "guest/os/files/inode.h"

pid_t sim_getpid(void)
{
    return task_pid(this_task());
}

pid_t sim_gettid(void)
{
    return thread_id(this_thread());
}

static pid_t sim_getppid(void)
{
    const struct task *task = this_task();
    uint32_t parent = task->parent ? task->parent->number : task->scenario_parent;
    if (parent == NO_PROCESS)
        return task_adopter(task);
    return task_has_ended(parent) ? INIT_PID : FIRST_PID + (pid_t)parent;
}

/* A step. Groups and sessions are the kernel's state for the whole case. */
static struct task *look_up(pid_t pid, enum step_kind kind)
{
    engine_step(kind, file_system()->activity);
    if (kind == STEP_SIGNAL)
        engine_wake(file_system()->activity, 0);
    return pid ? task_find(pid) : this_task();
}

static pid_t sim_getpgid(pid_t pid)
{
    const struct task *task = look_up(pid, STEP_WAIT);
    return task ? task->group : fail_with(ESRCH);
}

static pid_t sim_getpgrp(void)
{
    return sim_getpgid(0);
}

static pid_t sim_getsid(pid_t pid)
{
    const struct task *task = look_up(pid, STEP_WAIT);
    return task ? task->session : fail_with(ESRCH);
}

static const struct task *find_member(pid_t group)
{
    const struct task *task = task_next(NULL);
    while (task && task->group != group)
        task = task_next(task);
    return task;
}

int process_join_group(struct task *task, pid_t group)
{
    if (group < 0)
        return EINVAL;
    if (task->session == task_pid(task))
        return EPERM;
    if (group && group != task_pid(task) &&
        !(find_member(group) && find_member(group)->session == task->session))
        return EPERM;
    task->group = group ? group : task_pid(task);
    return 0;
}

static int sim_setpgid(pid_t pid, pid_t group)
{
    if (group < 0 || (pid < 0 && !group))
        return fail_with(EINVAL);
    struct task *task = look_up(pid, STEP_SIGNAL);
    const struct task *own = this_task();
    if (!task || (task != own && task->parent != own))
        return fail_with(ESRCH);
    if (task->session != own->session)
        return fail_with(EPERM);
    if (task != own && task->has_executed)
        return fail_with(EACCES);
    int error = process_join_group(task, group);
    return error ? fail_with(error) : 0;
}

static int sim_setpgrp(void)
{
    return sim_setpgid(0, 0);
}

int process_begin_session(struct task *task)
{
    if (find_member(task_pid(task)))
        return EPERM;
    task->session = task->group = task_pid(task);
    return 0;
}

static pid_t sim_setsid(void)
{
    int error = process_begin_session(look_up(0, STEP_SIGNAL));
    return error ? fail_with(error) : sim_getpid();
}

const struct import process_id_imports[] = {
    IMPORT(getpid), IMPORT(gettid),  IMPORT(getppid), IMPORT(getpgid), IMPORT(getpgrp),
    IMPORT(getsid), IMPORT(setpgid), IMPORT(setpgrp), IMPORT(setsid),  {0},
};
