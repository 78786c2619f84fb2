#include "guest/os/block.h"

#include "engine/interrupts.h"
#include "guest/os/process.h"
#include "guest/os/signals/cancellation.h"

void block_begin(unsigned manner)
{
    struct thread *thread = this_thread();
    thread->signals.blocking = (struct blocking){.manner = manner};
    if (manner & BLOCK_CANCELLABLE && cancellation_is_due(thread))
        engine_interrupt(thread->number);
}

enum block_result block_end(bool woken)
{
    struct blocking blocking = this_thread()->signals.blocking;
    this_thread()->signals.blocking = (struct blocking){0};
    if (blocking.was_ended)
        return blocking.result;
    return woken ? BLOCK_WOKEN : BLOCK_TIMED_OUT;
}

enum block_result block_on(const void *object, const char *what, int64_t deadline_ns,
                           bool restartable)
{
    block_begin(BLOCK_CANCELLABLE | BLOCK_FAILS | (restartable ? BLOCK_RESTARTS : 0));
    enum block_result result = block_end(engine_wait(object, what, NO_THREAD, deadline_ns));
    if (result == BLOCK_INTERRUPTED)
        cancellation_point();
    return result;
}
