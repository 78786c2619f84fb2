/* Waiting for children. */
#include "guest/libc/accesses.h"
#include "guest/libc/processes/calls.h"
#include "guest/os/processes/task.h"
#include "guest/os/signals/cancellation.h"

#include <sys/resource.h>

#define KERNEL_OPTIONS (__WALL | (int)__WCLONE | __WNOTHREAD)

struct wait_request {
    idtype_t type;
    pid_t id;
    int options; /* as waitid's */
};

static bool is_asked_for(const struct task *child, const struct wait_request *request)
{
    if ((unsigned)request->options & __WCLONE && !(request->options & __WALL))
        return false;
    if (child->has_ended && !(request->options & WEXITED))
        return false;
    return request->type == P_ALL ||
           request->id == (request->type == P_PID ? task_pid(child) : child->group);
}

static bool has_news(const struct task *child, int options)
{
    int wanted = child->news_code == CLD_STOPPED     ? WSTOPPED
                 : child->news_code == CLD_CONTINUED ? WCONTINUED
                                                     : WEXITED;
    return child->news_code && options & wanted;
}

static void take_news(struct task *child, int options, siginfo_t *info, struct rusage *usage)
{
    int64_t cpu_ns = task_cpu_time(child) + child->children_cpu_ns;
    *info = (siginfo_t){.si_signo = SIGCHLD, .si_code = child->news_code};
    info->si_pid = task_pid(child);
    info->si_uid = GUEST_USER_ID;
    info->si_status = child->news_status;
    if (usage)
        *usage = usage_of(cpu_ns);
    engine_progress();
    task_acquire(child);
    if (options & WNOWAIT)
        return;
    child->news_code = 0;
    if (child->has_ended) {
        this_task()->children_cpu_ns += cpu_ns;
        task_reap(child);
    }
}

/* Reports follow a wait to the one thread that can end it, where there is such a thread. */
static enum block_result block_on_children(const struct task *only)
{
    const struct thread *thread = only ? only->process->threads : NULL;
    block_begin(BLOCK_CANCELLABLE | BLOCK_FAILS | BLOCK_RESTARTS);
    return block_end(engine_wait(task_children_object(this_task()), "waitpid",
                                 thread ? thread->number : NO_THREAD, TIME_NEVER));
}

/* Gives an error number. With WNOHANG and no news, `info` is all zero. */
static int wait_for(const struct wait_request *request, siginfo_t *info, struct rusage *usage)
{
    engine_step(STEP_WAIT, task_children_object(this_task()));
    *info = (siginfo_t){0};
    for (;;) {
        const struct task *candidate = NULL;
        uint32_t candidates = 0;
        for (struct task *child = this_task()->children; child; child = child->next_sibling) {
            if (!is_asked_for(child, request))
                continue;
            if (has_news(child, request->options)) {
                take_news(child, request->options, info, usage);
                return 0;
            }
            candidate = child;
            candidates++;
        }
        if (!candidates || request->options & WNOHANG)
            return candidates ? 0 : ECHILD;
        if (block_on_children(candidates == 1 ? candidate : NULL) == BLOCK_INTERRUPTED) {
            cancellation_point();
            return EINTR;
        }
    }
}

static int sim_waitid(idtype_t type, pid_t id, siginfo_t *info, int options)
{
    int kinds = WEXITED | WSTOPPED | WCONTINUED;
    bool names_child = type == P_ALL || (type == P_PID && id > 0) || (type == P_PGID && id >= 0);
    if (!names_child || !(options & kinds) ||
        options & ~(kinds | WNOHANG | WNOWAIT | KERNEL_OPTIONS))
        return fail_with(EINVAL);
    siginfo_t found;
    int error =
        wait_for(&(struct wait_request){type, id ? id : this_task()->group, options}, &found, NULL);
    if (info)
        OBSERVED_STORE(info, found);
    return error ? fail_with(error) : 0;
}

static int status_of(const siginfo_t *info)
{
    switch (info->si_code) {
    case CLD_EXITED:
        return W_EXITCODE(info->si_status, 0);
    case CLD_STOPPED:
        return W_STOPCODE(info->si_status);
    case CLD_CONTINUED:
        return __W_CONTINUED;
    default:
        return W_EXITCODE(0, info->si_status);
    }
}

pid_t sim_wait4(pid_t pid, int *status, int options, struct rusage *usage)
{
    if (options & ~(WNOHANG | WUNTRACED | WCONTINUED | KERNEL_OPTIONS))
        return fail_with(EINVAL);
    if (pid == INT32_MIN)
        return fail_with(ESRCH);
    struct wait_request request = {pid == -1 ? P_ALL
                                   : pid > 0 ? P_PID
                                             : P_PGID,
                                   pid ? abs(pid) : this_task()->group, options | WEXITED};
    siginfo_t info;
    int error = wait_for(&request, &info, usage);
    if (error)
        return fail_with(error);
    if (status && info.si_pid)
        OBSERVED_STORE(status, status_of(&info));
    return info.si_pid;
}

static pid_t sim_wait3(int *status, int options, struct rusage *usage)
{
    return sim_wait4(-1, status, options, usage);
}

static pid_t sim_waitpid(pid_t pid, int *status, int options)
{
    return sim_wait4(pid, status, options, NULL);
}

static pid_t sim_wait(int *status)
{
    return sim_wait4(-1, status, 0, NULL);
}

const struct import child_imports[] = {
    IMPORT(wait), IMPORT(waitpid), IMPORT(wait3), IMPORT(wait4), IMPORT(waitid), {0},
};
