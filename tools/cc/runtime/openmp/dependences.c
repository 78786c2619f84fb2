/* A task's depend clauses, which order it after some of its older siblings. */
#include "openmp.h"

void dependences_add(struct task *task)
{
    if (task->dependence_count) {
        task->older_dependent = task->parent->newest_dependent;
        task->parent->newest_dependent = task;
    }
}

void dependences_remove(struct task *task)
{
    if (!task->dependence_count)
        return;
    struct task **link = &task->parent->newest_dependent;
    while (*link != task)
        link = &(*link)->older_dependent;
    *link = task->older_dependent;
}

static bool conflicts(const struct dependence *dependence, const struct task *other)
{
    for (size_t i = 0; i < other->dependence_count; i++)
        if (other->dependences[i].address == dependence->address &&
            (other->dependences[i].writes || dependence->writes))
            return true;
    return false;
}

bool dependences_are_met(const struct task *task)
{
    for (const struct task *older = task->older_dependent; older; older = older->older_dependent)
        for (size_t i = 0; i < task->dependence_count; i++)
            if (conflicts(&task->dependences[i], older))
                return false;
    return true;
}

/* An object to order by. The address itself will not do, since it need not be valid. Two that
 * share an object order more than they should, which can only hide a race. */
static void *object_of(const struct task *task, size_t index, bool writers)
{
    enum { PLACES = 1021 };
    static uint64_t objects[PLACES][2];
    return &objects[(task->dependences[index].address + (uintptr_t)task->parent) % PLACES][writers];
}

void dependences_acquire(const struct task *task)
{
    for (size_t i = 0; i < task->dependence_count; i++) {
        __tsan_acquire(object_of(task, i, true));
        if (task->dependences[i].writes)
            __tsan_acquire(object_of(task, i, false));
    }
}

void dependences_release(const struct task *task)
{
    for (size_t i = 0; i < task->dependence_count; i++)
        __tsan_release(object_of(task, i, task->dependences[i].writes));
}
