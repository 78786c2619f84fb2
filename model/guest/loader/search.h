/* Where a library is sought, by the rules of ld.so. A list of folders has colons between them. */
#ifndef A5DES_GUEST_LOADER_SEARCH_H
#define A5DES_GUEST_LOADER_SEARCH_H

#include "guest/loader/elf.h"

/* A module that asks for a library. */
struct seeker {
    const struct guest *guest;
    const char *path;
    const struct seeker *loader; /* the one that asked for it in turn, or NULL */
};

/* Whether this is a part of the C library, or another that the model itself stands for. */
bool search_is_built_in(const char *name);
/* The paths to try, in order, for g_strfreev. `library_path` is LD_LIBRARY_PATH, or NULL. */
char **search_paths(const char *name, const struct seeker *seeker, const char *library_path);

#endif
