/* Prints the man page, from the tables that --help is made from. */
#include "support/options/command.h"

#include <glib.h>
#include <stdio.h>

static const char HEAD[] =
    ".TH A5DES 1 \"\" \"a5des " A5DES_VERSION "\" \"User Commands\"\n"
    ".SH NAME\n"
    "a5des \\- find, replay and explain flaky failures of threaded code\n"
    ".SH SYNOPSIS\n"
    ".B a5des\n"
    ".I COMMAND\n"
    "[\\fIOPTIONS\\fR] [\\fIOPERANDS\\fR]\n"
    ".SH DESCRIPTION\n"
    "a5des runs threaded C and C++ on a virtual machine whose every decision comes from a seed.\n"
    "A TARGET is a scenario file, the name of a shipped scenario, or a guest built by\n"
    ".BR \"a5des cc\" .\n"
    ".SH COMMANDS\n";

static const char TAIL[] =
    ".SH EXIT STATUS\n"
    ".TP\n0\nEvery run passed, every expectation held, or the work is done.\n"
    ".TP\n1\nA simulated failure, or an expectation that did not hold.\n"
    ".TP\n2\nBad usage or input.\n"
    ".TP\n3\nA replay diverged.\n"
    ".TP\n70\nA bug in a5des.\n"
    ".SH ENVIRONMENT\n"
    ".TP\n.B NO_COLOR\nTurns colour off.\n"
    ".TP\n.B A5DES_CACHE\nWhere guests that are built on demand are kept; by default "
    "~/.cache/a5des.\n"
    ".SH FILES\n"
    ".TP\n.I PREFIX/share/a5des\nThe shipped scenarios and platforms, and the schema.\n"
    ".TP\n.I PREFIX/share/doc/a5des\nThe manual.\n";

static void print_text(const char *text)
{
    g_autoptr(GString) roff = g_string_new(text);
    g_string_replace(roff, "\\", "\\e", 0);
    g_string_replace(roff, "-", "\\-", 0);
    g_string_replace(roff, "'", "\\(aq", 0);
    g_string_replace(roff, "`", "\\(ga", 0);
    g_string_replace(roff, "\n", "\n\\&", 0);
    g_string_replace(roff, "\n\\&\n", "\n.PP\n", 0);
    printf("\\&%s\n", roff->str);
}

static void print_option(const struct option_info *option)
{
    g_autoptr(GString) form = g_string_new("");
    if (option->letter)
        g_string_printf(form, "-%c, ", option->letter);
    g_string_append_printf(form, "--%s%s%s", option->name, option->value ? " " : "",
                           option->value ? option->value : "");
    puts(".TP\n.B");
    print_text(form->str);
    print_text(option->help);
    if (option->keywords) {
        g_autofree char *words = g_strjoinv(", ", (char **)option->keywords);
        g_autofree char *sentence = g_strdup_printf("One of: %s.", words);
        print_text(sentence);
    }
}

static void print_command(const struct command *command)
{
    puts(".SS");
    g_autofree char *usage = g_strjoin(" ", "a5des", command->name, command->operands, NULL);
    print_text(usage);
    print_text(command->description);
    for (size_t group = 0; group < COMMAND_GROUPS_MAX; group++)
        for (const struct option_info *option = command->options[group]; option && option->name;
             option++)
            print_option(option);
    for (const struct example *example = command->examples; example && example->purpose;
         example++) {
        puts(".TP 4");
        print_text(example->purpose);
        puts(".EX");
        print_text(example->command);
        puts(".EE");
    }
}

int main(void)
{
    fputs(HEAD, stdout);
    for (const struct command *const *command = commands; *command; command++)
        print_command(*command);
    fputs(TAIL, stdout);
    return fflush(stdout) != 0;
}
