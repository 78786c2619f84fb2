/* The one wording of steps, values, waits and threads. A `char *` is the caller's to g_free, and a
 * `const char *` lasts for good. */
#ifndef A5DES_EXPLAIN_WORDS_H
#define A5DES_EXPLAIN_WORDS_H

#include "explain/playback.h"

extern const char *const words_for_state[THREAD_STATE_COUNT];
/* "starved of CPU": what an awaited thread is. */
extern const char *const words_for_delay[DELAY_SLOW + 1];

/* "writes workers[3].step = 2", "locks queue.lock", "starts relay". */
char *words_for_step(const struct run_result *run, const struct step_record *record);
/* Its two parts: "writes workers[3].step", and "2" or NULL. */
char *words_for_action(const struct run_result *run, const struct step_record *record);
char *words_for_value(const struct run_result *run, const struct step_record *record);

/* "spins on workers[3].step", "waits for mutex queue.lock". */
const char *words_for_wait(const struct run_result *run, const struct wait_info *wait);
/* That, or else how the thread stood when the run ended. */
const char *words_for_standing(const struct run_result *run, uint32_t thread);
/* "earlier write of counter". `variable` may be NULL. */
const char *words_for_evidence(const char *role, const char *variable);
/* "relay (driver.c:41)"; NULL without a stack. */
const char *words_for_place(const struct run_result *run, uint32_t thread,
                            const struct backtrace *stack);
/* "4 CPUs", or "a quota of 2 CPUs". */
const char *words_for_cpus(const struct run_result *run);

/* Its name, after those of its case and process where a run has several; NULL for NO_THREAD. */
const char *words_for_thread(const struct run_result *run, uint32_t thread);
/* That without the case. A process with one thread stands for it. */
const char *words_for_thread_in_case(const struct run_result *run, uint32_t thread);
/* What like threads share: their group, or else the function that they started in. Equal kinds are
 * equal pointers. */
const char *words_for_kind(const struct run_result *run, uint32_t thread);
/* "104 AICores", "104 more work threads", "3 threads", after one of those threads. */
char *words_for_threads(const struct run_result *run, uint32_t thread, uint32_t count, bool more);

#endif
