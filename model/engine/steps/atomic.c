/* Atomic and volatile accesses, and fences. */
#include "engine/memory/race.h"
#include "engine/memory/store_history.h"
#include "engine/schedule/stack.h"
#include "engine/steps/access.h"

#include <string.h>

/* An update holds the cache line, which costs about as much as this many other steps. */
enum { UPDATE_STEPS = 3 };

static bool acquires(enum step_order order)
{
    return order != ORDER_RELAXED && order != ORDER_RELEASE;
}

static bool releases(enum step_order order)
{
    return order >= ORDER_RELEASE;
}

static inline engine_word fetch(const void *address, size_t size)
{
    engine_word value = 0;
    if (size == sizeof(uint32_t))
        memcpy(&value, address, sizeof(uint32_t));
    else if (size == sizeof(uint64_t))
        memcpy(&value, address, sizeof(uint64_t));
    else
        memcpy(&value, address, size);
    return value;
}

static inline void put(void *address, size_t size, engine_word value)
{
    if (size == sizeof(uint32_t))
        memcpy(address, &value, sizeof(uint32_t));
    else if (size == sizeof(uint64_t))
        memcpy(address, &value, sizeof(uint64_t));
    else
        memcpy(address, &value, size);
}

static engine_word truncate_to(engine_word value, size_t size)
{
    return size < sizeof value ? value & (((engine_word)1 << size * 8) - 1) : value;
}

/* Larger values may be addresses. */
static void digest_value(engine_word value)
{
    machine.digest += value <= UINT32_MAX ? (uint64_t)value : 0;
}

/* The access of the running thread's step. */
struct site {
    struct thread *thread;
    struct cell *cell;
    uintptr_t address;
    uint32_t mask; /* within the first word */
    bool one_word;
};

ALWAYS_INLINE struct site take_step(enum step_kind kind, const void *pointer, size_t size,
                                    enum step_order order)
{
    uintptr_t address = (uintptr_t)pointer;
    struct thread *thread = step_announce(kind, address, size, order);
    if (kind == STEP_STORE || !spin_poll(thread))
        step_offer(thread, kind == STEP_UPDATE ? UPDATE_STEPS * thread->step_ns : thread->step_ns);
    step_commit(thread, shadow_entry(address));
    thread->steps->step_was_offered = true;
    thread->steps->written_word = NULL;
    bool one_word = fits_one_word(address, size);
    return (struct site){thread, shadow_cell(shadow_number(address)), address,
                         word_mask(address, one_word ? size : WORD_BYTES) & UINT8_MAX, one_word};
}

static inline void acquire_from(const struct site *site, const struct past *past,
                                enum step_order order)
{
    const struct stamp *stamp = past ? &past->released : NULL;
    if (!past) {
        const struct object *object = cell_find_object(site->cell, site->address);
        stamp = object ? &object->released : NULL;
        /* The writer's CPU may have run ahead of this one, but no effect precedes its cause. */
        if (object && object->stored_ns > machine.now)
            machine.now = object->stored_ns;
    }
    if (!stamp || !stamp->clock)
        return;
    if (acquires(order))
        order_acquire(site->thread, stamp);
    else
        order_acquire_later(site->thread, stamp);
}

/* An update continues the release sequence; so does a store by the thread that began it. */
static void release_into(const struct site *site, enum step_order order, bool continues)
{
    struct thread *thread = site->thread;
    struct object *object = cell_find_object(site->cell, site->address);
    if (!object && !releases(order) && !thread->order->fenced.clock)
        return;
    object = object ? object : cell_object(site->cell, site->address);
    object->stored_ns = machine.now;
    struct stamp *stamp = &object->released;
    if (releases(order) && continues)
        order_release_also(thread, stamp);
    else if (releases(order))
        order_release(thread, stamp);
    else if (continues)
        stamp_merge(stamp, &thread->order->fenced);
    else if (stamp->slot != thread->order->slot || stamp->epoch < thread->order->fenced.epoch)
        stamp_copy(stamp, &thread->order->fenced);
}

static void tell_value(const struct site *site, engine_word value, const struct past *past)
{
    struct source source = past ? past->source : race_last_write(site->cell, site->mask);
    access_tell_source(site->thread, (uint64_t)value, &source);
}

