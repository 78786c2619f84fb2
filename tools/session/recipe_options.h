/* The options that make a recipe, and others that several commands share. */
#ifndef A5DES_SESSION_RECIPE_OPTIONS_H
#define A5DES_SESSION_RECIPE_OPTIONS_H

#include "session/recipe.h"
#include "support/options/command.h"

extern const struct option_info recipe_options[], json_options[], jobs_options[];

/* The target is the first operand. NULL for a problem. */
struct recipe *recipe_from_arguments(const struct arguments *arguments, struct problem *problem);

/* Sets the one of recipe_options that has this name. */
bool recipe_set_option(struct recipe *recipe, const char *name, const char *value,
                       struct problem *problem);

/* -j, by default 1. */
bool jobs_from_arguments(const struct arguments *arguments, uint32_t *jobs,
                         struct problem *problem);

#endif
