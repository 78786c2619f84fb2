/* Loops with a count. Every turn must be run, so they run ahead in bursts during which nobody else
 * does, and then burn the time that the burst took. Past a budget the bursts stay short while the
 * times go on growing, which makes the loop slower than it would be. */
#ifndef A5DES_ENGINE_WAIT_BURST_H
#define A5DES_ENGINE_WAIT_BURST_H

#include "engine/wait/spin.h"

/* A wait is looked at again after this part of its length so far, so it ends 1.6 % late at worst.
 */
enum { INTERVAL_DIVISOR = 64 };
/* Until then, a loop that reads the clock may yet end by it. */
#define CLOCK_WAIT_MAX_NS (INT64_C(30) * 24 * 3600 * 1000000000)

enum spin_outcome { SPIN_GO_ON, SPIN_RAN_AHEAD, SPIN_WAS_PARKED };

void bursts_reset(void);
/* The thread is back at the anchor of a counted loop. */
enum spin_outcome burst_take_turn(struct thread *thread, bool may_skip);

bool burst_has_used_budget(const struct thread *thread);
/* Whether a parked loop was slowed down before it had used the budget that it is owed. */
bool burst_was_cut_short(const struct thread *thread);

#endif
