/* The values that a threshold is looked for among. Each has a position, and those are in order. */
#ifndef A5DES_THRESHOLD_AXIS_H
#define A5DES_THRESHOLD_AXIS_H

#include "support/values.h"

struct axis {
    char *name;
    struct range positions;
    enum value_type type;
    struct range values;
    int64_t step; /* from one position to the next; 0 if a position is its value */
    char **list;  /* the values, if they were listed; or NULL */
};

/* Reads NAME=LOW..HIGH or NAME=A,B,C. `step` may be NULL. Clear the axis whatever the outcome. */
bool axis_read(struct axis *axis, const char *text, const char *step, struct problem *problem);
void axis_clear(struct axis *axis);

/* The value as one would write it, for g_free. */
char *axis_text(const struct axis *axis, int64_t position);
/* A round position near the middle of the two; false if they are as close as is worth it. */
bool axis_between(const struct axis *axis, int64_t low, int64_t high, int64_t *middle);

#endif
