/* Memory that each thread has to itself. It is made when first used. */
#ifndef A5DES_GUEST_LIBC_THREADS_THREAD_LOCALS_H
#define A5DES_GUEST_LIBC_THREADS_THREAD_LOCALS_H

#include <stddef.h>
#include <stdint.h>

/* The running thread's copy of the thread-locals of the module at `base`. */
char *thread_locals_of(uintptr_t base);

/* What the C library itself keeps in thread-locals. */
enum scratch { SCRATCH_DLERROR = 1, SCRATCH_H_ERRNO, SCRATCH_ADDRESS, SCRATCH_HOST };
void *thread_scratch(enum scratch which, size_t size); /* zeroed at first */

#endif
