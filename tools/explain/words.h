/* Steps and waits in a few words. The texts are the caller's to g_free. */
#ifndef A5DES_EXPLAIN_WORDS_H
#define A5DES_EXPLAIN_WORDS_H

#include "engine/result.h"

/* "writes workers[3].step = 2", "locks queue.lock", "starts relay". `value` and `other` are as in
 * struct trace_event. */
char *words_for_step(const struct run_result *run, const struct step *step, uint64_t value,
                     uint32_t other);
/* "spins on workers[3].step", "waits for queue.lock (mutex)". */
char *words_for_wait(const struct run_result *run, const struct wait_info *wait);
/* "is ready but has no CPU", to follow the awaited thread's name; "" when unknown. */
const char *words_for_delay(enum delay_cause cause);
/* "104 AICores", "104 more threads in work", "3 threads", after one of those threads. */
char *words_for_threads(const struct run_result *run, uint32_t thread, uint32_t count, bool more);

#endif
