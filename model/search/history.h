/* The steps of a run, and what can be read from them without another experiment. */
#ifndef A5DES_SEARCH_HISTORY_H
#define A5DES_SEARCH_HISTORY_H

#include "search/shrink.h"

/* Keeps the last million steps or more of the run that it observes. */
struct history *history_new(void);
void history_free(struct history *history);
struct observer history_observer(struct history *history);

/* Steps are named by thread and ordinal. These give a thread of NO_THREAD for none. */
struct step history_step(const struct history *history, uint64_t index);
struct step history_write_before(const struct history *history, const struct step *read);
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

#endif
