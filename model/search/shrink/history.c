#include "search/replay/arrivals.h"
#include "search/shrink/entries.h"

#include <string.h>
#include <unistd.h>

enum { KEPT_MIN = 1 << 20, TRAIL_LENGTH = 3, RANGE_BYTES_MAX = 4096 };

static const struct step no_step = {.thread = NO_THREAD};

struct history *history_new(void)
{
    struct history *history = g_new(struct history, 1);
    history->entries = g_array_new(FALSE, FALSE, sizeof(struct entry));
    return history;
}

void history_free(struct history *history)
{
    g_array_unref(history->entries);
    g_free(history);
}

static void note_complaint(GArray *entries, uint32_t thread)
{
    for (guint place = entries->len; place-- > 0;) {
        struct entry *entry = &g_array_index(entries, struct entry, place);
        if (entry->step.thread == thread) {
            entry->complains = true;
            return;
        }
    }
}

static void on_event(void *self, const struct trace_event *event)
{
    GArray *entries = ((struct history *)self)->entries;
    if (event->kind == TRACE_OUTPUT && event->other == STDERR_FILENO)
        note_complaint(entries, event->step.thread);
    if (event->kind != TRACE_STEP)
        return;
    if (entries->len == 2 * KEPT_MIN)
        g_array_remove_range(entries, 0, KEPT_MIN);
    struct entry entry = {event->step,        event->index, event->value, event->other,
                          event->other_index, event->stale, false};
    g_array_append_val(entries, entry);
}

struct observer history_observer(struct history *history)
{
    return (struct observer){history, on_event};
}

static struct step step_at(const struct history *history, guint place)
{
    return place < history->entries->len ? entry_at(history, place)->step : no_step;
}

struct step history_step(const struct history *history, uint64_t index)
{
    return step_at(history, place_of_index(history, history->entries->len, index));
}

struct step history_write_before(const struct history *history, const struct step *read)
{
    for (guint place = place_of(history, read); place-- > 0;) {
        const struct step *step = &entry_at(history, place)->step;
        if (step_writes(step->kind) && steps_overlap(step, read))
            return *step;
    }
    return no_step;
}

struct step history_last_complaint(const struct history *history, uint32_t ignored_thread)
{
    for (guint place = history->entries->len; place-- > 0;) {
        const struct entry *entry = entry_at(history, place);
        if (entry->complains && entry->step.thread != ignored_thread)
            return entry->step;
    }
    return no_step;
}

static bool is_shared(const struct plan *plan, const struct step *step, bool counts_clock)
{
    for (guint i = 0; is_plain(step) && i < plan->interleaved->len; i++)
        if (g_array_index(plan->interleaved, uintptr_t, i) == step->pc)
            return true;
    return !is_plain(step) && step->kind != STEP_FENCE &&
           (step->kind != STEP_CLOCK || counts_clock);
}

struct step history_shared_before(const struct history *history, const struct plan *plan,
                                  const struct step *step, bool counts_clock)
{
    for (guint place = place_of(history, step); place-- > 0;) {
        const struct step *earlier = &entry_at(history, place)->step;
        if (earlier->thread == step->thread && is_shared(plan, earlier, counts_clock))
            return *earlier;
    }
    return no_step;
}

bool history_is_poll(const struct history *history, const struct step *read)
{
    for (guint place = place_of(history, read) + 1; place < history->entries->len; place++) {
        const struct step *later = &entry_at(history, place)->step;
        if (later->thread == read->thread && later->pc == read->pc &&
            later->address == read->address)
            return true;
    }
    return false;
}

/* The engine cannot call a read stale while the newer value is still in a private cache, so reads
 * are also compared with the latest write. */
static bool misses_write(const struct entry *read, const struct entry *write)
{
    if (write == NULL || write->step.thread == read->step.thread)
        return false;
    bool comparable = write->step.kind != STEP_UPDATE && write->step.size == read->step.size &&
                      read->step.size <= sizeof read->value;
    return read->stale || (comparable && read->value != write->value);
}

