#include "engine/memory/models/sc_order.h"

enum { EVENTS_MAX = 64, MARKED_LOCATIONS_MAX = 64 };

struct event {
    struct moment made;
    uintptr_t address;  /* 0 for a fence */
    uint64_t before;    /* transitively */
    struct stamp known; /* a fence's */
};

static struct {
    uint32_t generation, count, marked_count;
    uint64_t fences;
    struct stamp closed; /* all that happens before the fences of earlier generations */
    struct event events[EVENTS_MAX];
    struct location *marked[MARKED_LOCATIONS_MAX];
} order;

#define FOR_EACH_EVENT(index, set)                                                                 \
    for (uint64_t rest_ = (set), index; rest_ && (index = (uint64_t)__builtin_ctzll(rest_), true); \
         rest_ &= rest_ - 1)

static uint64_t bit(uint64_t index)
{
    return UINT64_C(1) << index;
}

static uint64_t all_events(void)
{
    return order.count == EVENTS_MAX ? UINT64_MAX : bit(order.count) - 1;
}

void sc_order_reset(void)
{
    order.generation = 1;
    order.count = order.marked_count = 0;
    order.fences = 0;
    order.closed = (struct stamp){0};
}

bool sc_order_has_fences(void)
{
    return order.fences != 0;
}

void sc_order_close_generation(void)
{
    if (order.count == 0)
        return;
    FOR_EACH_EVENT (fence, order.fences) {
        stamp_merge(&order.closed, &order.events[fence].known);
        stamp_clear(&order.events[fence].known);
    }
    order.generation++;
    order.count = order.marked_count = 0;
    order.fences = 0;
}

void sc_order_make_room(void)
{
    if (order.count == EVENTS_MAX || order.marked_count == MARKED_LOCATIONS_MAX)
        sc_order_close_generation();
}

static struct sc_marks marks_of(const struct version *version)
{
    if (version->marks.generation == order.generation)
        return version->marks;
    return (struct sc_marks){order.generation, .is_seq_cst = version->marks.is_seq_cst};
}

static struct sc_marks *mark(struct version *version)
{
    struct location *location = version->location;
    if (location->sc_generation != order.generation) {
        location->sc_generation = order.generation;
        order.marked[order.marked_count++] = location;
    }
    version->marks = marks_of(version);
    return &version->marks;
}

/* The events that come before any write that follows this version. */
static uint64_t passed_on(struct sc_marks marks)
{
    return marks.dropped | marks.writing | marks.reading;
}

static bool stamp_knows(const struct stamp *stamp, struct moment moment)
{
    uint32_t slot = clock_slots.by_thread.items[moment.thread];
    return stamp && stamp->clock &&
           (clock_at(stamp->clock, slot) >= moment.epoch ||
            (stamp->slot == slot && stamp->epoch >= moment.epoch));
}

static bool knows_a_read(const struct stamp *stamp, const struct version *version)
{
    for (uint32_t i = 0; i < version->reader_count; i++)
        if (stamp_knows(stamp, version->readers[i]))
            return true;
    return false;
}

static uint64_t with_all_before(uint64_t events)
{
    for (uint64_t rest = events; rest;) {
        uint64_t newest = (uint64_t)(EVENTS_MAX - 1 - __builtin_clzll(rest));
        events |= order.events[newest].before;
        rest &= ~(order.events[newest].before | bit(newest));
    }
    return events;
}

/* `sources` must hold all that come before them. */
static void add_edges(uint64_t sources, uint64_t targets)
{
    FOR_EACH_EVENT (index, sources && targets ? all_events() : 0)
        if ((order.events[index].before | bit(index)) & targets)
            order.events[index].before |= sources;
}

void sc_order_go_before(struct sc_later *later, const struct version *version)
{
    struct sc_marks marks = marks_of(version);
    later->by_writes |= marks.event;
    later->closed_by_writes |=
        (marks.is_seq_cst && !marks.event) || stamp_knows(&order.closed, version->made);
    later->closed_by_reads |= knows_a_read(&order.closed, version);
    FOR_EACH_EVENT (fence, order.fences) {
        if (stamp_knows(&order.events[fence].known, version->made))
            later->by_writes |= bit(fence);
        else if (knows_a_read(&order.events[fence].known, version))
            later->by_reads |= bit(fence);
    }
}

static bool happens_before_access(const struct event *event, const struct sc_access *access)
{
    return happens_before(event->made.thread, event->made.epoch, access->thread) ||
           stamp_knows(access->acquired, event->made);
}

