/* Tasks, and the waits in which threads run them: barriers, taskwait and taskgroup. */
#include "openmp.h"

/* With more than this many waiting for each thread, a new task is run at once. */
enum { QUEUED_PER_THREAD_MAX = 64 };

struct task *task_new(bool final)
{
    struct task *parent = member_self()->task;
    struct task *task = allocate(sizeof *task);
    *task = (struct task){.parent = parent,
                          .group = parent->group,
                          .settings = parent->settings,
                          .final = final || parent->final};
    return task;
}

static void count_start(struct team *team, struct task *task)
{
    dependences_add(task);
    team->unfinished_tasks++;
    task->parent->children++;
    if (task->group)
        task->group->unfinished++;
}

/* A task's record lasts until it and its children have finished. */
static void finish(struct team *team, struct task *task)
{
    struct task *parent = task->parent;
    __tsan_release(&parent->children);
    __tsan_release(&team->phases[team->barriers % 2]);
    if (task->group)
        __tsan_release(task->group);
    dependences_release(task);
    free(task->data);

    team_lock(team);
    dependences_remove(task);
    struct dependence *dependences = task->dependences;
    team->unfinished_tasks--;
    if (task->group)
        task->group->unfinished--;
    task->finished = true;
    bool frees_parent = --parent->children == 0 && parent->finished;
    bool frees_task = task->children == 0;
    team_announce(team);
    free(dependences);
    if (frees_parent)
        free(parent);
    if (frees_task)
        free(task);
}

/* A waiting task may run only its own descendants; with no parent, any task will do. */
static struct task *dequeue(struct team *team, const struct task *parent, const struct group *group)
{
    struct task *before = NULL;
    for (struct task **link = &team->queue; *link; before = *link, link = &before->next) {
        struct task *task = *link;
        bool suits = !parent || task->parent == parent || (group && task->group == group);
        if (!suits || !dependences_are_met(task))
            continue;
        *link = task->next;
        if (team->queue_last == task)
            team->queue_last = before;
        team->queued--;
        return task;
    }
    return NULL;
}

/* With the team's lock held, before and after. */
static void work_or_wait(struct member *member, const struct task *parent,
                         const struct group *group)
{
    struct team *team = member->team;
    struct task *task = dequeue(team, parent, group);
    if (!task) {
        team_wait(team);
        return;
    }
    team_unlock(team);
    struct task *suspended = member->task;
    member->task = task;
    __tsan_acquire(task);
    dependences_acquire(task);
    task->run(task);
    member->task = suspended;
    finish(team, task);
    compete();
    team_lock(team);
}

void task_enter(struct task *task)
{
    struct member *member = member_self();
    team_lock(member->team);
    count_start(member->team, task);
    while (!dependences_are_met(task))
        work_or_wait(member, task->parent, NULL);
    team_unlock(member->team);
    dependences_acquire(task);
    member->task = task;
}

void task_leave(void)
{
    struct member *member = member_self();
    struct task *task = member->task;
    member->task = task->parent;
    finish(member->team, task);
}

void task_start(struct task *task, bool deferred)
{
    struct team *team = member_self()->team;
    if (!deferred || task->parent->final || team->size == 1 ||
        __atomic_load_n(&team->queued, __ATOMIC_RELAXED) >
            (uint64_t)team->size * QUEUED_PER_THREAD_MAX) {
        task_enter(task);
        task->run(task);
        task_leave();
        return;
    }
    __tsan_release(task);
    team_lock(team);
    count_start(team, task);
    if (team->queue)
        team->queue_last->next = task;
    else
        team->queue = task;
    team->queue_last = task;
    team->queued++;
    team_announce(team);
    compete();
}

void team_barrier(void)
{
    struct member *member = member_self();
    struct team *team = member->team;
    if (team->size == 1)
        return;
    compete();
    /* The count cannot move on before this thread has arrived. */
    uint64_t barrier = team->barriers;
    __tsan_release(&team->phases[barrier % 2]);
    team_lock(team);
    team->arrived++;
    while (team->barriers == barrier && (team->arrived < team->size || team->unfinished_tasks))
        work_or_wait(member, NULL, NULL);
    if (team->barriers == barrier) {
        team->arrived = 0;
        team->barriers++;
        team_announce(team);
    } else {
        team_unlock(team);
    }
    __tsan_acquire(&team->phases[barrier % 2]);
}

void tasks_await_children(void)
{
    struct member *member = member_self();
    struct task *task = member->task;
    team_lock(member->team);
    while (task->children)
        work_or_wait(member, task, NULL);
    team_unlock(member->team);
    __tsan_acquire(&task->children);
}

void group_begin(void)
{
    struct task *task = member_self()->task;
    struct group *group = allocate(sizeof *group);
    group->outer = task->group;
    task->group = group;
}

void group_end(void)
{
    struct member *member = member_self();
    struct group *group = member->task->group;
    team_lock(member->team);
    while (group->unfinished)
        work_or_wait(member, member->task, group);
    team_unlock(member->team);
    __tsan_acquire(group);
    member->task->group = group->outer;
    free(group);
}
