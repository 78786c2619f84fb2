/* A strategy that makes every run of a litmus test, one after another: every order of its
 * operations, and every answer to the memory model's choices. It reduces nothing. */
#ifndef A5DES_TESTS_ENGINE_LITMUS_EVERY_RUN_H
#define A5DES_TESTS_ENGINE_LITMUS_EVERY_RUN_H

#include "engine/strategy.h"

enum { DECISIONS_MAX = 128 };

struct every_run {
    uint32_t threads, spawned;
    uint32_t depth, length;
    struct decision {
        uint32_t answer, bound;
    } decisions[DECISIONS_MAX];
};

struct strategy every_run_begin(struct every_run *runs, uint32_t threads);
/* After a run. False if that was the last. */
bool every_run_advance(struct every_run *runs);

#endif
