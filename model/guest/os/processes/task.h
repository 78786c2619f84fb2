/* A task is what the kernel keeps of a process: its id, its relatives and its signals. It outlives
 * exec, which gives it another struct process, and it outlives exit until it has been waited for.
 */
#ifndef A5DES_GUEST_OS_PROCESSES_TASK_H
#define A5DES_GUEST_OS_PROCESSES_TASK_H

#include "guest/os/process.h"

#include <sys/wait.h>

enum { INIT_PID = 1, RUNNER_PID = 100, FIRST_PID = 1000, FIRST_THREAD_ID = 100000 };
enum { GUEST_USER_ID = 1000 };

struct task {
    uint32_t number; /* that of its first process */
    uint32_t case_number;
    struct process *process;                   /* its latest */
    const struct guest_program *first_program; /* of one that the runner started */
    pid_t group, session;
    bool has_executed, has_ended, is_reaped;

    const struct task *launched; /* itself or the ancestor that the runner started */
    struct task *parent;         /* NULL for an orphan, and for one that the runner started */
    struct task *children, *next_sibling; /* oldest first */
    uint32_t scenario_parent;             /* or NO_PROCESS */
    int parent_death_signal;

    /* What wait has yet to report, as in a siginfo_t. The code is 0 for nothing. */
    int news_code, news_status;
    int64_t earlier_cpu_ns, children_cpu_ns; /* before its latest exec; of those waited for */

    struct task_signals signals;
    struct timer *timers;
    int timers_created;
    struct inode *proc_folder; /* once another process has looked at it */
};

static inline struct task *this_task(void)
{
    return this_process()->task;
}

static inline pid_t task_pid(const struct task *task)
{
    return FIRST_PID + (pid_t)task->number;
}

/* Objects of the engine's. The first changes with the task's state, and orders what it did before;
 * the second changes with its pending signals, and orders their senders. */
const void *task_object(const struct task *task);
const void *task_signal_object(const struct task *task);
/* The one on which it waits for its children. */
const void *task_children_object(const struct task *task);

void tasks_begin_run(void);
/* Makes the task of a new process: a child of `parent`, or with NULL one that the runner starts. */
struct task *task_create(struct process *process, struct task *parent);
/* Any time, with the process's memory still in place. */
void task_process_ended(uint32_t process);
/* A step, which a loop can poll. */
bool task_has_ended(uint32_t number);

/* The tasks of the running thread's case that have not been reaped. NULL for no such task. */
struct task *task_find(pid_t pid);
struct task *task_next(const struct task *previous); /* the first after NULL */

/* Any time. Leaves news for wait, and sends SIGCHLD. */
void task_tell_parent(struct task *task, int code, int status);
void task_reap(struct task *task);
/* What the task did before its latest news happens before what this thread does next. */
void task_acquire(const struct task *task);
int64_t task_cpu_time(const struct task *task);
/* For one that has no parent among the tasks. */
static inline pid_t task_adopter(const struct task *task)
{
    return task->launched == task ? RUNNER_PID : INIT_PID;
}

pid_t thread_id(const struct thread *thread);
struct thread *task_find_thread(const struct task *task, pid_t id); /* or NULL */

#endif
