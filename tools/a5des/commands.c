#include "support/options/command.h"

/* In the order of --help. */
#define COMMANDS(X)                                                                                \
    X(run)                                                                                         \
    X(sweep)                                                                                       \
    X(explore)                                                                                     \
    X(threshold)                                                                                   \
    X(replay)                                                                                      \
    X(shrink)                                                                                      \
    X(check)                                                                                       \
    X(import)                                                                                      \
    X(merge)                                                                                       \
    X(calibrate)                                                                                   \
    X(new)                                                                                         \
    X(list)                                                                                        \
    X(c_compiler)                                                                                  \
    X(cxx_compiler)

#define DECLARE(name) extern const struct command name##_command;
COMMANDS(DECLARE)

#define LIST(name) &name##_command,
const struct command *const commands[] = {COMMANDS(LIST) NULL};
