/* Atomic and volatile accesses, and fences. */
#include "engine/memory/models/model.h"
#include "engine/memory/words.h"
#include "engine/schedule/stack.h"
#include "engine/steps/access.h"

/* An update holds the cache line, which costs about as much as this many other steps. */
enum { UPDATE_STEPS = 3 };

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
    bool one_word, cached;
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
    if (unlikely(!one_word))
        model_access_widely(thread);
    return (struct site){thread,   shadow_cell(shadow_number(address)),
                         address,  word_mask(address, one_word ? size : WORD_BYTES) & UINT8_MAX,
                         one_word, false};
}

static inline void acquire_object(const struct site *site, const struct object *object,
                                  const struct source *source, enum step_order order)
{
    /* The writer's CPU may have run ahead of this one, but no effect precedes its cause. */
    if (object->stored_ns > machine.now && !(source && source->stale))
        machine.now = object->stored_ns;
    const struct stamp *stamp = &object->released;
    if (!stamp->clock)
        return;
    if (order_acquires(order))
        order_acquire(site->thread, stamp);
    else
        order_acquire_later(site->thread, stamp);
}

/* The rest of an access that is wider than a word, as far as the next word. */
static struct site second_word(const struct site *site)
{
    uintptr_t word = word_of(site->address) + WORD_BYTES;
    return (struct site){site->thread, shadow_cell(shadow_number(word)), word, UINT8_MAX, false,
                         false};
}

/* Sizes may be mixed, as in a ticket lock that is taken by a word and released by its half. */
static inline void acquire_word(const struct site *site, const struct source *source,
                                enum step_order order)
{
    uintptr_t end = site->address + site->thread->step.size;
    for (const struct object *object = cell_first_object(site->cell); object; object = object->next)
        if (object->address == site->address ||
            (object->stored_bytes && object->address < end &&
             site->address < object->address + object->stored_bytes))
            acquire_object(site, object, source, order);
}

static inline void acquire_from(const struct site *site, const struct source *source,
                                enum step_order order)
{
    acquire_word(site, source, order);
    if (unlikely(!site->one_word)) {
        struct site rest = second_word(site);
        acquire_word(&rest, source, order);
    }
}

/* An update continues the release sequence; so does a store by the thread that began it. */
static void release_word(const struct site *site, enum step_order order, bool continues)
{
    struct thread *thread = site->thread;
    struct object *object = cell_find_object(site->cell, site->address);
    if (!object && !order_releases(order) && !thread->order->fenced.clock)
        return;
    object = object ? object : cell_object(site->cell, site->address);
    object->stored_ns = machine.now;
    if (object->stored_bytes < thread->step.size)
        object->stored_bytes = thread->step.size;
    struct stamp *stamp = &object->released;
    if (order_releases(order) && continues)
        order_release_also(thread, stamp);
    else if (order_releases(order))
        order_release(thread, stamp);
    else if (continues)
        stamp_merge(stamp, &thread->order->fenced);
    else if (stamp->slot != thread->order->slot || stamp->epoch < thread->order->fenced.epoch)
        stamp_copy(stamp, &thread->order->fenced);
    if (machine.memory == MEMORY_WEAK && site->one_word && !site->cached)
        model_released(thread, site->cell);
}

static void release_into(const struct site *site, enum step_order order, bool continues)
{
    release_word(site, order, continues);
    if (unlikely(!site->one_word)) {
        struct site rest = second_word(site);
        release_word(&rest, order, continues);
    }
}

static void tell_value(const struct site *site, engine_word value, const struct source *known)
{
    struct source source = known ? *known : race_last_write(site->cell, site->mask);
    access_tell_source(site->thread, (uint64_t)value, &source);
}

static inline void finish_load(const struct site *site)
{
    if (unlikely(!site->one_word)) {
        access_touch_range(site->thread, ACCESS_ATOMIC);
        return;
    }
    race_access(site->thread, site->cell, word_of(site->address), site->mask, ACCESS_ATOMIC);
    spin_note_read(site->thread, site->cell, site->address);
}

static inline const struct source *begin_load(const struct site *site)
{
    bool is_modelled = model_affects_load(site->cell) && site->one_word && !site->cached;
    return is_modelled ? model_load(site->thread, site->cell) : NULL;
}

