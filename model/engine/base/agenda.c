#include "engine/base/agenda.h"

#include "engine/base/arena.h"
#include "engine/base/time_math.h"

struct entry {
    int64_t time_ns;
    uint64_t sequence;
    struct alarm *alarm;
};

/* A binary heap whose alarms know their places, so that they can be moved and cancelled. */
static VECTOR(struct entry) heap;
static uint64_t sequence;
struct horizon horizon;

void agenda_reset(void)
{
    heap.items = NULL;
    heap.count = heap.capacity = 0;
    sequence = 0;
    horizon = (struct horizon){0};
}

static bool earlier(const struct entry *first, const struct entry *second)
{
    return first->time_ns != second->time_ns ? first->time_ns < second->time_ns
                                             : first->sequence < second->sequence;
}

static void put(uint32_t index, const struct entry *entry)
{
    heap.items[index] = *entry;
    entry->alarm->place = index + 1;
}

static void settle(uint32_t index, struct entry entry)
{
    while (index > 0 && earlier(&entry, &heap.items[(index - 1) / 2])) {
        put(index, &heap.items[(index - 1) / 2]);
        index = (index - 1) / 2;
    }
    for (uint32_t child = 2 * index + 1; child < heap.count; child = 2 * index + 1) {
        if (child + 1 < heap.count && earlier(&heap.items[child + 1], &heap.items[child]))
            child++;
        if (!earlier(&heap.items[child], &entry))
            break;
        put(index, &heap.items[child]);
        index = child;
    }
    put(index, &entry);
}

void agenda_cancel(struct alarm *alarm)
{
    if (!alarm->place)
        return;
    uint32_t index = alarm->place - 1;
    alarm->place = 0;
    if (index != --heap.count)
        settle(index, heap.items[heap.count]);
}

void agenda_set(struct alarm *alarm, int64_t time_ns)
{
    if (time_ns == TIME_NEVER) {
        agenda_cancel(alarm);
        return;
    }
    if (!alarm->place) {
        (void)VECTOR_PUSH(heap);
        alarm->place = heap.count;
    }
    settle(alarm->place - 1, (struct entry){time_ns, sequence++, alarm});
    horizon.time_ns = time_min(horizon.time_ns, time_add(time_ns, horizon.lookahead_ns));
}

int64_t agenda_next_time(void)
{
    return heap.count ? heap.items[0].time_ns : TIME_NEVER;
}

struct alarm *agenda_next(void)
{
    return heap.count ? heap.items[0].alarm : NULL;
}
