/* Takes a run's result, with all that it points to, from a forked process to its parent. */
#ifndef A5DES_ENGINE_SNAPSHOT_RESULT_COPY_H
#define A5DES_ENGINE_SNAPSHOT_RESULT_COPY_H

#include "engine/result.h"

#include <stdio.h>

void result_send(const struct run_result *result, FILE *stream);
/* NULL if the stream ends too soon. The result lasts until the next call. */
struct run_result *result_receive(FILE *stream);

#endif