static inline void begin_store(const struct site *site)
{
    if (machine.memory != MEMORY_SC && site->one_word && !site->cached)
        model_store(site->thread, site->cell);
}

static inline const struct source *begin_update(const struct site *site,
                                                const struct comparison *comparison)
{
    cache_withdraw();
    bool is_modelled = machine.memory != MEMORY_SC && site->one_word;
    return is_modelled ? model_update(site->thread, site->cell, comparison) : NULL;
}

/* Whether another thread polls the word, made its last change, or has read it since. */
static bool is_shared(const struct site *site)
{
    for (uint32_t place = 0; place < CELL_ACCESSES; place++) {
        struct access old = cell_access(site->cell, place);
        if (old.who && access_thread(&old) != site->thread->step.thread &&
            old.epoch >= site->cell->changed_at)
            return true;
    }
    return cell_is_watched(site->cell) || site->cell->has_forgotten;
}

/* A store of the value that is there already, as in a failed test-and-set, is only a poll. */
static void finish_store(const struct site *site, bool changes)
{
    if (unlikely(!site->one_word)) {
        access_touch_range(site->thread, ACCESS_ATOMIC | ACCESS_WRITE);
        return;
    }
    /* Statistics may be atomic too. Only a yield tells their loop from one that is at work. */
    bool shared = changes && (!spin_yields(site->thread->spin) || is_shared(site));
    race_access(site->thread, site->cell, word_of(site->address), site->mask,
                ACCESS_ATOMIC | ACCESS_WRITE);
    if (changes) {
        spin_note_write(site->thread, site->cell, site->address, shared);
        cell_changed(site->cell);
    } else {
        spin_note_read(site->thread, site->cell, site->address);
    }
}

engine_word engine_load(const void *address, size_t size, enum step_order order)
{
    if (spin_skips(machine.current, address, size, STEP_LOAD) ||
        unlikely(!is_guest_address((uintptr_t)address)))
        return memory_fetch(address, size);
    struct site site = take_step(STEP_LOAD, address, size, order);
    cache_withdraw();
    const struct source *source = begin_load(&site);
    engine_word value = memory_fetch(address, size);
    digest_value(value);
    if (unlikely(machine.tells_sources))
        tell_value(&site, value, source);
    acquire_from(&site, source, order);
    model_finish_access();
    finish_load(&site);
    return value;
}

void engine_store(void *address, size_t size, engine_word value, enum step_order order)
{
    bool as_plain = quiet_counts_as_plain(machine.current, STEP_STORE, order);
    if (unlikely(!is_guest_address((uintptr_t)address)) ||
        (as_plain && gate_quiet.left &&
         quiet_takes(machine.current, (uintptr_t)address, size, true))) {
        memory_put(address, size, value);
        return;
    }
    struct site site = take_step(STEP_STORE, address, size, order);
    cache_withdraw();
    value = truncate_to(value, size);
    begin_store(&site);
    bool changes = memory_fetch(address, size) != value;
    memory_put(address, size, value);
    digest_value(value);
    observe_step(site.thread, (uint64_t)value, NO_THREAD, 0);
    release_into(&site, order, false);
    model_finish_access();
    finish_store(&site, changes);
    if (as_plain)
        quiet_after_plain_step(site.thread);
}

static void replace(const struct site *site, const struct source *source, engine_word found,
                    engine_word value)
{
    const struct step *step = &site->thread->step;
    value = truncate_to(value, step->size);
    tracking_note_update(step, USE_WRITE, value == found);
    memory_put((void *)site->address, step->size, value);
    digest_value(value);
    if (unlikely(machine.tells_sources))
        tell_value(site, value, source);
    acquire_from(site, source, step->order);
    release_into(site, step->order, true);
    model_finish_access();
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
        engine_word found = memory_fetch(address, size);
        memory_put(address, size, apply(kind, found, operand));
        return found;
    }
    struct site site = take_step(STEP_UPDATE, address, size, order);
    const struct source *source = begin_update(&site, NULL);
    engine_word found = memory_fetch(address, size);
    replace(&site, source, found, apply(kind, found, operand));
    return found;
}

