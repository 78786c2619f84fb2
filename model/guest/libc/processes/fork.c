/* fork. The engine copies the memory; this copies what the C library and the kernel keep. */
#include "engine/processes.h"
#include "guest/libc/processes/calls.h"
#include "guest/os/mappings.h"
#include "guest/os/signals/signals.h"

enum fork_kind { FORK_WITH_HANDLERS, FORK_BARE };

static int register_handlers(uintptr_t prepare, uintptr_t parent, uintptr_t child, uintptr_t owner)
{
    const uintptr_t functions[FORK_MOMENTS] = {
        [BEFORE_FORK] = prepare, [AFTER_FORK_IN_PARENT] = parent, [AFTER_FORK_IN_CHILD] = child};
    struct process *process = this_process();
    engine_progress();
    engine_release(&process->globals->exit_handlers);
    for (size_t moment = 0; moment < FORK_MOMENTS; moment++) {
        if (functions[moment]) {
            handler_push(&process->fork_handlers[moment], functions[moment], 0);
            process->fork_handlers[moment]->owner = owner;
        }
    }
    return 0;
}

static void run_newest_first(const struct handler *handler)
{
    for (; handler; handler = handler->next)
        engine_call_guest(handler->function, 0, 0, 0);
}

static void run_oldest_first(const struct handler *newest)
{
    for (const struct handler *done = NULL; done != newest;) {
        const struct handler *handler = newest;
        while (handler->next != done)
            handler = handler->next;
        engine_call_guest(handler->function, 0, 0, 0);
        done = handler;
    }
}

static void own_pages(void *context, struct extent pages)
{
    (void)context;
    engine_memory_own((const void *)pages.begin, pages.size);
}

static void copy_memory(const struct process *parent, uint32_t child)
{
    struct extent pages;
    for (uint32_t nth = 0; modules_private_range(parent->modules, nth, &pages.begin, &pages.size);
         nth++)
        own_pages(NULL, pages);
    heap_visit_pages(parent->heap, own_pages, NULL);
    engine_process_copy_into(child);
}

static struct process *copy_process(struct process *parent, uint32_t number)
{
    struct process *child = process_add(number, parent->task);
    child->program = parent->program;
    child->guest = parent->guest;
    child->base = parent->base;
    child->globals = parent->globals;
    child->concurrency = parent->concurrency;
    child->main_has_begun = parent->main_has_begun;
    child->modules = modules_copy(parent->modules, number);
    child->heap = heap_fork(parent->heap);
    child->exit_handlers = handlers_copy(parent->exit_handlers);
    child->quick_exit_handlers = handlers_copy(parent->quick_exit_handlers);
    child->library_exit_handlers = handlers_copy(parent->library_exit_handlers);
    for (size_t moment = 0; moment < FORK_MOMENTS; moment++)
        child->fork_handlers[moment] = handlers_copy(parent->fork_handlers[moment]);
    descriptors_inherit(child, parent);
    mappings_inherit(child, parent);
    generators_fork(child, parent);
    option_scan_fork(child, parent);
    return child;
}

static struct thread *copy_thread(const struct thread *parent, struct process *process)
{
    struct thread *child = engine_allocate(sizeof *child);
    *child = *parent;
    child->process = process;
    child->next = NULL;
    child->joined = false;
    child->number = engine_process_main_thread(process->number);
    child->destructors = handlers_copy(parent->destructors);
    child->signals = (struct thread_signals){.mask = parent->signals.mask,
                                             .alternate_stack = parent->signals.alternate_stack};
    thread_locals_fork(child, parent);
    process->threads = process->forked_thread = child;
    process->main_thread = child->handle;
    process->live_threads = 1;
    return child;
}

static void start_child(void *kind)
{
    struct guest_call call;
    thread_adopt(process_find(engine_process())->threads);
    if ((uintptr_t)kind == FORK_WITH_HANDLERS)
        run_oldest_first(this_process()->fork_handlers[AFTER_FORK_IN_CHILD]);
    engine_get_call(&call);
    engine_jump(&call.caller, 0);
}

/* The child has the parent's guest frames, but none of ours that lay between them. */
void fork_returned_in_child(uintptr_t result, bool outermost)
{
    struct thread *thread = this_thread();
    if (!outermost || thread->cancellation.exiting ||
        !(thread->function || thread->process->main_has_begun))
        stop_unsupported("a return from the constructor or handler that forked, in the child");
    if (!thread->function)
        process_exit((int)result);
    thread->result = result;
    posix_thread_finish();
}

static struct task *make_child(enum fork_kind kind)
{
    uint32_t number = engine_process_create(start_child, (void *)(uintptr_t)kind);
    struct process *child = copy_process(this_process(), number);
    copy_thread(this_thread(), child);
    copy_memory(this_process(), number);
    return child->task;
}

static pid_t sim_fork(void)
{
    struct process *process = this_process();
    engine_acquire(&process->globals->exit_handlers);
    const struct handler *after = process->fork_handlers[AFTER_FORK_IN_PARENT];
    run_newest_first(process->fork_handlers[BEFORE_FORK]);
    pid_t pid = task_pid(make_child(FORK_WITH_HANDLERS));
    run_oldest_first(handlers_copy(after));
    return pid;
}

pid_t fork_without_handlers(void)
{
    return task_pid(make_child(FORK_BARE));
}

/* POSIX lets the child do nothing by which it could tell that its memory is a copy. */
static pid_t sim_vfork(void)
{
    const struct task *child = make_child(FORK_BARE);
    while (!child->has_executed && !child->has_ended)
        engine_wait(task_object(child), "vfork", engine_process_main_thread(child->number),
                    TIME_NEVER);
    task_acquire(child);
    return task_pid(child);
}

const struct import fork_imports[] = {
    IMPORT_AS("fork __fork", sim_fork, GATE_VALUE),
    IMPORT_AS("_Fork", fork_without_handlers, GATE_VALUE),
    IMPORT(vfork),
    IMPORT_AS("__register_atfork", register_handlers, GATE_VALUE),
    {0},
};
