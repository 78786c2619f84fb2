/* posix_spawn. As in glibc, the child makes the changes, and the parent waits to hear of errors. */
#include "engine/processes.h"
#include "guest/libc/accesses.h"
#include "guest/libc/processes/calls.h"
#include "guest/os/files/files.h"
#include "guest/os/signals/signals.h"

#include <fcntl.h>
#include <spawn.h>

enum { DESCRIPTORS_MAX = 1024 };

enum action_kind {
    ACTION_OPEN,
    ACTION_CLOSE,
    ACTION_CLOSE_FROM,
    ACTION_DUPLICATE,
    ACTION_CHANGE_FOLDER,
    ACTION_CHANGE_TO_FOLDER
};

struct action {
    struct action *next;
    enum action_kind kind;
    int descriptor, target, flags;
    mode_t mode;
    const char *path;
};

/* Our layout of a posix_spawn_file_actions_t. The actions lie in the guest's heap, newest first. */
struct actions {
    struct action *newest;
};

struct spawn {
    struct guest_program program;
    const char *path, *search_path;
    bool searches;
    posix_spawnattr_t attributes;
    struct action *oldest_action;
    int error;
};

/* --- The list of actions --- */

static int init_actions(struct actions *actions)
{
    OBSERVED_STORE(&actions->newest, NULL);
    return 0;
}

static int destroy_actions(struct actions *actions)
{
    for (struct action *action = actions->newest, *older; action; action = older) {
        older = action->next;
        if (action->path)
            heap_recycle((uintptr_t)action->path);
        heap_recycle((uintptr_t)action);
    }
    return init_actions(actions);
}

static int add(struct actions *actions, struct action action)
{
    if ((unsigned)action.descriptor >= DESCRIPTORS_MAX ||
        (unsigned)action.target >= DESCRIPTORS_MAX)
        return EBADF;
    if (action.path)
        action.path = heap_copy(action.path, observe_string(action.path) + 1);
    action.next = actions->newest;
    OBSERVED_STORE(&actions->newest, heap_copy(&action, sizeof action));
    return 0;
}

static int add_open(struct actions *actions, int descriptor, const char *path, int flags,
                    mode_t mode)
{
    return add(actions, (struct action){.kind = ACTION_OPEN,
                                        .descriptor = descriptor,
                                        .flags = flags,
                                        .mode = mode,
                                        .path = path});
}

static int add_close(struct actions *actions, int descriptor)
{
    return add(actions, (struct action){.kind = ACTION_CLOSE, .descriptor = descriptor});
}

static int add_close_from(struct actions *actions, int descriptor)
{
    return add(actions, (struct action){.kind = ACTION_CLOSE_FROM, .descriptor = descriptor});
}

static int add_duplicate(struct actions *actions, int descriptor, int target)
{
    return add(actions, (struct action){
                            .kind = ACTION_DUPLICATE, .descriptor = descriptor, .target = target});
}

static int add_change_folder(struct actions *actions, const char *path)
{
    return add(actions, (struct action){.kind = ACTION_CHANGE_FOLDER, .path = path});
}

static int add_change_to_folder(struct actions *actions, int descriptor)
{
    return add(actions, (struct action){.kind = ACTION_CHANGE_TO_FOLDER, .descriptor = descriptor});
}

/* --- In the child. These give 0 or an error number. --- */

static int open_as(const struct action *action)
{
    descriptor_close(action->descriptor);
    int opened = file_open(AT_FDCWD, action->path, action->flags, action->mode);
    if (opened < 0 || opened == action->descriptor)
        return -MIN(opened, 0);
    int moved = descriptor_move(opened, action->descriptor);
    descriptor_close(opened);
    return -MIN(moved, 0);
}

static int perform(const struct action *action)
{
    switch (action->kind) {
    case ACTION_OPEN:
        return open_as(action);
    case ACTION_CLOSE:
        descriptor_close(action->descriptor);
        return 0;
    case ACTION_CLOSE_FROM:
        for (int descriptor = action->descriptor; descriptor < DESCRIPTORS_MAX; descriptor++)
            descriptor_close(descriptor);
        return 0;
    case ACTION_DUPLICATE:
        return -MIN(descriptor_move(action->descriptor, action->target), 0);
    case ACTION_CHANGE_FOLDER:
        return -folder_change(action->path);
    default:
        return -folder_change_to(action->descriptor);
    }
}

static int apply_attributes(const posix_spawnattr_t *attributes)
{
    struct task *task = this_task();
    int flags = attributes->__flags, error = 0;
    for (int number = 1; flags & POSIX_SPAWN_SETSIGDEF && number < NSIG; number++)
        if (signal_set_of(&attributes->__sd) & signal_bit(number))
            signal_set_action(task, number, &(struct signal_action){.handler = SIG_DFL});
    if (flags & POSIX_SPAWN_SETSIGMASK)
        signals_set_mask(signal_set_of(&attributes->__ss));
    if (flags & (POSIX_SPAWN_SETSCHEDULER | POSIX_SPAWN_SETSCHEDPARAM))
        stop_unsupported("posix_spawn with a scheduling policy");
    if (flags & POSIX_SPAWN_SETSID)
        error = process_begin_session(task);
    if (!error && flags & POSIX_SPAWN_SETPGROUP)
        error = process_join_group(task, attributes->__pgrp);
    return error;
}

