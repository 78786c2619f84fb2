/* Values of 1 to 16 bytes in guest memory. The usual sizes take no call. */
#ifndef A5DES_ENGINE_MEMORY_WORDS_H
#define A5DES_ENGINE_MEMORY_WORDS_H

#include "engine/kernel.h"

#include <string.h>

static inline engine_word memory_fetch(const void *address, size_t size)
{
    /* A narrow copy into a wide variable would stall the load that follows. */
    if (size == sizeof(uint32_t)) {
        uint32_t value;
        memcpy(&value, address, sizeof value);
        return value;
    }
    if (size == sizeof(uint64_t)) {
        uint64_t value;
        memcpy(&value, address, sizeof value);
        return value;
    }
    engine_word value = 0;
    memcpy(&value, address, size);
    return value;
}

static inline void memory_put(void *address, size_t size, engine_word value)
{
    if (size == sizeof(uint32_t))
        memcpy(address, &value, sizeof(uint32_t));
    else if (size == sizeof(uint64_t))
        memcpy(address, &value, sizeof(uint64_t));
    else
        memcpy(address, &value, size);
}

#endif
