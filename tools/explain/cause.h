/* When two failures are the same failure. Sweeps group by this, and shrinking keeps it. */
#ifndef A5DES_EXPLAIN_CAUSE_H
#define A5DES_EXPLAIN_CAUSE_H

#include "engine/result.h"

#include <glib.h>

/* A hash of the verdict, the source lines concerned and the message without its numbers. It is
 * cheap, and the same for every thread, process and parameter value. Never 0. */
uint64_t cause_key(const struct run_result *failure);

/* A stack and the thread whose it is. */
struct site {
    uint32_t thread;
    const struct backtrace *stack;
};

/* The places that a failure is about, as an array of struct site. */
GArray *cause_sites(const struct run_result *failure);

/* A test that only exits with a status has mostly just said why: the output from its last line
 * that is not blank. "" for any other verdict. */
const char *cause_last_words(const struct run_result *failure);

#endif
