/* Reports locks, conditions, barriers, semaphores and thread handles used against their rules. */
#ifndef A5DES_GUEST_LIBC_THREADS_MISUSE_H
#define A5DES_GUEST_LIBC_THREADS_MISUSE_H

#include <stdbool.h>
#include <stdint.h>

/* Who did something to an object, and where. It lies in the guest's object. */
struct deed {
    uintptr_t pc;
    uint32_t thread;
    uint32_t step_index;
};

struct deed deed_now(void);

/* Each ends the run with the verdict `misuse`, or returns if that is suppressed. The caller then
 * does as glibc would. `action` follows the thread's name, as in "unlocks a mutex that is free". */
void misuse(const void *object, const char *action);
void misuse_after(const void *object, const char *action, const char *role, struct deed earlier);
/* If a thread of this process waits on the object; gives whether one does. */
bool misuse_if_awaited(const void *object, const char *action);
/* Due before a wake-up on an object that is private to a process, such as "a mutex". On Linux that
 * does not reach a waiter in another process. If this is suppressed, it does here. */
void misuse_if_awaited_outside(const void *object, const char *kind);

#endif
