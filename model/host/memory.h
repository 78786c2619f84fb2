/* Device memory: zeroed, and backed only where it is touched. One thread uses it at a time. */
#ifndef A5DES_HOST_MEMORY_H
#define A5DES_HOST_MEMORY_H

#include <stddef.h>

enum memory_lifetime { MEMORY_FOR_RUN, MEMORY_FOR_ROUND };

/* Never NULL: the run fails instead. */
void *memory_allocate(enum memory_lifetime lifetime, size_t size, size_t alignment);
/* What is for the whole run goes with the process, which is quicker than unmapping it. */
void memory_end_round(void);

#endif
