/* A run's choices: recording them, playing them back, and their form in a replay file. */
#ifndef A5DES_SEARCH_REPLAY_RECORD_H
#define A5DES_SEARCH_REPLAY_RECORD_H

#include "engine/strategy.h"

#include <glib.h>

struct record *record_new(void);
void record_free(struct record *record);

/* A strategy that answers as `source` does and keeps the answers of its latest run in `record`.
 * It lasts until the next record_from or record_play on this record. */
const struct strategy *record_from(struct record *record, const struct strategy *source);

/* A strategy that gives the recorded answers, as often as it is run. From the first question that
 * does not fit it gives the plainest answers, so the run still ends. */
const struct strategy *record_play(struct record *record);

struct misfit {
    uint64_t choice;    /* counting from 1 */
    uint64_t choices;   /* how many were recorded */
    struct step step;   /* at which it was asked; the thread is NO_THREAD if unknown */
    const char *reason; /* a clause, such as "the run ended with choices left over" */
};

/* After a played run: where it first left the record, or NULL if it used all of it exactly. A run
 * can differ between two choices and still fit, so compare digests too. */
const struct misfit *record_misfit(struct record *record);

/* Of the latest run that was recorded or played. */
struct record_counts {
    uint64_t choices;
    uint64_t forced_switches; /* away from a thread that could have gone on and did not yield */
    uint64_t holds;
    uint64_t stale_reads;
    uint64_t evictions;
    uint64_t reordered_stores, spurious_events, early_timers;
};
struct record_counts record_counts(const struct record *record);

/* Compressed, with a version and a checksum. */
GBytes *record_encode(const struct record *record);
/* NULL, with a clause in `problem`, for bytes that record_encode did not write. */
struct record *record_decode(const void *bytes, size_t size, const char **problem);

#endif
