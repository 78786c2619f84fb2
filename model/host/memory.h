/* Device memory: zeroed, and backed only where it is touched. One thread uses it at a time. */
#ifndef A5DES_HOST_MEMORY_H
#define A5DES_HOST_MEMORY_H

#include <stddef.h>

enum memory_lifetime { MEMORY_FOR_RUN, MEMORY_FOR_ROUND };

/* Never NULL: the run fails instead. */
void *memory_allocate(enum memory_lifetime lifetime, size_t size, size_t alignment);
void memory_release(enum memory_lifetime lifetime);

#endif
