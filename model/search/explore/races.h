/* Finds the pairs of events that could have come in the other order, and plans runs that turn them
 * round. */
#ifndef A5DES_SEARCH_EXPLORE_RACES_H
#define A5DES_SEARCH_EXPLORE_RACES_H

#include "search/explore/path.h"

/* Due for each event in turn, once the run is over. Past the end of the path, the run only repeats
 * another, and all that matters is who was already waiting for a lock. */
void races_reverse(struct path *path, uint32_t index);
/* For the latest event, which was added after the run. */
void races_reverse_unfinished(struct path *path);

#endif
