#include "engine/memory/cache.h"

#include "engine/memory/shadow.h"
#include "engine/schedule/choice.h"

#include <string.h>

/* The chip's size is not published. Beyond this many lines the oldest goes. */
enum { CACHE_LINES = 128, CACHES_MAX = 1 << 16, CACHED_BYTES_MAX = CACHE_LINES * LINE_BYTES / 4 };

struct line {
    uintptr_t address;
    bool dirty, installed;
    struct line *next; /* among the installed, or the spare */
    uint8_t bytes[LINE_BYTES];
    uint8_t displaced[LINE_BYTES]; /* the true memory, while the line is installed */
};

struct cache {
    VECTOR(struct line *) lines; /* oldest first */
    struct line *spare;
};

struct caches {
    VECTOR(struct cache *) by_number;
};

struct line *installed_lines;

void caches_reset(void)
{
    installed_lines = NULL;
}

/* Constants are cached too, and must not be written to. */
static void put_if_changed(uintptr_t address, const uint8_t *bytes)
{
    if (memcmp((const void *)address, bytes, LINE_BYTES) != 0)
        memcpy((void *)address, bytes, LINE_BYTES);
}

static void withdraw(struct line *line)
{
    const uint8_t *memory = (const uint8_t *)line->address;
    /* Only code without hooks changes a clean line, and it knows of no cache. */
    if (!line->dirty && memcmp(memory, line->bytes, LINE_BYTES) != 0)
        for (size_t i = 0; i < LINE_BYTES; i++)
            if (memory[i] != line->bytes[i])
                line->displaced[i] = memory[i];
    memcpy(line->bytes, memory, LINE_BYTES);
    put_if_changed(line->address, line->displaced);
    line->installed = false;
}

void cache_withdraw_lines(void)
{
    for (struct line *line = installed_lines; line; line = line->next)
        withdraw(line);
    installed_lines = NULL;
}

static void write_back(struct line *line)
{
    if (!line->dirty)
        return;
    line->dirty = false;
    put_if_changed(line->address, line->bytes);
    engine_memory_changed((const void *)line->address, LINE_BYTES);
}

static void retire(struct thread *thread, struct line *line)
{
    bool changes_reads = line->dirty || memcmp((void *)line->address, line->bytes, LINE_BYTES) != 0;
    write_back(line);
    if (changes_reads)
        thread->view_changed = true;
    line->next = thread->cache->spare;
    thread->cache->spare = line;
}

static void evict(struct thread *thread, uint32_t index)
{
    struct cache *cache = thread->cache;
    cache_withdraw();
    retire(thread, cache->lines.items[index]);
    for (cache->lines.count--; index < cache->lines.count; index++)
        cache->lines.items[index] = cache->lines.items[index + 1];
}

void cache_maybe_evict(struct thread *thread)
{
    uint64_t victim = choose(CHOICE_EVICTION, thread->cache->lines.count + 1);
    if (victim)
        evict(thread, (uint32_t)victim - 1);
}

static struct line *find_line(const struct cache *cache, uintptr_t address)
{
    for (uint32_t i = cache->lines.count; i-- > 0;)
        if (cache->lines.items[i]->address == address)
            return cache->lines.items[i];
    return NULL;
}

static struct line *fill(struct thread *thread, uintptr_t address)
{
    struct cache *cache = thread->cache;
    if (cache->lines.count == CACHE_LINES)
        evict(thread, 0);
    struct line *line = cache->spare;
    if (line)
        cache->spare = line->next;
    else
        line = arena_take(sizeof *line);
    line->address = address;
    line->dirty = line->installed = false;
    memcpy(line->bytes, (const void *)address, LINE_BYTES);
    *VECTOR_PUSH(cache->lines) = line;
    return line;
}

static void install(struct line *line)
{
    memcpy(line->displaced, (const void *)line->address, LINE_BYTES);
    put_if_changed(line->address, line->bytes);
    line->installed = true;
    line->next = installed_lines;
    installed_lines = line;
}

enum cached cache_access(struct thread *thread, uintptr_t address, size_t size, bool writes,
                         bool may_evict)
{
    if (is_on_own_stack(thread, address) || size > CACHED_BYTES_MAX)
        return NOT_CACHED;
    uintptr_t first = address / LINE_BYTES * LINE_BYTES;
    struct line *line = find_line(thread->cache, first);
    if (!line && may_evict)
        cache_maybe_evict(thread);

    enum cached result = CACHED_FRESH;
    for (uintptr_t at = first; at < address + size; at += LINE_BYTES) {
        if (at != first)
            line = find_line(thread->cache, at);
        if (!line)
            line = fill(thread, at);
        if (!line->installed)
            install(line);
        line->dirty |= writes;
        size_t offset = at == first ? address - first : 0;
        size_t length =
            (address + size - at < LINE_BYTES ? address + size - at : LINE_BYTES) - offset;
        if (!line->dirty && memcmp(line->bytes + offset, line->displaced + offset, length) != 0)
            result = CACHED_STALE;
    }
    return result;
}

static bool is_in_range(const struct line *line, uintptr_t address, size_t size)
{
    return !address || (line->address + LINE_BYTES > address && line->address < address + size);
}

void cache_write_back(struct thread *thread, uintptr_t address, size_t size)
{
    cache_withdraw();
    for (uint32_t i = 0; i < thread->cache->lines.count; i++)
        if (is_in_range(thread->cache->lines.items[i], address, size))
            write_back(thread->cache->lines.items[i]);
}

/* Clean lines stay, as they do on a core from one launch to the next. */
void cache_end_thread(struct thread *thread)
{
    if (thread->cache)
        cache_write_back(thread, 0, 0);
}

void cache_attach(struct thread *thread, uint32_t number)
{
    cache_withdraw();
    thread->cache = NULL;
    if (number >= CACHES_MAX || !thread->host->property[HOST_PRIVATE_CACHES])
        return;
    if (!thread->process->caches)
        thread->process->caches = engine_allocate(sizeof(struct caches));
    struct caches *caches = thread->process->caches;
    while (caches->by_number.count <= number)
        *VECTOR_PUSH(caches->by_number) = NULL;
    if (!caches->by_number.items[number])
        caches->by_number.items[number] = engine_allocate(sizeof(struct cache));
    thread->cache = caches->by_number.items[number];
}

void cache_invalidate(struct thread *thread, uintptr_t address, size_t size)
{
    struct cache *cache = thread->cache;
    cache_withdraw();
    uint32_t kept = 0;
    for (uint32_t i = 0; i < cache->lines.count; i++) {
        struct line *line = cache->lines.items[i];
        if (is_in_range(line, address, size))
            retire(thread, line);
        else
            cache->lines.items[kept++] = line;
    }
    cache->lines.count = kept;
}
