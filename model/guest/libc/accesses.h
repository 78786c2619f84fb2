/* How a call shows the engine what it writes to the guest's memory, so that races and uses of freed
 * memory are found there too, and loops that poll the memory are woken. See also observe_read. */
#ifndef A5DES_GUEST_LIBC_ACCESSES_H
#define A5DES_GUEST_LIBC_ACCESSES_H

#include "engine/kernel.h"

/* A step, to be followed at once by the write itself. */
static inline void observe_write(void *address, size_t size)
{
    if (size)
        engine_write(address, size);
}

/* The value is evaluated after the step, so it must take none of its own. */
#define OBSERVED_STORE(pointer, value)                                                             \
    (engine_write((void *)(pointer), sizeof(__typeof__(*(pointer)))), *(pointer) = (value))

#endif
