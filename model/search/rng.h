/* Seeded numbers: SplitMix64. */
#ifndef A5DES_SEARCH_RNG_H
#define A5DES_SEARCH_RNG_H

#include <stdbool.h>
#include <stdint.h>

#define RNG_GOLDEN UINT64_C(0x9e3779b97f4a7c15)

struct rng {
    uint64_t state;
};

static inline uint64_t rng_mix(uint64_t value)
{
    value = (value ^ (value >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ (value >> 27)) * UINT64_C(0x94d049bb133111eb);
    return value ^ (value >> 31);
}

static inline uint64_t rng_combine(uint64_t first, uint64_t second)
{
    return rng_mix(first + RNG_GOLDEN * (second + 1));
}

static inline struct rng rng_seeded(uint64_t seed)
{
    return (struct rng){rng_mix(seed + RNG_GOLDEN)};
}

static inline uint64_t rng_next(struct rng *rng)
{
    rng->state += RNG_GOLDEN;
    return rng_mix(rng->state);
}

static inline uint64_t rng_below(struct rng *rng, uint64_t bound)
{
    __extension__ typedef unsigned __int128 wide;
    return (uint64_t)(((wide)rng_next(rng) * bound) >> 64);
}

static inline uint32_t rng_index(struct rng *rng, uint32_t count)
{
    return (uint32_t)rng_below(rng, count);
}

static inline bool rng_one_in(struct rng *rng, uint64_t odds)
{
    return rng_below(rng, odds) == 0;
}

#endif
