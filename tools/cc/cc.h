/* Building guests: the `cc` and `c++` commands, and sources built on demand. */
#ifndef A5DES_CC_CC_H
#define A5DES_CC_CC_H

#include "cc/driver.h"
#include "support/problem.h"

/* The whole of `a5des cc` or `a5des c++`. `arguments` follow the command's name, end with NULL,
 * and are the compiler's: parse none of them. Gives the exit status. */
int cc_command(enum cc_language language, const char *const *arguments);

/* Whether the name is that of a C or C++ source, rather than of a built guest. */
bool cc_is_source(const char *path);

/* The path of a guest built from these sources, to be freed with g_free; NULL for a problem, after
 * the compiler's own messages have gone to standard error. Both lists end with NULL, and `flags`
 * may be NULL. Archives and objects may stand among the sources. The guest comes from a cache
 * keyed by the content of all of them and of their headers, which any number of processes may use
 * at once: $A5DES_CACHE, or else a5des/ in the user's cache folder. */
char *cc_build_cached(const char *const *sources, const char *const *flags,
                      struct problem *problem);

#endif
