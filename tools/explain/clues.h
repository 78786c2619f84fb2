/* The rules that pick a story's moments. Each adds what it finds, while there is room. */
#ifndef A5DES_EXPLAIN_CLUES_H
#define A5DES_EXPLAIN_CLUES_H

#include "explain/story.h"

/* Steps of one thread that are this close count as one deed. */
enum { CHECK_STEPS_MAX = 24 };

/* The failing step, and the accesses and calls that the engine names with it. */
void clues_add_evidence(struct story *story);

/* A check fails on what the thread read last before it complained, and on whatever else that
 * function read just before. Gives the write that it read last, or NULL. */
const struct mark *clues_add_operands(struct story *story, uint64_t complaint, int count_max);

/* Follows the news back: what the thread last learnt, from whom, and what that one had learnt.
 * Starts and joins are passed through, since the lanes show them well enough. */
void clues_add_chain(struct story *story, const struct mark *from, int hops);

/* A poll that is stale and then fresh is harmless, so only a thread's last look at a place counts.
 */
void clues_add_stale_reads(struct story *story);

/* A test of time fails when a thread loses its CPU for much of the run. Gives whether one did. */
bool clues_add_delay(struct story *story);

/* The moment of giving up; with it the request that went unanswered, or else what came next. */
void clues_add_expiry(struct story *story);

/* Who waits for whom, from the culprit on; for a lock, also where it was taken. */
void clues_add_waits(struct story *story);

#endif
