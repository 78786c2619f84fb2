/* The data that guests hand back. A large one is kept packed while the run lasts, since the run
 * needs the memory and nobody reads it until the end. */
#ifndef A5DES_ENGINE_RUN_ARTIFACTS_H
#define A5DES_ENGINE_RUN_ARTIFACTS_H

#include "engine/result.h"

void artifacts_reset(void);
bool artifacts_are_packed(void);
void artifacts_fill_result(struct run_result *result); /* unpacks them */

#endif
