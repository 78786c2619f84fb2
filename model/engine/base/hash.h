/* The hash of digests and of threads' states. */
#ifndef A5DES_ENGINE_BASE_HASH_H
#define A5DES_ENGINE_BASE_HASH_H

#include <stdint.h>

static inline uint64_t hash_mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ (hash >> 29);
}

#endif
