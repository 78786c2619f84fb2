/* A user's change to the runtime, as a unified diff. */
#ifndef A5DES_CC_PATCH_H
#define A5DES_CC_PATCH_H

#include "support/problem.h"

#include <glib.h>

struct patch {
    const char *path; /* for messages */
    const char *text;
};

/* The file's text, for g_free; NULL for a problem. */
char *patch_read(const char *path, struct problem *problem);

/* Applies it exactly to `tree`, which holds model/core, model/host and model/port. Adds the files
 * that it names to `files`, as paths from there. After a problem the tree may be half patched. */
bool patch_apply(struct patch patch, const char *tree, GPtrArray *files, struct problem *problem);

#endif
