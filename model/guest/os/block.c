#include "guest/os/block.h"

#include "engine/kernel.h"

enum block_result block_on(const void *object, const char *what, int64_t deadline_ns,
                           bool restartable)
{
    (void)restartable;
    return engine_wait(object, what, NO_THREAD, deadline_ns) ? BLOCK_WOKEN : BLOCK_TIMED_OUT;
}
