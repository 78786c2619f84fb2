/* Hashes of guest memory, which are only ever compared within a run. */
#ifndef A5DES_ENGINE_WAIT_MEMORY_HASH_H
#define A5DES_ENGINE_WAIT_MEMORY_HASH_H

#include "engine/base/hash.h"

#include <stdint.h>

/* Of the whole words from `begin` to `end`. Zeroes give 0. */
static inline uint64_t memory_hash_words(uintptr_t begin, uintptr_t end)
{
    /* Several chains, since one multiplication must wait for the last. */
    const uint64_t *word = (const uint64_t *)begin, *last = word + (end - begin) / sizeof *word;
    uint64_t first = 0, second = 0, third = 0, fourth = 0;
    for (; last - word >= 4; word += 4) {
        first = hash_mix(first, word[0]);
        second = hash_mix(second, word[1]);
        third = hash_mix(third, word[2]);
        fourth = hash_mix(fourth, word[3]);
    }
    for (; word < last; word++)
        first = hash_mix(first, *word);
    return hash_mix(hash_mix(hash_mix(hash_mix(0, first), second), third), fourth);
}

/* Of all that the running process can write. `cost` is set to about the number of bytes that were
 * read, and follows from the run alone. */
uint64_t memory_hash_process(uint64_t *cost);

/* For the handler of faults. Does not return if the hash has met a page that it may not read. */
void memory_hash_catch_fault(void);

#endif
