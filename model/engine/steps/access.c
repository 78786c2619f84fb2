/* Plain accesses. The hook comes first, and the guest then does the access itself. */
#include "engine/steps/access.h"

#include "engine/memory/models/model.h"

#include <string.h>

void access_tell_source(const struct thread *thread, uint64_t value, const struct source *source)
{
    if (machine.strategy.saw && thread->steps->step_was_offered)
        machine.strategy.saw(
            machine.strategy.self, &thread->step, source->thread,
            source->thread == NO_THREAD ? 0 : race_site_pc(source->thread, source->site));
    if (machine.observer)
        observe_access(thread, value, source);
}

static uint32_t range_flags;

static void touch_word(struct cell *cell, uintptr_t word)
{
    struct thread *thread = machine.current;
    uintptr_t begin = thread->step.address, end = begin + thread->step.size;
    begin = begin > word ? begin : word;
    end = end < word + WORD_BYTES ? end : word + WORD_BYTES;
    if (end <= begin)
        return;
    uint32_t mask = word_mask(begin, end - begin);
    if (cell->locations && (range_flags || !machine.races))
        model_settle(cell, mask);
    bool shared = race_access(thread, cell, word, mask, range_flags);
    if (!(range_flags & ACCESS_WRITE)) {
        if (range_flags & ACCESS_ATOMIC)
            spin_note_read(thread, cell, begin);
        else
            spin_note_plain_read(thread, cell, begin);
        return;
    }
    spin_note_write(thread, cell, begin,
                    shared || cell_is_watched(cell) || range_flags & ACCESS_ATOMIC);
    cell_changed(cell);
}

void access_touch_range(struct thread *thread, uint32_t flags)
{
    uintptr_t begin = thread->step.address, end = begin + thread->step.size;
    uintptr_t word = word_of(begin), dense_end = word + DENSE_BYTES_MAX;
    range_flags = flags;
    for (; word < end && word < dense_end && is_guest_address(word); word += WORD_BYTES)
        touch_word(shadow_cell(shadow_number(word)), word);
    if (word < end) {
        shadow_check_range(&thread->step);
        spin_progress(thread);
        shadow_visit(word, end - word, touch_word);
    }
}

/* For `*a = *b` the compiler calls the write's hook, then the read's, and only then copies. */
static bool is_within_copy(struct thread *thread)
{
    if (thread->steps->written_word &&
        (thread->steps->written_ordinal != thread->step.ordinal ||
         *thread->steps->written_word != thread->steps->written_word_before))
        thread->steps->written_word = NULL;
    return thread->steps->written_word != NULL;
}

static void remember_write(struct thread *thread, uintptr_t address)
{
    thread->steps->written_word = (const uint64_t *)word_of(address);
    thread->steps->written_word_before = *thread->steps->written_word;
    thread->steps->written_ordinal = thread->step.ordinal;
}

/* A lone thread's work is not asked about, or each run from a snapshot would have to ask again. */
static inline bool is_switch_point(const struct thread *thread)
{
    return machine.scheduler.times_every_step ||
           (machine.strategy.interleaves &&
            !(spin_is_at_work(thread->spin) && quiet_is_alone(thread)) &&
            machine.strategy.interleaves(machine.strategy.self, &thread->step));
}

ALWAYS_INLINE uint32_t take_plain_step(struct thread *thread, bool may_switch, int64_t cost_ns)
{
    thread->steps->step_was_offered = may_switch && is_switch_point(thread);
    if (thread->steps->step_was_offered)
        step_offer(thread, cost_ns);
    else
        step_pass_plainly(thread, cost_ns);
    uint32_t number = shadow_entry(thread->step.address);
    if (thread->steps->step_was_offered)
        step_commit(thread, number);
    else
        step_count(thread, number);
    return likely((int32_t)number > 0) ? number : shadow_create(thread->step.address);
}

