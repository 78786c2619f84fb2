/* Creating, joining and ending threads. */
#include "guest/libc/calls.h"

#include <unwind.h>

#define REPORTED_STACK_BYTES (8 * MIB)

_Static_assert(sizeof(struct thread_attributes) <= sizeof(pthread_attr_t), "must fit");

/* Our layout of the __pthread_unwind_buf_t of pthread_cleanup_push. */
struct cleanup {
    uintptr_t registers[9]; /* as jump.S saves them */
    struct cleanup *older;
};
_Static_assert(sizeof(struct cleanup) <= sizeof(__pthread_unwind_buf_t), "must fit");

_Noreturn static void finish(void)
{
    struct thread *thread = this_thread();
    struct process *process = thread->process;
    thread_locals_destroy(thread);
    robust_mutexes_abandon(process, thread);
    if (--process->live_threads == 0) {
        /* The main thread has left by pthread_exit, so the last thread runs the exit handlers. */
        engine_acquire(&process->globals->ended_threads);
        process_exit(0);
    }
    engine_release(&process->globals->ended_threads);
    engine_thread_exit();
}

static void start(void *record)
{
    struct thread *thread = record;
    thread_adopt(thread);
    thread->result = engine_call_guest(thread->function, thread->argument, 0, 0);
    finish();
}

int posix_thread_create(pthread_t *handle, const pthread_attr_t *attributes, uintptr_t function,
                        uintptr_t argument)
{
    const struct thread_attributes *wanted = (const struct thread_attributes *)attributes;
    struct thread *thread = thread_add(this_process());
    thread->function = function;
    thread->argument = argument;
    thread->detached = wanted && wanted->detach_state == PTHREAD_CREATE_DETACHED;
    *handle = thread->handle;
    engine_memory_changed(handle, sizeof *handle);
    thread->number = engine_spawn(start, thread, function, this_thread()->placement,
                                  wanted ? (struct stack_request){wanted->stack_size, wanted->stack}
                                         : (struct stack_request){0});
    if (thread->detached)
        engine_detach(thread->number);
    if (wanted && wanted->affinity)
        engine_set_affinity(thread->number, wanted->affinity, CPU_WORDS);
    return 0;
}

int posix_thread_join(pthread_t handle, void **result, int64_t deadline_ns)
{
    struct thread *thread = thread_find(handle);
    if (!thread)
        return ESRCH;
    if (thread == this_thread())
        return EDEADLK;
    if (thread->detached || thread->joined)
        return EINVAL;
    if (!engine_join(thread->number, deadline_ns))
        return deadline_ns == TRY_ONLY ? EBUSY : ETIMEDOUT;
    thread->joined = true;
    engine_detach(thread->number);
    if (result)
        *result = (void *)thread->result;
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
    if (!thread)
        return ESRCH;
    if (thread->detached || thread->joined)
        return EINVAL;
    thread->detached = true;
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
    if (strlen(name) >= sizeof thread->name)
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
    this_thread()->result = result;
    return exit_exception();
}

/* `frame` is the stack pointer of the function that is about to be left. */
static struct cleanup *exit_next_handler(uintptr_t frame)
{
    enum { SAVED_STACK_POINTER = 6 };
    struct thread *thread = this_thread();
    struct cleanup *newest = thread->cleanups;
    if (!newest || newest->registers[SAVED_STACK_POINTER] > frame)
        return NULL;
    thread->cleanups = newest->older;
    return newest;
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

/* --- Attributes. Stacks are the engine's, so their size and place are only remembered. --- */

static int sim_pthread_attr_init(struct thread_attributes *attributes)
{
    *attributes = (struct thread_attributes){.stack_size = REPORTED_STACK_BYTES};
    return 0;
}

static int sim_pthread_attr_destroy(struct thread_attributes *attributes)
{
    struct block_info block;
    if (heap_find((uintptr_t)attributes->affinity, &block) && block.state == BLOCK_INTERNAL)
        heap_recycle(block.begin);
    attributes->affinity = NULL;
    return 0;
}

static int sim_pthread_attr_setdetachstate(struct thread_attributes *attributes, int state)
{
    if (state != PTHREAD_CREATE_DETACHED && state != PTHREAD_CREATE_JOINABLE)
        return EINVAL;
    attributes->detach_state = state;
    return 0;
}

static int sim_pthread_attr_getdetachstate(const struct thread_attributes *attributes, int *state)
{
    *state = attributes->detach_state;
    return 0;
}

static int sim_pthread_attr_setstacksize(struct thread_attributes *attributes, size_t size)
{
    if (size < 16 * KIB)
        return EINVAL;
    attributes->stack_size = size;
    return 0;
}

static int sim_pthread_attr_getstacksize(const struct thread_attributes *attributes, size_t *size)
{
    *size = attributes->stack_size;
    return 0;
}

static int sim_pthread_attr_setstack(struct thread_attributes *attributes, void *stack, size_t size)
{
    attributes->stack = stack;
    return sim_pthread_attr_setstacksize(attributes, size);
}

static int sim_pthread_attr_getstack(const struct thread_attributes *attributes, void **stack,
                                     size_t *size)
{
    *stack = attributes->stack;
    return sim_pthread_attr_getstacksize(attributes, size);
}

static int sim_pthread_getattr_np(pthread_t handle, struct thread_attributes *attributes)
{
    const struct thread *thread = thread_find(handle);
    if (!thread)
        return ESRCH;
    uintptr_t begin = 0;
    uintptr_t end = 0;
    engine_thread_stack(thread->number, &begin, &end);
    *attributes = (struct thread_attributes){end - begin, (void *)begin, NULL,
                                             thread->detached ? PTHREAD_CREATE_DETACHED
                                                              : PTHREAD_CREATE_JOINABLE};
    return 0;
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
    IMPORT_AS("__a5des_exit_end", finish, GATE_VOID),
    IMPORT_AS("__pthread_register_cancel", push_cleanup, GATE_VOID),
    IMPORT_AS("__pthread_unregister_cancel", pop_cleanup, GATE_VOID),
    IMPORT(pthread_attr_init),
    IMPORT(pthread_attr_destroy),
    IMPORT(pthread_attr_setdetachstate),
    IMPORT(pthread_attr_getdetachstate),
    IMPORT(pthread_attr_setstacksize),
    IMPORT(pthread_attr_getstacksize),
    IMPORT(pthread_attr_setstack),
    IMPORT(pthread_attr_getstack),
    IMPORT(pthread_getattr_np),
    /* These matter only to pthread_cancel, which stops the run. */
    IMPORT_SUCCEEDING("pthread_setcancelstate pthread_setcanceltype pthread_testcancel"),
    IMPORT_SUCCEEDING("pthread_attr_setguardsize pthread_attr_setscope pthread_setconcurrency"),
    {0},
};
