/* A worker runs many seeds in one process, so a failure is believed only once it has repeated in a
 * process that has run nothing else. */
#ifndef A5DES_SWEEP_CONFIRM_H
#define A5DES_SWEEP_CONFIRM_H

#include "sweep/tally/tally.h"

/* Runs the seed of each group of failures again, and adds "repeats" to its description. Where the
 * run's "digest" is another, "alone" gets the verdict that it had instead. The caller's process
 * must not have opened the engine. */
void confirm_failures(struct simulation *simulation, struct tally *tally);

static inline bool is_unrepeated(const json_t *description)
{
    return json_is_false(json_object_get(description, "repeats"));
}

#endif
