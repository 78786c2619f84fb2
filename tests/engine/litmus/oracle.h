/* Makes litmus tests, and lists their outcomes from each model's definition. It shares no code with
 * the engine, and goes about it another way. */
#ifndef A5DES_TESTS_ENGINE_LITMUS_ORACLE_H
#define A5DES_TESTS_ENGINE_LITMUS_ORACLE_H

#include "litmus.h"

#include <glib.h>

/* One that has outcomes beyond `sc` once its fences and orders are taken away. Relaxed loads and
 * stores are atomic or of `style`. */
struct litmus litmus_generate(uint32_t seed, uint32_t accesses_max, enum style style);
/* For the caller to g_free. */
char *litmus_describe(const struct litmus *test, const struct outcome *outcome);

/* A set of struct outcome. Adding gives whether it is new. */
GHashTable *outcomes_new(void);
bool outcomes_add(GHashTable *outcomes, const struct outcome *outcome);

GHashTable *outcomes_of_sc(const struct litmus *test);
GHashTable *outcomes_of_tso(const struct litmus *test);
GHashTable *outcomes_of_rc11(const struct litmus *test);

#endif
