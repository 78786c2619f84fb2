/* Who waits for whom when a run ends. This part of an explanation needs only the run's result. */
#ifndef A5DES_EXPLAIN_WAITS_H
#define A5DES_EXPLAIN_WAITS_H

#include "explain/facts.h"

/* These give a thread, or NO_THREAD. */
uint32_t waits_for(const struct run_result *run, uint32_t thread);
uint32_t waits_certainly_for(const struct run_result *run, uint32_t thread);
/* The one that failed or raised the error; where none did, the one that most others wait for. */
uint32_t waits_culprit(const struct run_result *run);

/* The threads, as uint32_t, of which each certainly waits for the next and the last for the first.
 * It starts with the lowest, and is empty if there is no such cycle. */
GArray *waits_cycle(const struct run_result *run);

/* The threads, as uint32_t, that the account of a hang begins with: the main thread of the
 * culprit's process, those that it is joining, and the culprit or the first of the cycle. */
GArray *waits_leading_threads(const struct run_result *run);

/* Threads of one kind that wait in one way at one source line. */
struct wait_group {
    uint32_t first, count;
    uint32_t example;                /* one whose wait says the most */
    uint32_t delays[DELAY_SLOW + 1]; /* how the threads that they await are delayed */
    uint32_t waiters;                /* threads of other groups that await one of this */
    int64_t starved_us, lived_us;    /* sums, which nanoseconds could overflow */
};

struct wait_groups {
    GPtrArray *list;               /* the most awaited first */
    struct wait_group **of_thread; /* NULL for a thread that has ended */
};

/* Each of the threads in `apart`, as uint32_t, gets a group to itself even if it has ended. */
struct wait_groups wait_groups_new(const struct run_result *run, const GArray *apart);
void wait_groups_free(struct wait_groups *groups);

/* For such lists of threads. */
bool threads_include(const GArray *threads, uint32_t thread);

#endif
