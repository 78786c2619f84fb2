/* The guest files that have been read. Each is parsed once, and kept for the life of the process.
 */
#ifndef A5DES_GUEST_LOADER_CATALOG_H
#define A5DES_GUEST_LOADER_CATALOG_H

#include "guest/loader/elf.h"

/* Both give NULL for a file that they refuse. */
struct guest *catalog_open(const char *path, struct refusal *refusal);
/* For a file that only a run has. Its path is one that the symbol reader can open. */
struct guest *catalog_open_bytes(const void *bytes, size_t size, struct refusal *refusal);

#endif
