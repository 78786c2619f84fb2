/* The inside of a history, for the files that read one. A place is an index into `entries`. */
#ifndef A5DES_SEARCH_SHRINK_ENTRIES_H
#define A5DES_SEARCH_SHRINK_ENTRIES_H

#include "search/shrink/history.h"

#define NOWHERE_IN_HISTORY G_MAXUINT

struct entry {
    struct step step;
    uint64_t index, value;
    uint32_t source, source_index; /* as trace_event.other and other_index */
    bool stale;
    bool complains; /* its thread writes to standard error before its next step */
};

struct history {
    GArray *entries;
};

static inline const struct entry *entry_at(const struct history *history, guint place)
{
    return &g_array_index(history->entries, struct entry, place);
}

/* Where the step is, or the end if the run did not take it. */
static inline guint place_of(const struct history *history, const struct step *step)
{
    for (guint place = history->entries->len; place-- > 0;) {
        const struct step *taken = &entry_at(history, place)->step;
        if (taken->thread == step->thread && taken->ordinal == step->ordinal)
            return place;
    }
    return history->entries->len;
}

static inline guint place_of_index(const struct history *history, guint end, uint64_t index)
{
    for (guint place = end; place-- > 0;)
        if (entry_at(history, place)->index == index)
            return place;
    return NOWHERE_IN_HISTORY;
}

/* Whether the step sees what another thread did. */
static inline bool is_news(const struct entry *entry)
{
    return entry->source != NO_THREAD && entry->source != entry->step.thread &&
           entry->source_index != 0 && entry->step.kind != STEP_SPAWN;
}

#endif
