/* Turns an ordinary compiler command into one that builds a guest. */
#ifndef A5DES_CC_DRIVER_H
#define A5DES_CC_DRIVER_H

#include <stdbool.h>

enum cc_language { CC_C, CC_CXX };

/* Relative to the installation's prefix. */
#define CC_SUPPORT_ARCHIVE "lib/a5des/liba5des-guest.a"
#define CC_ASSEMBLER_FOLDER "lib/a5des/assembler"

/* The real compiler's command, for g_strfreev. `prefix` holds lib/a5des and include/a5des. The
 * compiler is $A5DES_CC or $A5DES_CXX, by default gcc or g++. */
char **cc_translate(const char *prefix, enum cc_language language, const char *const *arguments);

/* Runs that command. Gives 0, or 2 after a message from the compiler or about it. */
int cc_run(const char *prefix, enum cc_language language, const char *const *arguments);

#endif
