#include "engine/memory/models/history.h"

#include "engine/memory/cache.h"
#include "engine/memory/words.h"

struct history history;

static uint64_t locations_created;
static struct version *spare_versions;

void history_reset(void)
{
    for (uint64_t i = 0; i < locations_created && i < LOCATIONS_MAX; i++)
        history.locations[i].cell = NULL;
    history.displaced = NULL;
    locations_created = 0;
    spare_versions = NULL;
}

static struct version *version_create(struct location *location)
{
    struct version *version = spare_versions;
    if (version)
        spare_versions = version->later;
    else
        version = arena_take(sizeof *version);
    /* Field by field, since this is the price of every store and most fields are set later. */
    version->earlier = version->later = version->next_buffered = NULL;
    version->released.clock = version->head.clock = NULL;
    version->location = location;
    version->misses = version->reader_count = version->marks.generation = 0;
    version->settled = version->is_update = version->marks.is_seq_cst = false;
    location->count++;
    return version;
}

static void version_free(struct version *version)
{
    if (version->released.clock)
        stamp_clear(&version->released);
    if (version->head.clock)
        stamp_clear(&version->head);
    version->later = spare_versions;
    spare_versions = version;
}

struct location *history_next_place(void)
{
    return &history.locations[locations_created % LOCATIONS_MAX];
}

struct location *location_create(const struct thread *thread, struct cell *cell)
{
    const struct step *step = &thread->step;
    struct location *location = history_next_place();
    *location = (struct location){.address = step->address,
                                  .size = step->size,
                                  .mask = word_mask(step->address, step->size),
                                  .cell = cell,
                                  .next_in_cell = cell->locations};
    cell->locations = (uint32_t)(locations_created++ % LOCATIONS_MAX) + 1;

    struct version *version = version_create(location);
    location->first = location->last = location->in_memory = version;
    struct source source = {.thread = NO_THREAD};
    if (machine.tells_sources)
        source = race_last_write(cell, location->mask);
    version->made = (struct moment){source.thread, source.epoch};
    version->site = source.site;
    version->settled = true;
    return location;
}

void location_remove(struct location *location)
{
    uint32_t *link = &location->cell->locations;
    while (history_location(*link) != location)
        link = &history_location(*link)->next_in_cell;
    *link = location->next_in_cell;
    location->cell = NULL;
    for (struct version *version = location->first, *later; version; version = later) {
        later = version->later;
        version_free(version);
    }
}

uint64_t version_value(const struct location *location, const struct version *version)
{
    if (version != location->in_memory)
        return version->value;
    return (uint64_t)memory_fetch((const void *)location->address, location->size);
}

/* A value is taken from memory only when it leaves, since the guest makes many stores itself. */
static struct object *keep_version_in_memory(struct location *location)
{
    struct version *version = location->in_memory;
    struct object *object = cell_find_object(location->cell, location->address);
    version->value = version_value(location, version);
    stamp_copy(&version->released, object ? &object->released : &(struct stamp){0});
    return object;
}

void location_install(struct location *location, struct version *version)
{
    if (version == location->in_memory)
        return;
    cache_withdraw();
    struct object *object = keep_version_in_memory(location);
    if (object)
        stamp_copy(&object->released, &version->released);
    memory_put((void *)location->address, location->size, version->value);
    location->in_memory = version;
}

void location_lend(struct location *location, struct version *version)
{
    location_install(location, version);
    if (version != location->last)
        history.displaced = location;
}

void history_restore(void)
{
    struct location *location = history.displaced;
    history.displaced = NULL;
    location_install(location, location->last);
}

void version_stamp(struct version *version, const struct thread *thread)
{
    version->made = (struct moment){thread->step.thread, machine_epoch()};
    version->site = machine.tells_sources ? race_site(thread) : 0;
    version->time_ns = machine.now;
}

static void link_after(struct location *location, struct version *earlier, struct version *version)
{
    version->earlier = earlier;
    version->later = earlier->later;
    *(earlier->later ? &earlier->later->earlier : &location->last) = version;
    earlier->later = version;
}

struct version *location_add(struct location *location, const struct thread *thread)
{
    struct version *version = version_create(location);
    keep_version_in_memory(location);
    version_stamp(version, thread);
    link_after(location, location->in_memory, version);
    return location->in_memory = version;
}

void location_drop_first(struct location *location)
{
    struct version *first = location->first;
    location->first = first->later;
    location->first->earlier = NULL;
    location->first->settled = true;
    location->count--;
    version_free(first);
}

void location_make_second(struct location *location, struct version *version)
{
    if (version->earlier == location->first)
        return;
    version->earlier->later = version->later;
    *(version->later ? &version->later->earlier : &location->last) = version->earlier;
    link_after(location, location->first, version);
}

/* Once it is, it stays so, although another CPU's clock may be a little behind. */
bool version_is_settled(struct version *version)
{
    if (!version->settled && !machine.is_exact)
        version->settled = version->misses >= MISSES_MAX ||
                           machine.now - version->time_ns >=
                               machine.scheduler.store_delay_ns(machine.current->host->property);
    return version->settled;
}
