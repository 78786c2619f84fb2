/* The ways in which a process ends itself. */
#include "guest/libc/calls.h"
#include "guest/os/signals/signals.h"

static int add_handler(struct handler **list, uintptr_t function, uintptr_t argument,
                       uintptr_t owner)
{
    /* glibc's lock on the list orders a registration before the handler's run. */
    engine_release(&this_process()->globals->exit_handlers);
    handler_push(list, function, argument);
    (*list)->owner = owner;
    return 0;
}

static int add_exit_handler(uintptr_t function, uintptr_t argument, uintptr_t owner)
{
    return add_handler(&this_process()->exit_handlers, function, argument, owner);
}

static int add_quick_exit_handler(uintptr_t function, uintptr_t owner)
{
    return add_handler(&this_process()->quick_exit_handlers, function, 0, owner);
}

/* Takes the owner's newest handler off the list; with 0, anybody's. Gives NULL for none. */
static const struct handler *take_handler(struct handler **link, uintptr_t owner)
{
    while (*link && owner && (*link)->owner != owner)
        link = &(*link)->next;
    const struct handler *handler = *link;
    if (handler)
        *link = handler->next;
    return handler;
}

/* A module calls this as it is closed, or as the process exits. */
static void finalize(uintptr_t owner)
{
    struct process *process = this_process();
    engine_acquire(&process->globals->exit_handlers);
    for (const struct handler *handler = NULL;
         (handler = take_handler(&process->exit_handlers, owner)) ||
         (handler = take_handler(&process->library_exit_handlers, owner));)
        engine_call_guest(handler->function, handler->argument, 0, 0);
    while (take_handler(&process->quick_exit_handlers, owner))
        continue;
    for (size_t moment = 0; moment < FORK_MOMENTS; moment++)
        while (take_handler(&process->fork_handlers[moment], owner))
            continue;
}

static void exit_at_once(int status)
{
    engine_process_exit(status & 0xff);
}

static void sim_quick_exit(int status)
{
    engine_acquire(&this_process()->globals->exit_handlers);
    handlers_run(&this_process()->quick_exit_handlers);
    exit_at_once(status);
}

static void sim_abort(void)
{
    signals_abort(VERDICT_CRASH, "abort was called");
}

static void assertion_failed(const char *condition, const char *file, unsigned line,
                             const char *function)
{
    print_to_stderr("%s: %s:%u: %s: Assertion `%s' failed.\n",
                    this_process()->globals->program_name, file, line, function ? function : "",
                    condition);
    char message[1024];
    (void)snprintf(message, sizeof message, "assertion failed: %s", condition);
    signals_abort(VERDICT_ASSERTION, message);
}

static void stack_smashed(void)
{
    signals_abort(VERDICT_CRASH, "stack smashing detected");
}

static void pure_virtual_called(void)
{
    signals_abort(VERDICT_CRASH, "a pure virtual method was called");
}

const struct import exit_imports[] = {
    IMPORT_AS("__cxa_atexit", add_exit_handler, GATE_VALUE),
    IMPORT_AS("__cxa_at_quick_exit", add_quick_exit_handler, GATE_VALUE),
    IMPORT_AS("__cxa_finalize", finalize, GATE_VOID),
    IMPORT_AS("exit", process_exit, GATE_VOID),
    IMPORT_AS("_exit _Exit", exit_at_once, GATE_VOID),
    IMPORT_VOID(quick_exit),
    /* abort itself is in tools/cc/runtime/abort.c. */
    IMPORT_AS("__a5des_abort_here", sim_abort, GATE_VOID),
    IMPORT_AS("__assert_fail", assertion_failed, GATE_VOID),
    IMPORT_AS("__stack_chk_fail", stack_smashed, GATE_VOID),
    IMPORT_AS("__cxa_pure_virtual", pure_virtual_called, GATE_VOID),
    {0},
};
