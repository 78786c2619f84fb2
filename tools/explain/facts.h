/* A run's result, kept while the run is repeated, and the words for what is in it. */
#ifndef A5DES_EXPLAIN_FACTS_H
#define A5DES_EXPLAIN_FACTS_H

#include "explain/view.h"

#include <glib.h>

/* Repeats the run and copies its result, without output and artifacts, for facts_free. Symbols
 * are loaded, so that later observers can use them. `observer` may be NULL. */
struct run_result *facts_gather(const struct view_run *run, const struct observer *observer);
void facts_free(struct run_result *facts);
typedef struct run_result facts_copy;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(facts_copy, facts_free)

/* A copy whose threads' backtraces keep up with a run, so that locals have the names of the time.
 */
struct run_result *facts_for_following(const struct run_result *facts);
void facts_follow(struct run_result *facts, const struct trace_event *event);

/* An observer that ignores everything, for the lists that only an observed run has. */
extern const struct observer facts_idle_observer;

bool facts_is_hang(const struct run_result *run);
/* Whether the thread is one of those that the failure is about: of the same case. */
bool facts_same_case(const struct run_result *run, uint32_t thread, uint32_t other);
/* The thread to begin an explanation with; NO_THREAD for a pass. */
uint32_t facts_culprit(const struct run_result *run);
/* The CPUs that threads have to share, or as many as their quota is worth. */
uint32_t facts_shared_cpus(const struct run_result *run);

/* These texts last for good. */
/* "4 CPUs", or "a quota of 2 CPUs". */
const char *facts_cpus(const struct run_result *run);

/* The thread's name, after that of its process where other threads have the same name; the
 * process's alone where it has no other thread. */
const char *facts_thread_name(const struct run_result *run, uint32_t thread);
/* What like threads share: their group, or else the function that they started in. */
const char *facts_group(const struct run_result *run, uint32_t thread);

#endif
