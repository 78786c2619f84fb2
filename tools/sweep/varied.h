/* What a command gives one value after another: a scenario's parameter, or an option of a run. */
#ifndef A5DES_SWEEP_VARIED_H
#define A5DES_SWEEP_VARIED_H

#include "session/recipe.h"
#include "support/options/command.h"

struct varied {
    char *name;
    char **values; /* if they are known beforehand */
    bool is_option;
};

/* Finds out what `varied->name` is, and refuses it if it is unknown or is also set. `option` is the
 * one that named it, such as "--vary". */
bool varied_find(struct varied *varied, const char *option, const struct arguments *arguments,
                 const struct recipe *recipe, struct problem *problem);
bool varied_set(const struct varied *varied, const char *value, struct recipe *recipe,
                struct problem *problem);

#endif
