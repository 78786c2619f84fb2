/* Counts of how often a thread has come to a place, by which plans name their choices. */
#ifndef A5DES_SEARCH_REPLAY_ARRIVALS_H
#define A5DES_SEARCH_REPLAY_ARRIVALS_H

#include "search/replay/plan.h"
#include "search/rng.h"

/* Keys are 64-bit hashes, kept in the pointers of a GHashTable. */
static inline GHashTable *tally_new(void)
{
    return g_hash_table_new(NULL, NULL);
}

static inline uint64_t tally_get(GHashTable *tally, uint64_t key)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(tally, GSIZE_TO_POINTER(key)));
}

static inline void tally_set(GHashTable *tally, uint64_t key, uint64_t count)
{
    g_hash_table_insert(tally, GSIZE_TO_POINTER(key), GSIZE_TO_POINTER(count));
}

static inline uint64_t tally_add(GHashTable *tally, uint64_t key)
{
    uint64_t count = tally_get(tally, key) + 1;
    tally_set(tally, key, count);
    return count;
}

static inline uint64_t site_key(uintptr_t pc, unsigned answer_kind)
{
    return rng_combine(pc, answer_kind);
}

static inline uint64_t arrival_key(const struct step *step)
{
    return rng_combine(step->pc, (uint64_t)step->thread << 16 | (ANSWER_KIND_COUNT + step->kind));
}

/* Names the next question of this kind at `step`, which may be NULL. */
static inline uint64_t tally_answer_key(GHashTable *tally, unsigned kind, const struct step *step)
{
    uint64_t key = step ? rng_combine(step->pc, (uint64_t)step->thread << 16 | kind) : kind;
    return rng_combine(key, tally_add(tally, key));
}

#endif
