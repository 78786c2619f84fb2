/* Private write-back caches that nothing keeps coherent. A hook cannot change what the guest's own
 * load returns, so while a thread runs, the lines that it touches stand in memory in place of the
 * true ones. They are withdrawn before anybody else can look. */
#ifndef A5DES_ENGINE_MEMORY_CACHE_H
#define A5DES_ENGINE_MEMORY_CACHE_H

#include "engine/base/compiler.h"
#include "engine/schedule/thread.h"

/* Gives whether the access goes through the cache, and if so whether memory holds newer bytes. */
enum cached { NOT_CACHED, CACHED_FRESH, CACHED_STALE };
enum cached cache_access(struct thread *thread, uintptr_t address, size_t size, bool writes,
                         bool may_evict);

extern struct line *installed_lines;

void caches_reset(void);
void cache_attach(struct thread *thread, uint32_t number);
/* An address of 0 stands for all lines. */
void cache_invalidate(struct thread *thread, uintptr_t address, size_t size);
void cache_write_back(struct thread *thread, uintptr_t address, size_t size);
void cache_withdraw_lines(void);
void cache_maybe_evict(struct thread *thread);
void cache_end_thread(struct thread *thread);

static inline void cache_withdraw(void)
{
    if (unlikely(installed_lines))
        cache_withdraw_lines();
}

#endif