static void tell_read(struct thread *thread, const struct cell *cell, const struct source *known,
                      enum cached cached)
{
    const struct step *step = &thread->step;
    size_t size = step->size < WORD_BYTES ? step->size : WORD_BYTES;
    struct source source =
        known ? *known : race_last_write(cell, word_mask(step->address, size) & UINT8_MAX);
    if (cached == CACHED_STALE)
        source = (struct source){.thread = NO_THREAD, .stale = true};
    uint64_t value = 0;
    if (machine.observer)
        memcpy(&value, (const void *)step->address, size);
    access_tell_source(thread, value, &source);
}

static inline enum cached read_through_cache(struct thread *thread, uintptr_t address, size_t size)
{
    return likely(!thread->cache) ? NOT_CACHED : access_cache(thread, address, size, false);
}

static void read_range(struct thread *thread, bool may_switch)
{
    const struct step *step = &thread->step;
    struct cell *cell =
        shadow_cell(take_plain_step(thread, may_switch, access_cost(thread, step->size)));
    enum cached cached = read_through_cache(thread, step->address, step->size);
    if (!machine.races)
        model_access_widely(thread);
    if (machine.tells_sources)
        tell_read(thread, cell, NULL, cached);
    access_touch_range(thread, 0);
    quiet_after_plain_step(thread);
}

__attribute__((noinline)) static void read_step(uintptr_t address, size_t size)
{
    /* The two halves of a copy are of one size. */
    if (machine.is_exact && machine.current->step.size != size)
        machine.current->steps->written_word = NULL;
    struct thread *thread = step_announce(STEP_READ, address, size, ORDER_RELAXED);
    bool within_copy = is_within_copy(thread);
    bool may_switch = !within_copy && !spin_plain_read(thread);
    /* The copy's store is yet to be made, so the memory model must not move it. */
    if (unlikely(!fits_one_word(address, size) || (within_copy && !machine.races))) {
        read_range(thread, may_switch);
        return;
    }
    struct cell *cell = shadow_cell(take_plain_step(thread, may_switch, thread->step_ns));
    uint32_t mask = word_mask(address, size);
    enum cached cached = read_through_cache(thread, address, size);

    /* With races on, a plain read that could miss a store has ended the run. */
    const struct source *source = NULL;
    if (unlikely(!machine.races && model_affects_load(cell) && !cached)) {
        source = model_load(thread, cell);
        model_await_guest_access();
    }
    if (unlikely(machine.tells_sources))
        tell_read(thread, cell, source, cached);
    race_access(thread, cell, word_of(address), mask, 0);
    spin_note_plain_read(thread, cell, address);
    quiet_after_plain_step(thread);
}

static void write_range(struct thread *thread, bool may_switch)
{
    const struct step *step = &thread->step;
    take_plain_step(thread, may_switch, access_cost(thread, step->size));
    thread->steps->written_word = NULL;
    if (!machine.races)
        model_access_widely(thread);
    if (thread->cache)
        access_cache(thread, step->address, step->size, true);
    if (machine.observer)
        observe_write_later(thread);
    access_touch_range(thread, ACCESS_WRITE);
    remember_write(thread, step->address);
    quiet_after_plain_step(thread);
}

__attribute__((noinline)) static void write_step(uintptr_t address, size_t size)
{
    struct thread *thread = step_announce(STEP_WRITE, address, size, ORDER_RELAXED);
    if (unlikely(!fits_one_word(address, size))) {
        write_range(thread, true);
        return;
    }
    struct cell *cell = shadow_cell(take_plain_step(thread, true, thread->step_ns));
    uint32_t mask = word_mask(address, size);
    thread->steps->written_word = NULL;
    bool cached = unlikely(thread->cache) && access_cache(thread, address, size, true);

    if (unlikely(!machine.races && machine.memory != MEMORY_SC && !cached)) {
        model_store(thread, cell);
        model_await_guest_access();
    } else if (unlikely(cell->locations)) {
        model_settle(cell, mask);
    }
    if (unlikely(machine.observer))
        observe_write_later(thread);
    bool shared = race_access(thread, cell, word_of(address), mask, ACCESS_WRITE);
    spin_note_write(thread, cell, address, shared || cell_is_watched(cell));
    cell_changed(cell);
    remember_write(thread, address);
    quiet_after_plain_step(thread);
}

