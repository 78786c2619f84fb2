/* A bound on the real time that this process's runs take. */
#ifndef A5DES_SESSION_BUDGET_H
#define A5DES_SESSION_BUDGET_H

#include "engine/engine.h"

/* A run that is cut off counts as hung if it is this many times as long as any that finished. */
enum { OVERDUE_FACTOR = 10 };

/* Runs are cut off once so much time has passed from now. 0 lifts the bound. */
void budget_start(int64_t budget_ns);

static inline bool budget_cut_off(const struct run_result *result)
{
    return result->verdict == VERDICT_LIMIT && result->limit == LIMIT_TIME_BUDGET;
}

#endif
