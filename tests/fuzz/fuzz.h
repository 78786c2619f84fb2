#ifndef A5DES_TESTS_FUZZ_H
#define A5DES_TESTS_FUZZ_H

#include "support/problem.h"

#include <glib.h>
#include <stddef.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Every refusal owes the user a cause that can be printed. */
static inline int refused(const struct problem *problem)
{
    g_assert(problem->cause[0] != '\0');
    g_assert(g_utf8_validate(problem->cause, -1, NULL));
    g_assert(g_utf8_validate(problem->remedy, -1, NULL));
    return 0;
}

#endif
