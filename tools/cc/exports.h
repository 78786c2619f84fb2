/* Which symbols a guest exports. A program is linked as a shared object, so the linker must be told
 * what it would export natively. And every module holds a copy of the hooks and of the C++ library,
 * which must stay open to replacement whatever the user's flags hide. */
#ifndef A5DES_CC_EXPORTS_H
#define A5DES_CC_EXPORTS_H

#include <glib.h>

/* The arguments of a link with all that this needs, for g_strfreev; or NULL, with `error` set. The
 * paths of the scripts that they name are added to `temporaries`, for the caller to remove. */
char **exports_arrange(const char *const *arguments, GPtrArray *temporaries, GError **error);

#endif
