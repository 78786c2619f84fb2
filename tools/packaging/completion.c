/* Prints the tables of completion.bash, from those that the command line is parsed with. */
#include "support/options/command.h"

#include <glib.h>
#include <stdio.h>

typedef void option_visitor(const struct command *command, const struct option_info *option);

static void visit_options(const struct command *command, option_visitor *visit)
{
    for (size_t group = 0; group < COMMAND_GROUPS_MAX; group++)
        for (const struct option_info *option = command->options[group]; option && option->name;
             option++)
            visit(command, option);
}

static void print_name(G_GNUC_UNUSED const struct command *command,
                       const struct option_info *option)
{
    printf(" --%s", option->name);
}

static void print_values(const struct command *command, const struct option_info *option)
{
    if (!option->value)
        return;
    g_autofree char *values =
        option->keywords ? g_strjoinv(" ", (char **)option->keywords)
        : g_strstr_len(option->value, -1, "FILE") || g_str_has_suffix(option->value, "DIR")
            ? g_strdup("FILE")
            : g_strdup("");
    printf("    ['%s --%s']='%s'\n", command->name, option->name, values);
    if (option->letter)
        printf("    ['%s -%c']='%s'\n", command->name, option->letter, values);
}

int main(void)
{
    puts("# bash completion for a5des\ndeclare -gA _a5des_options=(");
    for (const struct command *const *command = commands; *command; command++) {
        printf("    ['%s']='--help", (*command)->name);
        visit_options(*command, print_name);
        puts("'");
    }
    puts(")\ndeclare -gA _a5des_values=(");
    for (const struct command *const *command = commands; *command; command++)
        visit_options(*command, print_values);
    puts(")");
    return fflush(stdout) != 0;
}
