/* Every seeded decision of the engine. */
#ifndef A5DES_ENGINE_SCHEDULE_CHOICE_H
#define A5DES_ENGINE_SCHEDULE_CHOICE_H

#include "engine/schedule/host.h"
#include "engine/strategy.h"

uint64_t choose(enum choice_kind kind, uint64_t bound);
uint64_t choose_for(const struct choice *choice);
int64_t choose_between(int64_t least_ns, int64_t most_ns);
int64_t choose_around(int64_t typical_ns, const struct host *host); /* by the host's jitter */
int64_t choose_exponential(int64_t mean_ns);

/* Nanosecond noise is needed at every change of thread. It all follows from one choice a run,
 * which keeps replay files small. That choice is made when it is first needed. */
void noise_reset(void);
int64_t noise_below(int64_t bound_ns);

#endif
