#include "engine/base/table.h"

#include <stdbool.h>
#include <string.h>

enum { FIRST_CAPACITY = 64 };

struct table_entry {
    uint64_t key;
    uint32_t number;
    bool used;
};

static struct table_entry *find(const struct table *table, uint64_t key)
{
    uint32_t place = (uint32_t)(key >> 32);
    for (;; place++) {
        struct table_entry *entry = &table->entries[place & (table->capacity - 1)];
        if (!entry->used || entry->key == key)
            return entry;
    }
}

static void grow(struct table *table)
{
    struct table old = *table;
    table->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    size_t size = table->capacity * sizeof *table->entries;
    table->entries = memset(arena_take(size), 0, size);
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.entries[i].used)
            *find(table, old.entries[i].key) = old.entries[i];
}

uint32_t *table_at(struct table *table, uint64_t key)
{
    if (table->count >= table->capacity / 2)
        grow(table);
    struct table_entry *entry = find(table, key);
    table->count += !entry->used;
    entry->key = key;
    entry->used = true;
    return &entry->number;
}
