/* Reading a compiler's command line. Lists of words end with NULL. */
#ifndef A5DES_CC_ARGUMENTS_H
#define A5DES_CC_ARGUMENTS_H

#include <stdbool.h>

/* What the user's command is for. */
struct request {
    bool has_input;
    bool links;
    bool library;
    bool unobserved;
    const char *output; /* or NULL */
};

struct request arguments_classify(const char *const *arguments);
/* 2 for a flag whose value is the next word, or else 1. */
int arguments_width(const char *const *word);

#endif
