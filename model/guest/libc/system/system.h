/* What the model's Linux says of itself. Nothing here comes from the real machine. */
#ifndef A5DES_GUEST_LIBC_SYSTEM_SYSTEM_H
#define A5DES_GUEST_LIBC_SYSTEM_SYSTEM_H

#include "guest/libc/accesses.h"
#include "guest/libc/calls.h"

#include <sys/resource.h>

#define HOST_NAME "a5des"
enum { USER_ID = 1000 };

/* The running process's limit. */
struct rlimit resource_limit(int resource);
/* Ends the run, for one option of a call, as in "prctl(22)". */
_Noreturn void stop_at_option(const char *call, long option);

/* As the function syscall, for a call that needs no more than the C library's function of its
 * name. Any other stops the run. */
long system_call_by_name(long number, const uintptr_t arguments[6]);

#endif
