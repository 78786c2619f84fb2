/* Findings that the user has waived, in ThreadSanitizer's format (docs/commands.md). */
#ifndef A5DES_SESSION_SUPPRESSIONS_H
#define A5DES_SESSION_SUPPRESSIONS_H

#include "engine/engine.h"
#include "support/problem.h"

struct suppressions;

/* The file's text, checked and interned; NULL for a problem. */
const char *suppressions_read(const char *path, struct problem *problem);
/* `path` is for messages. NULL for a problem. */
struct suppressions *suppressions_parse(const char *path, const char *text,
                                        struct problem *problem);
void suppressions_free(struct suppressions *suppressions);

/* For run_spec. It lasts as long as the suppressions. */
const struct suppressor *suppressions_suppressor(const struct suppressions *suppressions);

/* A line that waives the race between these two accesses and little else, for the caller to
 * g_free. */
char *suppression_for_race(const struct run_result *run, const struct evidence accesses[2]);

#endif
