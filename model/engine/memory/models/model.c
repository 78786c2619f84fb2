#include "engine/memory/models/model.h"

#include "engine/memory/models/sc_order.h"

void model_reset(void)
{
    history_reset();
    sc_order_reset();
}

void model_finish_guest_access(void)
{
    struct location *location = history.displaced;
    if (!location)
        return;
    /* Code without hooks may have written there since the guest's load. Its value stays. */
    const struct version *lent = location->in_memory;
    uint64_t value = version_value(location, lent);
    if (lent->made.epoch != machine_epoch() && value != lent->value)
        location->last->value = value;
    history_restore();
}

static void settle(struct location *location)
{
    if (location == history.displaced)
        model_finish_guest_access();
    if (machine.memory == MEMORY_TSO)
        buffers_settle(location);
    else
        sc_order_drop_location(location);
    location_remove(location);
}

void model_settle(struct cell *cell, uint32_t mask)
{
    for (struct location *location = history_location(cell->locations), *next; location;
         location = next) {
        next = history_location(location->next_in_cell);
        if (location->mask & mask)
            settle(location);
    }
}

void engine_memory_settle(const void *address, size_t size)
{
    for (size_t i = 0; i < LOCATIONS_MAX; i++) {
        struct location *location = &history.locations[i];
        if (location->cell && location->address - (uintptr_t)address < size)
            settle(location);
    }
}

/* The location of the step's bytes, or NULL. A load may read part of one. Any other overlap
 * settles the older stores. */
static struct location *find(const struct step *step, struct cell *cell)
{
    uint32_t mask = word_mask(step->address, step->size);
    for (struct location *location = history_location(cell->locations); location;
         location = history_location(location->next_in_cell)) {
        if (location->mask == mask || (!step_writes(step->kind) && !(mask & ~location->mask)))
            return location;
        if (location->mask & mask) {
            model_settle(cell, mask);
            break;
        }
    }
    return NULL;
}

static struct location *find_or_create(const struct thread *thread, struct cell *cell)
{
    struct location *location = find(&thread->step, cell);
    if (location)
        return location;
    struct location *oldest = history_next_place();
    if (oldest->cell && machine.memory == MEMORY_TSO)
        buffers_evict(oldest);
    if (oldest->cell)
        settle(oldest);
    return location_create(thread, cell);
}

static const struct source *source_of(const struct version *version, bool stale)
{
    static struct source source;
    source = (struct source){version->made.thread, version->made.epoch, version->site, stale};
    return &source;
}

static const struct source *read_weakly(struct thread *thread, struct location *location,
                                        const struct comparison *comparison)
{
    const struct version *newest = location->last;
    const struct version *read = modification_order_place(thread, location, comparison);
    return source_of(read, read != newest);
}

static const struct source *read_buffers(struct thread *thread, struct location *location)
{
    struct version *read = buffers_load(thread, location);
    location_lend(location, read);
    return source_of(read, read != location->last);
}

const struct source *model_load(struct thread *thread, struct cell *cell)
{
    bool is_weak = machine.memory == MEMORY_WEAK;
    /* Later stores have to know of a load that has a part in the order of `seq_cst` events. */
    bool is_recorded = is_weak && (thread->step.order == ORDER_SEQ_CST || sc_order_has_fences());
    struct location *location =
        is_recorded ? find_or_create(thread, cell) : find(&thread->step, cell);
    if (!location)
        return NULL;
    if (location->count == 1 && !is_recorded)
        return source_of(location->first, false);
    return is_weak ? read_weakly(thread, location, NULL) : read_buffers(thread, location);
}

const struct source *model_update(struct thread *thread, struct cell *cell,
                                  const struct comparison *comparison)
{
    if (machine.memory == MEMORY_WEAK)
        return read_weakly(thread, find_or_create(thread, cell), comparison);

    /* A locked instruction works on the shared memory, which is the first version. */
    model_drain(thread);
    struct location *location = find(&thread->step, cell);
    if (!location)
        return NULL;
    const struct source *source = read_buffers(thread, location);
    if (!comparison || version_value(location, location->first) == comparison->expected)
        version_stamp(location->first, thread);
    return source;
}

void model_store(struct thread *thread, struct cell *cell)
{
    if (machine.memory == MEMORY_WEAK)
        modification_order_place(thread, find_or_create(thread, cell), NULL);
    else if (thread->step.order == ORDER_SEQ_CST)
        model_update(thread, cell, NULL);
    else
        buffers_store(thread, find_or_create(thread, cell));
}

void model_released(struct thread *thread, const struct cell *cell)
{
    for (struct location *location = history_location(cell->locations); location;
         location = history_location(location->next_in_cell))
        if (location->address == thread->step.address)
            modification_order_continue_release(thread, location);
}

void model_access_widely(struct thread *thread)
{
    if (step_writes(thread->step.kind))
        model_drain(thread);
    sc_order_close_generation();
}

void model_full_fence(struct thread *thread)
{
    model_drain(thread);
    if (machine.memory == MEMORY_WEAK)
        sc_order_add_fence(thread);
}

void model_use_object(void)
{
    sc_order_close_generation();
}