static uint64_t fences_before(const struct sc_access *access)
{
    uint64_t fences = 0;
    FOR_EACH_EVENT (fence, order.fences)
        if (happens_before_access(&order.events[fence], access))
            fences |= bit(fence);
    return fences;
}

/* Between two locations, happens-before counts only if it leads from a later step of the one thread
 * to an earlier step of the other. */
static bool precedes(const struct event *event, const struct sc_access *access)
{
    if (!event->address || event->address == access->location->address)
        return happens_before_access(event, access);
    return happens_before(event->made.thread, event->made.epoch + 1, access->thread);
}

/* For an access that is itself `seq_cst`. */
static uint64_t events_before(const struct sc_access *access)
{
    uint64_t events = 0;
    if (access->writes && access->location->sc_generation == order.generation)
        for (const struct version *version = access->follows; version; version = version->earlier)
            events |= passed_on(marks_of(version));
    events = with_all_before(events);
    for (uint32_t index = order.count; index-- > 0;)
        if (!(events & bit(index)) && precedes(&order.events[index], access))
            events |= order.events[index].before | bit(index);
    return events;
}

static bool follows_any_fence(const struct sc_access *access)
{
    const struct clock *acquired = access->acquired ? access->acquired->clock : NULL;
    return clock_at(access->thread->order->known, FENCE_SLOT) ||
           (acquired && clock_at(acquired, FENCE_SLOT));
}

bool sc_order_allows(const struct sc_access *access)
{
    const struct sc_later *later = &access->later;
    if (access->is_seq_cst &&
        (later->closed_by_writes || (later->by_writes && events_before(access) & later->by_writes)))
        return false;
    if (!follows_any_fence(access))
        return true;
    return !later->closed_by_writes && !later->closed_by_reads &&
           !(with_all_before(fences_before(access)) & (later->by_writes | later->by_reads));
}

static uint64_t add_event(const struct thread *thread, uintptr_t address, uint64_t before)
{
    order.events[order.count] =
        (struct event){{thread->step.thread, machine_epoch()}, address, before, {0}};
    return bit(order.count++);
}

void sc_order_add_access(const struct sc_access *access, struct version *written)
{
    const struct sc_later *later = &access->later;
    uint64_t fences = fences_before(access), event = 0;
    if (!fences && !access->is_seq_cst)
        return;
    add_edges(with_all_before(fences), later->by_writes | later->by_reads);
    if (access->is_seq_cst) {
        uint64_t before = events_before(access);
        event = add_event(access->thread, access->location->address, before);
        add_edges(before | event, later->by_writes);
    }
    if (!written) {
        mark(access->follows)->reading |= fences | event;
        return;
    }
    struct sc_marks *marks = mark(written);
    marks->writing = fences | event;
    marks->event = event;
    marks->is_seq_cst = access->is_seq_cst;
}

/* The events that come before a fence by way of this location. Reads of a settled version are not
 * recorded, so it counts as known to all. */
static uint64_t events_through(const struct location *location, const struct stamp *known)
{
    uint64_t events = 0, earlier = 0;
    for (const struct version *version = location->first; version; version = version->later) {
        struct sc_marks marks = marks_of(version);
        earlier |= marks.dropped;
        if (version->settled || stamp_knows(known, version->made))
            events |= earlier;
        if (version->settled || knows_a_read(known, version))
            events |= (earlier | marks.writing) & order.fences;
        earlier |= passed_on(marks);
    }
    return events;
}

void sc_order_add_fence(struct thread *thread)
{
    sc_order_make_room();
    order_pass_full_fence(thread);
    struct stamp known = {0};
    order_release(thread, &known);
    uint64_t before = 0;
    FOR_EACH_EVENT (index, all_events())
        if (stamp_knows(&known, order.events[index].made))
            before |= bit(index);
    for (uint32_t i = 0; i < order.marked_count; i++)
        before |= events_through(order.marked[i], &known);
    order.fences |= add_event(thread, 0, with_all_before(before));
    order.events[order.count - 1].known = known;
}

void sc_order_drop_first(struct location *location)
{
    uint64_t events = passed_on(marks_of(location->first));
    if (events)
        mark(location->first->later)->dropped |= events;
}

void sc_order_drop_location(const struct location *location)
{
    if (location->sc_generation == order.generation)
        sc_order_close_generation();
}
