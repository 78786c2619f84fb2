/* Programs, and their outcomes by a search that shares no code with the engine. */
#ifndef A5DES_TESTS_SEARCH_EXPLORE_ORACLE_H
#define A5DES_TESTS_SEARCH_EXPLORE_ORACLE_H

#include "program.h"

#include <glib.h>
#include <stdbool.h>

struct program program_generate(uint32_t seed);
/* For the caller to g_free. */
char *program_describe(const struct program *program, const struct outcome *outcome);

/* Sets of GBytes. */
GHashTable *byte_set_new(void);
bool byte_set_add(GHashTable *set, const void *bytes, size_t size);

/* Those that need at most so many preemptions; with a negative number, all. */
GHashTable *machine_outcomes(const struct program *program, bool has_buffers, int preemptions);

#endif
