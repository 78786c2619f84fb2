/* The locations that a thread has touched since it last saw a change, and its watch on them. */
#ifndef A5DES_ENGINE_WAIT_POLLED_H
#define A5DES_ENGINE_WAIT_POLLED_H

#include "engine/base/time_math.h"
#include "engine/wait/spin.h"

void polled_clear(struct spin *spin);
/* Whether reading them all again would give the same answers. */
bool polled_are_current(struct spin *spin);
/* Also sees a change that came after the thread woke and before it looked again. */
bool polled_changed_since_parking(const struct spin *spin);
/* Whether code without hooks has written any of them. Gives the address, or 0. */
uintptr_t polled_find_unseen_write(const struct spin *spin);
/* Suspends the running thread on them, as its manner asks. Gives whether any has changed. */
bool polled_park(struct thread *thread, int64_t work_ns, int64_t deadline_ns, bool repeats_forever);
/* Ends that, although nothing has changed. */
void polled_unpark(struct thread *thread);
uint64_t polled_hash_private_state(const struct spin *spin, uint64_t hash);

/* The first end of a sleep, from `time_ns` on, of a loop that went to sleep at `since_ns`. */
static inline int64_t spin_next_poll(int64_t since_ns, int64_t period_ns, int64_t time_ns)
{
    int64_t sleeps = time_max(0, time_ns - since_ns - 1) / period_ns + 1;
    return time_add(since_ns, time_multiply(sleeps, period_ns));
}

/* The time of a burst that ends without parking is simply added. */
static inline void spin_stop_running_ahead(struct spin *spin)
{
    machine.now += spin->debt_ns;
    spin->debt_ns = spin->skips_until_ns = 0;
    spin->running_ahead = spin->clock_frozen = false;
}

#endif
