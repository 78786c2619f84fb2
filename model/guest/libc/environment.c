/* A process's environment and its command line. */
#include "guest/libc/calls.h"

#include <getopt.h>

/* The entry that sets this name, or the list's last, which is NULL. */
static char **find_variable(const char *name, size_t length)
{
    static char *none;
    char **entry = this_process()->globals->environment;
    if (!entry)
        return &none;
    while (*entry && (strncmp(*entry, name, length) != 0 || (*entry)[length] != '='))
        entry++;
    return entry;
}

char *sim_getenv(const char *name)
{
    size_t length = observe_string(name);
    char *entry = *find_variable(name, length);
    return entry ? entry + length + 1 : NULL;
}

static int sim_unsetenv(const char *name)
{
    if (!name || !observe_string(name) || strchr(name, '='))
        return fail_with(EINVAL);
    engine_progress();
    for (char **entry = find_variable(name, strlen(name)); *entry; entry++)
        entry[0] = entry[1];
    return 0;
}

static int sim_clearenv(void)
{
    engine_progress();
    this_process()->globals->environment = NULL;
    return 0;
}

static int sim_putenv(char *setting)
{
    observe_string(setting);
    if (!strchr(setting, '='))
        return sim_unsetenv(setting);
    engine_progress();
    char ***list = &this_process()->globals->environment;
    char **entry = find_variable(setting, strcspn(setting, "="));
    if (!*entry) {
        size_t count = *list ? (size_t)(entry - *list) : 0;
        char **longer =
            heap_allocate((count + 2) * sizeof *longer, HEAP_ALIGNMENT, BLOCK_INTERNAL, true);
        if (count)
            memcpy(longer, *list, count * sizeof *longer);
        *list = longer;
        entry = &longer[count];
    }
    *entry = setting;
    return 0;
}

static int sim_setenv(const char *name, const char *value, int overwrite)
{
    if (!name || !observe_string(name) || strchr(name, '='))
        return fail_with(EINVAL);
    if (!overwrite && sim_getenv(name))
        return 0;
    observe_string(value);
    char *setting =
        heap_allocate(strlen(name) + strlen(value) + 2, HEAP_ALIGNMENT, BLOCK_INTERNAL, false);
    stpcpy(stpcpy(stpcpy(setting, name), "="), value);
    return sim_putenv(setting);
}

/* glibc's getopt has hidden state, and all guests share our copy of it. So each call scans again
 * from where the guest last set optind, on the arguments as they then were. */
struct option_scan {
    char **arguments;
    int count, start, calls, index_given;
};

struct option_syntax {
    const char *letters;
    const struct option *names; /* or NULL */
    int *name_index;
    bool single_dash;
};

void option_scan_fork(struct process *child, const struct process *parent)
{
    if (parent->option_scan) {
        child->option_scan = engine_allocate(sizeof *child->option_scan);
        *child->option_scan = *parent->option_scan;
    }
}

static struct option_scan *current_scan(int count, char **arguments)
{
    struct process *process = this_process();
    struct option_scan *scan = process->option_scan;
    int index = process->globals->option_index;
    if (scan && scan->index_given == index && scan->count == count)
        return scan;
    scan = process->option_scan = engine_allocate(sizeof *scan);
    *scan = (struct option_scan){engine_allocate((size_t)count * sizeof *arguments), count,
                                 CLAMP(index, 1, count), 0, 0};
    memcpy(scan->arguments, arguments, (size_t)count * sizeof *arguments);
    return scan;
}

static int scan_once(int count, char **arguments, const struct option_syntax *syntax)
{
    if (!syntax->names)
        return getopt(count, arguments, syntax->letters);
    return (syntax->single_dash ? getopt_long_only : getopt_long)(
        count, arguments, syntax->letters, syntax->names, syntax->name_index);
}

static int next_option(int count, char **arguments, const struct option_syntax *syntax)
{
    if (count < 1)
        return -1;
    struct libc_globals *globals = this_process()->globals;
    struct option_scan *scan = current_scan(count, arguments);
    memcpy(arguments, scan->arguments, (size_t)count * sizeof *arguments);
    int skipped = scan->start - 1;
    int option = -1;
    opterr = 0;
    optind = 0;
    scan->calls++;
    engine_progress();
    for (int call = 0; call < scan->calls; call++)
        option = scan_once(count - skipped, arguments + skipped, syntax);
    globals->option_index = scan->index_given = optind + skipped;
    globals->option_argument = optarg;
    globals->option_letter = optopt;
    if (option == '?' && globals->option_reports && syntax->letters[0] != ':')
        print_to_stderr("%s: an option is unknown or lacks its argument\n", arguments[0]);
    return option;
}

static int sim_getopt(int count, char **arguments, const char *letters)
{
    return next_option(count, arguments, &(struct option_syntax){.letters = letters});
}

static int sim_getopt_long(int count, char **arguments, const char *letters,
                           const struct option *names, int *name_index)
{
    return next_option(count, arguments,
                       &(struct option_syntax){letters, names, name_index, false});
}

static int sim_getopt_long_only(int count, char **arguments, const char *letters,
                                const struct option *names, int *name_index)
{
    return next_option(count, arguments, &(struct option_syntax){letters, names, name_index, true});
}

const struct import environment_imports[] = {
    IMPORT_AS("getenv secure_getenv", sim_getenv, GATE_VALUE),
    IMPORT(putenv),
    IMPORT(setenv),
    IMPORT(unsetenv),
    IMPORT(clearenv),
    IMPORT_AS("getopt __posix_getopt", sim_getopt, GATE_VALUE),
    IMPORT(getopt_long),
    IMPORT(getopt_long_only),
    {0},
};
