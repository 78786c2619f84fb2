/* What is wrong with a user's input: where, why, and what to do about it.
 * Functions that take a `struct problem *` fill it only when they fail. */
#ifndef A5DES_SUPPORT_PROBLEM_H
#define A5DES_SUPPORT_PROBLEM_H

#include <stdbool.h>
#include <stdint.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, format_index + 1)))

enum { EXIT_BAD_INPUT = 2, PROBLEM_TEXT_MAX = 1024 };

struct place {
    const char *file; /* or NULL */
    uint32_t line;    /* from 1; 0 for the file as a whole */
};
#define NOWHERE ((struct place){0})
#define IN_FILE(path) ((struct place){(path), 0})

/* Plain data, so it needs no freeing and can cross a pipe. Empty strings mean "none". */
struct problem {
    char file[PROBLEM_TEXT_MAX];
    uint32_t line;
    char cause[PROBLEM_TEXT_MAX];
    char remedy[PROBLEM_TEXT_MAX];
};

/* These all return false, so that a reader can end with `return problem_set(...)`. */

/* Starts a problem afresh, with no remedy. */
bool problem_set(struct problem *problem, struct place place, const char *cause, ...)
    PRINTF_LIKE(3);
bool problem_remedy(struct problem *problem, const char *remedy, ...) PRINTF_LIKE(2);
/* The remedy becomes "did you mean ...?", or else a list of the names, which end with NULL. */
bool problem_suggest(struct problem *problem, const char *word, const char *const *names);
/* `unknown KIND "WORD"`, with such a remedy. */
bool problem_unknown(struct problem *problem, struct place place, const char *kind,
                     const char *word, const char *const *names);
/* Puts "CONTEXT: " before the cause, and gives the problem this place if it has none. */
bool problem_within(struct problem *problem, struct place place, const char *context, ...)
    PRINTF_LIKE(3);

/* Prints "FILE:LINE: error: CAUSE" and the remedy on standard error. Returns EXIT_BAD_INPUT. */
int problem_report(const struct problem *problem);
/* Prints "FILE:LINE: note: TEXT" on standard error. */
void note_report(struct place place, const char *text, ...) PRINTF_LIKE(2);

/* The name that `word` is probably a misspelling of, or NULL. */
const char *nearest_name(const char *word, const char *const *names);
/* Stricter: whether `word` can hardly be anything but a slip for `name`. */
bool is_misspelling(const char *word, const char *name);

#endif
