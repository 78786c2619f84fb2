/* Bytes that a guest writes and its test expects. */
#ifndef A5DES_TESTS_ENGINE_PATTERN_H
#define A5DES_TESTS_ENGINE_PATTERN_H

#include <stddef.h>
#include <stdint.h>

/* Its words have zero bytes in every arrangement. */
static inline uint8_t pattern_at(size_t offset)
{
    return (offset / 8 >> offset % 8 & 1) ? (uint8_t)(offset % 255 + 1) : 0;
}

#endif
