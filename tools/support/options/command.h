/* The commands of a5des and their options, as tables. Parsing, "did you mean", --help, the man
 * page and shell completion are all made from these. A new command defines one struct command in
 * a file of its own and adds it to the list in commands.c. */
#ifndef A5DES_SUPPORT_OPTIONS_COMMAND_H
#define A5DES_SUPPORT_OPTIONS_COMMAND_H

#include "support/status.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct problem;

struct option_info {
    const char *name;            /* without the dashes; NULL ends a group */
    const char *value;           /* such as "N"; NULL for a flag; "...FILE" completes to files */
    const char *help;            /* one sentence */
    char letter;                 /* the short form, or 0 */
    bool repeats;                /* any other option may be given only once */
    const char *const *keywords; /* all that the value may be, ending with NULL; or NULL */
};

struct example {
    const char *purpose; /* NULL ends the list */
    const char *command;
};

struct arguments;

enum { COMMAND_GROUPS_MAX = 6, OPERANDS_ANY = 1 << 20 };

struct command {
    const char *name;
    const char *operands;    /* for the usage line, such as "TARGET [-- ARGS]" */
    const char *summary;     /* a few words, without a full stop */
    const char *description; /* paragraphs, parted by "\n\n" and wrapped when shown */
    const struct option_info *options[COMMAND_GROUPS_MAX]; /* groups; --help is implied */
    const struct example *examples;
    uint32_t operands_min, operands_max;
    bool takes_guest_arguments; /* after "--" */
    bool raw;                   /* every word is an operand, except a lone --help */
    int (*run)(const struct arguments *arguments); /* gives an exit_status */
};

extern const struct command *const commands[]; /* ends with NULL */

struct given_option {
    const struct option_info *info;
    const char *value; /* a keyword is given as the table spells it; "" for a flag */
};

/* A parsed command line. Each list of words ends with NULL. */
struct arguments {
    const struct command *command;
    const struct command *const *all_commands; /* to say whose a stray option is */
    const char *const *words;                  /* the whole line, from the program's name */
    const char **operands;
    uint32_t operand_count;
    const char *const *guest_arguments;
    struct given_option *options;
    uint32_t option_count;
};

/* The option's value, or NULL if it was not given. */
const char *option_text(const struct arguments *arguments, const char *name);
bool option_given(const struct arguments *arguments, const char *name);
/* Every value of an option that repeats, for the caller to g_strfreev. */
char **option_texts(const struct arguments *arguments, const char *name);
/* These leave `value` as it is when the option was not given. */
bool option_count(const struct arguments *arguments, const char *name, uint64_t min, uint64_t max,
                  uint64_t *value, struct problem *problem);
bool option_duration(const struct arguments *arguments, const char *name, int64_t *value_ns,
                     struct problem *problem);

/* Prints the problem to standard error and gives STATUS_BAD_INPUT. */
int command_refuse(const struct problem *problem);

#endif
