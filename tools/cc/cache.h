/* The folder in which builds are kept. Each entry's name begins with a key of 32 hex digits. */
#ifndef A5DES_CC_CACHE_H
#define A5DES_CC_CACHE_H

#include "support/problem.h"

#include <glib.h>

/* Its absolute path, for g_free; NULL for a problem. */
char *cache_open(struct problem *problem);
/* Waits until no other process builds that key. Gives a descriptor to close, or -1. */
int cache_lock(const char *folder, const char *key, struct problem *problem);
/* A file, or a folder with all that is in it. */
void cache_remove(const char *path);
void cache_remove_unused(const char *folder);

/* The parts of a key. */
void cache_hash_text(GChecksum *hash, const char *text);
void cache_hash_file_state(GChecksum *hash, const char *path);
/* One word of a compiler's command. */
void cache_hash_word(GChecksum *hash, const char *word);

#endif