static inline bool plain_is_step(const void *pointer, size_t size, bool writes)
{
    struct thread *thread = machine.current;
    uintptr_t address = (uintptr_t)pointer;
    if (unlikely(!size || !is_guest_address(address)) ||
        (gate_quiet.left && quiet_takes(thread, address, size, writes)))
        return false;
    /* A thread at work needs a step to be quiet again. */
    if (spin_is_resting(thread->spin) || !access_is_private(thread, address))
        return true;
    quiet_count_work(thread);
    return false;
}

/* Tells at a glance that neither spin_skips nor plain_is_step has anything to say. */
static inline bool is_surely_step(uintptr_t address, size_t size)
{
    return address - ENGINE_GUEST_SPACE_BEGIN < ENGINE_GUEST_SPACE_END - ENGINE_GUEST_SPACE_BEGIN &&
           size && !gate_quiet.left && !machine.current->spin->skips_until_ns;
}

__attribute__((noinline)) static void consider_step(const void *address, size_t size, bool writes)
{
    if (!spin_skips(machine.current, address, size, writes ? STEP_WRITE : STEP_READ) &&
        plain_is_step(address, size, writes))
        (writes ? write_step : read_step)((uintptr_t)address, size);
}

void engine_read(const void *address, size_t size)
{
    if (likely(is_surely_step((uintptr_t)address, size)))
        read_step((uintptr_t)address, size);
    else
        consider_step(address, size, false);
}

void engine_write(void *address, size_t size)
{
    if (likely(is_surely_step((uintptr_t)address, size)))
        write_step((uintptr_t)address, size);
    else
        consider_step(address, size, true);
}

void engine_copy(void *target, const void *source, size_t size)
{
    bool read = plain_is_step(source, size, false);
    if (read) {
        struct thread *thread = step_announce(STEP_READ, (uintptr_t)source, size, ORDER_RELAXED);
        thread->steps->written_word = NULL;
        read_range(thread, !spin_plain_read(thread));
    }
    if (plain_is_step(target, size, true))
        write_range(step_announce(STEP_WRITE, (uintptr_t)target, size, ORDER_RELAXED), !read);
    memmove(target, source, size);
    machine.current->steps->written_word = NULL;
}

void engine_fill(void *target, int byte, size_t size)
{
    if (plain_is_step(target, size, true))
        write_range(step_announce(STEP_WRITE, (uintptr_t)target, size, ORDER_RELAXED), true);
    memset(target, byte, size);
    machine.current->steps->written_word = NULL;
}

static void free_word(struct cell *cell, uintptr_t word)
{
    race_access(machine.current, cell, word, UINT8_MAX, ACCESS_WRITE);
    cell_changed(cell);
}

/* Nobody is there to be woken, or to race with it later. A cell that is only read stays shared with
 * the snapshot. */
static void free_word_alone(struct cell *cell, uintptr_t word)
{
    if (!race_is_all_past(cell, machine.current))
        free_word(cell, word);
}

void engine_memory_free(void *address, size_t size)
{
    struct thread *thread = step_announce(STEP_FREE, (uintptr_t)address, size, ORDER_RELAXED);
    spin_progress(thread);
    step_offer(thread, step_call_cost(thread));
    step_commit(thread, 0);
    observe_step(thread, 0, NO_THREAD, 0);
    shadow_visit((uintptr_t)address, size, quiet_is_alone(thread) ? free_word_alone : free_word);
    shadow_mark_freed((uintptr_t)address, size);
}
