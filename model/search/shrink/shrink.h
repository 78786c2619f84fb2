/* The simplest run that fails in the same way, and why it does. */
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

/* --- The cause (explain.c) --- */

struct told_step {
    struct step step; /* the thread is NO_THREAD for none */
    bool taken;       /* whether the failing run took it; if not, there is no more to tell */
    uint64_t index;
    uint64_t value;
    struct backtrace stack; /* where it is known */
};

struct told_departure {
    unsigned kind;           /* as in struct answer */
    struct told_step step;   /* that was put off, or that read or evicted */
    struct told_step before; /* the last shared step before one that was put off */
    uint32_t next_thread;    /* of a forced switch */
    int64_t duration_ns;     /* of a hold */
};

enum cause_kind {
    CAUSE_NONE,       /* no pair was found: the verdict does not seem to depend on an order */
    CAUSE_ORDER,      /* with `second` before `first`, the verdict is `otherwise` */
    CAUSE_STALE_READ, /* `second` misses the write `first`; if it does not, `otherwise` */
    CAUSE_OLD_CACHE,  /* `second` misses the write `first`, though no choice made it */
    CAUSE_RACE,       /* nothing orders the two */
    CAUSE_FREED,      /* `second` uses what `first` has freed */
    CAUSE_HOLD,       /* one thread loses its CPU between the two */
    CAUSE_DELAY,      /* `first` gives up waiting before `second`'s thread has come to it */
};

/* One thread sees what another did. */
struct hand_off {
    struct told_step sent, received;
};

/* A value that the failing or waiting thread read. */
struct origin {
    struct hand_off value;
    bool polled;
    bool has_basis;
    struct hand_off basis; /* what another thread had last read when it wrote the value */
};

/* No barrier of this order lies between two steps of one thread. */
struct missing_barrier {
    enum step_order order;
    struct told_step after, before;
};

enum { TOLD_DEPARTURES_MAX = 8, HAND_OFFS_MAX = 4, ORIGINS_MAX = 4 };

struct cause {
    enum cause_kind kind;
    struct told_step first, second;
    enum verdict otherwise;
    enum delay_cause delay;
    struct told_departure departures[TOLD_DEPARTURES_MAX]; /* the latest, in order */
    uint32_t departure_count;
    /* For a read that misses a write, or a race: those that lie between the two, of which one
     * should have ordered them. For no cause or a delay, if there are no origins: the last before
     * the failure. */
    struct hand_off hand_offs[HAND_OFFS_MAX];
    uint32_t hand_off_count;
    struct origin origins[ORIGINS_MAX]; /* for an order, a delay or no cause */
    uint32_t origin_count;
    /* Where there are no origins, the failing thread may only pass on what another found: this is
     * the last step after which another wrote to standard error. */
    struct told_step complaint;
    struct missing_barrier barriers[2]; /* for a stale read: the sender's, the receiver's or both */
    uint32_t barrier_count;
};

/* Its last run is the plan's, whose result it gives. */
const struct run_result *shrink_explain(const struct subject *subject, const struct plan *plan,
                                        struct cause *cause);

#endif
