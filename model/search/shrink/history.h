/* The steps of a run, and what can be read from them without another experiment. */
#ifndef A5DES_SEARCH_SHRINK_HISTORY_H
#define A5DES_SEARCH_SHRINK_HISTORY_H

#include "search/shrink/shrink.h"

/* Keeps the last million steps or more of the run that it observes. */
struct history *history_new(void);
void history_free(struct history *history);
struct observer history_observer(struct history *history);

/* Steps are named by thread and ordinal. These give a thread of NO_THREAD for none. */
struct step history_step(const struct history *history, uint64_t index);
struct step history_write_before(const struct history *history, const struct step *read);
/* The last step after which its thread wrote to standard error. */
struct step history_last_complaint(const struct history *history, uint32_t ignored_thread);
/* The thread's last step before this one that could concern another thread. */
struct step history_shared_before(const struct history *history, const struct plan *plan,
                                  const struct step *step, bool counts_clock);
/* The last read that missed another thread's write and was not just a poll that came too early.
 * One by `thread` is preferred. */
struct step history_missed_read(const struct history *history, uint32_t thread);

/* Whether the thread went on to read the same again. */
bool history_is_poll(const struct history *history, const struct step *read);

/* The hand-offs by which news of `first` reached the thread of `second` before that step. */
void history_link(const struct history *history, const struct step *first,
                  const struct step *second, struct cause *cause);
/* The last hand-off to this thread, the last before that to its sender, and so on. */
void history_trail(const struct history *history, uint32_t thread, struct cause *cause);

/* For a stale read: the barriers that the last hand-off between its two steps lacks, or else the
 * one before that, and so on (barriers.c). */
void history_missing_barriers(const struct history *history, struct cause *cause);

struct moment_of_thread {
    uint32_t thread;
    uint64_t index;   /* of a step of the run */
    uint32_t awaited; /* or NO_THREAD */
    bool waits;       /* in a polling loop */
};

/* Where the values came from that the thread had last read (origins.c). */
void history_origins(const struct history *history, const struct run_result *result,
                     const struct moment_of_thread *moment, struct cause *cause);

#endif
