/* Words for commands that people copy into a POSIX shell. */
#ifndef A5DES_SUPPORT_SHELL_H
#define A5DES_SUPPORT_SHELL_H

#include <glib.h>

/* Adds a space unless the command is empty, then the word, in quotes only if it needs them. */
void shell_append(GString *command, const char *word);

#endif
