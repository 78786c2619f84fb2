/* pthread_cancel. A thread acts on it by leaving its call for the guest's own pthread_exit, which
 * runs the clean-up handlers and unwinds the stack. */
#ifndef A5DES_GUEST_OS_SIGNALS_CANCELLATION_H
#define A5DES_GUEST_OS_SIGNALS_CANCELLATION_H

#include "guest/os/process.h"

static inline bool cancellation_is_due(const struct thread *thread)
{
    const struct cancellation *state = &thread->cancellation;
    return state->requested && !state->disabled && !state->exiting;
}

/* To follow any change of the thread's `cancellation`. */
void cancellation_changed(const struct thread *thread);
/* Does not return if the running thread is due to be cancelled. */
void cancellation_point(void);
/* For an interrupted thread: the same, if its cancellation is asynchronous or it is about to make
 * a call that is a cancellation point. */
void cancellation_check(bool before_call);
/* The running thread has begun to end, and so can no longer be cancelled. */
void cancellation_begin_exit(void);

#endif
