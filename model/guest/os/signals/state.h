/* What the kernel keeps about signals, for a task and for a thread. */
#ifndef A5DES_GUEST_OS_SIGNALS_STATE_H
#define A5DES_GUEST_OS_SIGNALS_STATE_H

#include "guest/os/block.h"

#include <signal.h>

/* Bit n - 1 stands for signal n, as in the first word of a sigset_t. */
typedef uint64_t signal_set;

static inline signal_set signal_bit(int number)
{
    return (signal_set)1 << (number - 1);
}

struct signal_queue {
    signal_set numbers;
    struct queued_signal *oldest;
};

struct signal_action {
    sighandler_t handler;
    int flags;
    signal_set mask;
};

struct task_signals {
    struct signal_action *actions; /* by number; NULL while all are the default */
    signal_set interrupting;       /* see siginterrupt */
    struct signal_queue pending;
    struct queued_signal *spare;
    uint32_t queued;
    const struct queued_signal *fatal; /* the first of its threads to run ends the process */
    int stopped_by;                    /* 0 while it may run */
    bool has_stopped;                  /* every thread has, and the parent has been told */
};

struct thread_signals {
    signal_set mask;
    signal_set awaited; /* within sigwait */
    bool mask_is_temporary;
    bool is_stopped;
    struct signal_queue pending;
    stack_t alternate_stack; /* its size is 0 for none */
    struct handler_frame *innermost_handler;
    struct blocking blocking;
};

struct cancellation {
    bool requested, disabled, asynchronous;
    bool exiting; /* it is too late to cancel the thread */
};

#endif
