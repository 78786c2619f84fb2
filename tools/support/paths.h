/* Where things are: beside the file that names them, or among the installed files.
 * Strings that these return are the caller's to g_free, lists to g_strfreev. */
#ifndef A5DES_SUPPORT_PATHS_H
#define A5DES_SUPPORT_PATHS_H

#include "support/problem.h"

/* PREFIX/relative, for a command at PREFIX/bin/a5des; for example "lib/a5des/guests/runtime.so",
 * "share/a5des/platforms" or "include/a5des". A build tree has the same layout. */
char *installed_path(const char *relative, ...) PRINTF_LIKE(1);
/* For programs that are not in PREFIX/bin, such as unit tests. */
void installed_prefix_set(const char *prefix);

/* `path` as the file at `holder` means it. A NULL holder means the working folder. */
char *path_beside(const char *holder, const char *path);

/* The sorted names in a folder that end in `suffix`, without it. */
char **folder_names(const char *folder, const char *suffix, bool descend);
/* For a `path` that is missing: true if a file beside it is spelt nearly so, which then becomes
 * the remedy, in the form in which the path was `written`. */
bool suggest_file(struct problem *problem, const char *path, const char *written);

enum shipped_kind { SHIPPED_SCENARIO, SHIPPED_PLATFORM };

/* Sorted, without ".xml": "a5", "upstream/drain-retry-aba". */
char **shipped_names(enum shipped_kind kind);
/* The file `name` beside `named_at.file`, or else the shipped one of that name, with or without
 * ".xml". NULL for a problem. */
char *find_file(enum shipped_kind kind, const char *name, struct place named_at,
                struct problem *problem);

#endif