static inline void finish_load(const struct site *site, const struct past *past)
{
    if (unlikely(!site->one_word)) {
        access_touch_range(site->thread, ACCESS_ATOMIC);
        return;
    }
    race_access(site->thread, site->cell, word_of(site->address), site->mask, ACCESS_ATOMIC);
    spin_note_read(site->thread, site->cell, site->address);
    if (unlikely(past))
        spin_spoil(site->thread);
}

static inline const struct past *choose_past(const struct site *site)
{
    if (!site->cell->newest_store || !site->one_word)
        return NULL;
    return stale_choose(site->thread, site->cell, site->mask);
}

static void note_store(const struct site *site, bool drains)
{
    if (machine.memory == MEMORY_SC || !site->one_word)
        return;
    if (machine.memory == MEMORY_TSO && drains) {
        stale_forget(site->cell);
        stale_drain(site->thread);
    } else {
        stale_note_store(site->thread, site->cell, site->mask);
    }
}

/* A store of the value that is there already, as in a failed test-and-set, is only a poll. */
static void finish_store(const struct site *site, bool changes)
{
    if (unlikely(!site->one_word)) {
        access_touch_range(site->thread, ACCESS_ATOMIC | ACCESS_WRITE);
        return;
    }
    race_access(site->thread, site->cell, word_of(site->address), site->mask,
                ACCESS_ATOMIC | ACCESS_WRITE);
    if (changes) {
        spin_progress(site->thread);
        cell_changed(site->cell);
    } else {
        spin_note_read(site->thread, site->cell, site->address);
    }
}

engine_word engine_load(const void *address, size_t size, enum step_order order)
{
    if (unlikely(!is_guest_address((uintptr_t)address)))
        return fetch(address, size);
    struct site site = take_step(STEP_LOAD, address, size, order);
    cache_withdraw();
    const struct past *past = choose_past(&site);
    engine_word value =
        fetch(past ? (const char *)&past->word + site.address % WORD_BYTES : address, size);
    digest_value(value);
    if (unlikely(machine.tells_sources))
        tell_value(&site, value, past);
    acquire_from(&site, past, order);
    finish_load(&site, past);
    return value;
}

void engine_store(void *address, size_t size, engine_word value, enum step_order order)
{
    if (unlikely(!is_guest_address((uintptr_t)address))) {
        put(address, size, value);
        return;
    }
    struct site site = take_step(STEP_STORE, address, size, order);
    cache_withdraw();
    value = truncate_to(value, size);
    bool changes = fetch(address, size) != value;
    note_store(&site, order == ORDER_SEQ_CST);
    put(address, size, value);
    digest_value(value);
    observe_step(site.thread, (uint64_t)value, NO_THREAD, 0);
    release_into(&site, order, false);
    finish_store(&site, changes);
}

static void replace(const struct site *site, engine_word found, engine_word value)
{
    const struct step *step = &site->thread->step;
    value = truncate_to(value, step->size);
    stale_see_newest(site->thread, site->cell, site->mask);
    note_store(site, true);
    put((void *)site->address, step->size, value);
    digest_value(value);
    if (unlikely(machine.tells_sources))
        tell_value(site, value, NULL);
    acquire_from(site, NULL, step->order);
    release_into(site, step->order, true);
    finish_store(site, value != found);
}

static engine_word apply(enum update_kind kind, engine_word found, engine_word operand)
{
    switch (kind) {
    case UPDATE_ADD:
        return found + operand;
    case UPDATE_SUB:
        return found - operand;
    case UPDATE_AND:
        return found & operand;
    case UPDATE_OR:
        return found | operand;
    case UPDATE_XOR:
        return found ^ operand;
    case UPDATE_NAND:
        return ~(found & operand);
    case UPDATE_SWAP:
        break;
    }
    return operand;
}

engine_word engine_update(void *address, size_t size, enum update_kind kind, engine_word operand,
                          enum step_order order)
{
    if (unlikely(!is_guest_address((uintptr_t)address))) {
        engine_word found = fetch(address, size);
        put(address, size, apply(kind, found, operand));
        return found;
    }
    struct site site = take_step(STEP_UPDATE, address, size, order);
    cache_withdraw();
    engine_word found = fetch(address, size);
    replace(&site, found, apply(kind, found, operand));
    return found;
}

