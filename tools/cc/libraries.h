/* The shared libraries that a link names. Lists of words end with NULL. */
#ifndef A5DES_CC_LIBRARIES_H
#define A5DES_CC_LIBRARIES_H

#include <glib.h>

struct linked_libraries {
    GPtrArray *folders; /* that hold them, as real paths */
    GPtrArray *names;   /* of the symbols that they, and those that they need, define or use */
};

/* Finds those that are named by their paths or lie in the command's own -L folders. */
struct linked_libraries libraries_find(const char *const *arguments);
void libraries_clear(struct linked_libraries *libraries);

/* A run path, for g_free, that leads from the file `output` to the folder wherever both are moved.
 */
char *libraries_run_path(const char *output, const char *folder);

#endif
