#include "support/options/arguments.h"

#include "support/files.h"
#include "support/values.h"

#include <glib.h>
#include <string.h>
#include <sys/stat.h>

const struct option_info help_option = {"help", NULL, "Show this help.", .letter = 'h'};

/* The command's options, with --help last. */
static GPtrArray *list_options(const struct command *command)
{
    GPtrArray *options = g_ptr_array_new();
    for (size_t group = 0; group < COMMAND_GROUPS_MAX && command->options[group]; group++)
        for (const struct option_info *info = command->options[group]; info->name; info++)
            g_ptr_array_add(options, (void *)info);
    g_ptr_array_add(options, (void *)&help_option);
    return options;
}

/* By name, or by letter if `name` is NULL. */
static const struct option_info *find_option(const struct command *command, const char *name,
                                             char letter)
{
    g_autoptr(GPtrArray) options = list_options(command);
    for (guint i = 0; i < options->len; i++) {
        const struct option_info *info = options->pdata[i];
        if (name ? strcmp(info->name, name) == 0 : info->letter == letter)
            return info;
    }
    return NULL;
}

static bool refuse_unknown(const struct arguments *arguments, const char *word, const char *name,
                           struct problem *problem)
{
    const struct command *command = arguments->command;
    g_autoptr(GPtrArray) options = list_options(command);
    g_autofree const char **names = g_new0(const char *, options->len + 1);
    for (guint i = 0; i < options->len; i++)
        names[i] = ((const struct option_info *)options->pdata[i])->name;

    problem_set(problem, NOWHERE, "%s has no option \"%s\"", command->name, word);
    const char *nearest = nearest_name(name, names);
    const struct command *const *owner = arguments->all_commands;
    while (*owner && (*owner == command || !find_option(*owner, name, 0)))
        owner++;
    if (nearest && *owner && strcmp(nearest, name) != 0)
        return problem_remedy(problem, "it is an option of `a5des %s`; did you mean \"--%s\"?",
                              (*owner)->name, nearest);
    if (nearest)
        return problem_remedy(problem, "did you mean \"--%s\"?", nearest);
    if (*owner)
        return problem_remedy(problem, "it is an option of `a5des %s`", (*owner)->name);
    return problem_remedy(problem, "`a5des %s --help` lists the options%s", command->name,
                          command->takes_guest_arguments ? "; a guest's own go after --" : "");
}

static bool add_option(struct arguments *arguments, const struct option_info *info,
                       const char *value, struct problem *problem)
{
    if (info->keywords) {
        int64_t index = 0;
        if (!parse_keyword(value, info->keywords, &index, problem))
            return problem_within(problem, NOWHERE, "--%s", info->name);
        value = info->keywords[index];
    }
    if (info->value && !info->repeats && option_given(arguments, info->name)) {
        problem_set(problem, NOWHERE, "--%s is given twice", info->name);
        return problem_remedy(problem, "keep the one that you mean");
    }
    arguments->options[arguments->option_count++] = (struct given_option){info, value};
    return true;
}

/* Takes the option at `*cursor`, and moves the cursor to the last word that it used. */
static bool parse_option(struct arguments *arguments, const char *const **cursor,
                         struct problem *problem)
{
    const char *word = **cursor;
    bool is_long = word[1] == '-';
    g_autofree char *spelling = g_strndup(word, strcspn(word, "="));
    const char *name = spelling + (is_long ? 2 : 1);
    const char *value = strchr(word, '=') ? strchr(word, '=') + 1 : NULL;

    const struct option_info *info = find_option(arguments->command, name, 0);
    if (!is_long) {
        /* "-json" is a slip for "--json", not "-j son". */
        info = info ? NULL : find_option(arguments->command, NULL, word[1]);
        value = word[2] ? word + 2 + (word[2] == '=') : NULL;
    }
    if (!info)
        return refuse_unknown(arguments, spelling, name, problem);
    if (!info->value && value)
        return problem_set(problem, NOWHERE, "--%s takes no value", info->name);
    if (!info->value)
        return add_option(arguments, info, "", problem);

    const char *next = (*cursor)[1];
    /* The value of an option that passes words on to another program may itself be an option. */
    bool next_is_value = next && (!g_str_has_prefix(next, "--") || strcmp(info->value, "ARG") == 0);
    if (!value && next_is_value)
        value = *++*cursor;
    if (!value || !*value) {
        problem_set(problem, NOWHERE, "--%s needs a value", info->name);
        return problem_remedy(problem, "write --%s %s", info->name, info->value);
    }
    return add_option(arguments, info, value, problem);
}

static bool check_operands(const struct arguments *arguments, struct problem *problem)
{
    const struct command *command = arguments->command;
    if (option_given(arguments, "help"))
        return true;
    if (arguments->operand_count < command->operands_min)
        problem_set(problem, NOWHERE, "%s needs more arguments", command->name);
    else if (arguments->operand_count > command->operands_max)
        problem_set(problem, NOWHERE, "unexpected argument \"%s\"",
                    arguments->operands[command->operands_max]);
    else
        return true;
    return problem_remedy(problem, "usage: a5des %s %s", command->name,
                          command->operands ? command->operands : "");
}

