/* Finds a thread that polls by writing while another is held. It cannot be parked, so the hold
 * costs as many steps as fit into it. It looks just like a thread that wraps a counter round, so
 * half of the runs are twice as patient, half of those twice again, and so on. */
#ifndef A5DES_SEARCH_STRATEGIES_POLLERS_H
#define A5DES_SEARCH_STRATEGIES_POLLERS_H

#include "engine/step.h"
#include "search/rng.h"

enum { POLLS_MIN = 32, POLL_DOUBLINGS = 8, POLL_PLACES = 16, WRITES_IN_A_TURN_MAX = 256 };

/* One thread's write to one address from one place in the code, during one hold. */
struct poll {
    uint64_t key, hold;
    int64_t count, seen_at;
    int64_t first_ns; /* for the caller */
};

struct pollers {
    int64_t writes;
    struct poll polls[POLL_PLACES];
};

/* How many turns a run allows, given a random number. */
static inline int64_t polls_allowed(uint64_t salt)
{
    return POLLS_MIN << __builtin_ctzll(salt | 1U << POLL_DOUBLINGS);
}

/* Counts a write. Gives NULL if its place is taken by one that may still repeat. */
static inline struct poll *pollers_count(struct pollers *pollers, const struct step *step,
                                         uint64_t hold)
{
    uint64_t key = rng_combine(step->pc, step->address + ((uint64_t)step->thread << 48));
    struct poll *poll = &pollers->polls[key % POLL_PLACES];
    pollers->writes++;
    if (poll->count == 0 || poll->hold != hold ||
        (poll->key != key && pollers->writes - poll->seen_at > WRITES_IN_A_TURN_MAX))
        *poll = (struct poll){.key = key, .hold = hold};
    if (poll->key != key)
        return NULL;
    poll->seen_at = pollers->writes;
    poll->count++;
    return poll;
}

#endif
