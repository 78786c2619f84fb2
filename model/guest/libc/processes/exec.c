/* exec. The task goes on in a new process of the engine's, with the new program's memory. */
#include "engine/processes.h"
#include "guest/libc/processes/calls.h"
#include "guest/os/files/files.h"
#include "guest/os/signals/signals.h"
#include "guest/os/signals/timers.h"

#include <stdarg.h>

#define DEFAULT_SEARCH_PATH "/bin:/usr/bin"

const char *const *program_copy_strings(char *const *strings)
{
    size_t count = 0;
    while (strings && strings[count])
        count++;
    const char **copy = engine_allocate((count + 1) * sizeof *copy);
    for (size_t i = 0; i < count; i++) {
        observe_string(strings[i]);
        copy[i] = engine_copy_text(strings[i]);
    }
    return copy;
}

const char *program_search_path(void)
{
    const char *path = sim_getenv("PATH");
    return path ? engine_copy_text(path) : DEFAULT_SEARCH_PATH;
}

static bool starts_with(const struct file_contents *file, const char *prefix)
{
    return file->size >= strlen(prefix) && memcmp(file->data, prefix, strlen(prefix)) == 0;
}

static int open_program(const char *path, struct guest_program *program)
{
    struct file_contents file;
    int error = -file_read_whole(path, &file);
    if (error)
        return error == EISDIR ? EACCES : error;
    if (!S_ISREG(file.mode) || !(file.mode & S_IXUSR))
        return EACCES;
    if (!starts_with(&file, ELFMAG) && !starts_with(&file, "#!"))
        return ENOEXEC;
    char *cause = NULL;
    const char *remedy = NULL;
    program->guest = file.host_path
                         ? guest_open(file.host_path, &cause, &remedy)
                         : guest_open_bytes(file.data, file.size, file.path, &cause, &remedy);
    program->path = file.path;
    if (program->guest)
        return 0;
    char call[PATH_MAX];
    (void)snprintf(call, sizeof call, "exec of %s (%s)", file.path, cause);
    free(cause);
    stop_unsupported(call);
}

static int search(const char *name, const char *folders, struct guest_program *program)
{
    int error = ENOENT;
    for (bool is_last = false; !is_last;) {
        char path[PATH_MAX];
        const char *folder = folders, *end = strchrnul(folder, ':');
        is_last = !*end;
        folders = end + 1;
        int length = (int)(end - folder);
        if (snprintf(path, sizeof path, "%.*s%s%s", length, folder, length ? "/" : "", name) >=
            PATH_MAX)
            continue;
        int found = open_program(path, program);
        if (found == EACCES)
            error = found;
        else if (found != ENOENT && found != ENOTDIR)
            return found;
    }
    return error;
}

int program_find(const char *path, bool searches, const char *search_path,
                 struct guest_program *program)
{
    const struct guest_program *own = this_task()->launched->first_program;
    if (!*path)
        return ENOENT;
    /* The runner gives a guest its name without the folder, and tests run themselves by it. */
    if (strcmp(path, own->arguments[0]) == 0) {
        program->guest = own->guest;
        program->path = NULL;
        return 0;
    }
    return searches && !strchr(path, '/') ? search(path, search_path, program)
                                          : open_program(path, program);
}

static void start_program(void *program)
{
    thread_adopt(process_find(engine_process())->threads);
    process_load_and_run(program);
}

_Noreturn static void replace_program(struct guest_program *program)
{
    uint32_t number = engine_process_create(start_program, program);
    struct process *old = this_process(), *process = process_add_for_exec(number, old->task);
    struct thread *thread = thread_add(process);
    process->program = program;
    thread->number = engine_process_main_thread(number);
    thread->signals.pending = this_thread()->signals.pending;
    descriptors_inherit(process, old);
    descriptors_close_on_exec(process);
    signals_reset_handlers(process->task);
    timers_remove_all(process->task, true);
    process->task->has_executed = true;
    process->task->earlier_cpu_ns += engine_process_cpu_time(old->number);
    engine_release(task_object(process->task));
    engine_wake(task_object(process->task), UINT32_MAX);
    engine_process_replace_by(number, guest_program_path(program));
}

static int execute(const char *path, bool searches, char *const *arguments,
                   char *const *environment)
{
    struct guest_program *program = engine_allocate(sizeof *program);
    *program = *this_process()->program;
    program->arguments =
        program_copy_strings(arguments && *arguments ? arguments : (char *[]){"", NULL});
    program->environment = program_copy_strings(environment);
    observe_string(path);
    int error = program_find(path, searches, program_search_path(), program);
    if (error)
        return fail_with(error);
    replace_program(program);
}

static int sim_execve(const char *path, char *const *arguments, char *const *environment)
{
    return execute(path, false, arguments, environment);
}

static int sim_execvpe(const char *name, char *const *arguments, char *const *environment)
{
    return execute(name, true, arguments, environment);
}

static int sim_execv(const char *path, char *const *arguments)
{
    return sim_execve(path, arguments, this_process()->globals->environment);
}

static int sim_execvp(const char *name, char *const *arguments)
{
    return sim_execvpe(name, arguments, this_process()->globals->environment);
}

static int sim_fexecve(int descriptor, char *const *arguments, char *const *environment)
{
    char path[sizeof "/proc/self/fd/2147483647"];
    if (descriptor < 0)
        return fail_with(EINVAL);
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    return sim_execve(path, arguments, environment);
}

enum list_form { LIST_PLAIN, LIST_SEARCHES, LIST_WITH_ENVIRONMENT };

static int execute_list(const char *path, char *first, va_list rest, enum list_form form)
{
    enum { LISTED_MAX = 64 }; /* a variadic gate passes on no more */
    char *arguments[LISTED_MAX] = {first};
    for (size_t i = 0; arguments[i]; i++) {
        if (i + 1 == LISTED_MAX)
            stop_unsupported("execl with 64 arguments or more");
        arguments[i + 1] = va_arg(rest, char *);
    }
    return execute(path, form == LIST_SEARCHES, arguments,
                   form == LIST_WITH_ENVIRONMENT ? va_arg(rest, char **)
                                                 : this_process()->globals->environment);
}

#define LIST_CALL(name, form)                                                                      \
    static int sim_##name(const char *path, char *first, ...)                                      \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        int result = execute_list(path, first, rest, form);                                        \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

LIST_CALL(execl, LIST_PLAIN)
LIST_CALL(execlp, LIST_SEARCHES)
LIST_CALL(execle, LIST_WITH_ENVIRONMENT)

/* There is no shell, which is what NULL asks. */
static int sim_system(const char *command)
{
    if (command)
        stop_unsupported("system");
    return 0;
}

/* Its usual callers add lines to the report of a failure, which a stop here would hide. */
static void *sim_popen(void)
{
    print_to_stderr("a5des: popen fails, since guests have no shell\n");
    fail_with(ENOENT);
    return NULL;
}

const struct import exec_imports[] = {
    IMPORT(execve),
    IMPORT(execvpe),
    IMPORT(execv),
    IMPORT(execvp),
    IMPORT(fexecve),
    IMPORT_VARIADIC(execl),
    IMPORT_VARIADIC(execlp),
    IMPORT_VARIADIC(execle),
    IMPORT(system),
    IMPORT(popen),
    {0},
};
