/* Between a saved run and a simulation. */
#ifndef A5DES_SESSION_REPLAY_H
#define A5DES_SESSION_REPLAY_H

#include "session/replay_file.h"
#include "session/simulation.h"

/* Plays the choices once more on an open simulation, and gives that run as a replay with its own
 * copy of them. */
struct replay *replay_capture(struct simulation *simulation, uint64_t seed, struct record *choices);

/* A new object whose keys are the functions that a failure is about. */
json_t *replay_functions(const struct run_result *failure);

/* Finds the target's folder or file, and puts it into the replay's recipe. `target`, if not NULL,
 * is where the user says it now is. */
bool replay_locate(struct replay *replay, const char *target, struct problem *problem);

/* A new array of sentences: each guest that differs from the saved one, each input file of `run`
 * that does, and the machine model. */
json_t *replay_changes(const struct replay *replay, const struct simulation *simulation,
                       const struct run_result *run);

/* Plays the saved run. `*divergence` becomes a new object that says where the run departed from
 * it, or NULL if it did not. */
const struct run_result *replay_play(const struct replay *replay, struct simulation *simulation,
                                     json_t **divergence);

#endif
