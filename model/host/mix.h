/* SplitMix64, for checksums and for the random graph. */
#ifndef A5DES_HOST_MIX_H
#define A5DES_HOST_MIX_H

#include <stdint.h>

static inline uint64_t mix(uint64_t value)
{
    value += UINT64_C(0x9e3779b97f4a7c15);
    value = (value ^ (value >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ (value >> 27)) * UINT64_C(0x94d049bb133111eb);
    return value ^ (value >> 31);
}

#endif
