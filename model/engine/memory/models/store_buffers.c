#include "engine/memory/models/store_buffers.h"

#include "engine/schedule/choice.h"
#include "engine/schedule/track.h"

struct options {
    struct version *versions[VERSIONS_MAX + 1];
    uint32_t count;
};

/* Set while stores are flushed for want of room, or because another access overlaps that location.
 */
static bool makes_room;
static const struct location *settling;

static struct store_buffer *buffer_of(const struct version *store)
{
    return &machine_thread(store->made.thread)->order->buffer;
}

/* Whether the flushes under way need it to stay in its buffer for now. */
static bool is_held(const struct version *store)
{
    uint32_t held_from = buffer_of(store)->held_from;
    return held_from && store->made.epoch >= held_from;
}

static void offer(struct options *options, struct version *version)
{
    options->versions[options->count++] = version;
}

static struct version *choose_among(const struct options *options, enum choice_kind kind,
                                    uint32_t placed_store)
{
    uint32_t stores[VERSIONS_MAX + 1];
    for (uint32_t i = 0; i < options->count; i++)
        stores[i] = options->versions[i]->made.epoch;
    const struct step *step = machine.current ? &machine.current->step : NULL;
    struct choice choice = {kind, options->count, step, stores, placed_store};
    return options->versions[choose_for(&choice)];
}

/* The version that this store, the oldest of its buffer, is to overwrite. */
__attribute__((noinline)) static struct version *choose_overwritten(struct version *store,
                                                                    bool in_order)
{
    struct options options = {.count = 0};
    struct version *first = store->location->first, *other = store->earlier;
    for (; other != first; other = other->earlier) {
        if (is_held(other))
            continue;
        if (in_order || version_is_settled(other))
            break;
        offer(&options, other);
    }
    offer(&options, other);
    if (in_order)
        return other;
    for (struct version *newer = store->later; other == first && newer; newer = newer->later)
        if (!is_held(newer))
            offer(&options, newer);
    return choose_among(&options, CHOICE_STORE_ORDER, store->made.epoch);
}

static void write_to_memory(struct version *store)
{
    struct location *location = store->location;
    TRACK(flushed, store->made.epoch, makes_room || (settling && settling != location));
    location_make_second(location, store);
    location_drop_first(location);
    if (location->last != location->in_memory) {
        location_install(location, location->last);
        cell_changed(location->cell);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): each level holds back one more thread's buffer */
static void flush_through(const struct version *last, bool in_order)
{
    struct store_buffer *buffer = buffer_of(last);
    uint32_t last_epoch = last->made.epoch, held_from = buffer->held_from;
    while (buffer->oldest && buffer->oldest->made.epoch <= last_epoch) {
        struct version *store = buffer->oldest;
        if (store->location->count > 2) {
            bool keeps_order = in_order || version_is_settled(store);
            buffer->held_from = store->made.epoch;
            struct version *overwritten = choose_overwritten(store, keeps_order);
            if (overwritten != store->location->first)
                flush_through(overwritten, keeps_order);
        }
        buffer->oldest = store->next_buffered;
        write_to_memory(store);
    }
    buffer->held_from = held_from;
}

/* Happens-before counts too, for the sake of calls that order threads without emptying a buffer. */
static void flush_visible(const struct thread *thread, struct location *location)
{
    for (struct version *store = location->last; store != location->first; store = store->earlier) {
        bool is_foreign = store->made.thread != thread->step.thread;
        if (version_is_settled(store) ||
            (is_foreign && happens_before(store->made.thread, store->made.epoch, thread))) {
            flush_through(store, true);
            return;
        }
    }
}

static struct version *choose_source(const struct thread *thread, struct location *location)
{
    struct options options = {.count = 0};
    struct version *own = NULL;
    for (struct version *store = location->last; store != location->first; store = store->earlier) {
        bool is_own = store->made.thread == thread->step.thread;
        if (!is_own || !own)
            offer(&options, store);
        own = is_own && !own ? store : own;
    }
    if (!own)
        offer(&options, location->first);
    enum choice_kind kind = thread->step.kind == STEP_STORE ? CHOICE_STORE_ORDER : CHOICE_STALE;
    struct version *source = choose_among(&options, kind, 0);
    if (source == own || source == location->first)
        return source;

    /* A thread reads another's store only once that has overwritten its own. */
    if (own) {
        buffer_of(source)->held_from = source->made.epoch;
        flush_through(own, false);
        buffer_of(source)->held_from = 0;
    }
    flush_through(source, false);
    return source;
}

struct version *buffers_load(struct thread *thread, struct location *location)
{
    flush_visible(thread, location);
    if (location->count == 1)
        return location->first;
    struct version *source = choose_source(thread, location);
    for (struct version *store = location->first->later; store; store = store->later) {
        if (store->made.thread != thread->step.thread) {
            store->misses++;
            thread->view_changed = true;
        }
    }
    return source;
}

static void flush_for_room(const struct version *last)
{
    makes_room = true;
    flush_through(last, true);
    makes_room = false;
}

void buffers_store(struct thread *thread, struct location *location)
{
    if (location->count > 1 && location->last->made.thread != thread->step.thread)
        flush_visible(thread, location);
    if (location->count == VERSIONS_MAX)
        flush_for_room(location->first->later);
    struct store_buffer *buffer = &thread->order->buffer;
    struct version *store = location_add(location, thread);
    *(buffer->oldest ? &buffer->newest->next_buffered : &buffer->oldest) = store;
    buffer->newest = store;
    TRACK(buffered, store->made.epoch);
}

void buffers_drain(struct thread *thread)
{
    if (thread->order->buffer.oldest)
        flush_through(thread->order->buffer.newest, false);
}

void buffers_drain_in_order(struct thread *thread)
{
    if (thread->order->buffer.oldest)
        flush_through(thread->order->buffer.newest, true);
}

void buffers_settle(struct location *location)
{
    settling = location;
    if (location->count > 1)
        flush_through(location->last, true);
    settling = NULL;
}

void buffers_evict(struct location *location)
{
    if (location->count > 1)
        flush_for_room(location->last);
}
