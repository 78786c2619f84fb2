/* The simplest run that fails in the same way, and the experiments that show why it does. */
#ifndef A5DES_SEARCH_SHRINK_SHRINK_H
#define A5DES_SEARCH_SHRINK_SHRINK_H

#include "engine/result.h"
#include "search/replay/plan.h"

/* The failing program. Its runs should have a limit on steps, as an edited plan may not end. */
struct subject {
    void *self;
    const struct run_result *(*run)(void *self, const struct strategy *strategy,
                                    const struct observer *observer);
    bool (*same_failure)(void *self, const struct run_result *result);
    /* Scales how many runs each call below may make. Results depend on this alone... */
    uint32_t effort;
    /* ...unless g_get_monotonic_time reaches this first. */
    int64_t deadline_us;
};

/* The plan of the run that `strategy` gives, or NULL if that is not the failure. */
struct plan *shrink_capture(const struct subject *subject, const struct strategy *strategy);

/* A plan for the same failure that costs no more. It is physical only if nothing else was found. */
struct plan *shrink_plan(const struct subject *subject, const struct plan *plan);

/* Looks for the failure in a subject that differs from the plan's own, as a smaller one does.
 * Gives a plan that costs no more, or NULL. */
struct plan *shrink_transfer(const struct subject *subject, const struct plan *plan);

/* --- Experiments (bisect.c) --- */

/* Two steps whose order decides the verdict: with `second` before `first`, it is `otherwise`. */
struct swap {
    struct step first, second;
    enum verdict otherwise;
    struct plan *plan; /* the caller's to free; with the detour, it makes the other run */
    struct detour detour;
};

bool shrink_find_swap(const struct subject *subject, const struct plan *plan, struct swap *swap);
void shrink_observe_swap(const struct subject *subject, const struct swap *swap,
                         const struct observer *observer);
/* Whether the failure goes when that one of plan.departures does, and what comes instead. */
bool shrink_needs_departure(const struct subject *subject, const struct plan *plan, guint departure,
                            enum verdict *otherwise);
/* Whether the failure stays when the plan's threads take their turns at random. */
bool shrink_fails_at_random(const struct subject *subject, const struct plan *plan, uint64_t seed);

#endif
