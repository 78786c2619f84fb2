/* The usual way to group runs: each cause of failure is a group, and passes are in none. */
#ifndef A5DES_SWEEP_BY_CAUSE_H
#define A5DES_SWEEP_BY_CAUSE_H

#include "sweep/sweep.h"

struct judge judge_by_cause(void);

#endif
