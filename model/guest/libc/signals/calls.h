/* The calls of this folder that others make too, for `syscall` among them. */
#ifndef A5DES_GUEST_LIBC_SIGNALS_CALLS_H
#define A5DES_GUEST_LIBC_SIGNALS_CALLS_H

#include "guest/libc/accesses.h"
#include "guest/libc/calls.h"
#include "guest/os/signals/signals.h"

static inline bool is_signal(int number)
{
    return number > 0 && number < NSIG;
}

/* One that glibc lets a program use. */
static inline bool is_public_signal(int number)
{
    return is_signal(number) && !(signal_bit(number) & SIGNALS_RESERVED);
}

static inline signal_set read_signal_set(const sigset_t *set)
{
    observe_read(set, sizeof(signal_set));
    return signal_set_of(set);
}

int sim_kill(pid_t pid, int number);
int sim_tgkill(pid_t pid, pid_t id, int number);
int sim_sigprocmask(int how, const sigset_t *set, sigset_t *old);
int sim_pause(void);
int sim_sigtimedwait(const sigset_t *set, siginfo_t *info, const struct timespec *timeout);

#endif
