/* Loops that wait. A thread that is back in a state it has been in, having changed nothing, is not
 * enabled until another has touched what that turn used. So a spin counts once.
 *
 * A loop that keeps a count never comes back to a state, and has executions without end. It can be
 * cut short: after a few turns in a row it waits in the same way. */
#ifndef A5DES_SEARCH_EXPLORE_LOOPS_H
#define A5DES_SEARCH_EXPLORE_LOOPS_H

#include "search/explore/path.h"

struct loop_rules {
    uint32_t turns_max; /* of a loop that changes nothing, or NO_BOUND */
    bool cuts_writers;  /* that bound holds for loops that change something too */
};

struct loop_findings {
    /* The node at which the run was in effect just as it is now, or NO_EVENT. */
    uint32_t idle_from;
    bool has_cut;
    bool waits_on_clock; /* in a loop that it may have timed */
    bool is_endless;     /* or too long to explore */
};

/* The thread that is actor `index` has ended an event, the latest, and has come to its next step.
 */
void loops_note_arrival(struct path *path, uint32_t index, const struct loop_rules *rules,
                        struct loop_findings *findings);
void loops_note_progress(struct actor *actor);
/* Ends the waits that the latest event gives a reason to end. */
void loops_wake(struct path *path);

/* In an idle gap, waiting threads run on. This one has made a transition, which may have left its
 * loop.
 */
void loops_note_idle_turn(struct path *path, uint32_t index);
/* Each loop may be at any of its steps now, so all start afresh. */
void loops_end_idle_gap(struct path *path);

#endif