bool arguments_parse(struct arguments *arguments, const struct command *command,
                     const struct command *const *all_commands, const char *const *words,
                     struct problem *problem)
{
    size_t count = g_strv_length((char **)words);
    *arguments = (struct arguments){
        .command = command,
        .all_commands = all_commands,
        .words = words,
        .operands = g_new0(const char *, count),
        .guest_arguments = words + count,
        .options = g_new0(struct given_option, count),
    };
    bool only_operands = command->raw && !(count == 3 && strcmp(words[2], "--help") == 0);
    for (const char *const *word = words + 2; *word; word++) {
        if (only_operands || (*word)[0] != '-' || (*word)[1] == '\0') {
            arguments->operands[arguments->operand_count++] = *word;
        } else if (strcmp(*word, "--") != 0) {
            if (!parse_option(arguments, &word, problem))
                return false;
        } else if (command->takes_guest_arguments) {
            arguments->guest_arguments = word + 1;
            break;
        } else {
            only_operands = true;
        }
    }
    return check_operands(arguments, problem);
}

void arguments_clear(struct arguments *arguments)
{
    g_free((void *)arguments->operands);
    g_free(arguments->options);
}

const char *option_text(const struct arguments *arguments, const char *name)
{
    for (uint32_t i = 0; i < arguments->option_count; i++)
        if (strcmp(arguments->options[i].info->name, name) == 0)
            return arguments->options[i].value;
    return NULL;
}

bool option_given(const struct arguments *arguments, const char *name)
{
    return option_text(arguments, name) != NULL;
}

char **option_texts(const struct arguments *arguments, const char *name)
{
    g_autoptr(GStrvBuilder) values = g_strv_builder_new();
    for (uint32_t i = 0; i < arguments->option_count; i++)
        if (strcmp(arguments->options[i].info->name, name) == 0)
            g_strv_builder_add(values, arguments->options[i].value);
    return g_strv_builder_end(values);
}

static bool option_value(const struct arguments *arguments, const char *name, enum value_type type,
                         struct range allowed, int64_t *value, struct problem *problem)
{
    const char *text = option_text(arguments, name);
    return !text || parse_value(text, type, allowed, value, problem) ||
           problem_within(problem, NOWHERE, "--%s", name);
}

bool option_count(const struct arguments *arguments, const char *name, uint64_t min, uint64_t max,
                  uint64_t *value, struct problem *problem)
{
    int64_t count = (int64_t)*value;
    struct range allowed = RANGE((int64_t)min, (int64_t)MIN(max, INT64_MAX));
    bool valid = option_value(arguments, name, VALUE_INTEGER, allowed, &count, problem);
    *value = (uint64_t)count;
    return valid;
}

bool option_duration(const struct arguments *arguments, const char *name, int64_t *value_ns,
                     struct problem *problem)
{
    return option_value(arguments, name, VALUE_DURATION, POSITIVE, value_ns, problem);
}

bool option_needs(const struct arguments *arguments, const char *option, const char *const *others,
                  struct problem *problem)
{
    if (!option_given(arguments, option))
        return true;
    for (const char *const *other = others; *other; other++)
        if (option_given(arguments, *other))
            return true;
    g_autofree char *list = g_strjoinv(" or --", (char **)others);
    problem_set(problem, NOWHERE, "--%s has no effect here", option);
    return problem_remedy(problem, "add --%s", list);
}

bool option_excludes(const struct arguments *arguments, const char *option, const char *other,
                     const char *reason, struct problem *problem)
{
    if (!option_given(arguments, option) || !option_given(arguments, other))
        return true;
    problem_set(problem, NOWHERE, "--%s cannot be used with --%s", option, other);
    return problem_remedy(problem, "%s", reason);
}

/* Devices and pipes do not count, since writing to one replaces nothing. */
static bool is_same_file(const char *path, const char *other)
{
    struct stat one, two;
    if (stat(path, &one) == 0 && stat(other, &two) == 0)
        return S_ISREG(one.st_mode) && one.st_dev == two.st_dev && one.st_ino == two.st_ino;
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_autofree char *other_whole = g_canonicalize_filename(other, NULL);
    return strcmp(whole, other_whole) == 0;
}

static bool check_spares_others(const struct arguments *arguments, const char *option,
                                const char *path, struct problem *problem)
{
    for (const char *const *operand = arguments->operands; *operand; operand++) {
        if (!g_file_test(*operand, G_FILE_TEST_EXISTS) || !is_same_file(path, *operand))
            continue;
        problem_set(problem, IN_FILE(path), "--%s would overwrite this input", option);
        return problem_remedy(problem, "give --%s another name", option);
    }
    for (uint32_t i = 0; i < arguments->option_count; i++) {
        const struct option_info *info = arguments->options[i].info;
        const char *other = arguments->options[i].value;
        bool names_file = info->value && (g_str_has_suffix(info->value, "FILE") ||
                                          g_file_test(other, G_FILE_TEST_EXISTS));
        if (!names_file || strcmp(info->name, option) == 0 || !is_same_file(path, other))
            continue;
        problem_set(problem, IN_FILE(path), "--%s would overwrite the file of --%s", option,
                    info->name);
        return problem_remedy(problem, "give --%s another name", option);
    }
    return true;
}

static bool check_output(const struct arguments *arguments, const char *option, const char *path,
                         struct problem *problem)
{
    bool is_printed = strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
    if (is_printed && option_given(arguments, "json")) {
        problem_set(problem, NOWHERE, "--%s and --json both write to standard output", option);
        return problem_remedy(problem, "give --%s a file", option);
    }
    return (is_printed || check_spares_others(arguments, option, path, problem)) &&
           file_check_writable(path, problem);
}

bool option_check_output(const struct arguments *arguments, const char *option,
                         struct problem *problem)
{
    g_auto(GStrv) paths = option_texts(arguments, option);
    for (char **path = paths; *path; path++)
        if (!check_output(arguments, option, *path, problem))
            return false;
    return true;
}

int command_refuse(const struct problem *problem)
{
    return problem_report(problem);
}
