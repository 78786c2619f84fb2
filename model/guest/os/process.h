/* What the C library would keep for a process and for a thread. These records last for one run. */
#ifndef A5DES_GUEST_OS_PROCESS_H
#define A5DES_GUEST_OS_PROCESS_H

#include "guest/loader/libc_globals.h"
#include "guest/loader/modules.h"
#include "guest/os/heap.h"
#include "guest/os/signals/state.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

/* What the C library keeps for a thread where the guest can address it. */
struct libc_locals {
    int error_number;
    char *token_rest;
    struct tm time_parts;
    char text[64];
};

/* A guest function that is to be called later. */
struct handler {
    struct handler *next;
    uintptr_t function, argument;
    uintptr_t owner; /* the __dso_handle of the module that added it, or 0 */
};

/* What setrlimit and prctl have set. It passes through fork and exec. */
struct process_settings {
    const struct rlimit *limits; /* by resource, and never changed in place; NULL for the usual */
    uint64_t timer_slack_ns;     /* 0 for the usual */
    bool is_undumpable, gains_no_privileges, has_no_huge_pages;
};

enum { BEFORE_FORK, AFTER_FORK_IN_PARENT, AFTER_FORK_IN_CHILD, FORK_MOMENTS };

/* What a new field means to a child is decided in libc/processes/fork.c. */
struct process {
    struct task *task;
    const struct guest_program *program;
    const struct guest *guest;
    uint32_t number, case_number;
    uintptr_t base;
    struct modules *modules;
    struct process_settings settings;
    struct libc_globals *globals;
    struct heap *heap; /* made when first used */
    pthread_t main_thread;
    struct thread *threads; /* that have not ended, oldest first */
    uint32_t live_threads;
    struct thread *oldest_reaped, *newest_reaped; /* those that still have their thread-locals */
    uint64_t reaped_threads;
    bool main_has_begun, has_locked_memory;

    struct handler *exit_handlers, *quick_exit_handlers;
    struct handler *library_exit_handlers; /* from before the program's constructors */
    void **inputs;                         /* the copies made so far */
    struct key *keys;
    uint32_t keys_created;
    int concurrency;
    uint32_t destroyers; /* threads that wait to destroy a condition or a barrier */
    struct robust_hold *robust_holds;
    struct evidence *first_error; /* from a5des_note_error, or NULL */
    struct handler *fork_handlers[FORK_MOMENTS];
    struct thread *forked_thread, *timer_helper; /* or NULL */
    struct generators *generators;
    struct option_scan *option_scan;
    struct process_files *files; /* NULL while it has only the standard descriptors */
};

struct thread {
    struct process *process;
    struct thread *next; /* in the process's list */
    struct thread *next_reaped;
    pthread_t handle;
    uint32_t number; /* the engine's */
    uintptr_t function, argument, result;
    bool detached, joined, ended; /* `joined` from the start of the join */
    size_t guard_size;
    int policy, nice;
    char name[16];
    const char *placement; /* the host of the threads that it creates */

    struct libc_locals *libc_locals; /* these two are made when first used */
    struct thread_locals *thread_locals;
    struct handler *destructors;
    struct key_value *key_values;
    struct cleanup *cleanups;
    void *exit_exception;

    struct thread_signals signals;
    struct cancellation cancellation;
};

static inline struct thread *this_thread(void)
{
    return *engine_thread_data();
}

static inline struct process *this_process(void)
{
    return this_thread()->process;
}

void processes_begin_run(void);
/* These make the record of a process that has no threads and no program yet. Its task is a new one,
 * a child of `parent` unless that is NULL; or the given one. */
struct process *process_add(uint32_t number, struct task *parent);
struct process *process_add_for_exec(uint32_t number, struct task *task);
/* Loads the program into the running process, and runs it to its exit. The first is for a process
 * that the runner has launched, and the second for one that has its records. */
_Noreturn void process_run(const struct guest_program *program);
_Noreturn void process_load_and_run(const struct guest_program *program);
/* The function that `a5des cc` has linked into the running program in place of this one. */
uintptr_t process_helper(const char *name);

/* NULL for one that has not started. */
struct process *process_find(uint32_t number);
bool processes_are_several(void); /* in this run so far */

/* The C library supplies these two. The first writes out what the streams hold, as the last act of
 * exit. The second lets go of the stream that a cancelled thread is blocked in. */
void streams_finish(void);
void streams_leave_call(void);

/* Runs the exit handlers, while other threads go on. */
_Noreturn void process_exit(int status);
void handler_push(struct handler **list, uintptr_t function, uintptr_t argument);
/* Newest first, including those that are added meanwhile. */
void handlers_run(struct handler **list);

struct handler *handlers_copy(const struct handler *list);

/* It has the signal mask of the running thread. */
struct thread *thread_add(struct process *process);
void thread_remove(struct thread *thread);
/* NULL for a handle that is not of this process. */
struct thread *thread_find(pthread_t handle);
/* Makes the record that of the running thread. */
void thread_adopt(struct thread *thread);

/* Programs tell threads apart by the address of a thread-local. So its block lasts until its thread
 * is reaped, by a join or by its end if it is detached, and this many others have been. */
enum { REAPED_THREADS_KEPT = 1024 };
void *thread_block_allocate(size_t size, size_t alignment); /* zeroed */

struct libc_locals *libc_locals(void);
/* Sets the guest's errno, and gives -1. */
static inline int fail_with(int error_number)
{
    libc_locals()->error_number = error_number;
    return -1;
}

/* Whether the call came from the C++ library, which is not compiled with hooks. */
static inline bool called_by_library(void)
{
    return modules_is_library_code(this_process()->modules, engine_caller());
}

/* A step for a read that a library function makes, unless it is of constants. */
static inline void observe_read(const void *address, size_t size)
{
    if (size && !modules_is_constant(this_process()->modules, (uintptr_t)address))
        engine_read(address, size);
}

#endif
