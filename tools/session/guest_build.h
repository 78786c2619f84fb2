/* From a scenario's guest to a file that can be loaded. */
#ifndef A5DES_SESSION_GUEST_BUILD_H
#define A5DES_SESSION_GUEST_BUILD_H

#include "session/recipe.h"

/* Gives its path, for g_free, or NULL for a problem. The text of a user's patch comes from the
 * recipe if it is there, and otherwise goes into it. */
char *guest_build(const struct scenario_guest *wanted, struct recipe *recipe,
                  struct problem *problem);
/* The same for a shared library. */
char *guest_build_library(const struct scenario_guest *wanted, struct problem *problem);

#endif
