/* The runtime with a user's patch, built from the installed sources and kept in the cache. */
#ifndef A5DES_CC_PATCHED_RUNTIME_H
#define A5DES_CC_PATCHED_RUNTIME_H

#include "cc/patch.h"

/* Adds the objects and archives that stand for libruntime.a to `inputs`, and to `flags` what makes
 * other sources see the patched headers. With an `archive` that was built with this patch, nothing
 * is compiled. After a problem the compiler may have printed messages. */
bool patched_runtime_build(struct patch patch, const char *archive, GStrvBuilder *inputs,
                           GStrvBuilder *flags, struct problem *problem);

#endif
