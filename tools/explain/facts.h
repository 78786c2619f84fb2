/* A run's result, kept while the run is repeated. */
#ifndef A5DES_EXPLAIN_FACTS_H
#define A5DES_EXPLAIN_FACTS_H

#include "explain/view.h"

#include <glib.h>

/* Repeats the run and copies its result, without output and artifacts, for facts_free. Symbols
 * are loaded, so that later observers can use them. `observer` may be NULL. */
struct run_result *facts_gather(const struct view_run *run, const struct observer *observer);
/* The copy alone, of a result that is at hand. */
struct run_result *facts_keep(const struct run_result *result);
void facts_free(struct run_result *facts);
typedef struct run_result facts_copy;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(facts_copy, facts_free)

/* An observer that ignores everything, for the lists that only an observed run has. */
extern const struct observer facts_idle_observer;

/* Which evidence to begin with: the failing step, or where the error that it reports was raised. */
static inline uint32_t facts_leading_evidence(const struct run_result *run)
{
    return run->verdict == VERDICT_RUNTIME_ERROR && run->evidence_count > 1;
}

bool facts_is_hang(const struct run_result *run);
/* Whether the thread is one of those that the failure is about: of the same case. */
bool facts_same_case(const struct run_result *run, uint32_t thread, uint32_t other);
/* The CPUs that threads have to share, or as many as their quota is worth. */
uint32_t facts_shared_cpus(const struct run_result *run);

/* Where a strategy picks the order, a step takes a nominal nanosecond, not worth showing. */
static inline bool facts_time_matters(bool physical, int64_t length_ns, uint64_t steps)
{
    return length_ns > (physical ? 0 : (int64_t)steps + 1);
}

#endif
