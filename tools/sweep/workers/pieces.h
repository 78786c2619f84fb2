/* The finished stretches of a sweep, which workers deliver in any order. Neighbours are joined, so
 * there are never many more than there are workers. */
#ifndef A5DES_SWEEP_WORKERS_PIECES_H
#define A5DES_SWEEP_WORKERS_PIECES_H

#include "sweep/sweep.h"

struct pieces {
    const struct judge *judge;
    GArray *list; /* in the order of their seeds */
    uint64_t runs, failures;
    uint64_t cutoff; /* no seed from here on matters */
};

struct pieces pieces_new(const struct judge *judge, struct seed_span seeds);
/* Takes over the tally. */
void pieces_add(struct pieces *pieces, struct seed_span done, struct tally *tally);
/* Whether every seed from `first` to the cutoff is in. */
bool pieces_are_whole(const struct pieces *pieces, uint64_t first);
/* Merges those below the cutoff into `tally`, and frees all. */
void pieces_finish(struct pieces *pieces, struct tally *tally);

#endif
