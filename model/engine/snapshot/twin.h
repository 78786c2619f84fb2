/* A fork of this process that stays, and makes runs for it. A process holds one paused run, so this
 * is where a second snapshot lives. */
#ifndef A5DES_ENGINE_SNAPSHOT_TWIN_H
#define A5DES_ENGINE_SNAPSHOT_TWIN_H

#include "engine/result.h"

/* Has the twin call `run`, and starts it first if there is none. Gives NULL, and leaves no twin, if
 * `run` gives NULL or the twin dies. */
struct run_result *twin_run(const struct run_result *(*run)(uint64_t seed), uint64_t seed);
void twin_end(void);

#endif
