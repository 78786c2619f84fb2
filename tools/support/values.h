/* Values as people write them (docs/scenarios.md, "Values"), and as we print them.
 * A failed parse leaves the value alone and gives a problem with no place: see problem_within. */
#ifndef A5DES_SUPPORT_VALUES_H
#define A5DES_SUPPORT_VALUES_H

#include "support/problem.h"

enum value_type {
    VALUE_INTEGER,  /* 12, -1, 0x400, 1e6, 10_000 */
    VALUE_DURATION, /* 1s, 1 s, 1.5e-3s, 250µs; in nanoseconds */
    VALUE_SIZE,     /* 1024, 0x400, 64KiB; in bytes */
    VALUE_RATIO,    /* 0.25, 25%, 1.5x; in millionths */
    VALUE_SWITCH,   /* on, true, yes, 1 and their opposites; 0 or 1 */
};
enum { RATIO_ONE = 1000000 };

/* Both ends are included. */
struct range {
    int64_t min, max;
};
#define RANGE(min, max) ((struct range){(min), (max)})
#define NOT_NEGATIVE RANGE(0, INT64_MAX)
#define POSITIVE RANGE(1, INT64_MAX)

bool parse_value(const char *text, enum value_type type, struct range allowed, int64_t *value,
                 struct problem *problem);
/* "A..B", "A..", "..B" or "A". An open end is that of `allowed`. */
bool parse_range(const char *text, enum value_type type, struct range allowed, struct range *range,
                 struct problem *problem);
/* The index of `text`, in any letter case, among `keywords`, which end with NULL. */
bool parse_keyword(const char *text, const char *const *keywords, int64_t *index,
                   struct problem *problem);

/* Returned by value, for use in an argument list: printf("%s", format_duration(ns).text). */
struct value_text {
    char text[40];
};
/* Exact, and read back as the same value: "1500us", "64KiB", "0.25", "on". */
struct value_text format_value(enum value_type type, int64_t value);
/* Three significant digits, for reports: "1.50 ms", "120 s", "1.50 MiB". */
struct value_text format_duration(int64_t duration_ns);
struct value_text format_size(uint64_t bytes);
/* "2,664" */
struct value_text format_count(uint64_t count);

#endif
