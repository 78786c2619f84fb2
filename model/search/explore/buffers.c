#include "search/explore/buffers.h"

#include <stdlib.h>

/* How far back a read looks for a store of its own, and then for another's write over it. Past
 * these it counts as an ordinary read, which costs only runs. */
enum { OWN_STORES_MAX = 32, EVENTS_SINCE_FLUSH_MAX = 64 };

static struct actor *owner_of(struct path *path, uint32_t thread)
{
    return path_actor(path, actor_of_thread(thread));
}

static bool overlap(const struct use *first, const struct use *second)
{
    return first->address < second->address + second->size &&
           second->address < first->address + first->size;
}

static int by_number(const void *number, const void *store)
{
    uint32_t first = *(const uint32_t *)number, second = ((const struct store *)store)->number;
    return (first > second) - (first < second);
}

/* NULL unless the engine still has it in a buffer. */
static struct store *find(const struct path *path, uint32_t number)
{
    struct store *store = path->stores->len ? bsearch(&number, path->stores->data,
                                                      path->stores->len, sizeof *store, by_number)
                                            : NULL;
    return store && !store->is_gone ? store : NULL;
}

bool buffers_are_empty(struct path *path, uint32_t thread)
{
    return owner_of(path, thread)->oldest_store == NO_STORE;
}

void buffers_add(struct path *path, uint32_t thread, uint32_t number, const struct use *write)
{
    uint32_t index = path->stores->len;
    struct actor *owner = owner_of(path, thread);
    struct store store = {.number = number,
                          .thread = thread,
                          .write = *write,
                          .made_at = path->event_count - 1,
                          .flushed_at = NO_EVENT,
                          .earlier = owner->newest_store,
                          .later = NO_STORE};
    g_array_append_val(path->stores, store);
    path_latest(path)->only_looks = false;
    if (owner->newest_store != NO_STORE)
        path_store(path, owner->newest_store)->later = index;
    if (owner->oldest_store == NO_STORE)
        owner->oldest_store = index;
    owner->newest_store = index;
}

void buffers_flush_oldest(struct path *path, uint32_t thread)
{
    struct actor *owner = owner_of(path, thread);
    struct store *store = path_store(path, owner->oldest_store);
    struct event *event = path_latest(path);
    owner->oldest_store = store->later;
    store->flushed_at = path->event_count - 1;
    store->flush_order = ++path->flushes;
    footprint_add(&event->uses, &store->write);
    footprint_add(&event->shown, &store->write);
    /* Another thread that forces the store out could also have come before it was made. */
    path_add_cause(path, store->made_at,
                   !actors_are_partners(event->actor, actor_of_thread(thread)));
}

/* For an access that cannot do without the flush, though its step did not say so in advance. */
static void force_out(struct path *path, const struct store *store)
{
    struct actor *buffer = path_actor(path, actor_of_buffer(store->thread));
    if (store->flush_order)
        return;
    /* Whether it had been made by now mattered, and no footprint shows that. */
    if (path_latest(path)->actor != actor_of_thread(store->thread))
        path_note_gap(path, GAP_STORE_BUFFER);
    path_add_cause(path, actor_latest(buffer),
                   !actors_are_partners(path_latest(path)->actor, actor_of_buffer(store->thread)));
    buffer->cause = buffer->changed_at = path->event_count - 1;
    while (!store->flush_order)
        buffers_flush_oldest(path, store->thread);
}

static bool was_overwritten(const struct path *path, const struct store *store,
                            const struct use *read)
{
    if (path->event_count - store->flushed_at > EVENTS_SINCE_FLUSH_MAX)
        return true;
    for (uint32_t i = store->flushed_at + 1; i < path->event_count; i++)
        if (footprint_conflicts_with(&path_event(path, i)->uses, read))
            return true;
    return false;
}

bool buffers_forward(struct path *path, const struct use *read)
{
    struct event *event = path_latest(path);
    uint32_t index = path_actor(path, event->actor)->newest_store;
    for (uint32_t i = 0; index != NO_STORE && !overlap(&path_store(path, index)->write, read); i++)
        index = i < OWN_STORES_MAX ? path_store(path, index)->earlier : NO_STORE;
    if (index == NO_STORE || event->forwarded_store != NO_STORE)
        return false;
    const struct store *store = path_store(path, index);
    if (store->write.address != read->address || store->write.size != read->size ||
        (store->flush_order && was_overwritten(path, store, read)))
        return false;
    event->forwarded = *read;
    event->forwarded_store = index;
    return true;
}

bool buffers_read_is_spoilt(const struct path *path, const struct event *reader,
                            struct footprint *uses, uint32_t index)
{
    return reader->forwarded_store != NO_STORE &&
           path_store(path, reader->forwarded_store)->flushed_at <= index &&
           footprint_conflicts_with(uses, &reader->forwarded);
}

bool buffers_latest_conflict(const struct path *path, struct footprint *uses)
{
    for (guint i = path->stores->len;
         i-- > 0 && path_store(path, i)->made_at == path->event_count - 1;)
        if (footprint_conflicts_with(uses, &path_store(path, i)->write))
            return true;
    return false;
}

/* Whether a store that was flushed before this one is still to land on top of it. */
static bool is_out_of_order(struct path *path, const struct store *store)
{
    for (uint32_t actor = 1; actor < path->actor_count; actor += 2) {
        for (uint32_t index = path_actor(path, actor)->newest_store;
             index != NO_STORE && !path_store(path, index)->is_gone;
             index = path_store(path, index)->earlier) {
            const struct store *other = path_store(path, index);
            if (other->flush_order && other->flush_order < store->flush_order &&
                overlap(&other->write, &store->write))
                return true;
        }
    }
    return false;
}

void buffers_note_gone(struct path *path, uint32_t number, bool is_premature)
{
    struct store *store = find(path, number);
    if (!store)
        return;
    if (is_premature && !store->flush_order)
        path_note_gap(path, GAP_STORE_BUFFER);
    force_out(path, store);
    store->is_gone = true;
    if (is_out_of_order(path, store))
        path_note_gap(path, GAP_STORE_BUFFER);
}

uint64_t buffers_answer(struct path *path, uint32_t thread, const struct choice *choice)
{
    const struct store *placed = find(path, choice->placed_store);
    if (placed)
        force_out(path, placed);

    /* What memory holds counts as flushed before all the rest. */
    uint64_t best = choice->bound;
    uint32_t best_order = 0;
    for (uint64_t i = 0; i < choice->bound; i++) {
        const struct store *store = find(path, choice->stores[i]);
        uint32_t order = store ? store->flush_order : 0;
        if (store && !order && !placed && store->thread == thread)
            return i;
        bool is_flushed = !store || (order && (!placed || order < placed->flush_order));
        if (is_flushed && (best == choice->bound || order > best_order)) {
            best = i;
            best_order = order;
        }
    }
    if (best < choice->bound)
        return best;
    path_note_gap(path, GAP_STORE_BUFFER);
    return 0;
}