static void start_child(void *argument)
{
    enum { EXEC_FAILED = 127 };
    struct spawn *spawn = argument;
    thread_adopt(process_find(engine_process())->threads);
    int error = apply_attributes(&spawn->attributes);
    for (const struct action *action = spawn->oldest_action; action && !error;
         action = action->next)
        error = perform(action);
    if (!error)
        error = program_find(spawn->path, spawn->searches, spawn->search_path, &spawn->program);
    spawn->error = error;
    if (error)
        engine_process_exit(EXEC_FAILED);

    descriptors_close_on_exec(this_process());
    engine_process_rename(engine_process(), guest_program_path(&spawn->program));
    this_task()->has_executed = true;
    engine_wake(task_object(this_task()), UINT32_MAX);
    process_load_and_run(&spawn->program);
}

/* --- In the parent --- */

static struct action *copy_oldest_first(const struct actions *actions)
{
    struct action *oldest = NULL;
    for (const struct action *action = actions ? actions->newest : NULL; action;
         action = action->next) {
        struct action *copy = engine_allocate(sizeof *copy);
        *copy = *action;
        copy->path = engine_copy_text(action->path);
        copy->next = oldest;
        oldest = copy;
    }
    return oldest;
}

static int run_child(struct spawn *spawn, pid_t *pid)
{
    uint32_t number = engine_process_create(start_child, spawn);
    struct process *child = process_add(number, this_task());
    struct thread *thread = thread_add(child);
    struct task *task = child->task;
    thread->number = engine_process_main_thread(number);
    child->program = &spawn->program;
    descriptors_inherit(child, this_process());
    signals_reset_handlers(task);
    while (!task->has_executed && !task->has_ended)
        engine_wait(task_object(task), "posix_spawn", thread->number, TIME_NEVER);
    if (spawn->error && !task->is_reaped)
        task_reap(task);
    if (!spawn->error && pid)
        OBSERVED_STORE(pid, task_pid(task));
    return spawn->error;
}

#define SPAWN_CALL(name, searching)                                                                \
    static int sim_##name(pid_t *pid, const char *path, const struct actions *actions,             \
                          const posix_spawnattr_t *attributes, char *const *arguments,             \
                          char *const *environment)                                                \
    {                                                                                              \
        struct spawn *spawn = describe(path, actions, attributes, arguments, environment);         \
        spawn->searches = (searching);                                                             \
        return run_child(spawn, pid);                                                              \
    }

static struct spawn *describe(const char *path, const struct actions *actions,
                              const posix_spawnattr_t *attributes, char *const *arguments,
                              char *const *environment)
{
    struct spawn *spawn = engine_allocate(sizeof *spawn);
    observe_string(path);
    spawn->path = engine_copy_text(path);
    spawn->search_path = program_search_path();
    spawn->program = *this_process()->program;
    spawn->program.arguments =
        program_copy_strings(arguments && *arguments ? arguments : (char *[]){"", NULL});
    spawn->program.environment = program_copy_strings(environment);
    spawn->oldest_action = copy_oldest_first(actions);
    if (attributes)
        spawn->attributes = *attributes;
    return spawn;
}

SPAWN_CALL(posix_spawn, false)
SPAWN_CALL(posix_spawnp, true)

#define ACTION_IMPORT(name, function)                                                              \
    IMPORT_AS("posix_spawn_file_actions_" #name, function, GATE_VALUE)
#define ATTRIBUTE_IMPORT(name)                                                                     \
    IMPORT_AS("posix_spawnattr_get" #name " posix_spawnattr_set" #name, NULL, GATE_VALUE)

const struct import spawn_imports[] = {
    IMPORT(posix_spawn),
    IMPORT(posix_spawnp),
    ACTION_IMPORT(init, init_actions),
    ACTION_IMPORT(destroy, destroy_actions),
    ACTION_IMPORT(addopen, add_open),
    ACTION_IMPORT(addclose, add_close),
    ACTION_IMPORT(addclosefrom_np, add_close_from),
    ACTION_IMPORT(adddup2, add_duplicate),
    ACTION_IMPORT(addchdir_np, add_change_folder),
    ACTION_IMPORT(addfchdir_np, add_change_to_folder),
    IMPORT_AS("posix_spawnattr_init posix_spawnattr_destroy", NULL, GATE_VALUE),
    ATTRIBUTE_IMPORT(flags),
    ATTRIBUTE_IMPORT(pgroup),
    ATTRIBUTE_IMPORT(sigmask),
    ATTRIBUTE_IMPORT(sigdefault),
    ATTRIBUTE_IMPORT(schedpolicy),
    ATTRIBUTE_IMPORT(schedparam),
    {0},
};
