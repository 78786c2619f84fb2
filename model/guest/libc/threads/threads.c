/* Creating, joining and ending threads. */
#include "guest/libc/accesses.h"
#include "guest/libc/calls.h"
#include "guest/libc/threads/misuse.h"
#include "guest/os/signals/cancellation.h"
#include "guest/os/signals/signals.h"

#include <unwind.h>

/* Our layout of the __pthread_unwind_buf_t of pthread_cleanup_push. */
struct cleanup {
    uintptr_t registers[9]; /* as __sigsetjmp saves them */
    struct cleanup *older;
};
_Static_assert(sizeof(struct cleanup) <= sizeof(__pthread_unwind_buf_t), "must fit");

void posix_thread_finish(void)
{
    cancellation_begin_exit();
    struct thread *thread = this_thread();
    struct process *process = thread->process;
    thread_locals_destroy(thread);
    robust_mutexes_abandon(process, thread);
    if (--process->live_threads == 0) {
        /* The main thread has left by pthread_exit, so the last thread runs the exit handlers. */
        engine_acquire(&process->globals->ended_threads);
        process_exit(0);
    }
    signals_end_thread();
    engine_release(&process->globals->ended_threads);
    if (thread->detached)
        thread_locals_reap(thread);
    engine_thread_exit();
}

static void start(void *record)
{
    struct thread *thread = record;
    thread_adopt(thread);
    thread->result = engine_call_guest(thread->function, thread->argument, 0, 0);
    posix_thread_finish();
}

int posix_thread_create(pthread_t *handle, const pthread_attr_t *attributes, uintptr_t function,
                        uintptr_t argument)
{
    struct thread_attributes wanted = {.guard_size = PAGE_BYTES};
    if (attributes) {
        observe_read(attributes, sizeof wanted);
        wanted = *(const struct thread_attributes *)attributes;
    }
    bool inherits = wanted.inheritance == PTHREAD_INHERIT_SCHED;
    int error = inherits ? 0 : policy_check(wanted.policy, wanted.priority);
    if (error)
        return error;

    observe_write(handle, sizeof *handle);
    struct thread *thread = thread_add(this_process());
    thread->function = function;
    thread->argument = argument;
    thread->detached = wanted.detach_state == PTHREAD_CREATE_DETACHED;
    thread->guard_size = wanted.stack ? 0 : round_up(wanted.guard_size, PAGE_BYTES);
    thread->policy = inherits ? this_thread()->policy : wanted.policy;
    thread->nice = this_thread()->nice;
    *handle = thread->handle;
    thread->number = engine_spawn(start, thread, function, this_thread()->placement,
                                  (struct stack_request){wanted.stack_size, wanted.stack});
    if (thread->detached)
        engine_detach(thread->number);
    if (wanted.affinity)
        engine_set_affinity(thread->number, wanted.affinity, CPU_WORDS);
    return 0;
}

bool thread_is_other_and_alive(pthread_t handle)
{
    const struct thread *thread = thread_find(handle);
    return thread && thread != this_thread() && !thread->ended;
}

/* Whether the thread may still be joined or detached. After its end, the handle of one that may not
 * is no longer valid, and glibc gives it to another. */
static int check_joinable(const struct thread *thread)
{
    if (!thread)
        return ESRCH;
    if (thread->joined || thread->detached)
        engine_depend_on_all();
    if (thread->joined)
        misuse(NULL, thread->ended ? "uses the handle of a thread that has been joined"
                                   : "uses the handle of a thread that another is joining");
    else if (thread->detached && thread->ended)
        misuse(NULL, "uses the handle of a detached thread that has ended");
    return !thread->detached && !thread->joined ? 0
           : thread->joined && thread->ended    ? ESRCH
                                                : EINVAL;
}

int posix_thread_join(pthread_t handle, void **result, int64_t deadline_ns)
{
    struct thread *thread = thread_find(handle);
    int error = thread == this_thread() ? EDEADLK : check_joinable(thread);
    if (error)
        return error;
    thread->joined = true;
    block_begin(BLOCK_CANCELLABLE);
    enum block_result outcome = block_end(engine_join(thread->number, deadline_ns));
    if (outcome != BLOCK_WOKEN) {
        thread->joined = false;
        if (outcome == BLOCK_INTERRUPTED)
            cancellation_point();
        return deadline_ns == TRY_ONLY ? EBUSY : ETIMEDOUT;
    }
    engine_detach(thread->number);
    thread_locals_reap(thread);
    if (result)
        OBSERVED_STORE(result, (void *)thread->result);
    return 0;
}

