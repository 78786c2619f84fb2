#include "guest/os/processes/task.h"

#include "engine/processes.h"
#include "guest/os/signals/signals.h"
#include "guest/os/signals/timers.h"

#include <string.h>

/* In memory that all processes share. Only the first word has a value. */
struct task_words {
    uint64_t has_ended, signals, children;
};
_Static_assert(sizeof(struct task_words) <= TASK_WORDS_BYTES, "must fit");

static struct task *tasks[ENGINE_PROCESSES_MAX];
static uint32_t tasks_end; /* beyond all that have started or ended */

static struct task_words *words_of(uint32_t number)
{
    return (struct task_words *)(SPACE_TASK_WORDS + number * TASK_WORDS_BYTES);
}

const void *task_object(const struct task *task)
{
    return &words_of(task->number)->has_ended;
}

const void *task_signal_object(const struct task *task)
{
    return &words_of(task->number)->signals;
}

const void *task_children_object(const struct task *task)
{
    return &words_of(task->number)->children;
}

void tasks_begin_run(void)
{
    while (tasks_end) {
        tasks[--tasks_end] = NULL;
        words_of(tasks_end)->has_ended = 0;
    }
}

static void name_words(uint32_t number)
{
    const struct task_words *words = words_of(number);
    engine_name_memory(&words->has_ended, sizeof(uint64_t), "a process's state", NULL);
    engine_name_memory(&words->signals, sizeof(uint64_t), "the process's signals", NULL);
    engine_name_memory(&words->children, sizeof(uint64_t), "the process's children", NULL);
}

struct task *task_create(struct process *process, struct task *parent)
{
    name_words(process->number);
    struct task *task = engine_allocate(sizeof *task);
    task->number = process->number;
    task->case_number = process->case_number;
    task->process = process;
    task->parent = parent;
    task->launched = parent ? parent->launched : task;
    task->group = parent ? parent->group : RUNNER_PID;
    task->session = parent ? parent->session : RUNNER_PID;
    task->scenario_parent = parent ? NO_PROCESS : engine_parent_process();
    if (parent) {
        struct task **link = &parent->children;
        while (*link)
            link = &(*link)->next_sibling;
        *link = task;
        signals_inherit(task, parent);
    }
    tasks[task->number] = process->task = task;
    tasks_end = MAX(tasks_end, task->number + 1);
    return task;
}

static bool is_visible(const struct task *task)
{
    return task && !task->is_reaped && task->case_number == engine_case();
}

struct task *task_find(pid_t pid)
{
    bool exists = pid >= FIRST_PID && (uint32_t)(pid - FIRST_PID) < tasks_end;
    return exists && is_visible(tasks[pid - FIRST_PID]) ? tasks[pid - FIRST_PID] : NULL;
}

struct task *task_next(const struct task *previous)
{
    for (uint32_t number = previous ? previous->number + 1 : 0; number < tasks_end; number++)
        if (is_visible(tasks[number]))
            return tasks[number];
    return NULL;
}

bool task_has_ended(uint32_t number)
{
    return engine_load(&words_of(number)->has_ended, sizeof(uint64_t), ORDER_SEQ_CST) != 0;
}

int64_t task_cpu_time(const struct task *task)
{
    return task->earlier_cpu_ns + engine_process_cpu_time(task->process->number);
}

void task_acquire(const struct task *task)
{
    engine_acquire(task_object(task));
    if (task->has_ended)
        engine_process_acquire(task->process->number);
}

void task_reap(struct task *task)
{
    task->is_reaped = true;
    engine_wake(task_object(task), 0);
    if (!task->parent)
        return;
    struct task **link = &task->parent->children;
    while (*link != task)
        link = &(*link)->next_sibling;
    *link = task->next_sibling;
    engine_wake(task_children_object(task->parent), UINT32_MAX);
}

void task_tell_parent(struct task *task, int code, int status)
{
    struct task *parent = task->parent;
    task->news_code = code;
    task->news_status = status;
    if (!parent)
        return;
    struct signal_action action = signal_action(parent, SIGCHLD);
    struct queued_signal signal = {.info = {.si_signo = SIGCHLD, .si_code = code}, .sender = task};
    signal.info.si_pid = task_pid(task);
    signal.info.si_uid = GUEST_USER_ID;
    signal.info.si_status = status;

    engine_wake(task_children_object(parent), UINT32_MAX);
    if (action.handler != SIG_IGN && (task->has_ended || !(action.flags & SA_NOCLDSTOP)))
        signal_send(parent, NULL, &signal);
    if (task->has_ended && (action.handler == SIG_IGN || action.flags & SA_NOCLDWAIT))
        task_reap(task);
}

static void send_parent_death_signal(struct task *child, const struct task *parent)
{
    struct queued_signal signal = {.info = {.si_signo = child->parent_death_signal},
                                   .sender = parent};
    if (child->parent_death_signal && !child->has_ended)
        signal_send(child, NULL, &signal);
}

static void orphan_children(struct task *task)
{
    for (struct task *child = task->children; child; child = child->next_sibling) {
        child->parent = NULL;
        if (child->has_ended)
            task_reap(child);
        send_parent_death_signal(child, task);
    }
    task->children = NULL;
    for (uint32_t number = 0; task->launched == task && number < tasks_end; number++)
        if (tasks[number] && tasks[number]->scenario_parent == task->number)
            send_parent_death_signal(tasks[number], task);
}

static void mark_ended(uint32_t number)
{
    uint64_t *flag = &words_of(number)->has_ended;
    tasks_end = MAX(tasks_end, number + 1);
    *flag = 1;
    engine_memory_changed(flag, sizeof *flag);
}

void task_process_ended(uint32_t process_number)
{
    const struct process *process = process_find(process_number);
    if (!process) { /* it was killed before its start */
        mark_ended(process_number);
        return;
    }
    struct task *task = process->task;
    if (task->process != process)
        return;
    task->has_ended = true;
    mark_ended(task->number);
    engine_wake(task_object(task), UINT32_MAX);
    timers_remove_all(task, false);
    orphan_children(task);

    int status = engine_process_status(process_number);
    task_tell_parent(task, status < 0 ? CLD_KILLED : CLD_EXITED, abs(status));
    if (!task->parent)
        task_reap(task);
}

pid_t thread_id(const struct thread *thread)
{
    const struct process *process = thread->process;
    return thread->handle == process->main_thread ? task_pid(process->task)
                                                  : FIRST_THREAD_ID + (pid_t)thread->number;
}

struct thread *task_find_thread(const struct task *task, pid_t id)
{
    struct thread *thread = task->has_ended ? NULL : task->process->threads;
    while (thread && (thread->number == NO_THREAD || thread_id(thread) != id))
        thread = thread->next;
    return thread;
}
