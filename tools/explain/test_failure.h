/* Which test of a GoogleTest, Catch2 or doctest program failed, as its output tells. The output is
 * only read for names: the verdict always comes from the run. */
#ifndef A5DES_EXPLAIN_TEST_FAILURE_H
#define A5DES_EXPLAIN_TEST_FAILURE_H

#include "engine/result.h"

#include <glib.h>

struct test_failure {
    char *test;
    /* The first check that failed. These are NULL if the run ended otherwise than by its status. */
    char *place;       /* "queue_test.cpp:17", or "" if the framework knows none */
    char *message;     /* as the framework printed it, in lines */
    size_t output_end; /* how much had been printed once the message was out */
};

/* NULL for a run that passed, or whose output names no test. */
struct test_failure *test_failure_find(const struct run_result *result);
void test_failure_free(struct test_failure *failure);
typedef struct test_failure test_failure_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(test_failure_t, test_failure_free)

/* One line on a failed check, for the caller to g_free. */
char *test_failure_summary(const struct test_failure *failure);

#endif
