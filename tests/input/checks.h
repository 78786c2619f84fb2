#ifndef A5DES_TESTS_INPUT_CHECKS_H
#define A5DES_TESTS_INPUT_CHECKS_H

#include "support/problem.h"

#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(G_GNUC_UNUSED void **state)
#define FOR_EACH_ROW(row, table)                                                                   \
    for (__typeof__(&(table)[0]) row = (table); row < (table) + G_N_ELEMENTS(table); row++)

/* `text` is a glob for "LINE: CAUSE; REMEDY". Every problem must have a remedy. */
static inline void assert_problem(const struct problem *problem, const char *text)
{
    g_autofree char *whole =
        g_strdup_printf("%u: %s; %s", problem->line, problem->cause, problem->remedy);
    if (!g_pattern_match_simple(text, whole) || problem->remedy[0] == '\0')
        fail_msg("wanted: %s\n   got: %s", text, whole);
}

#endif
