/* The life of a process, from loading to exit. */
#include "guest/os/process.h"

#include "guest/abi.h"
#include "guest/os/signals/cancellation.h"
#include "guest/os/signals/signals.h"

#include <errno.h>
#include <string.h>

/* Handles look like addresses, since programs keep flags in their low bits. */
enum { HANDLE_STEP = 256 };

static struct process *processes[ENGINE_PROCESSES_MAX];
static uint32_t processes_end; /* beyond all that have started */
static GPtrArray *threads;

void processes_begin_run(void)
{
    if (!threads)
        threads = g_ptr_array_new();
    g_ptr_array_set_size(threads, 0);
    memset(processes, 0, processes_end * sizeof(struct process *));
    processes_end = 0;
}

struct process *process_find(uint32_t number)
{
    return number < processes_end ? processes[number] : NULL;
}

bool processes_are_several(void)
{
    return processes_end > 1;
}

static struct process *add_record(uint32_t number)
{
    struct process *process = engine_allocate(sizeof *process);
    process->number = number;
    process->case_number = engine_case();
    if (this_thread())
        process->settings = this_process()->settings;
    processes_end = MAX(processes_end, number + 1);
    return processes[number] = process;
}

struct process *process_add(uint32_t number, struct task *parent)
{
    return task_create(add_record(number), parent)->process;
}

struct process *process_add_for_exec(uint32_t number, struct task *task)
{
    task->process = add_record(number);
    task->process->task = task;
    return task->process;
}

uintptr_t process_helper(const char *name)
{
    char helper[64];
    (void)snprintf(helper, sizeof helper, GUEST_HELPER_PREFIX "%s", name);
    return modules_find_export(this_process()->modules, helper);
}

struct thread *thread_add(struct process *process)
{
    struct thread *thread = engine_allocate(sizeof *thread);
    g_ptr_array_add(threads, thread);
    thread->handle = (pthread_t)threads->len * HANDLE_STEP;
    thread->process = process;
    thread->number = NO_THREAD;
    thread->signals.mask = this_thread() ? this_thread()->signals.mask : 0;
    struct thread **link = &process->threads;
    while (*link)
        link = &(*link)->next;
    process->live_threads++;
    if (!process->main_thread)
        process->main_thread = thread->handle;
    return *link = thread;
}

void thread_remove(struct thread *thread)
{
    struct thread **link = &thread->process->threads;
    while (*link != thread)
        link = &(*link)->next;
    *link = thread->next;
    thread->ended = true;
}

struct thread *thread_find(pthread_t handle)
{
    pthread_t index = handle / HANDLE_STEP - 1;
    if (handle % HANDLE_STEP != 0 || index >= threads->len)
        return NULL;
    /* A forked thread keeps its handle. */
    const struct process *process = this_process();
    struct thread *thread = handle == process->main_thread && process->forked_thread
                                ? process->forked_thread
                                : threads->pdata[index];
    return thread->process == process && thread->number != NO_THREAD ? thread : NULL;
}

void thread_adopt(struct thread *thread)
{
    thread->number = engine_thread();
    *engine_thread_data() = thread;
    signals_begin_thread();
}

void *thread_block_allocate(size_t size, size_t alignment)
{
    /* It may be an ended thread's. In glibc, the lock on the cache of stacks orders the two. */
    if (this_process()->reaped_threads > REAPED_THREADS_KEPT)
        engine_acquire(&this_process()->globals->ended_threads);
    return heap_allocate(size, alignment, BLOCK_INTERNAL, true);
}

struct libc_locals *libc_locals(void)
{
    struct thread *thread = this_thread();
    if (!thread->libc_locals)
        thread->libc_locals = thread_block_allocate(sizeof *thread->libc_locals, HEAP_ALIGNMENT);
    return thread->libc_locals;
}

void handler_push(struct handler **list, uintptr_t function, uintptr_t argument)
{
    struct handler *handler = engine_allocate(sizeof *handler);
    *handler = (struct handler){*list, function, argument, 0};
    *list = handler;
}

void handlers_run(struct handler **list)
{
    while (*list) {
        const struct handler *handler = *list;
        *list = handler->next;
        engine_call_guest(handler->function, handler->argument, 0, 0);
    }
}

struct handler *handlers_copy(const struct handler *list)
{
    struct handler *copy = NULL;
    for (struct handler **link = &copy; list; list = list->next, link = &(*link)->next)
        *link = memcpy(engine_allocate(sizeof *list), list, sizeof *list);
    return copy;
}

void process_exit(int status)
{
    struct process *process = this_process();
    cancellation_begin_exit();
    signals_deliver();
    handlers_run(&this_thread()->destructors);
    engine_acquire(&process->globals->exit_handlers);
    handlers_run(&process->exit_handlers);
    modules_destruct(process->modules);
    handlers_run(&process->exit_handlers);
    handlers_run(&process->library_exit_handlers);
    streams_finish();
    engine_process_exit(status & 0xff);
}

/* Copies the list and its strings into one block of the guest's. */
static char **copy_strings(const char *const *strings, int *count)
{
    size_t size = sizeof(char *);
    for (*count = 0; strings && strings[*count]; ++*count)
        size += sizeof(char *) + strlen(strings[*count]) + 1;
    char **copy = heap_allocate(size, HEAP_ALIGNMENT, BLOCK_INTERNAL, true);
    char *text = (char *)(copy + *count + 1);
    for (int i = 0; i < *count; i++) {
        copy[i] = text;
        text = stpcpy(text, strings[i]) + 1;
    }
    return copy;
}

void process_run(const struct guest_program *program)
{
    struct process *process = process_add(engine_process(), NULL);
    process->task->first_program = program;
    thread_adopt(thread_add(process));
    process_load_and_run(program);
}

void process_load_and_run(const struct guest_program *program)
{
    struct process *process = this_process();
    process->program = program;
    process->guest = program->guest;
    process->modules = modules_load_program(process->guest);
    process->base = modules_program_base(process->modules);
    process->globals = (struct libc_globals *)(process->base + process->guest->globals);
    const struct guest *guest = process->guest;
    const struct guest_descriptor *descriptor =
        (const struct guest_descriptor *)(process->base + guest->descriptor_offset);

    int count = 0;
    struct libc_globals *globals = process->globals;
    *globals = (struct libc_globals){.option_index = 1, .option_reports = 1, .option_letter = '?'};
    globals->environment = copy_strings(process->program->environment, &count);
    char **arguments = copy_strings(process->program->arguments, &count);
    globals->program_name = arguments[0];
    for (int i = 0; i < STANDARD_STREAMS; i++)
        globals->streams[i] = (FILE *)globals->stream_bodies[i];

    modules_construct_libraries(process->modules, count, arguments);
    process->library_exit_handlers = g_steal_pointer(&process->exit_handlers);
    modules_construct_program(process->modules);
    process->main_has_begun = true;
    process_exit((int)engine_call_guest((uintptr_t)descriptor->main, (uintptr_t)count,
                                        (uintptr_t)arguments, (uintptr_t)globals->environment));
}
