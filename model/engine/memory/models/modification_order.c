#include "engine/memory/models/modification_order.h"

#include "engine/memory/models/sc_order.h"
#include "engine/schedule/choice.h"

static bool is_known_to(const struct version *version, const struct thread *thread)
{
    if (happens_before(version->made.thread, version->made.epoch, thread))
        return true;
    for (uint32_t i = 0; i < version->reader_count; i++)
        if (happens_before(version->readers[i].thread, version->readers[i].epoch, thread))
            return true;
    return false;
}

static bool is_behind(struct version *version, const struct thread *thread)
{
    return version->settled || is_known_to(version, thread) || version_is_settled(version);
}

static void add_reader(struct version *version, const struct thread *thread)
{
    if (is_behind(version, thread))
        return;
    if (version->reader_count == READERS_MAX)
        version->settled = true;
    else
        version->readers[version->reader_count++] =
            (struct moment){thread->step.thread, machine_epoch()};
}

static void drop_unreachable(struct location *location)
{
    while (location->count == VERSIONS_MAX ||
           (location->count > 1 && version_is_settled(location->first->later))) {
        sc_order_drop_first(location);
        location_drop_first(location);
    }
}

static const struct stamp *release_of(const struct version *version)
{
    const struct location *location = version->location;
    if (version != location->in_memory)
        return &version->released;
    const struct object *object = cell_find_object(location->cell, location->address);
    return object ? &object->released : NULL;
}

/* What the step would be if it followed this version. */
static void describe(struct sc_access *access, struct version *version,
                     const struct comparison *comparison)
{
    const struct step *step = &access->thread->step;
    bool fails = comparison && (comparison->must_fail ||
                                version_value(access->location, version) != comparison->expected);
    enum step_order order = fails ? comparison->failure : step->order;
    bool reads = step->kind != STEP_STORE && step->kind != STEP_WRITE;
    access->follows = version;
    access->writes = step_writes(step->kind) && !fails;
    access->is_seq_cst = order == ORDER_SEQ_CST;
    access->acquired = reads && order_acquires(order) ? release_of(version) : NULL;
}

static bool is_allowed(const struct sc_access *access)
{
    /* Nothing comes between an update and the version that it read. */
    return !(access->writes && access->follows->later->is_update) && sc_order_allows(access);
}

static struct version *choose_place(struct sc_access access, const struct comparison *comparison)
{
    struct version *version = access.location->last, *places[VERSIONS_MAX] = {version};
    uint32_t count = 1;
    while (!is_behind(version, access.thread)) {
        sc_order_go_before(&access.later, version);
        version = version->earlier;
        describe(&access, version, comparison);
        if (is_allowed(&access))
            places[count++] = version;
    }
    enum step_kind kind = access.thread->step.kind;
    bool only_writes = kind == STEP_STORE || kind == STEP_WRITE;
    return places[choose(only_writes ? CHOICE_STORE_ORDER : CHOICE_STALE, count)];
}

struct version *modification_order_place(struct thread *thread, struct location *location,
                                         const struct comparison *comparison)
{
    sc_order_make_room();
    drop_unreachable(location);
    struct sc_access access = {.thread = thread, .location = location};
    struct version *place = location->last;
    if (!is_behind(place, thread))
        place = choose_place(access, comparison);
    for (struct version *missed = place->later; missed; missed = missed->later) {
        sc_order_go_before(&access.later, missed);
        missed->misses++;
        thread->view_changed = true;
    }
    location_lend(location, place);
    describe(&access, place, comparison);

    struct version *written = access.writes ? location_add(location, thread) : NULL;
    if (written)
        written->is_update = thread->step.kind == STEP_UPDATE;
    else
        add_reader(place, thread);
    if (access.is_seq_cst || sc_order_has_fences())
        sc_order_add_access(&access, written);
    return place;
}

/* A thread's later writes continue its release sequence, even past those of other threads. */
void modification_order_continue_release(struct thread *thread, struct location *location)
{
    struct version *written = location->in_memory, *own = written->earlier;
    if (order_releases(thread->step.order)) {
        order_release(thread, &written->head);
        return;
    }
    struct object *object = cell_find_object(location->cell, location->address);
    while (object && own && own->made.thread != thread->step.thread)
        own = own->earlier;
    if (!object || !own || !own->head.clock)
        return;
    stamp_copy(&written->head, &own->head);
    if (!object->released.clock || object->released.slot != own->head.slot ||
        object->released.epoch < own->head.epoch)
        stamp_merge(&object->released, &own->head);
}
