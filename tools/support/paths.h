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

/* The inverse: how the file at `holder` names `path`. An absolute path stays as it is. */
char *path_from(const char *holder, const char *path);
/* The way from `folder` to `path`, which are both absolute and canonical. */
char *path_relative(const char *folder, const char *path);
/* Whether the file that is `written` at `named_at` can be read. */
bool check_readable(const char *written, struct place named_at, struct problem *problem);

enum shipped_kind { SHIPPED_SCENARIO, SHIPPED_PLATFORM, SHIPPED_FAULT };

/* Sorted, without the suffix: "a5", "upstream/drain-retry-aba". */
char **shipped_names(enum shipped_kind kind);
char *shipped_path(enum shipped_kind kind, const char *name);
/* The file `name` beside `named_at.file`, or else the shipped one of that name, with or without
 * ".xml". NULL for a problem. */
char *find_file(enum shipped_kind kind, const char *name, struct place named_at,
                struct problem *problem);

#endif
