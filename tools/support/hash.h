/* The hash behind the causes of failures and the digests of sweeps. Replay files and reports store
 * those, so it must give the same values in every release. */
#ifndef A5DES_SUPPORT_HASH_H
#define A5DES_SUPPORT_HASH_H

#include <stdint.h>

static inline uint64_t hash_mix(uint64_t hash, uint64_t value)
{
    /* The finaliser of SplitMix64. */
    uint64_t mixed = (hash ^ (hash >> 29)) * UINT64_C(0x9e3779b97f4a7c15) + value;
    mixed = (mixed ^ (mixed >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ (mixed >> 27)) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ (mixed >> 31);
}

static inline uint64_t hash_text(uint64_t hash, const char *text)
{
    for (; *text; text++)
        hash = hash * 1099511628211U + (unsigned char)*text;
    return hash_mix(hash, 0);
}

#endif