struct step history_missed_read(const struct history *history, uint32_t thread)
{
    g_autoptr(GHashTable) writes = tally_new(); /* by address: one more than the place */
    g_autoptr(GHashTable) last_reads = tally_new();
    g_autoptr(GArray) misses = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint place = 0; place < history->entries->len; place++) {
        const struct entry *entry = entry_at(history, place);
        const struct step *step = &entry->step;
        if (step->kind == STEP_READ || step->kind == STEP_LOAD) {
            guint write = (guint)tally_get(writes, step->address);
            tally_set(last_reads, rng_combine(arrival_key(step), step->address), place);
            if (misses_write(entry, write != 0 ? entry_at(history, write - 1) : NULL))
                g_array_append_val(misses, place);
        } else if (step->kind >= STEP_WRITE && step->kind <= STEP_UPDATE) {
            tally_set(writes, step->address, place + 1);
            /* What follows in a range has been written too, with values that are not known. */
            for (uint32_t at = 1; at < MIN(step->size, RANGE_BYTES_MAX); at++)
                g_hash_table_remove(writes, GSIZE_TO_POINTER(step->address + at));
        }
    }
    struct step found = no_step;
    for (guint i = 0; i < misses->len; i++) {
        guint place = g_array_index(misses, guint, i);
        const struct step *step = &entry_at(history, place)->step;
        bool is_last =
            tally_get(last_reads, rng_combine(arrival_key(step), step->address)) == place;
        /* What a thread gets wrong later may only follow from its first wrong value. */
        if (is_last && step->thread != found.thread &&
            (found.thread != thread || thread == NO_THREAD))
            found = *step;
    }
    return found;
}

/* --- Hand-offs --- */

/* Hand-offs are found from the last to the first. Gives the place of the sending step. */
static guint tell_hand_off(const struct history *history, guint place, struct cause *cause)
{
    const struct entry *entry = entry_at(history, place);
    guint sent = place_of_index(history, place, entry->source_index);
    if (sent == NOWHERE_IN_HISTORY || cause->hand_off_count == HAND_OFFS_MAX)
        return 0;
    memmove(cause->hand_offs + 1, cause->hand_offs,
            cause->hand_off_count++ * sizeof *cause->hand_offs);
    cause->hand_offs[0] =
        (struct hand_off){.sent.step = step_at(history, sent), .received.step = entry->step};
    return sent;
}

void history_link(const struct history *history, const struct step *first,
                  const struct step *second, struct cause *cause)
{
    guint begin = place_of(history, first), end = place_of(history, second);
    if (begin >= end)
        return;
    /* By thread: the number of the step at which it first heard. */
    g_autoptr(GHashTable) heard = tally_new();
    tally_set(heard, first->thread, entry_at(history, begin)->index);
    for (guint place = begin; place < end; place++) {
        const struct entry *entry = entry_at(history, place);
        uint64_t sender_heard = is_news(entry) ? tally_get(heard, entry->source) : 0;
        if (sender_heard != 0 && sender_heard <= entry->source_index && !is_plain(&entry->step) &&
            tally_get(heard, entry->step.thread) == 0)
            tally_set(heard, entry->step.thread, entry->index);
    }
    for (uint32_t thread = second->thread; thread != first->thread;) {
        uint64_t index = tally_get(heard, thread);
        if (index == 0)
            return;
        guint place = place_of_index(history, end, index);
        tell_hand_off(history, place, cause);
        thread = entry_at(history, place)->source;
    }
}

void history_trail(const struct history *history, uint32_t thread, struct cause *cause)
{
    for (guint place = history->entries->len;
         place-- > 0 && cause->hand_off_count < TRAIL_LENGTH;) {
        const struct entry *entry = entry_at(history, place);
        if (entry->step.thread == thread && is_news(entry) && !is_plain(&entry->step) &&
            entry->step.kind != STEP_START) {
            thread = entry->source;
            place = tell_hand_off(history, place, cause);
        }
    }
}
