/* What guests tell the user: output, names, milestones and artifacts. */
#ifndef A5DES_ENGINE_RUN_NOTES_H
#define A5DES_ENGINE_RUN_NOTES_H

#include "engine/result.h"

void notes_reset(void);
void notes_fill_result(struct run_result *result);

#endif