ALWAYS_INLINE bool compare_exchange(void *address, size_t size, engine_word *expected,
                                    engine_word desired, enum step_order success,
                                    enum step_order failure, bool is_weak)
{
    engine_word wanted = truncate_to(*expected, size);
    if (unlikely(!is_guest_address((uintptr_t)address))) {
        *expected = memory_fetch(address, size);
        memory_put(address, size, *expected == wanted ? desired : *expected);
        return *expected == wanted;
    }
    struct site site = take_step(STEP_UPDATE, address, size, success);
    struct comparison comparison = {(uint64_t)wanted, failure,
                                    is_weak && step_fails_spuriously(site.thread)};
    const struct source *source = begin_update(&site, &comparison);
    *expected = memory_fetch(address, size);
    if (*expected == wanted && !comparison.must_fail) {
        replace(&site, source, wanted, desired);
        return true;
    }
    tracking_note_update(&site.thread->step, USE_READ, false);
    site.thread->step.kind = STEP_LOAD;
    site.thread->step.order = failure;
    if (unlikely(machine.tells_sources))
        tell_value(&site, *expected, source);
    acquire_from(&site, source, failure);
    model_finish_access();
    finish_load(&site);
    return false;
}

engine_word engine_compare_exchange(void *address, size_t size, engine_word expected,
                                    engine_word desired, enum step_order success,
                                    enum step_order failure)
{
    compare_exchange(address, size, &expected, desired, success, failure, false);
    return expected;
}

bool engine_compare_exchange_weak(void *address, size_t size, engine_word *expected,
                                  engine_word desired, enum step_order success,
                                  enum step_order failure)
{
    return compare_exchange(address, size, expected, desired, success, failure,
                            machine.memory == MEMORY_WEAK);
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
    if (spin_skips(machine.current, address, size, STEP_LOAD) || !access_is_step(address, size))
        return;
    struct site site = take_step(STEP_LOAD, address, size, order);
    struct thread *thread = site.thread;
    enum cached cached =
        thread->cache ? access_cache(thread, site.address, size, false) : NOT_CACHED;
    site.cached = cached != NOT_CACHED;
    const struct source *source = begin_load(&site);
    model_await_guest_access();
    engine_word value = memory_fetch(address, size < sizeof value ? size : sizeof value);
    digest_value(value);
    if (cached == CACHED_STALE) {
        access_tell_source(thread, (uint64_t)value, &(struct source){NO_THREAD, 0, 0, true});
    } else {
        if (machine.tells_sources)
            tell_value(&site, value, source);
        acquire_from(&site, source, order);
        if (order_acquires(order))
            acquire_from_stack(thread, site.address);
    }
    finish_load(&site);
}

static void write_in_place(void *address, size_t size, enum step_order order)
{
    /* After a release fence, even a store to a private stack may publish something. */
    bool publishes =
        machine.current->order->fenced.clock && size && is_guest_address((uintptr_t)address);
    if (!publishes && !access_is_step(address, size)) {
        if (order_releases(order) && is_on_own_stack(machine.current, (uintptr_t)address))
            order_release(machine.current, &machine.current->steps->stack_released);
        return;
    }
    struct site site = take_step(STEP_STORE, address, size, order);
    site.cached = site.thread->cache && access_cache(site.thread, site.address, size, true);
    begin_store(&site);
    model_await_guest_access();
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

/* The kernel orders its load fully, but under `tso` that does not show what others have buffered.
 */
uint32_t engine_peek(const uint32_t *word)
{
    struct thread *thread = machine.current;
    struct cell *cell = shadow_cell(shadow_number((uintptr_t)word));
    if (machine.memory != MEMORY_TSO || !cell->locations ||
        !fits_one_word((uintptr_t)word, sizeof *word))
        return *word;
    struct step step = thread->step;
    thread->step.kind = STEP_LOAD;
    thread->step.size = sizeof *word;
    model_load(thread, cell);
    uint32_t value = *word;
    model_finish_access();
    thread->step = step;
    return value;
}

void engine_order_fully(void)
{
    model_full_fence(machine.current);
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
    if (order_acquires(order))
        order_acquire_fence(thread);
    if (order == ORDER_SEQ_CST)
        model_full_fence(thread);
    if (order_releases(order))
        order_release(thread, &thread->order->fenced);
}
