/* The processes that guests start themselves. */
#ifndef A5DES_ENGINE_RUN_CHILDREN_H
#define A5DES_ENGINE_RUN_CHILDREN_H

#include <stdbool.h>

void children_begin_run(void);
/* Whether one has failed in a way that has a stack to show. */
bool children_have_crashed(void);

#endif
