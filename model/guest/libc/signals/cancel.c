/* pthread_cancel, and a thread's say in it. */
#include "guest/libc/calls.h"
#include "guest/os/signals/cancellation.h"

static int sim_pthread_cancel(pthread_t handle)
{
    struct thread *thread = thread_find(handle);
    if (!thread)
        return ESRCH;
    const void *object = &this_process()->globals->cancellations;
    engine_step(STEP_SIGNAL, object);
    if (thread->ended)
        return 0;
    engine_release(object);
    thread->cancellation.requested = true;
    cancellation_changed(thread);
    engine_wake(object, 0);
    cancellation_check(false);
    return 0;
}

/* A poll, so that a loop which allows cancellation only now and then is woken by a request. */
static void look_for_request(void)
{
    engine_step(STEP_WAIT, &this_process()->globals->cancellations);
}

/* Both settings have 0 for their default and 1 for the other value. */
static int change_setting(bool *setting, int value, int *old)
{
    _Static_assert(PTHREAD_CANCEL_DISABLE == 1 && PTHREAD_CANCEL_ASYNCHRONOUS == 1, "as said");
    if (value != 0 && value != 1)
        return EINVAL;
    look_for_request();
    cancellation_check(false);
    if (old)
        *old = *setting;
    *setting = value;
    cancellation_changed(this_thread());
    cancellation_check(false);
    return 0;
}

static int sim_pthread_setcancelstate(int state, int *old)
{
    return change_setting(&this_thread()->cancellation.disabled, state, old);
}

static int sim_pthread_setcanceltype(int type, int *old)
{
    return change_setting(&this_thread()->cancellation.asynchronous, type, old);
}

static void sim_pthread_testcancel(void)
{
    look_for_request();
    cancellation_point();
}

const struct import cancel_imports[] = {
    IMPORT(pthread_cancel),
    IMPORT(pthread_setcancelstate),
    IMPORT(pthread_setcanceltype),
    IMPORT_VOID(pthread_testcancel),
    {0},
};
