/* A hash table in the run's arena, from well-mixed keys to numbers. All zeros is an empty one. */
#ifndef A5DES_ENGINE_BASE_TABLE_H
#define A5DES_ENGINE_BASE_TABLE_H

#include "engine/base/arena.h"

struct table {
    struct table_entry *entries;
    uint32_t count, capacity;
};

/* The key's number, which is 0 for a new key. The address holds until the next call. */
uint32_t *table_at(struct table *table, uint64_t key);

#endif
