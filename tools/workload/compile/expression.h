/* Integer expressions over a workload's loop indices. Problems come with no place. */
#ifndef A5DES_WORKLOAD_COMPILE_EXPRESSION_H
#define A5DES_WORKLOAD_COMPILE_EXPRESSION_H

#include "support/problem.h"

#include <glib.h>

struct variable {
    const char *name;
    int64_t value;
};

/* A position in a text that is being read. */
struct scanner {
    const char *next;
    const GArray *variables; /* of struct variable; a later one hides an earlier one */
    struct problem *problem;
    uint32_t depth;
    bool skipping; /* in an operand that `and` or `or` does not need */
};

/* Passes over `token` if it comes next. Spaces count nowhere. */
bool scan_accept(struct scanner *scanner, const char *token);
bool scan_peek(struct scanner *scanner, const char *token);
/* Fills the problem with `expected WHAT` and what stands there instead. Returns false. */
bool scan_expected(struct scanner *scanner, const char *what);
bool scan_end(struct scanner *scanner);
bool scan_expression(struct scanner *scanner, int64_t *value);
/* An expression within the bounds; `what` names it in a message. */
bool scan_bounded(struct scanner *scanner, const char *what, int64_t min, int64_t max,
                  int64_t *value);
/* Copies the text up to one of the `stops` or its end, with each {expression} replaced by its
 * value and without spaces at either end. */
bool scan_template(struct scanner *scanner, const char *stops, GString *out);

bool is_variable_name(const char *text);

#endif
