#include "a5des/help.h"

#include "input/scenario/scenario.h"
#include "search/strategies/search.h"
#include "support/options/arguments.h"
#include "support/versions.h"

#include <glib.h>
#include <string.h>

enum { HELP_COLUMNS = 80, OPTION_COLUMNS = 27 };

/* Continues a line that has reached column `indent`, and indents the later lines as far. */
static void print_wrapped(const char *text, int indent, FILE *out)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    long column = indent;
    for (char **word = words; *word; word++) {
        long width = g_utf8_strlen(*word, -1);
        if (column > indent && column + 1 + width > HELP_COLUMNS) {
            fprintf(out, "\n%*s", indent, "");
            column = indent;
        }
        fprintf(out, "%s%s", column > indent ? " " : "", *word);
        column += width + (column > indent);
    }
    fputc('\n', out);
}

static void print_option(const struct option_info *info, FILE *out)
{
    g_autoptr(GString) form = g_string_new("  ");
    if (info->letter)
        g_string_append_printf(form, "-%c, ", info->letter);
    g_string_append_printf(form, "--%s", info->name);
    if (info->value)
        g_string_append_printf(form, " %s", info->value);
    if (form->len + 2 > OPTION_COLUMNS)
        fprintf(out, "%s\n%*s", form->str, OPTION_COLUMNS, "");
    else
        fprintf(out, "%-*s", OPTION_COLUMNS, form->str);

    g_autoptr(GString) help = g_string_new(info->help);
    if (info->keywords) {
        g_autofree char *list = g_strjoinv(", ", (char **)info->keywords);
        g_string_append_printf(help, " One of: %s.", list);
    }
    if (info->repeats)
        g_string_append(help, " May be repeated.");
    print_wrapped(help->str, OPTION_COLUMNS, out);
}

void help_print_command(const struct command *command, FILE *out)
{
    fprintf(out, "Usage: a5des %s%s %s\n", command->name, command->options[0] ? " [OPTIONS]" : "",
            command->operands ? command->operands : "");
    g_auto(GStrv) paragraphs = g_strsplit(command->description, "\n\n", -1);
    for (char **paragraph = paragraphs; *paragraph; paragraph++) {
        fputc('\n', out);
        print_wrapped(*paragraph, 0, out);
    }

    fputs("\nOptions:\n", out);
    for (size_t group = 0; group < COMMAND_GROUPS_MAX && command->options[group]; group++)
        for (const struct option_info *info = command->options[group]; info->name; info++)
            print_option(info, out);
    if (command->raw)
        fprintf(out, "%-*s%s\n", OPTION_COLUMNS, "  --help", help_option.help);
    else
        print_option(&help_option, out);

    if (command->examples)
        fputs("\nExamples:\n", out);
    for (const struct example *example = command->examples; example && example->purpose; example++)
        fprintf(out, "  # %s\n  %s\n", example->purpose, example->command);
}

void help_print_overview(FILE *out)
{
    fputs("Usage: a5des COMMAND [OPTIONS] ...\n\n"
          "Runs threaded C and C++ on a virtual machine whose every decision comes from a\n"
          "seed, so that a rare failure can be found, repeated and explained.\n\n"
          "Commands:\n",
          out);
    for (const struct command *const *command = commands; *command; command++)
        fprintf(out, "  %-11s%s\n", (*command)->name, (*command)->summary);
    fputs("\nExamples:\n"
          "  a5des run handshake-livelock --timeline hang.svg\n"
          "  a5des cc test.c -o test.so\n"
          "  a5des sweep test.so --seeds 1..10000 --strategy portfolio\n\n"
          "Exit status: 0 every run passed, 1 a simulated failure, 2 bad usage or input,\n"
          "3 a replay diverged, 70 a bug in a5des.\n\n"
          "`a5des COMMAND --help` describes a command; `a5des --version` gives the versions.\n",
          out);
}

void help_print_version(FILE *out)
{
    fprintf(out,
            "a5des %s\n"
            "machine model %d, strategies %d\n"
            "scenario format %d, replay format %d, report format %d\n"
            "the runtime core follows hw-native-sys/simpler at commit %s\n",
            A5DES_VERSION, ENGINE_MODEL_VERSION, SEARCH_VERSION, SCENARIO_FORMAT_VERSION,
            REPLAY_FORMAT_VERSION, REPORT_FORMAT_VERSION, UPSTREAM_COMMIT);
}
