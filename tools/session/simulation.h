/* From a target and options to runs. Every command that runs a guest does so through here. */
#ifndef A5DES_SESSION_SIMULATION_H
#define A5DES_SESSION_SIMULATION_H

#include "engine/engine.h"
#include "host/records.h"
#include "session/recipe.h"

struct simulation;

/* Reads the scenario and the platform, builds and loads the guests and resolves the pauses.
 * It leaves the engine alone, so any number may be prepared. Gives NULL and fills `problem`. */
struct simulation *simulation_prepare(const struct recipe *recipe, struct problem *problem);
void simulation_free(struct simulation *simulation);

/* The first step of that alone. */
struct scenario *simulation_read_scenario(const struct recipe *recipe, struct problem *problem);
/* Whether a target names a guest or its source, and not a scenario. */
bool target_is_program(const char *target);

const struct recipe *simulation_recipe(const struct simulation *simulation);
/* For a program, the scenario that stands for it. */
const struct scenario *simulation_scenario(const struct simulation *simulation);
const struct platform_file *simulation_platform(const struct simulation *simulation);
const char *simulation_strategy(const struct simulation *simulation);
/* The recipe's, over the scenario's. */
const struct run_settings *simulation_settings(const struct simulation *simulation);
enum memory_model simulation_memory(const struct simulation *simulation); /* once it is open */
bool simulation_explores(const struct simulation *simulation);
/* As of this process's latest run of a seed; NULL unless it explores. */
const struct exploration *simulation_exploration(const struct simulation *simulation);
/* For each of the scenario's guests, its "name" and the "sha256" of its file. A new array. */
json_t *simulation_guests(const struct simulation *simulation);
const char *simulation_guest_path(const struct simulation *simulation, uint32_t index);
/* The scenario's case of which the run's case is a copy. */
const struct scenario_case *simulation_case(const struct simulation *simulation, uint32_t index);

/* Neither of these changes a digest. The first makes the runtime hand back its task records. */
void simulation_keep_records(struct simulation *simulation, enum records_wanted wanted);
void simulation_break_at(struct simulation *simulation, uint64_t step);
/* A test framework goes on after a failed check. If `result` has one, that run will from now on end
 * there, for a picture or a debugger to show. NULL undoes this. */
void simulation_end_at_failed_check(struct simulation *simulation, const struct run_result *result);
/* Copies all that runs have used so far into the folder, and names the copies in the recipe. */
bool simulation_keep_files(struct simulation *simulation, const char *folder,
                           struct problem *problem);
/* As --max-steps, so that a run which a time budget cut off can be made again. */
void simulation_limit_steps(struct simulation *simulation, uint64_t steps);

/* The first simulation to be opened settles a process's platform for good. One that does not fit
 * has to run in a child that was forked before then: see isolate.h. */
bool simulation_fits_process(const struct simulation *simulation);
/* Needed before any run. */
bool simulation_open(const struct simulation *simulation, struct problem *problem);

struct record;

/* Runs a seed under the recipe's strategy, with what its block had learnt before it, and keeps its
 * choices in `record` unless that is NULL. Results last until the next run. */
const struct run_result *simulation_run_seed(struct simulation *simulation, uint64_t seed,
                                             struct record *record);
/* For repeating a seed's run under an observer, with no choices kept. */
const struct run_result *simulation_observe_seed(struct simulation *simulation, uint64_t seed,
                                                 const struct observer *observer);
/* Runs under any strategy, such as one that plays choices back. `observer` may be NULL. */
const struct run_result *simulation_run_strategy(struct simulation *simulation, uint64_t seed,
                                                 const struct strategy *strategy,
                                                 const struct observer *observer);

/* From now on, runs take the engine's short cuts. One without an observer may then leave no guest
 * memory to look at, and its result says so. */
void simulation_expect_many_runs(struct simulation *simulation);
void simulation_end_many_runs(struct simulation *simulation); /* ends the processes for those */
/* For the latest result: itself, or the same with the guests' memory. */
const struct run_result *simulation_with_memory(struct simulation *simulation,
                                                const struct run_result *result);
/* Gives false if the run has found the platform at fault. */
bool simulation_check_platform(const struct simulation *simulation, const struct run_result *result,
                               struct problem *problem);

#endif
