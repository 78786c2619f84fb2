/* The store buffers of `tso`, as actors whose transitions are flushes.
 *
 * The engine puts each flush off until an access needs it, and then asks what that access sees.
 * Here the flushes have their moments first, and the answers follow from those. So the engine's run
 * is an ordinary one, which can be replayed, explained and shrunk. */
#ifndef A5DES_SEARCH_EXPLORE_BUFFERS_H
#define A5DES_SEARCH_EXPLORE_BUFFERS_H

#include "search/explore/path.h"

bool buffers_are_empty(struct path *path, uint32_t thread);

/* These concern the latest event. */
void buffers_add(struct path *path, uint32_t thread, uint32_t number, const struct use *write);
void buffers_flush_oldest(struct path *path, uint32_t thread);
/* Gives whether the read is of the thread's own store, and has been noted as such. */
bool buffers_forward(struct path *path, const struct use *read);
void buffers_note_gone(struct path *path, uint32_t number, bool is_premature);
/* Whether a store that it has buffered conflicts with those uses. */
bool buffers_latest_conflict(const struct path *path, struct footprint *uses);

uint64_t buffers_answer(struct path *path, uint32_t thread, const struct choice *choice);

/* Whether `uses`, at the event `index`, overwrite the store of its own that `reader` read. */
bool buffers_read_is_spoilt(const struct path *path, const struct event *reader,
                            struct footprint *uses, uint32_t index);

#endif
