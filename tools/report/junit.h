/* A JUnit XML report. */
#ifndef A5DES_REPORT_JUNIT_H
#define A5DES_REPORT_JUNIT_H

#include "support/problem.h"

struct junit;

enum junit_outcome { JUNIT_PASSED, JUNIT_FAILURE, JUNIT_ERROR, JUNIT_SKIPPED };

struct junit_case {
    const char *name;
    enum junit_outcome outcome;
    const char *type, *message; /* for a case that did not pass; each may be NULL */
    const char *details;        /* or NULL */
};

struct junit *junit_new(void);
/* Cases go into the latest suite. */
void junit_add_suite(struct junit *junit, const char *name);
void junit_add_case(struct junit *junit, struct junit_case test);
/* Frees the report, too. */
bool junit_write(struct junit *junit, const char *path, struct problem *problem);

#endif
