/* When two failures are the same failure. Sweeps group by this, and shrinking keeps it. */
#ifndef A5DES_CAUSE_H
#define A5DES_CAUSE_H

#include "engine/result.h"

/* A hash of the verdict, the places in the guest's code and the message without its numbers. It
 * is cheap, and the same for every thread, process and parameter value. Never 0. */
uint64_t cause_key(const struct run_result *failure);

#endif
