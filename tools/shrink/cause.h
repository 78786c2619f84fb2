/* Why a shrunk run fails: its explanation, with a cause that other runs have tested. */
#ifndef A5DES_SHRINK_CAUSE_H
#define A5DES_SHRINK_CAUSE_H

#include "explain/explanation.h"
#include "search/shrink/shrink.h"

enum { DEPARTURES_MAX = 8 };

/* A choice that is not the plainest. */
struct departure {
    unsigned kind;              /* as in struct answer */
    const struct event *at;     /* the step that was put off, or that read or evicted; or NULL */
    const struct event *before; /* the last shared step before one that was put off, or NULL */
    uint32_t next_thread;       /* of a forced switch */
    int64_t duration_ns;        /* of a hold */
};

struct shrunk_failure {
    struct explanation *explanation;
    struct departure departures[DEPARTURES_MAX]; /* the latest, in order */
    uint32_t departure_count;
    /* Random orders are tried for a failure that needs no departure. */
    uint32_t random_runs, random_failures;
};

/* `run` repeats the plan's run. The explanation is the caller's to free. */
struct shrunk_failure shrink_explain(const struct subject *subject, const struct plan *plan,
                                     const struct view_run *run);

#endif
