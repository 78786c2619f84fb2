#include "a5des/help.h"
#include "support/files.h"
#include "support/options/arguments.h"
#include "support/own_crash.h"

#include <glib.h>
#include <signal.h>
#include <string.h>

static const struct command *find_command(const char *name, struct problem *problem)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const struct command *const *command = commands; *command; command++) {
        if (strcmp((*command)->name, name) == 0)
            return *command;
        g_ptr_array_add(names, (void *)(*command)->name);
    }
    g_ptr_array_add(names, NULL);
    if (name[0] == '-') {
        problem_unknown(problem, NOWHERE, "option", name,
                        (const char *const[]){"--help", "--version", NULL});
        if (!nearest_name(name, (const char *const[]){"--help", "--version", NULL}))
            problem_remedy(problem, "the command comes first, as in `a5des run TARGET --seed 7`");
    } else {
        problem_unknown(problem, NOWHERE, "command", name, (const char *const *)names->pdata);
    }
    return NULL;
}

static int perform(const struct command *command, const char *const *words)
{
    struct problem problem;
    struct arguments arguments;
    int status = STATUS_OK;
    if (!arguments_parse(&arguments, command, commands, words, &problem))
        status = command_refuse(&problem);
    else if (option_given(&arguments, "help"))
        help_print_command(command, stdout);
    else
        status = command->run(&arguments);
    arguments_clear(&arguments);
    return status;
}

static int dispatch(const char *const *words)
{
    if (!words[1]) {
        help_print_overview(stderr);
        return STATUS_BAD_INPUT;
    }
    if (strcmp(words[1], "--version") == 0) {
        help_print_version(stdout);
        return STATUS_OK;
    }
    bool wants_help =
        g_strv_contains((const char *const[]){"help", "--help", "-h", NULL}, words[1]);
    if (wants_help && !words[2]) {
        help_print_overview(stdout);
        return STATUS_OK;
    }

    struct problem problem;
    const struct command *command = find_command(words[wants_help ? 2 : 1], &problem);
    if (!command)
        return command_refuse(&problem);
    if (!wants_help)
        return perform(command, words);
    help_print_command(command, stdout);
    return STATUS_OK;
}

int main(int argc, char **argv)
{
    if (argc < 1)
        return STATUS_BAD_INPUT;
    own_crash_install();
    /* A parent may have left SIGCHLD ignored, and we need our children's statuses. */
    signal(SIGCHLD, SIG_DFL);
    /* Past a limit on file size, a write is to fail with a message, as on a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    g_set_prgname(argv[0]);

    int status = dispatch((const char *const *)argv);
    struct problem problem;
    return stdout_flush(&problem) ? status : command_refuse(&problem);
}
