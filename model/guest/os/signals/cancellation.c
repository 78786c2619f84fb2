#include "guest/os/signals/cancellation.h"

#include "engine/interrupts.h"
#include "guest/loader/imports.h"
#include "guest/os/files/files.h"

/* The calls that act on a cancellation even when they need not block. Those of stdio do so only
 * when they reach the kernel, which on a terminal these four do. */
static const char points[] =
    "accept accept4 clock_nanosleep close connect creat creat64 epoll_pwait epoll_wait "
    "eventfd_read "
    "eventfd_write fdatasync fsync msync nanosleep open open64 openat openat64 pause poll ppoll "
    "pread pread64 preadv pselect pthread_cond_clockwait pthread_cond_timedwait pthread_cond_wait "
    "pwrite pwrite64 pwritev read readv recv recvfrom recvmsg select sem_timedwait sem_wait send "
    "sendmsg sendto sigsuspend sigtimedwait sigwait sigwaitinfo sleep thrd_sleep usleep wait wait3 "
    "wait4 waitid waitpid write writev __read_chk __poll_chk __recv_chk __open_2 "
    "printf __printf_chk puts perror";

static bool is_cancellation_point(uint32_t slot)
{
    static bool listed, is_point[ENGINE_GATES_MAX];
    if (!listed) {
        g_auto(GStrv) names = g_strsplit(points, " ", -1);
        uint32_t found = 0;
        for (char **name = names; *name; name++)
            if (import_slot(*name, &found))
                is_point[found] = true;
        listed = true;
    }
    return is_point[slot];
}

void cancellation_changed(const struct thread *thread)
{
    engine_trap_calls(thread->number, cancellation_is_due(thread));
    if (cancellation_is_due(thread))
        engine_interrupt(thread->number);
}

void cancellation_begin_exit(void)
{
    struct thread *thread = this_thread();
    thread->cancellation.exiting = true;
    if (thread->cancellation.requested)
        cancellation_changed(thread);
}

void cancellation_point(void)
{
    if (!cancellation_is_due(this_thread()))
        return;
    engine_acquire(&this_process()->globals->cancellations);
    cancellation_begin_exit();
    descriptors_leave_call();
    streams_leave_call();
    this_thread()->signals.blocking = (struct blocking){0};
    this_thread()->signals.awaited = 0;
    this_thread()->signals.mask_is_temporary = false;
    engine_divert(process_helper("pthread_exit"), (uintptr_t)PTHREAD_CANCELED);
}

void cancellation_check(bool before_call)
{
    const struct thread *thread = this_thread();
    if (cancellation_is_due(thread) && (thread->cancellation.asynchronous ||
                                        (before_call && is_cancellation_point(engine_gate_slot()))))
        cancellation_point();
}
