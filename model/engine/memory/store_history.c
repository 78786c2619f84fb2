#include "engine/memory/store_history.h"

#include "engine/base/time_math.h"
#include "engine/memory/race.h"
#include "engine/schedule/choice.h"

#include <string.h>

/* A store becomes visible to all when it leaves the history, has been missed this often or read by
 * more threads than it can remember, or is old. Old is the memory's latency in a physical run. */
enum { HISTORY_STORES = 512, MISSES_MAX = 16, READERS_MAX = 3 };

struct moment {
    uint32_t thread, epoch;
};

struct store {
    struct moment made;
    int64_t time_ns;
    uint32_t previous; /* to the same word */
    uint32_t mask;
    /* The first sequentially consistent fence or store that is ordered after it, or 0. */
    uint32_t fenced_at;
    uint32_t misses, reader_count;
    struct moment readers[READERS_MAX];
    struct past replaced;
};

static struct store history[HISTORY_STORES];
static uint32_t next_store;
static int64_t visible_after_ns; /* to threads of any host */

static struct {
    uintptr_t address;
    size_t size;
    uint64_t lent, newest;
} loan;

void stale_reset(void)
{
    const struct platform *platform = engine_platform();
    visible_after_ns = 0;
    for (uint32_t i = 0; i < platform->host_count; i++)
        visible_after_ns = time_max(visible_after_ns,
                                    machine.scheduler.store_delay_ns(platform->hosts[i].property));
    next_store = 1;
    loan.size = 0;
}

static struct store *find(uint32_t number)
{
    return number && next_store - number <= HISTORY_STORES ? &history[number % HISTORY_STORES]
                                                           : NULL;
}

static struct store *find_overlapping(uint32_t number, uint32_t mask)
{
    struct store *store = find(number);
    while (store && !(store->mask & mask))
        store = find(store->previous);
    return store;
}

/* A store buffer empties in order. */
static void drain_through(const struct store *store)
{
    struct thread_order *order = machine_thread(store->made.thread)->order;
    if (order->drained_at < store->made.epoch)
        order->drained_at = store->made.epoch;
}

static void drain_others(const struct thread *thread, const struct store *store)
{
    if (machine.memory == MEMORY_TSO && store && store->made.thread != thread->step.thread)
        drain_through(store);
}

void stale_forget(struct cell *cell)
{
    const struct store *store = find(cell->newest_store);
    if (machine.memory == MEMORY_TSO && store)
        drain_through(store);
    cell->newest_store = 0;
}

void stale_note_store(struct thread *thread, struct cell *cell, uint32_t mask)
{
    drain_others(thread, find_overlapping(cell->newest_store, mask));
    struct store *store = &history[next_store % HISTORY_STORES];
    if (next_store > HISTORY_STORES)
        stamp_clear(&store->replaced.released);
    const struct step *step = &thread->step;
    store->made = (struct moment){step->thread, machine_epoch()};
    store->time_ns = machine.now;
    store->previous = cell->newest_store;
    store->mask = mask;
    store->fenced_at = step->order == ORDER_SEQ_CST ? machine_epoch() : 0;
    store->misses = store->reader_count = 0;
    store->replaced.word = *(const uint64_t *)(step->address / WORD_BYTES * WORD_BYTES);
    store->replaced.released = (struct stamp){0};
    const struct object *object = cell_find_object(cell, step->address);
    if (object)
        stamp_copy(&store->replaced.released, &object->released);
    if (machine.tells_sources) {
        store->replaced.source = race_last_write(cell, mask);
        store->replaced.source.stale = true;
    }
    cell->newest_store = next_store++;
}

/* Coherence: whoever follows the store, or a read of it, sees nothing older. */
static bool is_behind(const struct store *store, const struct thread *thread)
{
    if (happens_before(store->made.thread, store->made.epoch, thread))
        return true;
    for (uint32_t i = 0; i < store->reader_count; i++)
        if (happens_before(store->readers[i].thread, store->readers[i].epoch, thread))
            return true;
    return false;
}

static bool is_settled(const struct store *store, const struct thread *thread)
{
    int64_t age_ns = machine.scheduler.store_delay_ns(thread->host->property);
    return store->misses >= MISSES_MAX || machine.now - store->time_ns >= age_ns;
}

static bool may_miss(const struct store *store, const struct thread *thread, uint32_t mask)
{
    if ((mask & ~store->mask) || is_settled(store, thread) || is_behind(store, thread))
        return false;
    if (machine.memory == MEMORY_TSO)
        return machine_thread(store->made.thread)->order->drained_at < store->made.epoch;
    if (!store->fenced_at)
        return true;
    return thread->step.order != ORDER_SEQ_CST &&
           clock_at(thread->order->known, FENCE_SLOT) < store->fenced_at;
}

static void see(const struct thread *thread, struct store *store)
{
    if (!store || is_settled(store, thread))
        return;
    drain_others(thread, store);
    if (machine.memory == MEMORY_TSO)
        return;
    if (thread->step.order == ORDER_SEQ_CST && !store->fenced_at)
        store->fenced_at = machine_epoch();
    if (is_behind(store, thread))
        return;
    if (store->reader_count == READERS_MAX)
        store->misses = MISSES_MAX;
    else
        store->readers[store->reader_count++] =
            (struct moment){thread->step.thread, machine_epoch()};
}

void stale_see_newest(struct thread *thread, const struct cell *cell, uint32_t mask)
{
    see(thread, find_overlapping(cell->newest_store, mask));
}

const struct past *stale_choose(struct thread *thread, struct cell *cell, uint32_t mask)
{
    /* Spares later loads this search, once the cell's stores have reached everybody. */
    const struct store *latest = find(cell->newest_store);
    if (!latest || machine.now - latest->time_ns >= visible_after_ns) {
        cell->newest_store = 0;
        return NULL;
    }

    struct store *newest = find_overlapping(cell->newest_store, mask);
    uint64_t missable = 0;
    for (const struct store *store = newest; store && may_miss(store, thread, mask);
         store = find_overlapping(store->previous, mask))
        missable++;

    const struct past *past = NULL;
    struct store *store = newest;
    for (uint64_t missed = choose(CHOICE_STALE, missable + 1); store && missed; missed--) {
        store->misses++;
        past = &store->replaced;
        store = find_overlapping(store->previous, mask);
    }
    see(thread, store);
    return past;
}

void stale_full_fence(struct thread *thread)
{
    stale_drain(thread);
    if (machine.memory != MEMORY_WEAK)
        return;
    for (uint32_t number = next_store - 1; find(number); number--) {
        struct store *store = find(number);
        if (!store->fenced_at && is_behind(store, thread))
            store->fenced_at = machine_epoch();
    }
    order_pass_full_fence(thread);
}

void stale_lend(uintptr_t address, size_t size, const struct past *past)
{
    loan.address = address;
    loan.size = size;
    memcpy(&loan.newest, (const void *)address, size);
    memcpy(&loan.lent, (const char *)&past->word + address % WORD_BYTES, size);
    memcpy((void *)address, &loan.lent, size);
    machine.access_pending = true;
}

void stale_take_back(void)
{
    /* Code without hooks may have written there in the meantime. */
    if (loan.size && !memcmp((const void *)loan.address, &loan.lent, loan.size))
        memcpy((void *)loan.address, &loan.newest, loan.size);
    loan.size = 0;
}
