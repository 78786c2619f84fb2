/* From a target and options to runs. Every command that runs a guest does so through here. */
#ifndef A5DES_SIMULATION_H
#define A5DES_SIMULATION_H

#include "engine/engine.h"

#include <glib.h>

struct problem;

/* All that decides a run, apart from its choices. It owns its texts. Zero means "as the scenario
 * or the platform says". */
struct recipe {
    char *target;           /* a scenario, or a guest with `guest_arguments` */
    char **guest_arguments; /* ends with NULL */
    char **settings;        /* "NAME=VALUE", ending with NULL; each name once */
    char *platform;
    char *strategy;
    uint32_t cpus, copies;
    int64_t timeout_ns;
    uint64_t steps_max;
    enum memory_model memory;
    enum { RACES_DEFAULT, RACES_ON, RACES_OFF } races;
    /* From a replay file: these stand in for the files' present contents. */
    char *scenario_text, *platform_text;
};

struct recipe *recipe_copy(const struct recipe *recipe);
void recipe_set(struct recipe *recipe, const char *name, const char *value);
void recipe_free(struct recipe *recipe);

struct simulation;

/* Reads the scenario and the platform, builds and loads the guests and resolves the pauses.
 * It leaves the engine alone, so any number may be prepared. Gives NULL and fills `problem`. */
struct simulation *simulation_prepare(const struct recipe *recipe, struct problem *problem);
void simulation_free(struct simulation *simulation);

const struct recipe *simulation_recipe(const struct simulation *simulation);
/* The scenario as it was read, with its parameters; NULL for a bare guest. */
const struct scenario *simulation_scenario(const struct simulation *simulation);

/* A process's first run settles its platform for good. A simulation that does not fit this process
 * has to run in a child, forked before any run: see isolate.h. */
bool simulation_fits_process(const struct simulation *simulation);

/* Runs a seed under the recipe's strategy, with what its block had learnt before it. Results last
 * until the next run. `observer` may be NULL. */
const struct run_result *simulation_run_seed(struct simulation *simulation, uint64_t seed,
                                             const struct observer *observer);
/* Runs under any strategy, such as one that plays choices back. */
const struct run_result *simulation_run_strategy(struct simulation *simulation, uint64_t seed,
                                                 const struct strategy *strategy,
                                                 const struct observer *observer);

#endif
