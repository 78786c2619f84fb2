/* The nodes that a run adds to the path, with their sleep sets (Godefroid, 1996). */
#ifndef A5DES_SEARCH_EXPLORE_NODES_H
#define A5DES_SEARCH_EXPLORE_NODES_H

#include "search/explore/path.h"

struct new_node {
    const GArray *enabled; /* actors, the plainest first */
    uint32_t running;      /* as in struct node */
    uint32_t idle_from;    /* the node since which nothing has happened, or NO_EVENT */
    bool is_blocked;       /* the run repeats another already */
};

/* Adds the node after the latest event, and chooses an actor. Gives false if other branches cover
 * all that could follow. */
bool nodes_add(struct path *path, const struct new_node *wanted);

/* After a run: tells the chosen options from that node on what they used. */
void nodes_learn(struct path *path, uint32_t first);
/* After a run that its last event cut short: plans one in which another actor goes first. */
void nodes_put_off_last(struct path *path);

#endif
