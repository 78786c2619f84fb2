/* The oracle's memory. Unlike malloc and free, these are hidden from the race detectors, and they
 * reuse a block at once. The caller holds machine_lock. */
#ifndef A5DES_HOST_POOL_H
#define A5DES_HOST_POOL_H

#include <stddef.h>

/* Zeroed, and aligned to 16 bytes. */
void *pool_take(size_t size);
void pool_give(void *block, size_t size);
/* Moves a block, which may be NULL with a size of 0, into a larger one. */
void *pool_grow(void *block, size_t size, size_t new_size);
/* Frees every block. */
void pool_clear(void);

#endif
