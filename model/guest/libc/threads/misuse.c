#include "guest/libc/threads/misuse.h"

#include "guest/os/process.h"

struct deed deed_now(void)
{
    return (struct deed){engine_caller(), engine_thread(), (uint32_t)engine_step_index()};
}

void misuse(const void *object, const char *action)
{
    if (!engine_misuse_is_suppressed(object))
        engine_fail_on(VERDICT_MISUSE, object, action);
}

void misuse_after(const void *object, const char *action, const char *role, struct deed earlier)
{
    if (engine_misuse_is_suppressed(object))
        return;
    /* The guest may have written over the record. */
    if (earlier.pc && earlier.thread < engine_thread_count())
        engine_add_evidence(&(struct evidence){.role = role,
                                               .thread = earlier.thread,
                                               .step_index = earlier.step_index,
                                               .address = (uintptr_t)object,
                                               .stack = {.count = 1, .pc = {earlier.pc}}});
    engine_fail_on(VERDICT_MISUSE, object, action);
}

bool misuse_if_awaited(const void *object, const char *action)
{
    struct evidence waiter;
    if (!engine_find_waiter(object, &waiter))
        return false;
    if (engine_misuse_is_suppressed(object))
        return true;
    engine_add_evidence(&waiter);
    engine_fail_on(VERDICT_MISUSE, object, action);
}

void misuse_if_awaited_outside(const void *object, const char *kind)
{
    struct evidence waiter;
    if (!processes_are_several() || !engine_find_outside_waiter(object, &waiter) ||
        engine_misuse_is_suppressed(object))
        return;
    char action[128];
    (void)snprintf(action, sizeof action,
                   "cannot wake another process from %s that is not process-shared", kind);
    engine_add_evidence(&waiter);
    engine_fail_on(VERDICT_MISUSE, object, action);
}