static int sim_pthread_join(pthread_t handle, void **result)
{
    return posix_thread_join(handle, result, TIME_NEVER);
}

static int sim_pthread_tryjoin_np(pthread_t handle, void **result)
{
    return posix_thread_join(handle, result, TRY_ONLY);
}

static int sim_pthread_clockjoin_np(pthread_t handle, void **result, clockid_t clock,
                                    const struct timespec *time)
{
    int64_t deadline_ns = TIME_NEVER;
    if (time && !deadline_at(clock, time, &deadline_ns))
        return EINVAL;
    return posix_thread_join(handle, result, deadline_ns);
}

static int sim_pthread_timedjoin_np(pthread_t handle, void **result, const struct timespec *time)
{
    return sim_pthread_clockjoin_np(handle, result, CLOCK_REALTIME, time);
}

int sim_pthread_detach(pthread_t handle)
{
    struct thread *thread = thread_find(handle);
    if (thread && thread->joined)
        engine_depend_on_all();
    /* Linux lets a thread be detached while it is being joined, and the join then goes on. */
    if (thread && thread->joined && !thread->ended)
        return 0;
    int error = check_joinable(thread);
    if (error)
        return error;
    thread->detached = true;
    if (thread->ended)
        thread_locals_reap(thread);
    engine_detach(thread->number);
    return 0;
}

pthread_t sim_pthread_self(void)
{
    return this_thread()->handle;
}

int sim_pthread_setname_np(pthread_t handle, const char *name)
{
    struct thread *thread = thread_find(handle);
    if (!thread)
        return ESRCH;
    if (observe_string(name) >= sizeof thread->name)
        return ERANGE;
    g_strlcpy(thread->name, name, sizeof thread->name);
    engine_name_thread(thread->number, NULL, name);
    return 0;
}

static int sim_pthread_getname_np(pthread_t handle, char *name, size_t size)
{
    const struct thread *thread = thread_find(handle);
    if (!thread)
        return ESRCH;
    if (size < sizeof thread->name)
        return ERANGE;
    observe_write(name, sizeof thread->name);
    g_strlcpy(name, *thread->name ? thread->name : thread->process->globals->program_name,
              sizeof thread->name);
    return 0;
}

/* --- pthread_exit, with tools/cc/runtime/thread_exit.c --- */

static void *exit_exception(void)
{
    struct thread *thread = this_thread();
    if (!thread->exit_exception)
        thread->exit_exception =
            heap_allocate(sizeof(struct _Unwind_Exception), HEAP_ALIGNMENT, BLOCK_INTERNAL, true);
    return thread->exit_exception;
}

static void *exit_begin(uintptr_t result)
{
    cancellation_begin_exit();
    this_thread()->result = result;
    return exit_exception();
}

/* `frame` is the stack pointer of the function that is about to be left. */
static struct cleanup *exit_next_handler(uintptr_t frame)
{
    enum { SAVED_STACK_POINTER = 6 };
    struct thread *thread = this_thread();
    struct cleanup *newest = thread->cleanups;
    if (!newest || signals_cleanup_is_interrupted(newest) ||
        newest->registers[SAVED_STACK_POINTER] > frame)
        return NULL;
    thread->cleanups = newest->older;
    return newest;
}

static void exit_end(void)
{
    signals_unwind_past_handler();
    posix_thread_finish();
}

static void push_cleanup(struct cleanup *cleanup)
{
    cleanup->older = this_thread()->cleanups;
    this_thread()->cleanups = cleanup;
}

static void pop_cleanup(const struct cleanup *cleanup)
{
    this_thread()->cleanups = cleanup->older;
}

const struct import thread_imports[] = {
    IMPORT_AS("pthread_create", posix_thread_create, GATE_VALUE),
    IMPORT(pthread_join),
    IMPORT(pthread_tryjoin_np),
    IMPORT(pthread_timedjoin_np),
    IMPORT(pthread_clockjoin_np),
    IMPORT(pthread_detach),
    IMPORT(pthread_self),
    IMPORT(pthread_setname_np),
    IMPORT(pthread_getname_np),
    IMPORT_AS("__a5des_exit_begin", exit_begin, GATE_VALUE),
    IMPORT_AS("__a5des_exit_exception", exit_exception, GATE_VALUE),
    IMPORT_AS("__a5des_exit_next_handler", exit_next_handler, GATE_VALUE),
    IMPORT_AS("__a5des_exit_end", exit_end, GATE_VOID),
    IMPORT_AS("__pthread_register_cancel", push_cleanup, GATE_VOID),
    IMPORT_AS("__pthread_unregister_cancel", pop_cleanup, GATE_VOID),
    {0},
};
