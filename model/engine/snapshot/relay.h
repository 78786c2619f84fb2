/* Stands between the engine and a strategy, so that the strategy can be told of a run, or a part of
 * one, that is made at another time or in another process. It then learns and answers exactly as if
 * it had been called by the engine. */
#ifndef A5DES_ENGINE_SNAPSHOT_RELAY_H
#define A5DES_ENGINE_SNAPSHOT_RELAY_H

#include "engine/strategy.h"

#include <stdio.h>

/* A bit for each of the optional functions that the strategy has. */
unsigned relay_functions(const struct strategy *strategy);

/* Starts on a run, for a strategy that has begun. Gives what the engine is to call in its place.
 * That has these `functions`. Those that the strategy lacks do nothing, so one set-up can serve
 * several strategies. */
const struct strategy *relay_begin(const struct strategy *strategy, unsigned functions);

/* Keeps the calls from now on as the set-up. `at_end` is called from within the run, before the
 * first question that seeds answer differently; or with false, if that has just been answered. */
void relay_keep_set_up(void (*at_end)(bool in_time));
/* Makes those calls again. Gives whether the strategy gives the same answers. */
bool relay_repeat_set_up(void);

/* For a run from the start: the calls that the strategy has had are answered from memory. */
void relay_catch_up(void);

/* In the process that runs: copies all further calls to the stream. */
void relay_send_to(FILE *stream);
void relay_end_sending(void);
/* In the other: makes those calls. Gives false if they stop short, or are too many. */
bool relay_receive(FILE *stream);

#endif
