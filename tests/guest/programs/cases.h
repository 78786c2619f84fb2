/* A test program is a list of named cases. It runs the one that its argument names, or else all. */
#ifndef TESTS_GUEST_CASES_H
#define TESTS_GUEST_CASES_H

#include <assert.h>
#include <stdio.h>
#include <string.h>

struct test_case {
    const char *name;
    void (*run)(void);
};

#define CASE(function)                                                                             \
    {                                                                                              \
#function, function                                                                        \
    }

#define RUN_CASES(argc, argv, cases)                                                               \
    run_cases(argc, argv, cases, sizeof(cases) / sizeof((cases)[0]))

static inline int run_cases(int argc, char **argv, const struct test_case *cases, size_t count)
{
    int ran = 0;
    for (size_t i = 0; i < count; i++) {
        if (argc < 2 || strcmp(argv[1], cases[i].name) == 0) {
            cases[i].run();
            ran++;
        }
    }
    assert(ran > 0);
    return 0;
}

#endif
