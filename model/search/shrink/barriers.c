/* Finds where a barrier is missing on the way from a write to a read that missed it. */
#include "search/replay/arrivals.h"
#include "search/shrink/entries.h"

static bool orders(const struct step *step, enum step_order side)
{
    if (step->kind < STEP_LOAD || step->kind > STEP_FENCE)
        return !is_plain(step); /* a lock, a signal, a join or the like */
    return step->order == side || step->order >= ORDER_ACQ_REL ||
           (side == ORDER_ACQUIRE && step->order == ORDER_CONSUME);
}

/* `flag` is the access of the hand-off, and is one of the two places. */
static void tell_if_missing(const struct history *history, guint after, guint before, guint flag,
                            struct cause *cause)
{
    enum step_order side = flag == before ? ORDER_RELEASE : ORDER_ACQUIRE;
    const struct step *access = &entry_at(history, flag)->step;
    if (orders(access, side))
        return;
    for (guint place = after; place < before; place++) {
        const struct step *step = &entry_at(history, place)->step;
        if (step->thread == access->thread && step->kind == STEP_FENCE && orders(step, side))
            return;
    }
    cause->barriers[cause->barrier_count++] = (struct missing_barrier){
        .order = side,
        .after.step = entry_at(history, after)->step,
        .before.step = entry_at(history, before)->step,
    };
}

static bool passes_on(GHashTable *heard, const struct entry *entry)
{
    uint64_t sender_heard = is_news(entry) ? tally_get(heard, entry->source) : 0;
    return sender_heard != 0 && sender_heard <= entry->source_index && !is_plain(&entry->step);
}

/* The thread's last receipt before `end` from a thread that knew of the write at `begin`. Fills in
 * `heard`: by thread, the number of the step at which it first knew. */
static guint last_receipt(const struct history *history, guint begin, guint end, GHashTable *heard)
{
    guint receipt = NOWHERE_IN_HISTORY;
    tally_set(heard, entry_at(history, begin)->step.thread, entry_at(history, begin)->index);
    for (guint place = begin; place < end; place++) {
        const struct entry *entry = entry_at(history, place);
        if (!passes_on(heard, entry))
            continue;
        if (tally_get(heard, entry->step.thread) == 0)
            tally_set(heard, entry->step.thread, entry->index);
        if (entry->step.thread == entry_at(history, end)->step.thread)
            receipt = place;
    }
    return receipt;
}

/* Gives true if the hand-off has both its barriers; `*end` is then its sending step. */
static bool check_last_hand_off(const struct history *history, guint begin, guint *end,
                                struct cause *cause)
{
    g_autoptr(GHashTable) heard = tally_new();
    guint received = last_receipt(history, begin, *end, heard);
    if (received == NOWHERE_IN_HISTORY)
        return false;
    const struct entry *receipt = entry_at(history, received);
    guint sent = place_of_index(history, received, receipt->source_index);
    if (sent == NOWHERE_IN_HISTORY)
        return false;

    /* The barriers must also cover whatever else the receiver takes from the sender. */
    uint64_t last_published = tally_get(heard, receipt->source);
    guint first_use = *end;
    for (guint place = *end; --place > received;) {
        const struct entry *entry = entry_at(history, place);
        if (entry->step.thread != receipt->step.thread)
            continue;
        bool takes = entry->source == receipt->source && entry->source_index != 0 &&
                     entry->source_index < receipt->source_index;
        if (takes)
            last_published = MAX(last_published, entry->source_index);
        if (takes || entry->step.kind == STEP_CACHE)
            first_use = place;
    }
    guint published = place_of_index(history, sent, last_published);
    if (published != NOWHERE_IN_HISTORY)
        tell_if_missing(history, published, sent, sent, cause);
    tell_if_missing(history, received, first_use, received, cause);
    *end = sent;
    return cause->barrier_count == 0;
}

void history_missing_barriers(const struct history *history, struct cause *cause)
{
    guint begin = place_of(history, &cause->first.step);
    guint end = place_of(history, &cause->second.step);
    for (int i = 0; i < HAND_OFFS_MAX && begin < end && end < history->entries->len; i++)
        if (entry_at(history, end)->step.thread == cause->first.step.thread ||
            !check_last_hand_off(history, begin, &end, cause))
            return;
}
