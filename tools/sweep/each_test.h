/* The tests of a GoogleTest, Catch2 or doctest program, and how to run one alone. */
#ifndef A5DES_SWEEP_EACH_TEST_H
#define A5DES_SWEEP_EACH_TEST_H

#include "session/simulation.h"

/* Asks the program, under simulation, for the tests that its arguments select. Appends their names
 * to `names`, and a recipe that runs each alone to `recipes`. */
bool each_test_list(const struct recipe *recipe, GPtrArray *names, GPtrArray *recipes,
                    struct problem *problem);

#endif