engine_word engine_compare_exchange(void *address, size_t size, engine_word expected,
                                    engine_word desired, enum step_order success,
                                    enum step_order failure)
{
    expected = truncate_to(expected, size);
    if (unlikely(!is_guest_address((uintptr_t)address))) {
        engine_word found = fetch(address, size);
        put(address, size, found == expected ? desired : found);
        return found;
    }
    struct site site = take_step(STEP_UPDATE, address, size, success);
    cache_withdraw();
    engine_word found = fetch(address, size);
    if (found == expected) {
        replace(&site, found, desired);
        return found;
    }
    site.thread->step.kind = STEP_LOAD;
    site.thread->step.order = failure;
    stale_see_newest(site.thread, site.cell, site.mask);
    stale_drain(site.thread);
    if (unlikely(machine.tells_sources))
        tell_value(&site, found, NULL);
    acquire_from(&site, NULL, failure);
    finish_load(&site, NULL);
    return found;
}

/* The flag may have been set while its stack still counted as private. */
static void acquire_from_stack(struct thread *thread, uintptr_t address)
{
    if (address >= ENGINE_GUEST_SPACE_BEGIN || is_on_own_stack(thread, address))
        return;
    const struct thread *owner = stack_owner(address);
    if (owner)
        order_acquire(thread, &owner->steps->stack_released);
}

/* For these two the guest does the access itself. */
static void read_in_place(const void *address, size_t size, enum step_order order)
{
    if (!access_is_step(address, size))
        return;
    struct site site = take_step(STEP_LOAD, address, size, order);
    struct thread *thread = site.thread;
    enum cached cached =
        thread->cache ? access_cache(thread, site.address, size, false) : NOT_CACHED;
    const struct past *past = cached ? NULL : choose_past(&site);
    if (past)
        stale_lend(site.address, size, past);
    engine_word value = fetch(address, size < sizeof value ? size : sizeof value);
    digest_value(value);
    if (cached == CACHED_STALE) {
        access_tell_source(thread, (uint64_t)value, &(struct source){NO_THREAD, 0, 0, true});
    } else {
        if (machine.tells_sources)
            tell_value(&site, value, past);
        acquire_from(&site, past, order);
        if (acquires(order))
            acquire_from_stack(thread, site.address);
    }
    finish_load(&site, past);
}

static void write_in_place(void *address, size_t size, enum step_order order)
{
    /* After a release fence, even a store to a private stack may publish something. */
    bool publishes =
        machine.current->order->fenced.clock && size && is_guest_address((uintptr_t)address);
    if (!publishes && !access_is_step(address, size)) {
        if (releases(order) && is_on_own_stack(machine.current, (uintptr_t)address))
            order_release(machine.current, &machine.current->steps->stack_released);
        return;
    }
    struct site site = take_step(STEP_STORE, address, size, order);
    if (!site.thread->cache || !access_cache(site.thread, site.address, size, true))
        note_store(&site, false);
    if (machine.observer)
        observe_write_later(site.thread);
    release_into(&site, order, false);
    finish_store(&site, true);
}

void engine_ordered_read(const void *address, size_t size)
{
    read_in_place(address, size, ORDER_ACQUIRE);
}

void engine_ordered_write(void *address, size_t size)
{
    write_in_place(address, size, ORDER_RELEASE);
}

void engine_volatile_read(const void *address, size_t size)
{
    if (machine.volatiles == VOLATILE_PLAIN)
        engine_read(address, size);
    else
        read_in_place(address, size,
                      machine.volatiles == VOLATILE_ORDERED ? ORDER_ACQUIRE : ORDER_RELAXED);
}

void engine_volatile_write(void *address, size_t size)
{
    if (machine.volatiles == VOLATILE_PLAIN)
        engine_write(address, size);
    else
        write_in_place(address, size,
                       machine.volatiles == VOLATILE_ORDERED ? ORDER_RELEASE : ORDER_RELAXED);
}

void engine_order_fully(void)
{
    stale_full_fence(machine.current);
}

void engine_fence(enum step_order order)
{
    struct thread *thread = step_announce(STEP_FENCE, 0, 0, order);
    if (order == ORDER_SEQ_CST && machine.memory != MEMORY_SC)
        step_offer(thread, UPDATE_STEPS * thread->step_ns);
    else
        step_pass(thread, thread->step_ns);
    step_commit(thread, order);
    observe_step(thread, 0, NO_THREAD, 0);
    if (acquires(order))
        order_acquire_fence(thread);
    if (order == ORDER_SEQ_CST)
        stale_full_fence(thread);
    if (releases(order))
        order_release(thread, &thread->order->fenced);
}
