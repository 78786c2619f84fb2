/* Signals, from being sent to being taken. sending.c decides what a new signal does, and
 * delivery.c runs on the thread that takes it. */
#ifndef A5DES_GUEST_OS_SIGNALS_SIGNALS_H
#define A5DES_GUEST_OS_SIGNALS_SIGNALS_H

#include "engine/interrupts.h"
#include "guest/os/processes/task.h"

#define SIGNALS_UNBLOCKABLE (signal_bit(SIGKILL) | signal_bit(SIGSTOP))
/* glibc keeps two for itself. */
enum { FIRST_RESERVED_SIGNAL = 32, FIRST_REAL_TIME_SIGNAL = 34 };
#define SIGNALS_RESERVED (signal_bit(FIRST_RESERVED_SIGNAL) | signal_bit(FIRST_RESERVED_SIGNAL + 1))
enum { SIGNALS_QUEUED_MAX = 32768 };

struct queued_signal {
    struct queued_signal *next;
    siginfo_t info;
    const struct task *sender; /* NULL for the kernel */
    struct timer *timer;       /* or NULL */
};

static inline signal_set signal_set_of(const sigset_t *set)
{
    return set->__val[0];
}

/* --- Sending. Any time. --- */

/* A signal from the running thread's process. */
struct queued_signal signal_from_here(int number, int code);
/* To one thread of a live task, or with NULL to any. Gives false if its queue is full. */
bool signal_send(struct task *task, struct thread *thread, const struct queued_signal *signal);
/* From the kernel to the running thread, as SIGPIPE is. Its handler runs after the present call. */
void signal_raise_now(int number);

struct signal_action signal_action(const struct task *task, int number);
void signal_set_action(struct task *task, int number, const struct signal_action *action);
enum default_action { DEFAULT_ENDS, DEFAULT_IGNORES, DEFAULT_STOPS };
enum default_action signal_default_action(int number);

/* Takes the running thread's next pending signal out of those `wanted`, if there is one. */
bool signal_take(signal_set wanted, struct queued_signal *signal);
signal_set signals_pending(const struct thread *thread);
/* Interrupts those threads of the task that can take a pending signal. */
void signals_offer(struct task *task);
void signals_forget_timer(struct task *task, const struct timer *timer);
void signals_stop_task(struct task *task, int number);

/* For fork, and for exec. */
void signals_inherit(struct task *child, const struct task *parent);
void signals_reset_handlers(struct task *task);

/* --- The running thread --- */

/* For guest_layer.interrupted. */
bool signals_interrupted(bool before_call);
/* Acts on every pending signal that the thread does not block. */
void signals_deliver(void);
void signals_set_mask(signal_set mask);
/* Around a wait such as ppoll's, which any signal that `mask` lets through ends. NULL changes
 * nothing. The first gives what the second needs. */
signal_set signals_begin_temporary_mask(const sigset_t *mask);
void signals_end_temporary_mask(signal_set earlier);

void signals_begin_thread(void);
void signals_end_thread(void);
bool signals_on_alternate_stack(void);

/* As abort: runs a handler of SIGABRT, and unless that leaves, fails with this verdict. */
_Noreturn void signals_abort(enum verdict verdict, const char *message);
/* For the functions of guest_layer with these names. */
bool signals_catches_fault(int number, bool stack_overflowed);
bool signals_expects_interrupt(void);
bool signals_awaits_handler(uint32_t process);
void signals_faulted(const siginfo_t *info, const char *message);

/* Before a long jump: forgets the handlers that it leaves. */
void signals_leave_handlers(uintptr_t target_sp);
/* An unwinder stops at a handler's frame. This goes on with pthread_exit in the code that was
 * interrupted, and returns only if there is none. */
void signals_unwind_past_handler(void);
/* Whether this handler of pthread_cleanup_push is of such code. */
bool signals_cleanup_is_interrupted(const struct cleanup *cleanup);

#endif
