/* All that decides a run, apart from its choices. */
#ifndef A5DES_SESSION_RECIPE_H
#define A5DES_SESSION_RECIPE_H

#include "input/scenario/scenario.h"

#include <glib.h>
#include <jansson.h>

/* It owns its texts, except those of `run`, which are interned. Lists end with NULL. */
struct recipe {
    char *target; /* a scenario, or a program with `guest_arguments` */
    char **guest_arguments;
    char **settings; /* "NAME=VALUE"; each name once */
    char *platform;  /* or NULL for the scenario's */
    struct run_settings run;
    char **environment; /* "NAME=VALUE" for all programs, over the scenario's; each name once */
    char *input_path;   /* the standard input of programs that name none; or NULL */
    /* From a replay file: these stand in for the files' present contents. */
    char *scenario_text, *platform_text;
    json_t *patches; /* the text of each fault that is a file, by its name as written; or NULL */
    char *
        program_name; /* the argv[0] that a program had, whatever its file is called now; or NULL */
    json_t *kept;     /* copies that stand in for the guests and the host (kept.h); or NULL */
};

struct recipe *recipe_new(const char *target);
struct recipe *recipe_copy(const struct recipe *recipe);
void recipe_free(struct recipe *recipe);

/* Drops `platform_text` too, since a parameter may change the platform. */
void recipe_set(struct recipe *recipe, const char *name, const char *value);
/* The same from "NAME=VALUE". */
bool recipe_assign(struct recipe *recipe, const char *setting, struct problem *problem);

/* Adds "NAME=VALUE" to the environment. */
bool recipe_export(struct recipe *recipe, const char *variable, struct problem *problem);

/* Each field that `settings` leaves open is taken from `fallback`. */
struct run_settings run_settings_merge(struct run_settings settings, struct run_settings fallback);

/* The settings, the platform's name and the options. */
json_t *recipe_options_to_json(const struct recipe *recipe);
bool recipe_options_from_json(struct recipe *recipe, json_t *options, struct problem *problem);

/* The command that runs this seed, quoted for a shell, for the caller to g_free. */
char *recipe_command(const struct recipe *recipe, uint64_t seed);
char *recipe_sweep_command(const struct recipe *recipe, uint64_t first, uint64_t last);
/* A new command line that starts with this program, as it was called, and `verb`. */
GString *command_line_new(const char *verb);
/* Adds a path so that it cannot be taken for an option. */
void command_line_add_path(GString *command, const char *path);

#endif
