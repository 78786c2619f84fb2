/* Reading a command line against a command's tables. */
#ifndef A5DES_SUPPORT_OPTIONS_ARGUMENTS_H
#define A5DES_SUPPORT_OPTIONS_ARGUMENTS_H

#include "support/options/command.h"

extern const struct option_info help_option;

/* `words` is the whole line, ending with NULL; the command's own words begin at the third.
 * Clear `arguments` afterwards, whatever the outcome. */
bool arguments_parse(struct arguments *arguments, const struct command *command,
                     const struct command *const *all_commands, const char *const *words,
                     struct problem *problem);
void arguments_clear(struct arguments *arguments);

/* Refuses `option` unless one of `others`, which end with NULL, is given too. */
bool option_needs(const struct arguments *arguments, const char *option, const char *const *others,
                  struct problem *problem);
/* Refuses the two together, for this reason. */
bool option_excludes(const struct arguments *arguments, const char *option, const char *other,
                     const char *reason, struct problem *problem);
/* Refuses an output file that could not be written, or that the command line also names for
 * something else, before any work is done. */
bool option_check_output(const struct arguments *arguments, const char *option,
                         struct problem *problem);

#endif
