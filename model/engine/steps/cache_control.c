/* The steps with which a guest maintains its private cache. */
#include "engine/memory/cache.h"
#include "engine/schedule/observe.h"
#include "engine/steps/stepping.h"

static struct thread *take_cache_step(const void *address, size_t size)
{
    struct thread *thread = step_announce(STEP_CACHE, (uintptr_t)address, size, ORDER_RELAXED);
    if (thread->cache)
        step_offer(thread, thread->step_ns);
    else
        step_pass(thread, thread->step_ns);
    step_commit(thread, 0);
    observe_step(thread, 0, NO_THREAD, 0);
    return thread;
}

void engine_cache_attach(uint32_t number)
{
    if (machine.access_pending)
        step_finish_access();
    quiet_end_work(machine.current);
    cache_attach(machine.current, number);
}

void engine_cache_invalidate(const void *address, size_t size)
{
    struct thread *thread = take_cache_step(address, size);
    if (thread->cache)
        cache_invalidate(thread, (uintptr_t)address, size);
}

void engine_cache_write_back(const void *address, size_t size)
{
    struct thread *thread = take_cache_step(address, size);
    if (thread->cache)
        cache_write_back(thread, (uintptr_t)address, size);
}
