/* Sets of signals, in glibc's layout. */
#include "guest/libc/accesses.h"
#include "guest/libc/calls.h"

static int sim_sigemptyset(sigset_t *set)
{
    observe_write(set, sizeof *set);
    return sigemptyset(set) == 0 ? 0 : fail_with(errno);
}

static int sim_sigfillset(sigset_t *set)
{
    observe_write(set, sizeof *set);
    return sigfillset(set) == 0 ? 0 : fail_with(errno);
}

/* All of Linux's signals lie in a set's first word. */
static int sim_sigaddset(sigset_t *set, int number)
{
    observe_write(set, sizeof(uint64_t));
    return sigaddset(set, number) == 0 ? 0 : fail_with(errno);
}

static int sim_sigdelset(sigset_t *set, int number)
{
    observe_write(set, sizeof(uint64_t));
    return sigdelset(set, number) == 0 ? 0 : fail_with(errno);
}

static int sim_sigismember(const sigset_t *set, int number)
{
    observe_read(set, sizeof(uint64_t));
    int answer = sigismember(set, number);
    return answer >= 0 ? answer : fail_with(errno);
}

const struct import signal_set_imports[] = {
    IMPORT(sigemptyset), IMPORT(sigfillset),  IMPORT(sigaddset),
    IMPORT(sigdelset),   IMPORT(sigismember), {0},
};
