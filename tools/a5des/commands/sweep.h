/* What `explore` shares with `sweep`, which is all but its strategy and its options. */
#ifndef A5DES_COMMANDS_SWEEP_H
#define A5DES_COMMANDS_SWEEP_H

#include "support/options/command.h"

int sweep_command_run(const struct arguments *arguments, bool explores);

#endif
