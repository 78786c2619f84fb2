/* What --help and --version print. */
#ifndef A5DES_HELP_H
#define A5DES_HELP_H

#include "support/options/command.h"

#include <stdio.h>

void help_print_overview(FILE *out);
void help_print_command(const struct command *command, FILE *out);
void help_print_version(FILE *out);

#endif
